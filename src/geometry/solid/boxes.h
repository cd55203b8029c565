/* Oriented boxes, four at a time and in single precision. They only ever rule pieces out. */
#ifndef PS_GEOMETRY_SOLID_BOXES_H
#define PS_GEOMETRY_SOLID_BOXES_H

#include "geometry/solid/solid.h"
#include "math/quad.h"

enum { PS_BOXES = 4 };

/* Four vectors. */
typedef struct PsQuad3 {
    PsQuad x, y, z;
} PsQuad3;

typedef struct PsBoxes {
    PsQuad3 center, half, axes[3];
    PsQuad radius;
} PsBoxes;

PS_INLINE PsQuad ps_quad_of(float value)
{
    return (PsQuad){value, value, value, value};
}

PS_INLINE PsQuad ps_quad_abs(PsQuad a)
{
    typedef int32_t Bits __attribute__((vector_size(16)));
    return (PsQuad)((Bits)a & INT32_MAX);
}

/* Bit k is set where a > b, and not where either is NaN. */
PS_INLINE int ps_quad_exceeds(PsQuad a, PsQuad b)
{
    return ps_quad_signs(ps_quad_less(b, a));
}

/* Four times the first three floats. */
PS_INLINE PsQuad3 ps_quad3_spread(PsQuad vector)
{
    return (PsQuad3){ps_quad_of(vector[0]), ps_quad_of(vector[1]), ps_quad_of(vector[2])};
}

PS_INLINE PsQuad3 ps_quad3_subtract(PsQuad3 a, PsQuad3 b)
{
    return (PsQuad3){a.x - b.x, a.y - b.y, a.z - b.z};
}

PS_INLINE PsQuad3 ps_quad3_add_scaled(PsQuad3 a, PsQuad3 b, PsQuad scale)
{
    return (PsQuad3){a.x + b.x * scale, a.y + b.y * scale, a.z + b.z * scale};
}

PS_INLINE PsQuad ps_quad3_dot(PsQuad3 a, PsQuad3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

PS_INLINE PsQuad ps_quad3_length(PsQuad3 a)
{
    return ps_quad_sqrt(ps_quad3_dot(a, a));
}

/* The magnitudes of a vector along each box's axes. */
PS_INLINE PsQuad3 ps_boxes_measure(const PsBoxes *boxes, PsQuad3 vector)
{
    return (PsQuad3){ps_quad_abs(ps_quad3_dot(boxes->axes[0], vector)),
                     ps_quad_abs(ps_quad3_dot(boxes->axes[1], vector)),
                     ps_quad_abs(ps_quad3_dot(boxes->axes[2], vector))};
}

/* Half of each box's width along a direction. */
PS_INLINE PsQuad ps_boxes_reach(const PsBoxes *boxes, PsQuad3 direction)
{
    return ps_quad3_dot(ps_boxes_measure(boxes, direction), boxes->half);
}

static inline void ps_quad3_set(PsQuad3 *vectors, int lane, PsVec3 vector)
{
    vectors->x[lane] = (float)vector.x;
    vectors->y[lane] = (float)vector.y;
    vectors->z[lane] = (float)vector.z;
}

static inline void ps_boxes_set(PsBoxes *boxes, int lane, const PsOrientedBox *box)
{
    ps_quad3_set(&boxes->center, lane, box->center);
    ps_quad3_set(&boxes->half, lane, box->half);
    for (int k = 0; k < 3; k++)
        ps_quad3_set(&boxes->axes[k], lane, box->axes.rows[k]);
    boxes->radius[lane] = (float)ps_length(box->half);
}

#endif
