/* Convex decomposition by binary space partition. What a solid has in a convex cell has as its hull
 * that of the surface in the cell and of the cell's corners that are inside the solid. So a cut
 * needs no cap, and the surface no topology. A cell is cut until no facet lies deeper in that hull
 * than the tolerance, measured along the facet's own normal: that sees the bore of a thin washer,
 * whose walls are all near the hull's flat sides. */
#include "geometry/solid/decomposition.h"

#include <string.h>

#include "geometry/tolerances.h"

enum { ROUGH_POINTS = 96, ROUGH_FACETS = 128, DEEPEST_CELL = 200, MOST_CORNERS = 64 };
enum { RECENT_POINTS = 512 };

static const double GAP_STEP = 1.2;

typedef struct Job {
    PsArena *arena;
    const PsShells *shells;
    PsFineness fineness;
    PsPieceArray *pieces;
    PS_ARRAY(PsVec3) points; /* of the cell in hand */
    PsArena scratch;
    const PsHull *hull; /* of its last sounding, in `scratch`; null if that was flat */
    PsIndexArray sunken;
    double excess;
} Job;

/* Neighbouring facets get much the same answers, so each search starts where the last one ended. */
typedef struct Sounding {
    const PsHull *hull;
    uint32_t vertex;
    size_t face;
} Sounding;

/* How far the hull reaches above a plane. */
static double hull_height(Sounding *sounding, const PsHalfSpace *plane)
{
    sounding->vertex = ps_hull_climb(sounding->hull, sounding->vertex, plane->normal);
    return ps_height_over(plane, sounding->hull->surface.vertices[sounding->vertex]);
}

/* Keeps what a polygon has behind a face, or all of it if there is no room for another corner. */
static uint32_t clip(PsVec3 corners[MOST_CORNERS], uint32_t count, const PsHullFace *face)
{
    PsHalfSpace plane = {face->normal, face->offset};
    PsHeightRange range = ps_height_range(&plane, corners, count);
    if (range.low >= 0 || range.high <= 0 || 2 * count > MOST_CORNERS)
        return range.low >= 0 ? 0 : count;
    PsVec3 given[MOST_CORNERS];
    memcpy(given, corners, count * sizeof *corners);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        PsVec3 start = given[i], end = given[(i + 1) % count];
        double here = ps_height_over(&plane, start), there = ps_height_over(&plane, end);
        if (here < 0)
            corners[kept++] = start;
        if ((here < 0) != (there < 0))
            corners[kept++] = ps_add_scaled(start, ps_subtract(end, start), here / (here - there));
    }
    return kept;
}

/* Whether any of a polygon is still in the hull after it has been lifted. */
static bool is_sunken(Sounding *sounding, const PsVec3 *points, uint32_t count, PsVec3 lift)
{
    const PsHull *hull = sounding->hull;
    PsVec3 corners[MOST_CORNERS];
    if (count > MOST_CORNERS)
        return true;
    for (uint32_t i = 0; i < count; i++)
        corners[i] = ps_add(points[i], lift);
    for (size_t i = 0; i < hull->face_count; i++) {
        count = clip(corners, count, &hull->faces[sounding->face]);
        if (count == 0)
            return false;
        sounding->face = sounding->face + 1 < hull->face_count ? sounding->face + 1 : 0;
    }
    return true;
}

bool ps_hull_fills_hollow(const PsHull *hull, const PsSurface *surface)
{
    if (surface->triangle_count == 0)
        return false;
    double volume = ps_surface_volume(surface).volume;
    double depth = PS_CLEAR_HOLLOW_DEPTH * ps_distance(hull->bounds.low, hull->bounds.high);
    if (fabs(volume) > (1 - PS_CLEAR_HOLLOW_VOLUME) * hull->volume.volume)
        return false;
    Sounding sounding = {.hull = hull};
    for (size_t i = 0; i < surface->triangle_count; i++) {
        PsVec3 corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] = surface->vertices[surface->triangles[i][k]];
        PsVec3 normal = ps_scale(ps_convex_triangle(corners, 0).normal, volume < 0 ? -1 : 1);
        PsHalfSpace plane = ps_plane_through(normal, corners[0]);
        if (ps_polygon_width(corners, 3) > PS_SOLID_SLIVER * depth &&
            hull_height(&sounding, &plane) > depth &&
            is_sunken(&sounding, corners, 3, ps_scale(normal, depth)))
            return true;
    }
    return false;
}

