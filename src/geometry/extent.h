/* Boxes along the axes. */
#ifndef PS_GEOMETRY_EXTENT_H
#define PS_GEOMETRY_EXTENT_H

#include "geometry/geometry.h"

static inline PsBounds ps_extent_around(PsVec3 center, PsVec3 half)
{
    return (PsBounds){ps_subtract(center, half), ps_add(center, half)};
}

static inline PsBounds ps_extent_widen(PsBounds bounds, double margin)
{
    PsVec3 more = ps_vec3(margin, margin, margin);
    return (PsBounds){ps_subtract(bounds.low, more), ps_add(bounds.high, more)};
}

static inline PsBounds ps_extent_join(PsBounds a, PsBounds b)
{
    return (PsBounds){ps_lesser(a.low, b.low), ps_greater(a.high, b.high)};
}

/* `count` is at least 1. */
static inline PsBounds ps_extent_of_points(const PsVec3 *points, size_t count)
{
    PsBounds bounds = {points[0], points[0]};
    for (size_t i = 1; i < count; i++)
        bounds = ps_extent_join(bounds, (PsBounds){points[i], points[i]});
    return bounds;
}

/* The square of the distance between two boxes; 0 when they overlap. */
static inline double ps_extent_gap_squared(PsBounds a, PsBounds b)
{
    PsVec3 gap = ps_greater(ps_subtract(a.low, b.high), ps_subtract(b.low, a.high));
    return ps_length_squared(ps_greater(gap, ps_vec3(0, 0, 0)));
}

/* Half the size of the bounds of a turned box. */
static inline PsVec3 ps_turned_box_half(const PsMat3 *rotation, PsVec3 half)
{
    return ps_vec3(ps_dot(ps_absolute(rotation->rows[0]), half),
                   ps_dot(ps_absolute(rotation->rows[1]), half),
                   ps_dot(ps_absolute(rotation->rows[2]), half));
}

/* Half the size of the bounds of a cylinder along the unit vector `axis`. */
static inline PsVec3 ps_turned_cylinder_half(PsVec3 axis, double radius, double half_length)
{
    PsVec3 square = ps_multiply(axis, axis);
    PsVec3 across =
        ps_vec3(sqrt(square.y + square.z), sqrt(square.x + square.z), sqrt(square.x + square.y));
    return ps_add_scaled(ps_scale(across, radius), ps_absolute(axis), half_length);
}

static inline PsBounds ps_extent_move(PsBounds bounds, const PsMat3 *rotation, PsVec3 position)
{
    PsVec3 center = ps_scale(ps_add(bounds.low, bounds.high), 0.5);
    return ps_extent_around(ps_add(position, ps_mat3_apply(rotation, center)),
                            ps_turned_box_half(rotation, ps_subtract(bounds.high, center)));
}

#endif
