/* Gathers the patches of a pair's parts into one manifold for each normal. */
#ifndef PS_COLLISION_NARROW_GATHER_H
#define PS_COLLISION_NARROW_GATHER_H

#include "collision/narrow/patch.h"

enum { PS_MOST_GROUPS = 24 };

typedef struct PsGroup {
    PsPatch patch;
    uint32_t part;     /* the lowest */
    double separation; /* of the patch that gave the normal */
    PsFooting footing; /* of that patch */
} PsGroup;

typedef struct PsGatherer {
    const PsPairFrame *frame;
    double spacing; /* m: points that are nearer to each other than this count as one */
    PsManifoldArray *manifolds;
    /* Null, or takes the place of ps_patch_reduce. */
    void (*reduce)(const void *context, PsPatch *patch, double spacing);
    const void *context;
    PsStatus status;
    int count;
    PsGroup groups[PS_MOST_GROUPS];
} PsGatherer;

void ps_gather_start(PsGatherer *gatherer, const PsPairFrame *frame, double spacing,
                     PsManifoldArray *manifolds);
void ps_gather(PsGatherer *gatherer, const PsPatch *patch, uint32_t part, PsFooting footing);

/* Appends the manifolds. */
PsStatus ps_gather_finish(PsGatherer *gatherer);

#endif
