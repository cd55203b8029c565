#include "geometry/solid/shells.h"

#include "geometry/extent.h"
#include "geometry/mesh_tree.h"
#include "geometry/solid/facets.h"
#include "geometry/tolerances.h"

PsStatus ps_shells_prepare(PsArena *arena, const PsClosedSurface *closed, double resolution,
                           PsShells *shells)
{
    const PsPolygons *polygons = &closed->polygons;
    size_t count = polygons->corners.count;
    PsVec3 *vertices = ps_arena_allocate(arena, count, sizeof *vertices);
    uint32_t *corners = ps_arena_allocate(arena, count, sizeof *corners);
    if (!vertices || !corners)
        return PS_NO_MEMORY;
    for (uint32_t i = 0; i < count; i++) {
        vertices[i] = polygons->vertices.items[polygons->corners.items[i]];
        corners[i] = i;
    }
    *shells = (PsShells){closed,
                         {.surface = {.vertices = vertices, .vertex_count = count},
                          .bounds = ps_extent_of_points(vertices, count)},
                         resolution};
    return ps_mesh_build_tree(arena, (const uint32_t(*)[3])corners, count / 3, &shells->mesh);
}

static void visit_triangles(const PsShells *shells, PsBounds bounds,
                            void (*visit)(void *context, const PsConvex *triangle), void *context)
{
    double reach = 0;
    ps_visit_parts(&(PsGeometry){.type = PS_MESH, .mesh = &shells->mesh},
                   &(PsPartSearch){bounds, &reach, visit, context});
}

typedef struct Winding {
    PsVec3 point;
    int number;
} Winding;

/* Counts a crossing of the ray along x. The two triangles at an edge get exactly opposite numbers
 * for it, and a tie is broken as if the ray were shifted, so the ray crosses just one of them. */
static void count_crossing(void *context, const PsConvex *triangle)
{
    Winding *winding = context;
    double ahead = 0;
    int sum = 0;
    for (int k = 0; k < 3; k++) {
        PsVec3 a = ps_subtract(triangle->corners[k], winding->point);
        PsVec3 b = ps_subtract(triangle->corners[(k + 1) % 3], winding->point);
        double area = a.y * b.z - a.z * b.y;
        double side = area != 0 ? area : a.z != b.z ? a.z - b.z : b.y - a.y;
        sum += (side > 0) - (side < 0);
        ahead += area * (triangle->corners[(k + 2) % 3].x - winding->point.x);
    }
    if (abs(sum) == 3 && ahead * sum > 0)
        winding->number += sum / 3;
}

bool ps_shells_enclose(const PsShells *shells, PsVec3 point)
{
    Winding winding = {point, 0};
    PsBounds ray = {point, ps_vec3(ps_max(point.x, shells->mesh.bounds.high.x), point.y, point.z)};
    visit_triangles(shells, ray, count_crossing, &winding);
    return winding.number != 0;
}

typedef struct Nearness {
    PsVec3 point;
    double reach; /* negative once a triangle is found, which ends the search */
} Nearness;

static void test_nearness(void *context, const PsConvex *triangle)
{
    Nearness *near = context;
    double height = ps_dot(triangle->normal, ps_subtract(near->point, triangle->corners[0]));
    if (fabs(height) > near->reach)
        return;
    bool is_over = !ps_is_zero(triangle->normal), is_by_a_side = false;
    for (int k = 0; k < 3; k++) {
        PsVec3 side = ps_subtract(triangle->corners[(k + 1) % 3], triangle->corners[k]);
        PsVec3 offset = ps_subtract(near->point, triangle->corners[k]);
        double along = ps_clamp(ps_dot(offset, side) / ps_length_squared(side), 0, 1);
        is_over &= ps_dot(ps_cross(side, offset), triangle->normal) >= 0;
        is_by_a_side |= ps_length(ps_add_scaled(offset, side, -along)) <= near->reach;
    }
    if (is_over || is_by_a_side)
        near->reach = -1;
}

bool ps_shells_are_near(const PsShells *shells, PsVec3 point, double reach)
{
    Nearness near = {point, reach};
    ps_visit_parts(&(PsGeometry){.type = PS_MESH, .mesh = &shells->mesh},
                   &(PsPartSearch){{point, point}, &near.reach, test_nearness, &near});
    return near.reach < 0 || ps_shells_enclose(shells, point);
}

/* One triangle, cut wherever another sheet meets it. */
typedef struct Cutting {
    const PsShells *shells;
    PsCreaseArray *junctions;
    uint32_t triangle;
    PsFacets fragments, next, rest[2];
    bool is_doubled; /* a fragment was left to a triangle that lies on it and faces the same way */
    PsStatus status;
} Cutting;

static void swap_facets(PsFacets *a, PsFacets *b)
{
    PsFacets first = *a;
    *a = *b;
    *b = first;
}

