/* Where to cut a cell. A facet is in conflict with each point that stands above its plane, since no
 * convex piece can hold both. Of the planes through a few creases and facets, the best parts the
 * most conflicts, runs along valleys, and crosses few of them. Samples are evenly spaced and not
 * random, so the same file always gives the same pieces. */
#include "geometry/extent.h"
#include "geometry/solid/cell.h"
#include "math/quad.h"

enum {
    FACETS = 32,
    POINTS = 32,
    PEAKS = 512,
    CREASES = 512,
    VALLEY_TRIALS = 12,
    RIDGE_TRIALS = 8,
    FACET_TRIALS = 4
};

/* What a cut along all valleys is worth, and what one across them all costs, where parting all
 * conflicts is worth 1. */
static const double ALONG_VALLEYS = 1.5, ACROSS_VALLEYS = 1.5;

typedef struct Choice {
    const PsCell *cell;
    double resolution;
    size_t facet_count, point_count;
    PsVec3 facets[FACETS]; /* a point just behind each */
    PsVec3 points[FACETS + POINTS];
    PsQuad conflicts[FACETS + POINTS][FACETS / 4]; /* of each point with each facet */
    double all_conflicts;
    size_t valley_count;
    const PsCrease *valleys[CREASES]; /* a sample */
    double all_valleys;               /* their weight */
    PsHalfSpace best;
    double best_score;
} Choice;

/* The index of sample `i` of `samples` among `count`. Golden-ratio offsets keep it out of step with
 * the rows of a regular mesh. */
static size_t sample(size_t i, size_t samples, size_t count)
{
    if (samples >= count)
        return i;
    double offset = (double)((uint32_t)(i + 1) * 0x9e3779b9U) / 4294967296.0;
    return (size_t)(((double)i + offset) * (double)count / (double)samples);
}

static size_t fewer(size_t a, size_t b)
{
    return a < b ? a : b;
}

static PsVec3 just_behind(const Choice *choice, const PsFacet *facet)
{
    PsVec3 middle = ps_mean_point(ps_facet_points(&choice->cell->surface, facet), facet->count);
    return ps_add_scaled(middle, facet->plane.normal, -4 * choice->resolution);
}

static PsVec3 highest_point(const PsHalfSpace *plane, const PsVec3 *points, size_t count)
{
    size_t best = 0;
    double most = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        double height = ps_height_over(plane, points[i]);
        best = height > most ? i : best;
        most = ps_max(height, most);
    }
    return points[best];
}

static void find_conflicts(Choice *choice, const PsIndexArray *sunken, const PsVec3 *points,
                           size_t point_count)
{
    const PsFacet *facets = choice->cell->surface.list.items, *chosen[FACETS];
    size_t all = choice->cell->surface.list.count, others = fewer(all, POINTS);
    PsVec3 peaks[PEAKS];
    size_t peak_count = fewer(point_count, PEAKS);
    for (size_t i = 0; i < peak_count; i++)
        peaks[i] = points[sample(i, peak_count, point_count)];
    choice->facet_count = fewer(sunken->count, FACETS);
    choice->point_count = choice->facet_count + others;
    for (size_t i = 0; i < choice->facet_count; i++) {
        chosen[i] = &facets[sunken->items[sample(i, choice->facet_count, sunken->count)]];
        choice->facets[i] = just_behind(choice, chosen[i]);
        choice->points[i] = highest_point(&chosen[i]->plane, peaks, peak_count);
    }
    for (size_t i = 0; i < others; i++)
        choice->points[choice->facet_count + i] =
            just_behind(choice, &facets[sample(i, others, all)]);
    for (size_t i = 0; i < choice->facet_count; i++)
        for (size_t k = 0; k < choice->point_count; k++)
            if (k == i || k >= choice->facet_count) {
                double height = ps_max(ps_height_over(&chosen[i]->plane, choice->points[k]), 0);
                choice->conflicts[k][i / 4][i % 4] = (float)height;
                choice->all_conflicts += height;
            }
}

static double parted_conflicts(const Choice *choice, const PsHalfSpace *plane)
{
    PsQuad beyond[2][FACETS / 4] = {0}; /* of each facet, with the points below and above */
    for (size_t k = 0; k < choice->point_count; k++) {
        double height = ps_height_over(plane, choice->points[k]);
        for (size_t i = 0; i < FACETS / 4 && fabs(height) > choice->resolution; i++)
            beyond[height > 0][i] += choice->conflicts[k][i];
    }
    double parted = 0;
    for (size_t i = 0; i < choice->facet_count; i++)
        parted += beyond[!(ps_height_over(plane, choice->facets[i]) > 0)][i / 4][i % 4];
    return parted > 0 ? parted / choice->all_conflicts : 0;
}

