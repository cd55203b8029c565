/* A manifold in the making, in the frame of the first shape. */
#ifndef PS_COLLISION_NARROW_PATCH_H
#define PS_COLLISION_NARROW_PATCH_H

#include "collision/narrow/narrow.h"

enum { PS_MOST_PATCH_POINTS = 40 };

typedef struct PsNearest {
    double distance; /* negative: the depth of the overlap */
    PsVec3 normal;   /* from the first part to the second */
    PsVec3 position; /* on the first; the second's point is `distance` further along the normal */
} PsNearest;

typedef struct PsPatchPoint {
    PsVec3 position; /* on the first shape; the other is `separation` further along the normal */
    double separation;
    uint32_t feature;
} PsPatchPoint;

/* What of the host a patch lies on. A slope ahead is the plane of a face that is not yet reached.
 */
typedef enum PsFooting { PS_ON_EDGE, PS_ON_SLOPE_AHEAD, PS_ON_FACE } PsFooting;

typedef struct PsPatch {
    PsVec3 normal; /* from the first shape to the second */
    uint32_t count;
    PsPatchPoint points[PS_MOST_PATCH_POINTS];
} PsPatch;

static inline void ps_patch_start(PsPatch *patch, PsVec3 normal)
{
    patch->normal = normal;
    patch->count = 0;
}

/* Keeps the four points that best carry a load, no two of them within `spacing` of each other.
 * Points that are not `flat`, on one pair of faces, also count for less the wider their gap. */
void ps_patch_reduce(PsPatch *patch, double spacing, bool flat);

static inline void ps_patch_add(PsPatch *patch, PsVec3 position, double separation,
                                uint32_t feature)
{
    if (patch->count == PS_MOST_PATCH_POINTS)
        ps_patch_reduce(patch, 0, false);
    patch->points[patch->count++] = (PsPatchPoint){position, separation, feature};
}

/* The least separation; infinite without points. */
static inline double ps_patch_separation(const PsPatch *patch)
{
    double least = INFINITY;
    for (uint32_t i = 0; i < patch->count; i++)
        least = ps_min(least, patch->points[i].separation);
    return least;
}

/* How results get from the first shape's frame to the caller. */
typedef struct PsPairFrame {
    PsMat3 rotation; /* to world axes */
    PsVec3 offset;   /* from the first shape's origin to the second's, world axes */
    bool swapped;    /* the caller named the shapes in the other order */
} PsPairFrame;

static inline PsPairFrame ps_pair_frame(PsPose first, PsPose second, bool swapped)
{
    return (PsPairFrame){ps_mat3_from_quat(first.orientation),
                         ps_subtract(second.position, first.position), swapped};
}

/* For a `gap` along a normal in the first shape's frame. */
static inline bool ps_sieve_settles(PsSieve *sieve, const PsPairFrame *frame, PsVec3 normal,
                                    double gap)
{
    if (!(gap > sieve->least_gap))
        return false;
    normal = ps_mat3_apply(&frame->rotation, normal);
    if (!sieve->stays_open(sieve->context, frame->swapped ? ps_negate(normal) : normal, gap))
        return false;
    sieve->gap = gap;
    return true;
}

/* The patch has at most four points. */
static inline void ps_patch_finish(const PsPatch *patch, const PsPairFrame *frame,
                                   PsManifold *manifold)
{
    PsVec3 normal = ps_mat3_apply(&frame->rotation, patch->normal);
    manifold->normal = frame->swapped ? ps_negate(normal) : normal;
    manifold->point_count = patch->count;
    manifold->part = 0;
    manifold->on_triangle = manifold->in_mesh = manifold->is_ahead = false;
    for (uint32_t i = 0; i < patch->count; i++) {
        const PsPatchPoint *from = &patch->points[i];
        PsManifoldPoint *to = &manifold->points[i];
        PsVec3 first = ps_mat3_apply(&frame->rotation, from->position);
        to->offsets[frame->swapped] = first;
        to->offsets[!frame->swapped] =
            ps_add_scaled(ps_subtract(first, frame->offset), normal, from->separation);
        to->separation = from->separation;
        to->feature = from->feature;
    }
}

#endif
