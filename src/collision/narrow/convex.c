#include "collision/narrow/convex.h"

#include "geometry/extent.h"

PsConvex ps_convex_of(const PsGeometry *geometry, PsPose pose)
{
    PsConvex convex = {.rotation = ps_mat3_from_quat(pose.orientation), .position = pose.position};
    switch (geometry->type) {
    case PS_SPHERE:
        convex.kind = PS_CONVEX_POINT;
        convex.rounding = geometry->radius;
        break;
    case PS_CAPSULE:
        convex.kind = PS_CONVEX_SEGMENT;
        convex.half.y = geometry->length / 2;
        convex.rounding = geometry->radius;
        break;
    case PS_BOX:
        convex.kind = PS_CONVEX_BOX;
        convex.half = ps_scale(geometry->size, 0.5);
        break;
    case PS_CYLINDER:
        convex.kind = PS_CONVEX_CYLINDER;
        convex.half = ps_vec3(geometry->radius, geometry->length / 2, geometry->radius);
        break;
    case PS_CONVEX:
        convex.kind = PS_CONVEX_HULL;
        convex.hull = geometry->hull;
        break;
    default:
        convex.kind = PS_CONVEX_HALF_SPACE;
        convex.normal = ps_mat3_apply(&convex.rotation, geometry->normal);
    }
    return convex;
}

PsConvex ps_convex_triangle(const PsVec3 corners[3], uint32_t index)
{
    PsVec3 area =
        ps_cross(ps_subtract(corners[1], corners[0]), ps_subtract(corners[2], corners[0]));
    return (PsConvex){.kind = PS_CONVEX_TRIANGLE,
                      .index = index,
                      .corners = {corners[0], corners[1], corners[2]},
                      .normal = ps_normalize(area)};
}

void ps_convex_move(PsConvex *convex, const PsMat3 *rotation, PsVec3 position)
{
    convex->rotation = ps_mat3_multiply(rotation, &convex->rotation);
    convex->position = ps_add(position, ps_mat3_apply(rotation, convex->position));
    convex->normal = ps_mat3_apply(rotation, convex->normal);
    for (int k = 0; convex->kind == PS_CONVEX_TRIANGLE && k < 3; k++)
        convex->corners[k] = ps_add(position, ps_mat3_apply(rotation, convex->corners[k]));
}

static PsVec3 triangle_support(const PsVec3 corners[3], PsVec3 direction)
{
    double first = ps_dot(corners[0], direction), second = ps_dot(corners[1], direction);
    if (ps_dot(corners[2], direction) > ps_max(first, second))
        return corners[2];
    return corners[second > first];
}

PsVec3 ps_convex_support(const PsConvex *convex, PsVec3 direction)
{
    if (convex->kind == PS_CONVEX_POINT)
        return convex->position;
    if (convex->kind == PS_CONVEX_TRIANGLE)
        return triangle_support(convex->corners, direction);
    PsVec3 local = ps_mat3_apply_transposed(&convex->rotation, direction), half = convex->half;
    PsVec3 point =
        ps_vec3(copysign(half.x, local.x), copysign(half.y, local.y), copysign(half.z, local.z));
    if (convex->kind == PS_CONVEX_HULL) {
        point = convex->hull->surface.vertices[ps_hull_support(convex->hull, local)];
    } else if (convex->kind == PS_CONVEX_CYLINDER) {
        PsVec3 outward = ps_direction_or(ps_vec3(local.x, 0, local.z), ps_vec3(1, 0, 0));
        point = ps_vec3(half.x * outward.x, point.y, half.x * outward.z);
    }
    return ps_add(convex->position, ps_mat3_apply(&convex->rotation, point));
}

PsVec3 ps_convex_center(const PsConvex *convex)
{
    const PsVec3 *corners = convex->corners;
    if (convex->kind == PS_CONVEX_TRIANGLE)
        return ps_scale(ps_add(ps_add(corners[0], corners[1]), corners[2]), 1.0 / 3);
    if (convex->kind == PS_CONVEX_HULL)
        return ps_add(convex->position,
                      ps_mat3_apply(&convex->rotation, convex->hull->volume.centroid));
    return convex->position;
}

double ps_convex_reach(const PsConvex *convex)
{
    if (convex->kind != PS_CONVEX_TRIANGLE && convex->kind != PS_CONVEX_HULL)
        return ps_length(convex->half);
    PsBounds bounds = convex->hull ? convex->hull->bounds : ps_extent_of_points(convex->corners, 3);
    return ps_distance(bounds.low, bounds.high) / 2;
}

PsBounds ps_convex_bounds(const PsConvex *convex)
{
    if (convex->kind == PS_CONVEX_TRIANGLE)
        return ps_extent_of_points(convex->corners, 3);
    if (convex->kind == PS_CONVEX_HULL)
        return ps_extent_move(convex->hull->bounds, &convex->rotation, convex->position);
    PsVec3 half = convex->kind == PS_CONVEX_CYLINDER
                      ? ps_turned_cylinder_half(ps_mat3_column(&convex->rotation, 1),
                                                convex->half.x, convex->half.y)
                      : ps_turned_box_half(&convex->rotation, convex->half);
    return ps_extent_widen(ps_extent_around(convex->position, half), convex->rounding);
}
