/* Convex polygons that planes cut up. Private to geometry/solid/. */
#ifndef PS_GEOMETRY_SOLID_FACETS_H
#define PS_GEOMETRY_SOLID_FACETS_H

#include "geometry/solid/solid.h"

/* It keeps the plane of the triangle that it came from, however small it gets. */
typedef struct PsFacet {
    PsHalfSpace plane;
    uint32_t first, count; /* in `points`, counter-clockwise from outside */
} PsFacet;

/* A zeroed one is empty. */
typedef struct PsFacets {
    PS_ARRAY(PsVec3) points;
    PS_ARRAY(PsFacet) list;
} PsFacets;

static inline PsHalfSpace ps_plane_through(PsVec3 normal, PsVec3 point)
{
    return (PsHalfSpace){normal, ps_dot(normal, point)};
}

static inline PsHalfSpace ps_other_side(PsHalfSpace plane)
{
    return (PsHalfSpace){ps_negate(plane.normal), -plane.offset};
}

static inline const PsVec3 *ps_facet_points(const PsFacets *facets, const PsFacet *facet)
{
    return &facets->points.items[facet->first];
}

PsStatus ps_facets_add(PsFacets *facets, PsHalfSpace plane, const PsVec3 *points, uint32_t count);
PsStatus ps_facets_add_triangle(PsFacets *facets, const PsVec3 corners[3]);

typedef struct PsHeightRange {
    double low, high;
} PsHeightRange;

static inline PsHeightRange ps_height_range(const PsHalfSpace *plane, const PsVec3 *points,
                                            size_t count)
{
    PsHeightRange range = {INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        double height = ps_height_over(plane, points[i]);
        range = (PsHeightRange){ps_min(range.low, height), ps_max(range.high, height)};
    }
    return range;
}

/* Adds to `into` what a facet of `from` has behind the plane, if that is deeper than
 * `resolution`. Corners that are nearer to the plane count as on it. */
PsStatus ps_facets_add_behind(PsFacets *into, const PsFacets *from, const PsFacet *facet,
                              PsHalfSpace plane, double resolution);

PsVec3 ps_mean_point(const PsVec3 *points, size_t count);

/* About its least width. */
double ps_polygon_width(const PsVec3 *points, uint32_t count);

static inline void ps_facets_clear(PsFacets *facets)
{
    facets->points.count = facets->list.count = 0;
}

void ps_facets_free(PsFacets *facets);

#endif
