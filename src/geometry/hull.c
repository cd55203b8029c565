#include "geometry/hull.h"

#include <string.h>

#include "geometry/extent.h"
#include "geometry/hull_outline.h"
#include "geometry/tolerances.h"
#include "math/quad.h"

static uint32_t farthest_point(const PsVec3 *points, size_t count, PsVec3 direction)
{
    uint32_t best = 0;
    double most = -INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        double reach = ps_dot(points[i], direction);
        best = reach > most ? i : best;
        most = ps_max(reach, most);
    }
    return best;
}

static inline PsQuad four_at(const float *first)
{
    PsQuad quad;
    memcpy(&quad, first, sizeof quad);
    return quad;
}

/* Single precision, four at a time, rules out all but those that tie for the farthest. */
static uint32_t farthest_of_few(const PsHull *hull, PsVec3 direction)
{
    size_t count = hull->surface.vertex_count;
    PsQuad reaches[PS_FEW_HULL_VERTICES / 4], most = (PsQuad){0} - INFINITY;
    for (size_t i = 0; i < count; i += 4) {
        reaches[i / 4] = four_at(&hull->columns[0][i]) * (float)direction.x +
                         four_at(&hull->columns[1][i]) * (float)direction.y +
                         four_at(&hull->columns[2][i]) * (float)direction.z;
        most = ps_quad_max(reaches[i / 4], most);
    }
    most = ps_quad_max(most, (PsQuad){most[2], most[3], most[0], most[1]});
    most = ps_quad_max(most, (PsQuad){most[1], most[0], most[3], most[2]});
    most -= (float)(PS_HULL_FLOAT_ROUNDING * hull->radius *
                    (fabs(direction.x) + fabs(direction.y) + fabs(direction.z)));
    uint32_t candidates = 0;
    for (size_t i = 0; i < count; i += 4)
        candidates |= (uint32_t)ps_quad_signs(most - reaches[i / 4]) << i;
    candidates &= UINT32_MAX >> (32 - count);
    if (candidates && !(candidates & (candidates - 1)))
        return (uint32_t)__builtin_ctz(candidates);
    uint32_t best = 0;
    double farthest = -INFINITY;
    for (; candidates; candidates &= candidates - 1) {
        uint32_t index = (uint32_t)__builtin_ctz(candidates);
        double reach = ps_dot(hull->surface.vertices[index], direction);
        best = reach > farthest ? index : best;
        farthest = ps_max(reach, farthest);
    }
    return best;
}

PsStatus ps_hull_map_starts(PsArena *arena, const PsHull **hull)
{
    if ((*hull)->surface.vertex_count <= PS_FEW_HULL_VERTICES)
        return PS_OK;
    uint32_t cells = 2 * (uint32_t)ceil(sqrt((double)(*hull)->surface.vertex_count / 4));
    PsHull *mapped = ps_arena_allocate(arena, 1, sizeof *mapped);
    uint32_t *starts = ps_arena_allocate(arena, 6 * (size_t)cells * cells, sizeof *starts);
    if (!mapped || !starts)
        return PS_NO_MEMORY;
    for (uint32_t i = 0; i < 6 * cells * cells; i++) {
        uint32_t side = i / cells / cells, axis = side / 2, row = i / cells % cells;
        PsVec3 direction;
        direction.at[axis] = side % 2 ? cells : -(double)cells;
        direction.at[(axis + 1) % 3] = 2.0 * row + 1 - cells;
        direction.at[(axis + 2) % 3] = 2.0 * (i % cells) + 1 - cells;
        starts[i] = ps_hull_climb(*hull, i > 0 ? starts[i - 1] : 0, direction);
    }
    *mapped = **hull;
    mapped->starts = starts;
    mapped->start_cells = cells;
    *hull = mapped;
    return PS_OK;
}

static uint32_t mapped_start(const PsHull *hull, PsVec3 direction)
{
    PsVec3 size = ps_absolute(direction);
    double largest = ps_max(size.x, ps_max(size.y, size.z));
    if (!(largest > 0 && size.x + size.y + size.z < INFINITY))
        return 0;
    uint32_t axis = size.x == largest ? 0 : size.y == largest ? 1 : 2, cells = hull->start_cells;
    double around[5] = {direction.x, direction.y, direction.z, direction.x, direction.y};
    double half = 0.4999 * cells;
    uint32_t row = (uint32_t)((around[axis + 1] / largest + 1) * half);
    uint32_t column = (uint32_t)((around[axis + 2] / largest + 1) * half);
    return hull->starts[((2 * axis + (around[axis] > 0)) * cells + row) * cells + column];
}

