#include "geometry/geometry.h"

#include "geometry/extent.h"
#include "geometry/gear.h"
#include "geometry/mesh.h"

static PsBounds hull_bounds(const PsHull *hull, const PsMat3 *rotation, PsVec3 position)
{
    PsBounds bounds = {position, position};
    const PsVec3 *vertices = hull->surface.vertices;
    for (int k = 0; k < 3; k++) {
        PsVec3 axis = rotation->rows[k];
        bounds.low.at[k] += ps_dot(axis, vertices[ps_hull_support(hull, ps_negate(axis))]);
        bounds.high.at[k] += ps_dot(axis, vertices[ps_hull_support(hull, axis)]);
    }
    return bounds;
}

PsBounds ps_geometry_bounds(const PsGeometry *geometry, PsPose pose)
{
    double radius = geometry->radius, half_length = geometry->length / 2;
    PsVec3 half = ps_vec3(radius, radius, radius);
    if (geometry->type == PS_SPHERE)
        return ps_extent_around(pose.position, half);
    PsMat3 rotation = ps_mat3_from_quat(pose.orientation);
    switch (geometry->type) {
    case PS_CAPSULE:
        half = ps_add_scaled(half, ps_absolute(ps_mat3_column(&rotation, 1)), half_length);
        break;
    case PS_BOX:
        half = ps_turned_box_half(&rotation, ps_scale(geometry->size, 0.5));
        break;
    case PS_CYLINDER:
        half = ps_turned_cylinder_half(ps_mat3_column(&rotation, 1), radius, half_length);
        break;
    case PS_GEAR:
        half = ps_turned_cylinder_half(ps_mat3_column(&rotation, 2), geometry->gear->tip_radius,
                                       half_length);
        break;
    case PS_CONVEX:
        return hull_bounds(geometry->hull, &rotation, pose.position);
    case PS_MESH:
    case PS_HEIGHTFIELD:
        return ps_extent_move(geometry->mesh->bounds, &rotation, pose.position);
    default:
        half = ps_vec3(INFINITY, INFINITY, INFINITY);
    }
    return ps_extent_around(pose.position, half);
}

double ps_geometry_radius(const PsGeometry *geometry)
{
    switch (geometry->type) {
    case PS_SPHERE:
        return geometry->radius;
    case PS_CAPSULE:
        return geometry->radius + geometry->length / 2;
    case PS_BOX:
        return ps_length(geometry->size) / 2;
    case PS_CYLINDER:
        return ps_length(ps_vec3(geometry->radius, geometry->length / 2, 0));
    case PS_CONVEX:
        return geometry->hull->radius;
    case PS_GEAR:
        return ps_length(ps_vec3(geometry->gear->tip_radius, geometry->length / 2, 0));
    case PS_MESH:
    case PS_HEIGHTFIELD:
        return geometry->mesh->radius;
    default:
        return INFINITY;
    }
}

double ps_geometry_inner_radius(const PsGeometry *geometry)
{
    switch (geometry->type) {
    case PS_SPHERE:
    case PS_CAPSULE:
        return geometry->radius;
    case PS_BOX:
        return ps_min(geometry->size.x, ps_min(geometry->size.y, geometry->size.z)) / 2;
    case PS_CYLINDER:
        return ps_min(geometry->radius, geometry->length / 2);
    case PS_CONVEX:
        return geometry->hull->inner_radius;
    case PS_GEAR:
        return geometry->gear->tooth->inner_radius;
    case PS_PLANE:
        return INFINITY;
    default:
        return 0;
    }
}

PsSurface ps_geometry_surface(const PsGeometry *geometry)
{
    switch (geometry->type) {
    case PS_CONVEX:
        return geometry->hull->surface;
    case PS_GEAR:
        return geometry->gear->surface;
    case PS_MESH:
    case PS_HEIGHTFIELD:
        return geometry->mesh->surface;
    default:
        return (PsSurface){0};
    }
}

const char *ps_geometry_type_name(PsGeometryType type)
{
    static const char *const names[PS_GEOMETRY_TYPE_COUNT] = {
        "sphere", "capsule", "box", "cylinder", "convex", "gear", "plane", "mesh", "heightfield"};
    return names[type];
}

double ps_surface_radius(const PsSurface *surface)
{
    double square = 0;
    for (size_t i = 0; i < surface->vertex_count; i++)
        square = ps_max(square, ps_length_squared(surface->vertices[i]));
    return sqrt(square);
}

PsStatus ps_check_vertices(const PsVec3 *vertices, size_t count, PsError *error)
{
    for (size_t i = 0; i < count; i++)
        for (int k = 0; k < 3; k++)
            if (!(fabs(vertices[i].at[k]) <= PS_LARGEST_COORDINATE))
                return ps_fail(
                    error, PS_BAD_INPUT,
                    "vertex %zu has the coordinate %g; it must be a number within %g m of 0", i,
                    vertices[i].at[k], PS_LARGEST_COORDINATE);
    return PS_OK;
}
