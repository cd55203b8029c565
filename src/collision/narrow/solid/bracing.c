/* A turn w changes the gap at a point x by slope . x, where slope = normal x w. The likely slopes
 * are that of the present velocities, and a ring of others around it: a contact that stops a travel
 * d turns the lighter body by up to d over its breadth. */
#include "collision/narrow/solid/bracing.h"

#include "collision/narrow/face.h"
#include "collision/narrow/solid/tolerances.h"

enum { RING = 8, MOST_SLOPES = RING + 1 };

typedef struct Slopes {
    int count;
    PsVec3 list[MOST_SLOPES];
} Slopes;

static PsVec3 foreseen_slope(const PsRelativeMotion *motion, PsVec3 normal)
{
    return ps_scale(ps_cross(normal, motion->turn), 1 / PS_SWEPT_AHEAD);
}

static double gap_after(const PsPatchPoint *point, PsVec3 slope)
{
    return point->separation + ps_dot(slope, point->position);
}

static const PsPatchPoint *deepest_after(const PsPatch *patch, PsVec3 slope)
{
    const PsPatchPoint *deepest = patch->points;
    double least = gap_after(deepest, slope);
    for (const PsPatchPoint *point = deepest + 1; point < patch->points + patch->count; point++) {
        double gap = gap_after(point, slope);
        deepest = gap < least ? point : deepest;
        least = ps_min(gap, least);
    }
    return deepest;
}

static double allowance_of(const PsRelativeMotion *motion)
{
    return PS_UNBRACED_DEPTH * motion->size;
}

/* `push` is how much farther than their velocities say the shapes may be driven together. */
static void find_slopes(const PsRelativeMotion *motion, const PsPatch *patch, double push,
                        Slopes *slopes)
{
    PsVec3 foreseen = foreseen_slope(motion, patch->normal);
    double stopped = push - gap_after(deepest_after(patch, foreseen), foreseen) -
                     ps_dot(patch->normal, motion->travel) / PS_SWEPT_AHEAD;
    slopes->list[0] = foreseen;
    slopes->count = stopped > allowance_of(motion) ? MOST_SLOPES : 1;
    PsVec3 spoke = ps_scale(ps_perpendicular(patch->normal), stopped / motion->breadth);
    for (int k = 1; k < slopes->count; k++) {
        slopes->list[k] = ps_add(foreseen, spoke);
        spoke = ps_scale(ps_add(spoke, ps_cross(patch->normal, spoke)), sqrt(0.5));
    }
}

/* The point that one of the slopes takes farthest below all that are kept; null if none matters. */
static const PsPatchPoint *most_wanted(const PsPatch *all, const PsPatch *kept,
                                       const Slopes *slopes, double allowance)
{
    const PsPatchPoint *wanted = NULL;
    for (int k = 0; k < slopes->count; k++) {
        PsVec3 slope = slopes->list[k];
        const PsPatchPoint *point = deepest_after(all, slope);
        double depth = gap_after(deepest_after(kept, slope), slope) - gap_after(point, slope);
        if (depth > allowance && k == 0)
            return point;
        wanted = depth > allowance ? point : wanted;
        allowance = ps_max(allowance, depth);
    }
    return wanted;
}

static bool is_kept(const PsPatchPoint *point, const PsPatch *kept, double spacing)
{
    for (uint32_t i = 0; i < kept->count; i++)
        if (ps_distance(kept->points[i].position, point->position) <= spacing)
            return true;
    return false;
}

static void copy_patch(PsPatch *to, const PsPatch *from)
{
    ps_patch_start(to, from->normal);
    for (; to->count < from->count; to->count++)
        to->points[to->count] = from->points[to->count];
}

/* Adds points of `all` to `kept` until it has `most`, or none is wanted. */
static void keep_wanted(const PsPatch *all, const Slopes *slopes, double allowance, uint32_t most,
                        PsPatch *kept)
{
    while (kept->count < most) {
        const PsPatchPoint *wanted = most_wanted(all, kept, slopes, allowance);
        if (!wanted)
            return;
        kept->points[kept->count++] = *wanted;
    }
}

