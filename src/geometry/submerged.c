/* The part of a solid below a plane. The work is done in the shape's frame. */
#include "geometry/geometry.h"

typedef struct Water {
    PsVec3 up;
    double level;
} Water;

typedef struct Moments {
    double volume;
    PsVec3 first; /* the volume times its centroid */
} Moments;

static void add_tetrahedron(Moments *sum, PsVec3 apex, PsVec3 a, PsVec3 b, PsVec3 c)
{
    PsMat3 edges = ps_mat3(ps_subtract(a, apex), ps_subtract(b, apex), ps_subtract(c, apex));
    double volume = ps_mat3_determinant(&edges) / 6;
    sum->volume += volume;
    sum->first = ps_add_scaled(sum->first, ps_add(ps_add(apex, a), ps_add(b, c)), volume / 4);
}

/* With the apex on the water's surface, the cut face adds nothing and need not be built. */
static Moments surface_moments(const PsSurface *surface, Water water)
{
    Moments sum = {0};
    PsVec3 apex = ps_scale(water.up, water.level);
    for (size_t i = 0; i < surface->triangle_count; i++) {
        PsVec3 wet[4];
        int count = 0;
        for (int k = 0; k < 3; k++) {
            PsVec3 from = surface->vertices[surface->triangles[i][k]];
            PsVec3 to = surface->vertices[surface->triangles[i][(k + 1) % 3]];
            double start = ps_dot(water.up, from) - water.level;
            double end = ps_dot(water.up, to) - water.level;
            if (start < 0)
                wet[count++] = from;
            if ((start < 0) != (end < 0))
                wet[count++] = ps_add_scaled(from, ps_subtract(to, from), start / (start - end));
        }
        for (int k = 2; k < count; k++)
            add_tetrahedron(&sum, apex, wet[0], wet[k - 1], wet[k]);
    }
    return sum;
}

static Moments box_moments(PsVec3 size, Water water)
{
    static const uint32_t triangles[12][3] = {{0, 4, 6}, {0, 6, 2}, {1, 3, 7}, {1, 7, 5},
                                              {0, 1, 5}, {0, 5, 4}, {2, 6, 7}, {2, 7, 3},
                                              {0, 2, 3}, {0, 3, 1}, {4, 5, 7}, {4, 7, 6}};
    PsVec3 vertices[8];
    for (int i = 0; i < 8; i++)
        vertices[i] = ps_multiply(size, ps_vec3((i & 1) - 0.5, (i >> 1 & 1) - 0.5, (i >> 2) - 0.5));
    return surface_moments(&(PsSurface){vertices, triangles, 8, 12}, water);
}

static Moments sphere_moments(double radius, Water water)
{
    double depth = radius + water.level, waterline = depth * (2 * radius - depth);
    return (Moments){PS_PI * depth * depth * (radius - depth / 3),
                     ps_scale(water.up, -PS_PI * waterline * waterline / 4)};
}

/* Adds the wet part of the disc at `y` of a cylinder or capsule, `thickness` thick. */
static void add_slice(Moments *sum, const PsGeometry *geometry, Water water, double y,
                      double thickness)
{
    double beyond = ps_max(0, fabs(y) - geometry->length / 2);
    double square = ps_max(0, geometry->radius * geometry->radius - beyond * beyond);
    PsVec3 across = ps_vec3(water.up.x, 0, water.up.z);
    double height = water.level - water.up.y * y, slope = ps_length(across);
    double area = height > 0 ? PS_PI * square : 0;
    if (fabs(height) < slope * sqrt(square)) {
        double chord = height / slope, half_width = sqrt(ps_max(0, square - chord * chord));
        area = square * ps_atan2(half_width, -chord) + chord * half_width;
        double moment = -2 * half_width * half_width * half_width / 3;
        sum->first = ps_add_scaled(sum->first, across, moment * thickness / slope);
    }
    sum->volume += area * thickness;
    sum->first.y += area * thickness * y;
}

/* Ten-point Gauss-Legendre quadrature. A slice's area has a root singularity where the water
 * leaves the disc; the substitution u = (3 t - t^3) / 2 makes both ends smooth. */
static void add_slices(Moments *sum, const PsGeometry *geometry, Water water, double from,
                       double to)
{
    static const double nodes[5] = {0.1488743389816312, 0.4333953941292472, 0.6794095682990244,
                                    0.8650633666889845, 0.9739065285171717};
    static const double weights[5] = {0.2955242247147529, 0.2692667193099963, 0.2190863625159820,
                                      0.1494513491505806, 0.0666713443086881};
    double middle = (from + to) / 2, half = (to - from) / 2;
    for (int i = 0; i < 5; i++) {
        double t = nodes[i], offset = half * t * (3 - t * t) / 2;
        double thickness = half * weights[i] * 1.5 * (1 - t * t);
        add_slice(sum, geometry, water, middle - offset, thickness);
        add_slice(sum, geometry, water, middle + offset, thickness);
    }
}

/* Integrates along the axis, in stretches that end wherever the slices change their kind. */
static Moments round_moments(const PsGeometry *geometry, Water water)
{
    double radius = geometry->radius, half = geometry->length / 2;
    double end = geometry->type == PS_CAPSULE ? half + radius : half;
    double slope = ps_length(ps_vec3(water.up.x, 0, water.up.z)), breaks[8];
    int count = 0;
    for (int side = -1; side <= 1; side += 2) {
        breaks[count++] = side * half;
        if (water.up.y != 0)
            breaks[count++] = (water.level + side * slope * radius) / water.up.y;
        double height = water.level - water.up.y * side * half;
        if (geometry->type == PS_CAPSULE && fabs(height) < radius) {
            double spread = slope * sqrt(radius * radius - height * height);
            breaks[count++] = side * half + height * water.up.y - spread;
            breaks[count++] = side * half + height * water.up.y + spread;
        }
    }
    Moments sum = {0};
    for (double from = -end; from < end;) {
        double to = end;
        for (int i = 0; i < count; i++)
            if (breaks[i] > from)
                to = ps_min(to, breaks[i]);
        add_slices(&sum, geometry, water, from, to);
        from = to;
    }
    return sum;
}

static Moments partial_moments(const PsGeometry *geometry, Water water)
{
    if (geometry->type == PS_SPHERE)
        return sphere_moments(geometry->radius, water);
    if (geometry->type == PS_BOX)
        return box_moments(geometry->size, water);
    if (geometry->type == PS_CAPSULE || geometry->type == PS_CYLINDER)
        return round_moments(geometry, water);
    PsSurface surface = ps_geometry_surface(geometry);
    return surface_moments(&surface, water);
}

PsSubmerged ps_geometry_submerged(const PsGeometry *geometry, PsPose pose, PsVec3 up, double level)
{
    Water water = {ps_unrotate(pose.orientation, up), level - ps_dot(up, pose.position)};
    PsSubmerged dry = {0, pose.position};
    double radius = ps_geometry_radius(geometry);
    if (geometry->type > PS_GEAR || !(water.level > -radius))
        return dry;
    if (water.level >= radius) {
        PsVolume whole = ps_geometry_volume(geometry);
        return (PsSubmerged){whole.volume, ps_to_world(pose, whole.centroid)};
    }
    Moments wet = partial_moments(geometry, water);
    if (!(wet.volume > 0))
        return dry;
    return (PsSubmerged){wet.volume, ps_to_world(pose, ps_scale(wet.first, 1 / wet.volume))};
}