static void find_valleys(Choice *choice)
{
    size_t count = choice->cell->creases.count, samples = fewer(count, CREASES);
    for (size_t i = 0; i < samples; i++) {
        const PsCrease *crease = &choice->cell->creases.items[sample(i, samples, count)];
        if (crease->weight > 0)
            choice->valleys[choice->valley_count++] = crease;
        choice->all_valleys += crease->weight;
    }
}

static double worth_to_valleys(const Choice *choice, const PsHalfSpace *plane)
{
    double worth = 0, resolution = choice->resolution;
    for (size_t i = 0; i < choice->valley_count; i++) {
        const PsCrease *crease = choice->valleys[i];
        double first = ps_height_over(plane, crease->ends[0]);
        double second = ps_height_over(plane, crease->ends[1]);
        double low = ps_min(first, second), high = ps_max(first, second);
        if (ps_max(high, -low) <= resolution)
            worth += ALONG_VALLEYS * crease->weight;
        else if (ps_min(high, -low) > resolution)
            worth -= ACROSS_VALLEYS * crease->weight;
    }
    return worth / ps_max(choice->all_valleys, 1);
}

static void try_plane(Choice *choice, PsVec3 normal, PsVec3 point)
{
    PsHalfSpace plane = ps_plane_through(ps_normalize(normal), point);
    double parted = parted_conflicts(choice, &plane);
    if (!(parted > 0))
        return;
    double score = parted + worth_to_valleys(choice, &plane);
    if (score > choice->best_score) {
        choice->best = plane;
        choice->best_score = score;
    }
}

static void try_crease(Choice *choice, const PsCrease *crease)
{
    const PsVec3 *normals = crease->normals;
    PsVec3 along = ps_subtract(crease->ends[1], crease->ends[0]);
    try_plane(choice, ps_cross(along, ps_add(normals[0], normals[1])), crease->ends[0]);
    for (int k = 0; k < 2 && crease->weight > 0; k++)
        try_plane(choice, normals[k], crease->ends[0]);
    /* Parts are mostly turned or extruded about an axis of their file. */
    for (int k = 0; k < 3; k++) {
        PsVec3 axis = {0};
        axis.at[k] = 1;
        if (ps_length(ps_cross(along, axis)) > ps_length(along) / 4)
            try_plane(choice, ps_cross(along, axis), crease->ends[0]);
    }
}

/* Valleys are sampled by their weight, and ridges by their number. */
static void try_creases(Choice *choice, bool of_valleys, int trials)
{
    const PsCrease *creases = choice->cell->creases.items;
    size_t count = choice->cell->creases.count;
    double total = 0, sum = 0, next = 0.5;
    for (size_t i = 0; i < count; i++)
        total += of_valleys ? creases[i].weight : creases[i].weight == 0;
    for (size_t i = 0; i < count && total > 0; i++) {
        sum += (of_valleys ? creases[i].weight : creases[i].weight == 0) * trials / total;
        if (sum < next)
            continue;
        try_crease(choice, &creases[i]);
        next = floor(sum - 0.5) + 1.5;
    }
}

PsHalfSpace ps_choose_cut(const PsCell *cell, const PsIndexArray *sunken, const PsVec3 *points,
                          size_t point_count, PsFineness fineness)
{
    Choice choice = {.cell = cell, .resolution = fineness.resolution, .best_score = -INFINITY};
    find_conflicts(&choice, sunken, points, point_count);
    find_valleys(&choice);
    PsBounds bounds = ps_extent_of_points(points, point_count);
    PsVec3 middle = ps_scale(ps_add(bounds.low, bounds.high), 0.5), longest = {0};
    longest.at[ps_main_axis(ps_subtract(bounds.high, bounds.low))] = 1;
    choice.best = ps_plane_through(longest, middle);
    try_creases(&choice, true, VALLEY_TRIALS);
    try_creases(&choice, false, RIDGE_TRIALS);
    for (size_t i = 0, trials = fewer(choice.facet_count, FACET_TRIALS); i < trials; i++) {
        size_t k = sample(i, trials, choice.facet_count);
        const PsFacet *facet =
            &cell->surface.list.items[sunken->items[sample(k, choice.facet_count, sunken->count)]];
        try_plane(&choice, facet->plane.normal, *ps_facet_points(&cell->surface, facet));
        try_plane(&choice, ps_subtract(choice.points[k], choice.facets[k]),
                  ps_scale(ps_add(choice.points[k], choice.facets[k]), 0.5));
    }
    try_plane(&choice, longest, middle);
    return choice.best;
}