uint32_t ps_hull_support(const PsHull *hull, PsVec3 direction)
{
    if (hull->surface.vertex_count <= PS_FEW_HULL_VERTICES)
        return farthest_of_few(hull, direction);
    if (hull->starts)
        return ps_hull_climb(hull, mapped_start(hull, direction), direction);
    int octant = (direction.x > 0) + 2 * (direction.y > 0) + 4 * (direction.z > 0);
    return ps_hull_climb(hull, hull->octant_vertices[octant], direction);
}

uint32_t ps_hull_climb(const PsHull *hull, uint32_t start, PsVec3 direction)
{
    const PsVec3 *vertices = hull->surface.vertices;
    uint32_t best = start, from = PS_NONE;
    double most = ps_dot(vertices[best], direction);
    while (best != from) {
        from = best;
        for (uint32_t i = hull->first_edge[from]; i < hull->first_edge[from + 1]; i++) {
            double reach = ps_dot(vertices[hull->edges[i].to], direction);
            best = reach > most ? hull->edges[i].to : best;
            most = ps_max(reach, most);
        }
    }
    return best;
}

/* How far the points reach along three directions at right angles, each the longest that is left;
 * the last is their thickness, within a small factor. */
static double thickness_of(const PsVec3 *points, size_t count)
{
    PsVec3 axes[3];
    double most = 0;
    for (int k = 0; k < 3; k++) {
        PsVec3 longest = {0};
        for (size_t i = 1; i < count; i++) {
            PsVec3 rest = ps_subtract(points[i], points[0]);
            for (int j = 0; j < k; j++)
                rest = ps_add_scaled(rest, axes[j], -ps_dot(rest, axes[j]));
            if (ps_length_squared(rest) > ps_length_squared(longest))
                longest = rest;
        }
        axes[k] = ps_normalize(longest);
        most = ps_length(longest);
    }
    return most;
}

static PsStatus link_edges(PsArena *arena, const PsHullOutline *outline, PsHull *hull)
{
    const PsSurface *surface = &hull->surface;
    PsHullEdge *edges = ps_arena_allocate(arena, 3 * surface->triangle_count, sizeof *edges);
    uint32_t *first = ps_arena_allocate(arena, surface->vertex_count + 1, sizeof *first);
    if (!edges || !first)
        return PS_NO_MEMORY;
    for (size_t i = 0; i < surface->triangle_count; i++)
        for (int k = 0; k < 3; k++)
            first[surface->triangles[i][k]]++;
    for (size_t i = 0; i < surface->vertex_count; i++)
        first[i + 1] += first[i];
    for (size_t i = 0; i < surface->triangle_count; i++) {
        const uint32_t *corners = surface->triangles[i];
        for (int k = 0; k < 3; k++)
            edges[--first[corners[k]]] =
                (PsHullEdge){corners[(k + 1) % 3], outline->face_of_triangle.items[i]};
    }
    hull->edges = edges;
    hull->first_edge = first;
    return PS_OK;
}

static void measure(PsHull *hull)
{
    const PsSurface *surface = &hull->surface;
    hull->volume = ps_surface_volume(surface);
    hull->bounds = ps_extent_of_points(surface->vertices, surface->vertex_count);
    hull->radius = ps_surface_radius(surface);
    hull->inner_radius = INFINITY;
    for (const PsHullFace *face = hull->faces; face < hull->faces + hull->face_count; face++)

        hull->inner_radius =
            ps_min(hull->inner_radius, face->offset - ps_dot(face->normal, hull->volume.centroid));
    /* Spare places repeat vertices, so that they never reach farther than all. */
    for (size_t i = 0; i < PS_FEW_HULL_VERTICES; i++)
        for (int k = 0; k < 3; k++)
            hull->columns[k][i] = (float)surface->vertices[i % surface->vertex_count].at[k];
    for (int i = 0; i < 8; i++)
        hull->octant_vertices[i] =
            farthest_point(surface->vertices, surface->vertex_count,
                           ps_vec3((i & 1) - 0.5, (i >> 1 & 1) - 0.5, (i >> 2) - 0.5));
}

