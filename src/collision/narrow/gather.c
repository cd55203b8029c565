#include "collision/narrow/gather.h"

#include "collision/tolerances.h"

void ps_gather_start(PsGatherer *gatherer, const PsPairFrame *frame, double spacing,
                     PsManifoldArray *manifolds)
{
    gatherer->frame = frame;
    gatherer->spacing = spacing;
    gatherer->manifolds = manifolds;
    gatherer->reduce = NULL;
    gatherer->status = PS_OK;
    gatherer->count = 0;
}

static void reduce(const PsGatherer *gatherer, PsPatch *patch, double spacing)
{
    if (gatherer->reduce)
        gatherer->reduce(gatherer->context, patch, spacing);
    else
        ps_patch_reduce(patch, spacing, false);
}

PsStatus ps_gather_finish(PsGatherer *gatherer)
{
    PsManifoldArray *manifolds = gatherer->manifolds;
    if (gatherer->status == PS_OK)
        gatherer->status = ps_array_reserve(manifolds, manifolds->count + (size_t)gatherer->count);
    for (int i = 0; gatherer->status == PS_OK && i < gatherer->count; i++) {
        PsGroup *group = &gatherer->groups[i];
        reduce(gatherer, &group->patch, gatherer->spacing);
        PsManifold *manifold = &manifolds->items[manifolds->count++];
        ps_patch_finish(&group->patch, gatherer->frame, manifold);
        manifold->part = group->part;
        manifold->on_triangle = group->footing != PS_ON_EDGE;
    }
    gatherer->count = 0;
    return gatherer->status;
}

static PsGroup *group_for(PsGatherer *gatherer, PsVec3 normal)
{
    for (int i = 0; i < gatherer->count; i++)
        if (ps_dot(gatherer->groups[i].patch.normal, normal) > PS_SHARED_NORMAL)
            return &gatherer->groups[i];
    if (gatherer->count == PS_MOST_GROUPS)
        ps_gather_finish(gatherer);
    PsGroup *group = &gatherer->groups[gatherer->count++];
    ps_patch_start(&group->patch, normal);
    group->part = PS_NONE;
    group->separation = INFINITY;
    group->footing = PS_ON_EDGE;
    return group;
}

void ps_gather(PsGatherer *gatherer, const PsPatch *patch, uint32_t part, PsFooting footing)
{
    if (patch->count == 0)
        return;
    PsGroup *group = group_for(gatherer, patch->normal);
    double separation = ps_patch_separation(patch);
    double handicap =
        ((footing == PS_ON_FACE) - (group->footing == PS_ON_FACE)) * gatherer->spacing / 100;
    if (separation < group->separation + handicap) {
        group->patch.normal = patch->normal;
        group->separation = separation;
        group->footing = footing;
    }
    group->part = part < group->part ? part : group->part;
    for (const PsPatchPoint *point = patch->points; point < patch->points + patch->count; point++) {
        if (group->patch.count == PS_MOST_PATCH_POINTS)
            reduce(gatherer, &group->patch, 0);
        group->patch.points[group->patch.count++] = *point;
    }
}
