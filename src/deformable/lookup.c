/* Finds the particles and links that a user names, or says why they are not there. */
#include "deformable/fabric.h"

PsStatus ps_fabric_find_particle(const PsFabric *fabric, const PsDeformableDef *def, int number,
                                 uint32_t *particle, PsError *error)
{
    return ps_resolve_particle(def, number, fabric->created_count, fabric->particles.count,
                               particle, error);
}

static PsStatus find_pair(const PsFabric *fabric, const PsDeformableDef *def, const int numbers[2],
                          uint32_t ends[2], PsError *error)
{
    for (int side = 0; side < 2; side++)
        PS_TRY(ps_fabric_find_particle(fabric, def, numbers[side], &ends[side], error));
    return PS_OK;
}

PsStatus ps_fabric_find_link(const PsFabric *fabric, const PsDeformableDef *def, PsLinkName name,
                             uint32_t *edge, PsError *error)
{
    *edge = (uint32_t)name.number;
    if (name.number >= 0 && *edge >= fabric->edges.count)
        return ps_deformable_fail(def, error, "it has no link %d; its links are 0 to %zu",
                                  name.number, fabric->edges.count - 1);
    if (name.number >= 0)
        return ps_edge_exists(&fabric->edges.items[*edge])
                   ? PS_OK
                   : ps_deformable_fail(def, error, "its link %d was removed", name.number);
    uint32_t ends[2];
    PS_TRY(find_pair(fabric, def, name.particles, ends, error));
    *edge = ps_fabric_find_edge(fabric, ends[0], ends[1]);
    if (*edge != PS_NONE)
        return PS_OK;
    return ps_deformable_fail(def, error, "it has no link between particles %u and %u", ends[0],
                              ends[1]);
}

PsStatus ps_fabric_find_unlinked(const PsFabric *fabric, const PsDeformableDef *def,
                                 const int numbers[2], uint32_t ends[2], PsError *error)
{
    PS_TRY(find_pair(fabric, def, numbers, ends, error));
    if (ends[0] == ends[1])
        return ps_deformable_fail(def, error, "a link cannot join particle %u to itself", ends[0]);
    if (ps_fabric_find_edge(fabric, ends[0], ends[1]) != PS_NONE)
        return ps_deformable_fail(def, error, "particles %u and %u are linked already", ends[0],
                                  ends[1]);
    return PS_OK;
}
