/* Every shape as convex parts: a mesh's triangles, a gear's hub and teeth, or the shape itself. */
#ifndef PS_COLLISION_NARROW_PARTS_H
#define PS_COLLISION_NARROW_PARTS_H

#include "collision/narrow/convex.h"

typedef struct PsPartSearch {
    PsBounds bounds;     /* in the shape's frame */
    const double *reach; /* m beyond the bounds; a visit may shorten it */
    void (*visit)(void *context, const PsConvex *part);
    void *context;
} PsPartSearch;

/* Visits at least the parts within reach, each in the shape's own frame. */
void ps_visit_parts(const PsGeometry *geometry, const PsPartSearch *search);

/* Two shapes in the order in which they are worked out: the host, whose frame is used, is the
 * one whose type comes later in PsGeometryType. */
typedef struct PsPair {
    const PsPlacedShape *host, *guest;
    PsPairFrame frame;
} PsPair;

/* False when neither shape is a solid. */
bool ps_pair_up(const PsPlacedShape *a, const PsPlacedShape *b, PsPair *pair);

typedef void PsPairVisit(void *context, const PsConvex *host_part, const PsConvex *guest_part);

/* Visits at least the pairs of parts within reach of each other, both in the host's frame. */
void ps_visit_part_pairs(const PsPair *pair, const double *reach, PsPairVisit *visit,
                         void *context);

/* `nearest` is in the host's frame. */
PsSeparation ps_pair_separation(const PsPairFrame *frame, const PsNearest *nearest);

#endif