/* Takes what is outside the other triangle off a fragment that lies in its plane, side by side. */
static PsStatus cut_around(Cutting *cutting, const PsFacet *fragment, const PsConvex *other,
                           bool keeps_overlap)
{
    PsFacets *rest = cutting->rest;
    double resolution = cutting->shells->resolution;
    size_t facets_before = cutting->next.list.count;
    const PsVec3 *points = ps_facet_points(&cutting->fragments, fragment);
    ps_facets_clear(rest);
    PS_TRY(ps_facets_add(rest, fragment->plane, points, fragment->count));
    for (int k = 0; k < 3 && rest->list.count > 0; k++) {
        PsVec3 side = ps_subtract(other->corners[(k + 1) % 3], other->corners[k]);
        PsHalfSpace wall =
            ps_plane_through(ps_normalize(ps_cross(side, other->normal)), other->corners[k]);
        PS_TRY(ps_facets_add_behind(&cutting->next, rest, rest->list.items, ps_other_side(wall),
                                    resolution));
        ps_facets_clear(&rest[1]);
        PS_TRY(ps_facets_add_behind(&rest[1], rest, rest->list.items, wall, resolution));
        swap_facets(&rest[0], &rest[1]);
    }
    if (rest->list.count == 0) {
        cutting->next.list.count = facets_before;
        return ps_facets_add(&cutting->next, fragment->plane, points, fragment->count);
    }
    cutting->is_doubled |= !keeps_overlap;
    return keeps_overlap ? ps_facets_add(&cutting->next, fragment->plane, rest->points.items,
                                         rest->list.items->count)
                         : PS_OK;
}

/* Along the line that two planes share. */
typedef struct Stretch {
    double low, high;
    PsVec3 start; /* at `low` */
} Stretch;

/* What a polygon has within `resolution` of a plane. */
static Stretch stretch_in_plane(const PsVec3 *points, uint32_t count, const PsHalfSpace *plane,
                                PsVec3 line, double resolution)
{
    Stretch stretch = {.low = INFINITY, .high = -INFINITY};
    for (uint32_t i = 0; i < count; i++) {
        PsVec3 start = points[i], end = points[(i + 1) % count];
        double here = ps_height_over(plane, start), there = ps_height_over(plane, end);
        if (ps_min(here, there) > resolution || ps_max(here, there) < -resolution)
            continue;
        for (int k = 0; k < 2; k++) {
            double share =
                here == there ? k : (here + (k ? resolution : -resolution)) / (here - there);
            PsVec3 point = ps_add_scaled(start, ps_subtract(end, start), ps_clamp(share, 0, 1));
            double along = ps_dot(line, point);
            stretch = (Stretch){ps_min(stretch.low, along), ps_max(stretch.high, along),
                                along < stretch.low ? point : stretch.start};
        }
    }
    return stretch;
}

/* Of two polygons that each reach the other's plane, most miss each other along the common line. */
static bool find_junction(const PsFacet *fragment, const PsVec3 *points, const PsConvex *other,
                          double resolution, PsCrease *junction)
{
    PsHalfSpace plane = ps_plane_through(other->normal, other->corners[0]);
    PsVec3 across = ps_cross(fragment->plane.normal, other->normal), line = ps_normalize(across);
    Stretch own = stretch_in_plane(points, fragment->count, &plane, line, 0);
    Stretch others = stretch_in_plane(other->corners, 3, &fragment->plane, line, resolution);
    double low = ps_max(own.low, others.low), high = ps_min(own.high, others.high);
    *junction = (PsCrease){{ps_add_scaled(own.start, line, low - own.low),
                            ps_add_scaled(own.start, line, high - own.low)},
                           {fragment->plane.normal, other->normal},
                           ps_length(across)};
    return low < high;
}

static PsStatus cut_fragment(Cutting *cutting, const PsFacet *fragment, const PsConvex *other,
                             uint32_t other_index)
{
    double resolution = cutting->shells->resolution;
    const PsVec3 *points = ps_facet_points(&cutting->fragments, fragment);
    PsHalfSpace plane = ps_plane_through(other->normal, other->corners[0]);
    PsHeightRange own = ps_height_range(&plane, points, fragment->count);
    PsHeightRange others = ps_height_range(&fragment->plane, other->corners, 3);
    bool meet = others.low <= resolution && others.high >= -resolution &&
                ps_extent_gap_squared(ps_extent_of_points(points, fragment->count),
                                      ps_convex_bounds(other)) <= resolution * resolution;
    if (meet && ps_min(ps_max(own.high, -own.low), ps_max(others.high, -others.low)) <= resolution)
        return cut_around(cutting, fragment, other,
                          other_index > cutting->triangle ||
                              ps_dot(other->normal, fragment->plane.normal) < 0);
    PsCrease junction;
    if (!meet || own.low >= -resolution || own.high <= resolution ||
        !find_junction(fragment, points, other, resolution, &junction))
        return ps_facets_add(&cutting->next, fragment->plane, points, fragment->count);
    PS_TRY(ps_array_push(cutting->junctions, junction));
    PS_TRY(ps_facets_add_behind(&cutting->next, &cutting->fragments, fragment, plane, resolution));
    return ps_facets_add_behind(&cutting->next, &cutting->fragments, fragment, ps_other_side(plane),
                                resolution);
}

