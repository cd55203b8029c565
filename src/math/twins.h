/* Two doubles at a time, which every x86-64 and ARM64 processor can do. The text fixes the order of
 * each sum, so all give the same bits. */
#ifndef PS_MATH_TWINS_H
#define PS_MATH_TWINS_H

#include <stddef.h>

#include "math/inline.h"
#include "math/quaternion.h"

/* Clang would also unroll the loops of unknown length, and take minutes over it. */
#ifdef __clang__
#define PS_UNROLLED
#else
#define PS_UNROLLED _Pragma("GCC unroll 6")
#endif

typedef double PsTwin __attribute__((vector_size(16), aligned(8), may_alias));

PS_INLINE PsTwin ps_twin_at(const double *place)
{
    return *(const PsTwin *)place;
}

PS_INLINE double ps_dot_product(size_t count, const double *a, const double *b)
{
    if (count < 2)
        return count ? a[0] * b[0] : 0;
    PsTwin sums = ps_twin_at(a) * ps_twin_at(b);
    size_t k = 2;
    for (; k + 4 <= count; k += 4)
        sums +=
            ps_twin_at(&a[k]) * ps_twin_at(&b[k]) + ps_twin_at(&a[k + 2]) * ps_twin_at(&b[k + 2]);
    if (k + 2 <= count)
        sums += ps_twin_at(&a[k]) * ps_twin_at(&b[k]);
    double sum = sums[0] + sums[1];
    return count % 2 ? sum + a[count - 1] * b[count - 1] : sum;
}

/* result = first - factor * second. The result may be `first` itself. */
PS_INLINE void ps_subtract_scaled(size_t count, const double *first, double factor,
                                  const double *second, double *result)
{
    size_t k = 0;
    PS_UNROLLED
    for (; k + 2 <= count; k += 2)
        *(PsTwin *)&result[k] = ps_twin_at(&first[k]) - factor * ps_twin_at(&second[k]);
    if (count % 2)
        result[count - 1] = first[count - 1] - factor * second[count - 1];
}

/* Two vectors, side by side. */
typedef struct PsTwin3 {
    PsTwin x, y, z;
} PsTwin3;

PS_INLINE PsTwin3 ps_twin3(PsVec3 first, PsVec3 second)
{
    return (PsTwin3){{first.x, second.x}, {first.y, second.y}, {first.z, second.z}};
}

PS_INLINE PsVec3 ps_twin3_get(PsTwin3 both, int side)
{
    return ps_vec3(both.x[side], both.y[side], both.z[side]);
}

