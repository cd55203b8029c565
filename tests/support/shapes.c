#include "shapes.h"

#include "check.h"
#include "geometry/gear.h"
#include "geometry/mesh.h"

PsGeometry random_geometry(PsArena *arena, PsGeometryType type, uint64_t *seed)
{
    PsGeometry geometry = {.type = type, .radius = random_between(seed, 0.1, 0.6)};
    geometry.length = type == PS_SPHERE ? 0 : random_between(seed, 0.1, 1.2);
    geometry.size = ps_add(ps_vec3(0.7, 0.7, 0.7), random_vector(seed, 0.6));
    geometry.normal = ps_normalize(random_vector(seed, 1));
    PsVec3 points[300];
    double heights[25];
    size_t count = random_between(seed, 0, 1) < 0.5 ? 12 : PS_COUNT_OF(points);
    for (size_t i = 0; type == PS_CONVEX && i < count; i++)
        points[i] = ps_multiply(ps_normalize(random_vector(seed, 1)), ps_scale(geometry.size, 0.5));
    for (size_t i = 0; type >= PS_MESH && i < PS_COUNT_OF(heights); i++)
        heights[i] = random_between(seed, -0.3, 0.3);
    if (type == PS_CONVEX)
        assert_ok(ps_hull_build(arena, points, count, &geometry, NULL));
    if (type == PS_GEAR)
        assert_ok(ps_gear_build(arena, (uint32_t)random_between(seed, 6, 14), geometry.radius,
                                geometry.length, &geometry, NULL));
    if (type >= PS_MESH)
        assert_ok(ps_heightfield_build(arena, &(PsHeights){heights, 5, 5, 2, 2}, &geometry, NULL));
    geometry.type = type;
    return geometry;
}

PsGeometry box_geometry(double x, double y, double z)
{
    return (PsGeometry){.type = PS_BOX, .size = ps_vec3(x, y, z)};
}

PsGeometry box_as_hull(PsArena *arena, PsVec3 size)
{
    PsVec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = ps_multiply(size, ps_vec3((i & 1) - 0.5, (i >> 1 & 1) - 0.5, (i >> 2) - 0.5));
    PsGeometry geometry;
    assert_ok(ps_hull_build(arena, corners, 8, &geometry, NULL));
    return geometry;
}

PsGeometry flat_ground(PsArena *arena, size_t cells)
{
    double *heights = ps_arena_allocate(arena, (cells + 1) * (cells + 1), sizeof *heights);
    PsGeometry geometry;
    assert_ok(ps_heightfield_build(
        arena, &(PsHeights){heights, cells + 1, cells + 1, (double)cells, (double)cells}, &geometry,
        NULL));
    return geometry;
}

PsPlacedShape placed_at(const PsGeometry *geometry, double x, double y, double z)
{
    return (PsPlacedShape){geometry, {ps_vec3(x, y, z), ps_quat_identity()}};
}

double extent_along(const PsPlacedShape *shape, PsVec3 direction)
{
    const PsGeometry *geometry = shape->geometry;
    PsVec3 local = ps_unrotate(shape->pose.orientation, direction);
    double extent = fabs(local.y) * geometry->length / 2;
    if (geometry->type <= PS_CAPSULE) {
        extent += geometry->radius;
    } else if (geometry->type == PS_BOX) {
        extent = ps_dot(ps_absolute(local), geometry->size) / 2;
    } else if (geometry->type == PS_CYLINDER) {
        extent += geometry->radius * sqrt(local.x * local.x + local.z * local.z);
    } else {
        PsSurface surface = ps_geometry_surface(geometry);
        extent = -INFINITY;
        for (size_t i = 0; i < surface.vertex_count; i++)
            extent = ps_max(extent, ps_dot(local, surface.vertices[i]));
    }
    return extent + ps_dot(direction, shape->pose.position);
}
