/* Closed forms for the commonest pairs. Each fills a patch, which is empty when they are more than
 * `margin` apart. A box is centred on the origin, and given by half its edge lengths. */
#ifndef PS_COLLISION_NARROW_PRIMITIVES_H
#define PS_COLLISION_NARROW_PRIMITIVES_H

#include "collision/narrow/closest.h"
#include "collision/narrow/patch.h"
#include "geometry/convex.h"

/* A capsule, or a sphere when the core has no length. */
typedef struct PsRounded {
    PsSegment core;
    double radius;
} PsRounded;

/* False when the signed distance is above `limit`. */
bool ps_nearest_rounded(const PsRounded *a, const PsRounded *b, double limit, PsNearest *nearest);
bool ps_nearest_to_box(PsVec3 half, const PsRounded *b, double limit, PsNearest *nearest);

/* These are false when they cannot tell, and GJK must. A distance above `limit` is only a lower
 * bound. */
bool ps_nearest_cylinders(const PsConvex *a, const PsConvex *b, double limit, PsNearest *nearest);

void ps_touch_rounded(const PsRounded *a, const PsRounded *b, double margin, PsPatch *patch);
void ps_touch_box_rounded(PsVec3 half, const PsRounded *b, double margin, PsPatch *patch);
/* The plane passes through the origin. */
void ps_touch_plane_capsule(PsVec3 normal, const PsRounded *b, double margin, PsPatch *patch);

/* False when clipping faces may have missed the nearest points: the general method decides. */
bool ps_touch_boxes(PsVec3 half_a, PsVec3 half_b, PsPose pose_b, double margin, PsSieve *sieve,
                    const PsPairFrame *frame, PsNarrowCache *cache, PsPatch *patch);

#endif
