#include "geometry/quickhull.h"

#include "geometry/extent.h"

/* Three differences of this many bits, multiplied and summed, fit 127. */
enum { GRID_BITS = 40 };
enum { USUAL_FACETS = 512 }; /* made on the way to a solid's piece */

typedef __int128 Wide;

typedef struct Point {
    PsVec3 place;  /* whole grid steps, which a double holds exactly */
    uint32_t next; /* in the list of those outside one facet */
    uint32_t cone; /* the new facet whose horizon side starts here */
} Point;

typedef struct Facet {
    PsHullTriangle triangle;
    PsVec3 normal;
    uint32_t outside; /* the first of its points, or PS_NONE */
    bool removed;
} Facet;

typedef struct Builder {
    PS_ARRAY(Point) points;
    PS_ARRAY(Facet) facets;
    PsIndexArray waiting; /* facets that have been given a point */
    PsIndexArray visible; /* those that the present apex sees */
    PsIndexArray heirs;   /* those that may take over their points */
    double tolerance;     /* grid steps */
} Builder;

static PsVec3 place_of(const Builder *builder, uint32_t point)
{
    return builder->points.items[point].place;
}

static void exact_area(const Builder *builder, const uint32_t corners[3], Wide area[3])
{
    PsVec3 start = place_of(builder, corners[0]);
    PsVec3 u = ps_subtract(place_of(builder, corners[1]), start);
    PsVec3 v = ps_subtract(place_of(builder, corners[2]), start);
    for (int k = 0; k < 3; k++) {
        int i = (k + 1) % 3, j = (k + 2) % 3;
        area[k] =
            (Wide)(int64_t)u.at[i] * (int64_t)v.at[j] - (Wide)(int64_t)u.at[j] * (int64_t)v.at[i];
    }
}

static bool sees(const Builder *builder, uint32_t point, const uint32_t corners[3])
{
    Wide area[3], volume = 0;
    exact_area(builder, corners, area);
    PsVec3 offset = ps_subtract(place_of(builder, point), place_of(builder, corners[0]));
    for (int k = 0; k < 3; k++)
        volume += area[k] * (int64_t)offset.at[k];
    return volume > 0;
}

static double height_over(const Builder *builder, const Facet *facet, uint32_t point)
{
    return ps_dot(facet->normal, ps_subtract(place_of(builder, point),
                                             place_of(builder, facet->triangle.corners[0])));
}

/* Only a point within a grid step of the plane needs the exact test. */
static bool sees_facet(const Builder *builder, uint32_t point, const Facet *facet)
{
    double height = height_over(builder, facet, point);
    return fabs(height) > 1 ? height > 0 : sees(builder, point, facet->triangle.corners);
}

/* Both halves of an area are exact, so their sum rounds as a cast would, which is a slow call. */
static double area_as_double(Wide area)
{
    return (double)(int64_t)(area >> 32) * 0x1p32 + (uint32_t)area;
}

/* It becomes an heir. */
static PsStatus add_facet(Builder *builder, PsHullTriangle triangle)
{
    Wide area[3];
    exact_area(builder, triangle.corners, area);
    triangle.area =
        ps_vec3(area_as_double(area[0]), area_as_double(area[1]), area_as_double(area[2]));
    PS_TRY(ps_array_push(&builder->heirs, (uint32_t)builder->facets.count));
    Facet facet = {triangle, ps_normalize(triangle.area), .outside = PS_NONE};
    return ps_array_push(&builder->facets, facet);
}

/* Gives a point to the first heir that it lies outside, if any. */
static PsStatus hand_on(Builder *builder, uint32_t point)
{
    for (size_t i = 0; i < builder->heirs.count; i++) {
        Facet *facet = &builder->facets.items[builder->heirs.items[i]];
        if (height_over(builder, facet, point) <= builder->tolerance)
            continue;
        if (facet->outside == PS_NONE)
            PS_TRY(ps_array_push(&builder->waiting, builder->heirs.items[i]));
        builder->points.items[point].next = facet->outside;
        facet->outside = point;
        break;
    }
    return PS_OK;
}