/* A hull that joins two crumbs may be too thin for a lifted facet to stay in. This follows the line
 * from a facet to the hull's highest corner over it, which is `height` up. */
static bool spans_a_gap(const Job *job, PsVec3 start, PsVec3 top, double height)
{
    double depth = PS_SOUNDED_SHARE * job->fineness.tolerance;
    for (double lift = depth * GAP_STEP; lift < height; lift *= GAP_STEP)
        if (!ps_shells_are_near(
                job->shells, ps_add_scaled(start, ps_subtract(top, start), lift / height), depth))
            return true;
    return false;
}

static PsStatus list_gaps(Job *job, const PsCell *cell, const PsHull *hull)
{
    Sounding sounding = {.hull = hull};
    for (uint32_t i = 0; i < cell->surface.list.count; i++) {
        const PsFacet *facet = &cell->surface.list.items[i];
        const PsVec3 *points = ps_facet_points(&cell->surface, facet);
        double height = hull_height(&sounding, &facet->plane);
        if (spans_a_gap(job, ps_mean_point(points, facet->count),
                        hull->surface.vertices[sounding.vertex], height))
            PS_TRY(ps_array_push(&job->sunken, i));
    }
    return PS_OK;
}

/* Of every `stride`th facet. */
static PsStatus list_sunken_facets(Job *job, const PsCell *cell, const PsHull *hull,
                                   uint32_t stride)
{
    Sounding sounding = {.hull = hull};
    double depth = PS_SOUNDED_SHARE * job->fineness.tolerance;
    for (uint32_t i = 0; i < cell->surface.list.count; i += stride) {
        const PsFacet *facet = &cell->surface.list.items[i];
        const PsVec3 *points = ps_facet_points(&cell->surface, facet);
        double height = hull_height(&sounding, &facet->plane);
        if (height <= job->fineness.resolution ||
            ps_polygon_width(points, facet->count) <= PS_SOLID_PROBE * job->fineness.resolution)
            continue;
        job->excess = ps_max(job->excess, ps_min(height, job->fineness.tolerance));
        if (height > depth &&
            is_sunken(&sounding, points, facet->count, ps_scale(facet->plane.normal, depth)))
            PS_TRY(ps_array_push(&job->sunken, i));
    }
    return PS_OK;
}

/* Every `stride`th. Each facet brings its own copy of a corner, so most repeat a recent one. */
static size_t sample_points(const Job *job, size_t stride, PsVec3 *points)
{
    uint32_t recent[RECENT_POINTS] = {0}; /* by a hash: places in `points`, from 1 */
    uint32_t count = 0;
    for (size_t i = 0; i < job->points.count / stride; i++) {
        PsVec3 point = job->points.items[i * stride];
        uint64_t bits[3];
        memcpy(bits, point.at, sizeof bits);
        uint64_t hash = (bits[0] + 3 * bits[1] + 7 * bits[2]) * 0x9e3779b97f4a7c15U;
        uint32_t *slot = &recent[(hash >> 48) % RECENT_POINTS];
        if (*slot && ps_is_zero(ps_subtract(points[*slot - 1], point)))
            continue;
        points[count++] = point;
        *slot = count;
    }
    return count;
}

/* With the hull of every `stride`th point. */
static PsStatus sound(Job *job, const PsCell *cell, size_t stride)
{
    ps_arena_free(&job->scratch);
    PsVec3 *points =
        ps_arena_allocate(&job->scratch, job->points.count / stride + 1, sizeof *points);
    if (!points)
        return PS_NO_MEMORY;
    size_t count = sample_points(job, stride, points);
    PsGeometry hull;
    job->excess = 0;
    PsStatus status =
        ps_hull_build_within(&job->scratch, points, count, job->fineness.resolution, &hull);
    job->hull = status == PS_OK ? hull.hull : NULL;
    if (status == PS_OK)
        status = list_sunken_facets(
            job, cell, hull.hull,
            stride > 1 ? (uint32_t)(cell->surface.list.count / ROUGH_FACETS) | 1 : 1);
    if (status == PS_OK && stride == 1 && job->sunken.count == 0)
        status = list_gaps(job, cell, hull.hull);
    return status == PS_BAD_INPUT ? PS_OK : status;
}

static bool is_listed_before(const PsVec3 *corners, size_t index, double resolution)
{
    for (size_t i = 0; i < index; i++)
        if (ps_length_squared(ps_subtract(corners[i], corners[index])) <= resolution * resolution)
            return true;
    return false;
}