/* `patch` has the points of `all` that best carry a load. */
static void brace(const PsBracing *bracing, const PsPatch *all, double spacing, PsPatch *patch)
{
    const PsRelativeMotion *motion = bracing->motion;
    Slopes slopes;
    find_slopes(motion, all, 0, &slopes);
    if (!most_wanted(all, patch, &slopes, allowance_of(motion)))
        return;
    if (most_wanted(all, patch, &slopes, PS_RUNNING_DEPTH * motion->size))
        bracing->passing->is_running = true;
    PsPatch bearing;
    copy_patch(&bearing, patch);
    patch->count = 1;
    keep_wanted(all, &slopes, allowance_of(motion), PS_MOST_MANIFOLD_POINTS, patch);
    for (uint32_t i = 1; i < bearing.count && patch->count < PS_MOST_MANIFOLD_POINTS; i++)
        if (!is_kept(&bearing.points[i], patch, spacing))
            patch->points[patch->count++] = bearing.points[i];
}

void ps_patch_brace(const void *context, PsPatch *patch, double spacing)
{
    PsPatch all;
    copy_patch(&all, patch);
    ps_patch_reduce(patch, spacing, false);
    if (patch->count < all.count)
        brace(context, &all, spacing, patch);
}

void ps_patch_brace_with_spare(const PsBracing *bracing, PsPatch *patch, double spacing,
                               PsPatch *spare)
{
    PsPatch all, both;
    copy_patch(&all, patch);
    ps_patch_brace(bracing, patch, spacing);
    ps_patch_start(spare, patch->normal);
    if (patch->count == all.count)
        return;
    double push = bracing->passing->reach;
    Slopes slopes;
    find_slopes(bracing->motion, &all, push, &slopes);
    copy_patch(&both, patch);
    keep_wanted(&all, &slopes, PS_UNBRACED_PUSH * push, patch->count + PS_MOST_MANIFOLD_POINTS,
                &both);
    for (uint32_t i = patch->count; i < both.count; i++)
        spare->points[spare->count++] = both.points[i];
}

/* Gives how much deeper than the others the slope takes it. */
static double add_lowest_corner(const PsConvex *hull, PsVec3 slope, double allowance,
                                PsPatch *patch)
{
    PsVec3 down = ps_negate(ps_add(patch->normal, slope));
    uint32_t vertex = ps_hull_support(hull->hull, ps_convex_local_direction(hull, down));
    PsVec3 corner = ps_convex_placed_point(hull, hull->hull->surface.vertices[vertex]);
    double height = ps_dot(patch->normal, corner);
    PsPatchPoint point = {ps_add_scaled(corner, patch->normal, -height), height,
                          ps_face_feature(PS_FROM_SECOND_CORNER, 0, vertex)};
    double depth = gap_after(deepest_after(patch, slope), slope) - gap_after(&point, slope);
    if (depth > allowance)
        patch->points[patch->count++] = point;
    return depth;
}

void ps_touch_tilting_hull(const PsBracing *bracing, const PsConvex *plane, const PsConvex *hull,
                           double margin, PsPatch *patch)
{
    const PsRelativeMotion *motion = bracing->motion;
    ps_convex_touch(plane, hull, margin, patch);
    if (patch->count == 0)
        return;
    double allowance = allowance_of(motion), push = bracing->passing->reach;
    double depth = add_lowest_corner(hull, foreseen_slope(motion, patch->normal), allowance, patch);
    Slopes slopes;
    find_slopes(motion, patch, 0, &slopes);
    for (int k = 1; k < slopes.count; k++)
        depth = ps_max(depth, add_lowest_corner(hull, slopes.list[k], allowance, patch));
    bracing->passing->is_running |= depth > PS_RUNNING_DEPTH * motion->size;
    find_slopes(motion, patch, push, &slopes);
    for (int k = 1; k < slopes.count; k++)
        add_lowest_corner(hull, slopes.list[k], PS_UNBRACED_PUSH * push, patch);
}