static PsStatus snap_points(Builder *builder, const PsVec3 *points, size_t count, double tolerance)
{
    PsBounds bounds = ps_extent_of_points(points, count);
    int exponent;
    (void)frexp(ps_distance(bounds.low, bounds.high), &exponent);
    double steps_per_metre = ldexp(1, GRID_BITS - exponent);
    builder->tolerance = tolerance * steps_per_metre;
    PS_TRY(ps_array_resize(&builder->points, count));
    for (size_t i = 0; i < count; i++)
        for (int k = 0; k < 3; k++)
            builder->points.items[i].place.at[k] =
                rint((points[i].at[k] - bounds.low.at[k]) * steps_per_metre);
    return PS_OK;
}

/* The point farthest from `origin`, not counting the way along the given unit axes. */
static uint32_t farthest_across(const Builder *builder, PsVec3 origin, const PsVec3 *axes,
                                int axis_count, PsVec3 *longest)
{
    uint32_t best = 0;
    *longest = (PsVec3){0};
    for (uint32_t i = 0; i < builder->points.count; i++) {
        PsVec3 rest = ps_subtract(place_of(builder, i), origin);
        for (int k = 0; k < axis_count; k++)
            rest = ps_add_scaled(rest, axes[k], -ps_dot(rest, axes[k]));
        if (ps_length_squared(rest) > ps_length_squared(*longest)) {
            *longest = rest;
            best = i;
        }
    }
    return best;
}

static PsStatus start_with_tetrahedron(Builder *builder)
{
    PsVec3 axes[3], reach;
    uint32_t tips[4] = {farthest_across(builder, place_of(builder, 0), NULL, 0, &reach)};
    for (int k = 0; k < 3; k++) {
        tips[k + 1] = farthest_across(builder, place_of(builder, tips[0]), axes, k, &reach);
        if (ps_length(reach) <= builder->tolerance)
            return PS_BAD_INPUT;
        axes[k] = ps_normalize(reach);
    }
    bool swaps = sees(builder, tips[3], tips);
    uint32_t a = tips[0], b = tips[swaps ? 2 : 1], c = tips[swaps ? 1 : 2], d = tips[3];
    const PsHullTriangle sides[4] = {{.corners = {a, b, c}, .neighbours = {1, 2, 3}},
                                     {.corners = {b, a, d}, .neighbours = {0, 3, 2}},
                                     {.corners = {c, b, d}, .neighbours = {0, 1, 3}},
                                     {.corners = {a, c, d}, .neighbours = {0, 2, 1}}};
    for (int k = 0; k < 4; k++)
        PS_TRY(add_facet(builder, sides[k]));
    for (uint32_t i = 0; i < builder->points.count; i++)
        PS_TRY(hand_on(builder, i));
    return PS_OK;
}

static uint32_t highest_point(const Builder *builder, const Facet *facet)
{
    uint32_t best = facet->outside;
    double most = -INFINITY;
    for (uint32_t i = best; i != PS_NONE; i = builder->points.items[i].next) {
        double height = height_over(builder, facet, i);
        best = height > most ? i : best;
        most = ps_max(height, most);
    }
    return best;
}

/* The facets that a point sees are connected, so they are found from one of them. */
static PsStatus remove_visible(Builder *builder, uint32_t first, uint32_t apex)
{
    Facet *facets = builder->facets.items;
    builder->visible.count = 0;
    facets[first].removed = true;
    PS_TRY(ps_array_push(&builder->visible, first));
    for (size_t i = 0; i < builder->visible.count; i++)
        for (int k = 0; k < 3; k++) {
            uint32_t next = facets[builder->visible.items[i]].triangle.neighbours[k];
            if (facets[next].removed || !sees_facet(builder, apex, &facets[next]))
                continue;
            facets[next].removed = true;
            PS_TRY(ps_array_push(&builder->visible, next));
        }
    return PS_OK;
}