/* A corner that lies on the surface belongs to the solid only if the cell's side of it does. */
static PsStatus gather_points(Job *job, const PsCell *cell)
{
    const PsVec3 *corners = cell->walls.points.items;
    PsVec3 middle = ps_mean_point(corners, cell->walls.points.count);
    double resolution = job->fineness.resolution;
    job->points.count = 0;
    for (size_t i = 0; i < cell->walls.points.count; i++) {
        PsVec3 inward = ps_subtract(middle, corners[i]);
        double share = ps_min(PS_CORNER_PROBE * resolution / ps_length(inward), 0.5);
        if (!is_listed_before(corners, i, resolution) &&
            ps_shells_enclose(job->shells, ps_add_scaled(corners[i], inward, share)))
            PS_TRY(ps_array_push(&job->points, corners[i]));
    }
    if (cell->surface.list.count == 0 && !ps_shells_enclose(job->shells, middle))
        job->points.count = 0;
    for (size_t i = 0; i < cell->surface.points.count; i++)
        PS_TRY(ps_array_push(&job->points, cell->surface.points.items[i]));
    return PS_OK;
}

/* What is too flat for a hull is thinner than the file can tell, and is left out. */
static PsStatus add_piece(Job *job, const PsCell *cell)
{
    if (!job->hull)
        return PS_OK;
    const PsHull *hull;
    PS_TRY(ps_hull_copy(job->arena, job->hull, &hull));
    PS_TRY(ps_hull_map_starts(job->arena, &hull));
    PsHalfSpace *cuts = ps_arena_allocate(job->arena, cell->walls.list.count, sizeof *cuts);
    if (!cuts)
        return PS_NO_MEMORY;
    PsPiece piece = {.hull = hull, .cuts = cuts, .excess = job->excess};
    Sounding sounding = {.hull = hull};
    for (size_t i = 0; i < cell->walls.list.count; i++) {
        const PsHalfSpace *wall = &cell->walls.list.items[i].plane;
        if (hull_height(&sounding, wall) >= -PS_SOLID_PROBE * job->fineness.resolution)
            cuts[piece.cut_count++] = *wall;
    }
    return job->pieces->count < PS_MOST_PIECES ? ps_array_push(job->pieces, piece) : PS_BAD_INPUT;
}

/* The hull of a few of the points lies within that of all, and a few facets in it mostly settle it.
 */
static PsStatus find_sunken_facets(Job *job, const PsCell *cell)
{
    job->sunken.count = 0;
    if (job->points.count > 2 * (size_t)ROUGH_POINTS)
        PS_TRY(sound(job, cell, (job->points.count / ROUGH_POINTS) | 1));
    return job->sunken.count > 0 ? PS_OK : sound(job, cell, 1);
}

static PsStatus divide(Job *job, const PsCell *cell, int depth)
{
    if (cell->walls.list.count < 4)
        return PS_OK;
    PS_TRY(gather_points(job, cell));
    if (job->points.count < 4)
        return PS_OK;
    PS_TRY(find_sunken_facets(job, cell));
    if (job->sunken.count == 0)
        return add_piece(job, cell);
    if (depth == DEEPEST_CELL)
        return PS_BAD_INPUT;
    PsHalfSpace cut =
        ps_choose_cut(cell, &job->sunken, job->points.items, job->points.count, job->fineness);
    PsStatus status = PS_OK;
    for (int side = 0; side < 2 && status == PS_OK; side++, cut = ps_other_side(cut)) {
        PsCell part = {0};
        status = ps_cell_behind(cell, cut, job->fineness.resolution, &part);
        if (status == PS_OK)
            status = divide(job, &part, depth + 1);
        ps_cell_free(&part);
    }
    return status;
}

PsStatus ps_decompose(PsArena *arena, const PsShells *shells, const PsMesh *boundary,
                      const PsCreaseArray *junctions, PsFineness fineness, PsPieceArray *pieces)
{
    Job job = {.arena = arena, .shells = shells, .fineness = fineness, .pieces = pieces};
    PsCell whole = {0};
    PsStatus status = ps_cell_around(boundary, fineness, &whole);
    for (size_t i = 0; i < junctions->count && status == PS_OK; i++)
        status = ps_array_push(&whole.creases, junctions->items[i]);
    if (status == PS_OK)
        status = divide(&job, &whole, 0);
    ps_cell_free(&whole);
    ps_arena_free(&job.scratch);
    ps_array_free(&job.points);
    ps_array_free(&job.sunken);
    return status;
}