static PsStatus assemble(PsArena *arena, const PsHullOutline *outline, PsGeometry *geometry)
{
    size_t vertex_count = outline->vertices.count, corner_count = outline->corners.count;
    size_t face_count = outline->faces.count, triangle_count = outline->triangles.count;
    PsHull *hull = ps_arena_allocate(arena, 1, sizeof *hull);
    PsVec3 *vertices = ps_arena_allocate(arena, vertex_count, sizeof *vertices);
    uint32_t *corners = ps_arena_allocate(arena, corner_count, sizeof *corners);
    PsHullFace *faces = ps_arena_allocate(arena, face_count, sizeof *faces);
    uint32_t(*triangles)[3] = ps_arena_allocate(arena, triangle_count, sizeof *triangles);
    if (!hull || !vertices || !corners || !faces || !triangles)
        return PS_NO_MEMORY;
    memcpy(vertices, outline->vertices.items, vertex_count * sizeof *vertices);
    memcpy(corners, outline->corners.items, corner_count * sizeof *corners);
    memcpy(faces, outline->faces.items, face_count * sizeof *faces);
    for (size_t i = 0; i < triangle_count; i++)
        memcpy(triangles[i], outline->triangles.items[i].corners, sizeof *triangles);
    *hull = (PsHull){
        .surface = {vertices, (const uint32_t(*)[3])triangles, vertex_count, triangle_count},
        .faces = faces,
        .face_count = face_count,
        .corners = corners};
    PS_TRY(link_edges(arena, outline, hull));
    measure(hull);
    *geometry = (PsGeometry){.type = PS_CONVEX, .hull = hull};
    return PS_OK;
}

static void *copy_of(PsArena *arena, const void *items, size_t count, size_t item_size)
{
    void *copy = ps_arena_allocate(arena, count, item_size);
    return copy ? memcpy(copy, items, count * item_size) : NULL;
}

PsStatus ps_hull_copy(PsArena *arena, const PsHull *hull, const PsHull **copy)
{
    PsHull *made = copy_of(arena, hull, 1, sizeof *hull);
    if (!made)
        return PS_NO_MEMORY;
    PsSurface *surface = &made->surface;
    const PsHullFace *last = &hull->faces[hull->face_count - 1];
    size_t vertices = surface->vertex_count, triangles = surface->triangle_count;
    surface->vertices = copy_of(arena, surface->vertices, vertices, sizeof *surface->vertices);
    surface->triangles = (const uint32_t(*)[3])copy_of(arena, surface->triangles, triangles,
                                                       sizeof *surface->triangles);
    made->faces = copy_of(arena, hull->faces, hull->face_count, sizeof *hull->faces);
    made->corners = copy_of(arena, hull->corners, last->first + last->count, sizeof *hull->corners);
    made->edges = copy_of(arena, hull->edges, 3 * triangles, sizeof *hull->edges);
    made->first_edge = copy_of(arena, hull->first_edge, vertices + 1, sizeof *hull->first_edge);
    *copy = made;
    return surface->vertices && surface->triangles && made->faces && made->corners && made->edges &&
                   made->first_edge
               ? PS_OK
               : PS_NO_MEMORY;
}

PsStatus ps_hull_build_within(PsArena *arena, const PsVec3 *points, size_t count, double resolution,
                              PsGeometry *geometry)
{
    if (count < 4 || thickness_of(points, count) <= 4 * resolution)
        return PS_BAD_INPUT;
    PsHullOutline outline = {0};
    PsStatus status = ps_hull_outline_find(points, count, resolution, &outline);
    if (status == PS_OK)
        status = assemble(arena, &outline, geometry);
    ps_hull_outline_free(&outline);
    return status;
}

PsStatus ps_hull_build(PsArena *arena, const PsVec3 *points, size_t count, PsGeometry *geometry,
                       PsError *error)
{
    if (count < 4)
        return ps_fail(error, PS_BAD_INPUT, "a hull needs at least 4 points, not %zu", count);
    PS_TRY(ps_check_vertices(points, count, error));
    PsBounds bounds = ps_extent_of_points(points, count);
    double size = ps_distance(bounds.low, bounds.high);
    if (size < 1 / PS_LARGEST_COORDINATE ||
        thickness_of(points, count) <= 10 * PS_HULL_COPLANAR * size)
        return ps_fail(error, PS_BAD_INPUT,
                       "the hull is flat: its points lie in one plane, so it has no volume; give "
                       "it some thickness, or use a static mesh");
    PsStatus status = ps_hull_build_within(arena, points, count, PS_HULL_COPLANAR * size, geometry);
    if (status == PS_BAD_INPUT)
        ps_fail(error, status, "the points are too nearly flat to make a hull");
    return status;
}
