/* Volume, centroid and inertia. */
#include "geometry/extent.h"
#include "geometry/gear.h"

static PsVolume centered(double volume, PsVec3 moments)
{
    return (PsVolume){.volume = volume, .inertia = ps_mat3_diagonal(moments)};
}

static PsVolume box_volume(PsVec3 size)
{
    double volume = size.x * size.y * size.z;
    PsVec3 square = ps_multiply(size, size);
    PsVec3 sums = ps_vec3(square.y + square.z, square.x + square.z, square.x + square.y);
    return centered(volume, ps_scale(sums, volume / 12));
}

static PsVolume cylinder_volume(double radius, double length)
{
    double volume = PS_PI * radius * radius * length;
    double across = volume * (3 * radius * radius + length * length) / 12;
    return centered(volume, ps_vec3(across, volume * radius * radius / 2, across));
}

/* A cylinder and two half balls, whose centroids lie 3/8 of the radius from their flat faces. */
static PsVolume capsule_volume(double radius, double length)
{
    PsVolume shaft = cylinder_volume(radius, length);
    double ball = 4 * PS_PI * radius * radius * radius / 3;
    double along = 0.4 * ball * radius * radius;
    double across = along + ball * length * (length / 4 + 3 * radius / 8);
    PsMat3 ends = ps_mat3_diagonal(ps_vec3(across, along, across));
    return (PsVolume){.volume = shaft.volume + ball, .inertia = ps_mat3_add(&shaft.inertia, &ends)};
}

/* sum += weight * v v^T */
static void add_outer_product(PsMat3 *sum, PsVec3 v, double weight)
{
    for (int k = 0; k < 3; k++)
        sum->rows[k] = ps_add_scaled(sum->rows[k], ps_scale(v, v.at[k]), weight);
}

/* Sums tetrahedra that share an apex amid the vertices. With the apex at the origin, one of
 * volume V has the second moment V / 20 (a a^T + b b^T + c c^T + s s^T), where s = a + b + c. */
PsVolume ps_surface_volume(const PsSurface *surface)
{
    PsBounds bounds = ps_extent_of_points(surface->vertices, surface->vertex_count);
    PsVec3 apex = ps_scale(ps_add(bounds.low, bounds.high), 0.5), first_moment = {0};
    PsMat3 second_moment = {0};
    double volume = 0;
    for (size_t i = 0; i < surface->triangle_count; i++) {
        PsMat3 corners;
        for (int k = 0; k < 3; k++)
            corners.rows[k] = ps_subtract(surface->vertices[surface->triangles[i][k]], apex);
        double part = ps_mat3_determinant(&corners) / 6;
        PsVec3 sum = ps_add(ps_add(corners.rows[0], corners.rows[1]), corners.rows[2]);
        volume += part;
        first_moment = ps_add_scaled(first_moment, sum, part / 4);
        add_outer_product(&second_moment, sum, part / 20);
        for (int k = 0; k < 3; k++)
            add_outer_product(&second_moment, corners.rows[k], part / 20);
    }
    PsVec3 centroid = ps_scale(first_moment, 1 / volume);
    add_outer_product(&second_moment, centroid, -volume);
    PsMat3 inertia = ps_mat3_scale(&second_moment, -1);
    for (int k = 0; k < 3; k++) {
        int i = (k + 1) % 3, j = (k + 2) % 3;
        inertia.rows[k].at[k] = second_moment.rows[i].at[i] + second_moment.rows[j].at[j];
    }
    return (PsVolume){volume, ps_add(apex, centroid), inertia};
}

PsVolume ps_geometry_volume(const PsGeometry *geometry)
{
    switch (geometry->type) {
    case PS_SPHERE:
        return capsule_volume(geometry->radius, 0);
    case PS_CAPSULE:
        return capsule_volume(geometry->radius, geometry->length);
    case PS_BOX:
        return box_volume(geometry->size);
    case PS_CYLINDER:
        return cylinder_volume(geometry->radius, geometry->length);
    case PS_CONVEX:
        return geometry->hull->volume;
    case PS_GEAR:
        return geometry->gear->volume;
    default:
        return (PsVolume){0};
    }
}