PS_INLINE PsTwin3 ps_twin3_cross(PsTwin3 a, PsTwin3 b)
{
    return (PsTwin3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

PS_INLINE void ps_twin3_set(PsTwin3 *both, int side, PsVec3 v)
{
    *both = side == 0 ? ps_twin3(v, ps_twin3_get(*both, 1)) : ps_twin3(ps_twin3_get(*both, 0), v);
}

/* The second less the first. */
PS_INLINE PsVec3 ps_twin3_between(PsTwin3 both)
{
    return ps_subtract(ps_twin3_get(both, 1), ps_twin3_get(both, 0));
}

PS_INLINE PsTwin3 ps_twin3_add(PsTwin3 a, PsTwin3 b)
{
    return (PsTwin3){a.x + b.x, a.y + b.y, a.z + b.z};
}

PS_INLINE PsTwin3 ps_twin3_subtract(PsTwin3 a, PsTwin3 b)
{
    return (PsTwin3){a.x - b.x, a.y - b.y, a.z - b.z};
}

PS_INLINE PsTwin3 ps_twin3_scale(PsTwin3 a, double factor)
{
    return (PsTwin3){a.x * factor, a.y * factor, a.z * factor};
}

/* Each side's own multiple of one vector. */
PS_INLINE PsTwin3 ps_twin3_along(PsVec3 v, PsTwin factors)
{
    return (PsTwin3){v.x * factors, v.y * factors, v.z * factors};
}

PS_INLINE PsTwin ps_twin3_dots(PsTwin3 a, PsTwin3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

PS_INLINE PsTwin ps_twin3_squares(PsTwin3 a)
{
    return ps_twin3_dots(a, a);
}

PS_INLINE PsTwin ps_twin3_lengths(PsTwin3 a)
{
    PsTwin squares = ps_twin3_squares(a);
    return (PsTwin){sqrt(squares[0]), sqrt(squares[1])};
}

/* Gives the bits of ps_rotate for each side. */
PS_INLINE PsTwin3 ps_twin3_rotate(PsQuat first, PsQuat second, PsTwin3 v)
{
    PsTwin3 axis = ps_twin3(ps_quat_vector(first), ps_quat_vector(second));
    PsTwin3 once = ps_twin3_cross(axis, v), twice = {2 * once.x, 2 * once.y, 2 * once.z};
    PsTwin3 across = ps_twin3_cross(axis, twice);
    PsTwin w = {first.w, second.w};
    return (PsTwin3){v.x + twice.x * w + across.x, v.y + twice.y * w + across.y,
                     v.z + twice.z * w + across.z};
}

/* The rows of two rotation matrices, for turning several vectors. */
typedef struct PsTwinTurn {
    PsTwin3 x, y, z;
} PsTwinTurn;

PS_INLINE PsTwinTurn ps_twin_turn(PsQuat first, PsQuat second)
{
    PsTwin3 v = ps_twin3(ps_quat_vector(first), ps_quat_vector(second)), twice = ps_twin3_add(v, v);
    PsTwin w = {first.w, second.w};
    PsTwin xx = v.x * twice.x, yy = v.y * twice.y, zz = v.z * twice.z;
    PsTwin xy = v.x * twice.y, xz = v.x * twice.z, yz = v.y * twice.z;
    PsTwin wx = w * twice.x, wy = w * twice.y, wz = w * twice.z;
    return (PsTwinTurn){{1 - (yy + zz), xy - wz, xz + wy},
                        {xy + wz, 1 - (xx + zz), yz - wx},
                        {xz - wy, yz + wx, 1 - (xx + yy)}};
}

PS_INLINE PsTwin3 ps_twin3_turn(const PsTwinTurn *turn, PsTwin3 v)
{
    return (PsTwin3){ps_twin3_dots(turn->x, v), ps_twin3_dots(turn->y, v),
                     ps_twin3_dots(turn->z, v)};
}

/* A velocity or a Jacobian. */
typedef struct PsSix {
    PsTwin first, second, third;
} PsSix;

PS_INLINE PsSix ps_six_at(const void *place)
{
    const PsTwin *twins = place;
    return (PsSix){twins[0], twins[1], twins[2]};
}

PS_INLINE void ps_six_store(void *place, PsSix six)
{
    PsTwin *twins = place;
    twins[0] = six.first;
    twins[1] = six.second;
    twins[2] = six.third;
}

PS_INLINE PsVec3 ps_six_linear(PsSix six)
{
    return ps_vec3(six.first[0], six.first[1], six.second[0]);
}

/* The two halves of a dot product. */
PS_INLINE PsTwin ps_six_products(PsSix a, PsSix b)
{
    return a.first * b.first + a.second * b.second + a.third * b.third;
}

PS_INLINE double ps_six_dot(PsSix a, PsSix b)
{
    PsTwin halves = ps_six_products(a, b);
    return halves[0] + halves[1];
}

/* The dot products of `a` with both. */
PS_INLINE PsTwin ps_six_dots(PsSix a, PsSix first, PsSix second)
{
    PsTwin left = ps_six_products(a, first), right = ps_six_products(a, second);
    return (PsTwin){left[0], right[0]} + (PsTwin){left[1], right[1]};
}

PS_INLINE PsSix ps_six_add(PsSix a, PsSix b)
{
    return (PsSix){a.first + b.first, a.second + b.second, a.third + b.third};
}

PS_INLINE PsSix ps_six_scale(PsSix a, double factor)
{
    return (PsSix){a.first * factor, a.second * factor, a.third * factor};
}

PS_INLINE PsSix ps_six_add_scaled(PsSix a, PsSix b, double factor)
{
    return (PsSix){a.first + b.first * factor, a.second + b.second * factor,
                   a.third + b.third * factor};
}

#endif
