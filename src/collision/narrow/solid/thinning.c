/* A contact point resists the motions that its wrench (n, r x n) opposes, so one with a like wrench
 * and a smaller gap does its work. The manifolds are taken from the deepest on, and each is kept
 * unless it is within a radius of those kept already. The radius is the least that leaves few
 * enough. Normals are never averaged: that would lock a thread. */
#include "collision/narrow/solid/thinning.h"

#include <float.h>

#include "collision/narrow/solid/tolerances.h"

/* The deepest are all kept: they are the facets that a rolling part is about to cross. */
enum { NEAREST_KEPT = 7 };

typedef struct Kept {
    const PsManifold *manifolds[PS_MOST_SOLID_MANIFOLDS];
    size_t count;
    PsVec3 center; /* of all the points */
    double reach;  /* of the farthest from there */
} Kept;

static int compare_depths(const void *first, const void *second)
{
    const PsManifold *a = first, *b = second;
    double gaps[2] = {ps_manifold_separation(a), ps_manifold_separation(b)};
    if (gaps[0] != gaps[1])
        return gaps[0] < gaps[1] ? -1 : 1;
    return (a->part > b->part) - (a->part < b->part);
}

static PsVec3 moment_of(const Kept *kept, const PsManifold *manifold, uint32_t point)
{
    PsVec3 arm = ps_subtract(manifold->points[point].offsets[0], kept->center);
    return ps_scale(ps_cross(arm, manifold->normal), 1 / kept->reach);
}

static bool has_stand_in(const Kept *kept, const PsManifold *manifold, uint32_t point,
                         double radius)
{
    PsVec3 moment = moment_of(kept, manifold, point);
    for (size_t i = 0; i < kept->count; i++) {
        const PsManifold *other = kept->manifolds[i];
        double spare =
            radius * radius - ps_length_squared(ps_subtract(other->normal, manifold->normal));
        for (uint32_t k = 0; spare > 0 && k < other->point_count; k++)
            if (ps_length_squared(ps_subtract(moment_of(kept, other, k), moment)) < spare)
                return true;
    }
    return false;
}

/* False if too many are left. */
static bool choose(Kept *kept, const PsManifold *all, size_t count, double radius)
{
    kept->count = 0;
    for (const PsManifold *manifold = all; manifold < all + count; manifold++) {
        uint32_t point = 0;
        while (kept->count >= NEAREST_KEPT && point < manifold->point_count &&
               has_stand_in(kept, manifold, point, radius))
            point++;
        if (point == manifold->point_count)
            continue;
        if (kept->count == PS_MOST_SOLID_MANIFOLDS)
            return false;
        kept->manifolds[kept->count++] = manifold;
    }
    return true;
}

void ps_thin_manifolds(PsManifoldArray *manifolds, size_t first)
{
    size_t count = manifolds->count - first;
    if (count <= PS_MOST_SOLID_MANIFOLDS)
        return;
    PsManifold *all = &manifolds->items[first];
    Kept kept = {.reach = DBL_MIN};
    for (size_t i = 0; i < count; i++)
        kept.center = ps_add_scaled(kept.center, all[i].points[0].offsets[0], 1 / (double)count);
    for (size_t i = 0; i < count; i++)
        for (uint32_t k = 0; k < all[i].point_count; k++)
            kept.reach = ps_max(kept.reach, ps_distance(all[i].points[k].offsets[0], kept.center));
    qsort(all, count, sizeof *all, compare_depths);
    /* No two wrenches are 4 apart, so only numbers that are not finite get that far. */
    double radius = PS_LIKE_WRENCH;
    while (!choose(&kept, all, count, radius) && radius < 4)
        radius *= PS_LIKE_WRENCH_GROWTH;
    for (size_t i = 0; i < kept.count; i++)
        all[i] = *kept.manifolds[i];
    manifolds->count = first + kept.count;
}