static void cut_by_triangle(void *context, const PsConvex *other)
{
    Cutting *cutting = context;
    const PsShells *shells = cutting->shells;
    const uint32_t *sheets = shells->closed->sheets.items;
    uint32_t index = shells->mesh.surface.triangles[other->index][0] / 3;
    if (sheets[index] == sheets[cutting->triangle] ||
        ps_polygon_width(other->corners, 3) <= shells->resolution)
        return;
    ps_facets_clear(&cutting->next);
    for (size_t i = 0; i < cutting->fragments.list.count && cutting->status == PS_OK; i++)
        cutting->status = cut_fragment(cutting, &cutting->fragments.list.items[i], other, index);
    swap_facets(&cutting->fragments, &cutting->next);
}

/* 1 if it faces out of the solid, -1 if into it, and 0 if it is no part of the boundary. */
static int facing(const Cutting *cutting, const PsFacet *fragment)
{
    const PsShells *shells = cutting->shells;
    PsVec3 middle = ps_mean_point(ps_facet_points(&cutting->fragments, fragment), fragment->count);
    PsVec3 step = ps_scale(fragment->plane.normal, PS_SOLID_PROBE * shells->resolution);
    return ps_shells_enclose(shells, ps_subtract(middle, step)) -
           ps_shells_enclose(shells, ps_add(middle, step));
}

static PsStatus add_fan(PsPolygons *boundary, const PsVec3 *points, uint32_t count, int sense)
{
    uint32_t first = (uint32_t)boundary->vertices.count;
    for (uint32_t i = 0; i < count && sense != 0; i++) {
        PS_TRY(ps_array_push(&boundary->vertices, points[sense > 0 ? i : count - 1 - i]));
        if (i >= 2)
            PS_TRY(ps_polygons_add_triangle(boundary, first, first + i - 1, first + i));
    }
    return PS_OK;
}

static PsStatus add_exposed_parts(Cutting *cutting, PsPolygons *boundary)
{
    const PsShells *shells = cutting->shells;
    const PsVec3 *corners = &shells->mesh.surface.vertices[3 * (size_t)cutting->triangle];
    PsFacets *fragments = &cutting->fragments;
    ps_facets_clear(fragments);
    PS_TRY(ps_facets_add_triangle(fragments, corners));
    cutting->is_doubled = false;
    if (ps_polygon_width(corners, 3) > shells->resolution)
        visit_triangles(shells,
                        ps_extent_widen(ps_extent_of_points(corners, 3), shells->resolution),
                        cut_by_triangle, cutting);
    PS_TRY(cutting->status);
    size_t vertex_count = boundary->vertices.count, corner_count = boundary->corners.count;
    int sum = 0;
    for (size_t i = 0; i < fragments->list.count; i++) {
        const PsFacet *fragment = &fragments->list.items[i];
        int sense = facing(cutting, fragment);
        sum += sense;
        PS_TRY(add_fan(boundary, ps_facet_points(fragments, fragment), fragment->count, sense));
    }
    if (cutting->is_doubled || (size_t)abs(sum) != fragments->list.count)
        return PS_OK;
    boundary->vertices.count = vertex_count;
    boundary->corners.count = corner_count;
    return add_fan(boundary, corners, 3, sum);
}

PsStatus ps_shells_find_boundary(const PsShells *shells, PsPolygons *boundary,
                                 PsCreaseArray *junctions)
{
    PsSurface surface = ps_polygons_surface(&shells->closed->polygons);
    int sense = ps_surface_volume(&surface).volume > 0 ? 1 : -1;
    Cutting cutting = {.shells = shells, .junctions = junctions};
    PsStatus status = PS_OK;
    for (uint32_t i = 0; i < surface.triangle_count && status == PS_OK; i++) {
        cutting.triangle = i;
        status = shells->closed->sheet_count > 1
                     ? add_exposed_parts(&cutting, boundary)
                     : add_fan(boundary, &shells->mesh.surface.vertices[3 * (size_t)i], 3, sense);
    }
    ps_facets_free(&cutting.fragments);
    ps_facets_free(&cutting.next);
    ps_facets_free(&cutting.rest[0]);
    ps_facets_free(&cutting.rest[1]);
    return status;
}
