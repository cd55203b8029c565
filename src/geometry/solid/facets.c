#include "geometry/solid/facets.h"

#include <string.h>

PsStatus ps_facets_add(PsFacets *facets, PsHalfSpace plane, const PsVec3 *points, uint32_t count)
{
    size_t first = facets->points.count;
    PS_TRY(ps_array_reserve(&facets->points, first + count));
    memcpy(&facets->points.items[first], points, count * sizeof *points);
    facets->points.count += count;
    return ps_array_push(&facets->list, (PsFacet){plane, (uint32_t)first, count});
}

PsStatus ps_facets_add_triangle(PsFacets *facets, const PsVec3 corners[3])
{
    PsVec3 normal = ps_convex_triangle(corners, 0).normal;
    return ps_facets_add(facets, ps_plane_through(normal, corners[0]), corners, 3);
}

PsStatus ps_facets_add_behind(PsFacets *into, const PsFacets *from, const PsFacet *facet,
                              PsHalfSpace plane, double resolution)
{
    const PsVec3 *points = ps_facet_points(from, facet);
    if (ps_height_range(&plane, points, facet->count).low >= -resolution)
        return PS_OK;
    size_t first = into->points.count;
    for (uint32_t i = 0; i < facet->count; i++) {
        PsVec3 start = points[i], end = points[(i + 1) % facet->count];
        double here = ps_height_over(&plane, start), there = ps_height_over(&plane, end);
        if (here <= resolution)
            PS_TRY(ps_array_push(&into->points, start));
        if (ps_min(here, there) < -resolution && ps_max(here, there) > resolution)
            PS_TRY(ps_array_push(&into->points, ps_add_scaled(start, ps_subtract(end, start),
                                                              here / (here - there))));
    }
    return ps_array_push(&into->list, (PsFacet){facet->plane, (uint32_t)first,
                                                (uint32_t)(into->points.count - first)});
}

PsVec3 ps_mean_point(const PsVec3 *points, size_t count)
{
    PsVec3 sum = {0};
    for (size_t i = 1; i < count; i++)
        sum = ps_add(sum, ps_subtract(points[i], points[0]));
    return ps_add_scaled(points[0], sum, 1 / (double)count);
}

double ps_polygon_width(const PsVec3 *points, uint32_t count)
{
    PsVec3 area = {0};
    double longest = 0;
    for (uint32_t i = 1; i < count; i++) {
        PsVec3 spoke = ps_subtract(points[i], points[0]);
        area = ps_add(area, ps_cross(ps_subtract(points[i - 1], points[0]), spoke));
        longest = ps_max(longest, ps_length_squared(spoke));
    }
    return longest > 0 ? sqrt(ps_length_squared(area) / longest) : 0;
}

void ps_facets_free(PsFacets *facets)
{
    ps_array_free(&facets->points);
    ps_array_free(&facets->list);
}
