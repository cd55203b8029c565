/* Vectors in three dimensions. */
#ifndef PS_MATH_VECTOR_H
#define PS_MATH_VECTOR_H

#include <stdbool.h>

#include "math/elementary.h"

typedef union PsVec3 {
    struct {
        double x, y, z;
    };
    double at[3];
} PsVec3;

static inline PsVec3 ps_vec3(double x, double y, double z)
{
    return (PsVec3){{x, y, z}};
}
static inline PsVec3 ps_add(PsVec3 a, PsVec3 b)
{
    return ps_vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}
static inline PsVec3 ps_subtract(PsVec3 a, PsVec3 b)
{
    return ps_vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}
static inline PsVec3 ps_negate(PsVec3 a)
{
    return ps_vec3(-a.x, -a.y, -a.z);
}
static inline PsVec3 ps_scale(PsVec3 a, double factor)
{
    return ps_vec3(a.x * factor, a.y * factor, a.z * factor);
}

/* a + factor * b */
static inline PsVec3 ps_add_scaled(PsVec3 a, PsVec3 b, double factor)
{
    return ps_add(a, ps_scale(b, factor));
}

/* Component by component. */
static inline PsVec3 ps_multiply(PsVec3 a, PsVec3 b)
{
    return ps_vec3(a.x * b.x, a.y * b.y, a.z * b.z);
}
static inline PsVec3 ps_lesser(PsVec3 a, PsVec3 b)
{
    return ps_vec3(ps_min(a.x, b.x), ps_min(a.y, b.y), ps_min(a.z, b.z));
}
static inline PsVec3 ps_greater(PsVec3 a, PsVec3 b)
{
    return ps_vec3(ps_max(a.x, b.x), ps_max(a.y, b.y), ps_max(a.z, b.z));
}
static inline PsVec3 ps_absolute(PsVec3 a)
{
    return ps_vec3(fabs(a.x), fabs(a.y), fabs(a.z));
}
static inline double ps_dot(PsVec3 a, PsVec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline PsVec3 ps_cross(PsVec3 a, PsVec3 b)
{
    return ps_vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
static inline double ps_length_squared(PsVec3 a)
{
    return ps_dot(a, a);
}
static inline double ps_length(PsVec3 a)
{
    return sqrt(ps_dot(a, a));
}
static inline double ps_distance(PsVec3 a, PsVec3 b)
{
    return ps_length(ps_subtract(a, b));
}
static inline bool ps_is_zero(PsVec3 a)
{
    return a.x == 0 && a.y == 0 && a.z == 0;
}
static inline bool ps_is_finite(PsVec3 a)
{
    return isfinite(a.x) && isfinite(a.y) && isfinite(a.z);
}

/* The direction of `a`, or `fallback` when it has no length. */
static inline PsVec3 ps_direction_or(PsVec3 a, PsVec3 fallback)
{
    double length = ps_length(a);
    return length > 0 ? ps_scale(a, 1 / length) : fallback;
}

/* The zero vector stays zero. */
static inline PsVec3 ps_normalize(PsVec3 a)
{
    return ps_direction_or(a, a);
}

/* Some unit vector at right angles to the unit vector `a`. */
static inline PsVec3 ps_perpendicular(PsVec3 a)
{
    return ps_normalize(fabs(a.x) > 0.5 ? ps_vec3(-a.y, a.x, 0) : ps_vec3(0, -a.z, a.y));
}

#endif