/* One facet of the cone, on side k of a removed triangle, if that side is on the horizon. */
static PsStatus raise_side(Builder *builder, PsHullTriangle old, int k, uint32_t apex)
{
    Facet *beyond = &builder->facets.items[old.neighbours[k]];
    if (beyond->removed)
        return PS_OK;
    uint32_t from = old.corners[k], to = old.corners[(k + 1) % 3];
    uint32_t made = builder->points.items[from].cone = (uint32_t)builder->facets.count;
    for (int side = 0; side < 3; side++)
        if (beyond->triangle.corners[side] == to)
            beyond->triangle.neighbours[side] = made;
    return add_facet(
        builder, (PsHullTriangle){.corners = {from, to, apex}, .neighbours = {old.neighbours[k]}});
}

static PsStatus raise_cone(Builder *builder, uint32_t apex)
{
    uint32_t first = (uint32_t)builder->facets.count;
    builder->heirs.count = 0;
    for (size_t i = 0; i < builder->visible.count; i++) {
        PsHullTriangle old = builder->facets.items[builder->visible.items[i]].triangle;
        for (int k = 0; k < 3; k++)
            PS_TRY(raise_side(builder, old, k, apex));
    }
    for (uint32_t i = first; i < builder->facets.count; i++) {
        PsHullTriangle *made = &builder->facets.items[i].triangle;
        made->neighbours[1] = builder->points.items[made->corners[1]].cone;
        builder->facets.items[made->neighbours[1]].triangle.neighbours[2] = i;
        /* Past a sharp horizon a point can be level with the cone, yet far outside the hull. */
        PS_TRY(ps_array_push(&builder->heirs, made->neighbours[0]));
    }
    return PS_OK;
}

static PsStatus expand(Builder *builder, uint32_t facet)
{
    uint32_t apex = highest_point(builder, &builder->facets.items[facet]);
    PS_TRY(remove_visible(builder, facet, apex));
    PS_TRY(raise_cone(builder, apex));
    for (size_t i = 0; i < builder->visible.count; i++) {
        uint32_t point = builder->facets.items[builder->visible.items[i]].outside;
        while (point != PS_NONE) {
            uint32_t next = builder->points.items[point].next;
            PS_TRY(hand_on(builder, point));
            point = next;
        }
    }
    return PS_OK;
}

/* No facet has points any more, so `outside` can hold its place in the result. */
static PsStatus list_triangles(Builder *builder, PsHullTriangles *triangles)
{
    triangles->count = 0;
    for (size_t i = 0; i < builder->facets.count; i++) {
        Facet *facet = &builder->facets.items[i];
        facet->outside = (uint32_t)triangles->count;
        if (!facet->removed)
            PS_TRY(ps_array_push(triangles, facet->triangle));
    }
    for (size_t i = 0; i < triangles->count; i++)
        for (int k = 0; k < 3; k++) {
            uint32_t *neighbour = &triangles->items[i].neighbours[k];
            *neighbour = builder->facets.items[*neighbour].outside;
        }
    return PS_OK;
}

static PsStatus build(Builder *builder, PsHullTriangles *triangles)
{
    PS_TRY(ps_array_reserve(&builder->facets, USUAL_FACETS));
    PS_TRY(start_with_tetrahedron(builder));
    for (size_t i = 0; i < builder->waiting.count; i++)
        if (!builder->facets.items[builder->waiting.items[i]].removed)
            PS_TRY(expand(builder, builder->waiting.items[i]));
    return list_triangles(builder, triangles);
}

PsStatus ps_quickhull(const PsVec3 *points, size_t count, double tolerance,
                      PsHullTriangles *triangles)
{
    Builder builder = {0};
    PsStatus status = snap_points(&builder, points, count, tolerance);
    if (status == PS_OK)
        status = build(&builder, triangles);
    ps_array_free(&builder.points);
    ps_array_free(&builder.facets);
    ps_array_free(&builder.waiting);
    ps_array_free(&builder.visible);
    ps_array_free(&builder.heirs);
    return status;
}
