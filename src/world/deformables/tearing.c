/* What gives way after a substep. */
#include "world/deformables/parts.h"

static int compare_overloads(const void *first, const void *second)
{
    const PsOverload *a = first, *b = second;
    if (a->tension != b->tension)
        return a->tension > b->tension ? -1 : 1;
    return (a->link > b->link) - (a->link < b->link);
}

static PsStatus list_overloads(PsWorld *world, const PsDeformable *item)
{
    PsDeformables *all = world->state.deformables;
    all->overloads.count = 0;
    for (uint32_t i = 0; isfinite(item->soft.def.tear_force) && i < item->soft.links.count; i++) {
        double tension = item->soft.links.items[i].tension;
        if (tension > item->soft.def.tear_force &&
            ps_edge_exists(&item->soft.fabric.edges.items[i]))
            PS_TRY(ps_array_push(&all->overloads, (PsOverload){tension, i}));
    }
    if (all->overloads.count > 1)
        qsort(all->overloads.items, all->overloads.count, sizeof(PsOverload), compare_overloads);
    return PS_OK;
}

/* A rope's links all carry one load, so it tears once, and then finds that load from nothing. */
static PsStatus tear_rope(PsWorld *world, PsDeformable *item)
{
    for (size_t i = 0; i < item->soft.links.count; i++)
        item->soft.links.items[i].tension = 0;
    return ps_deformable_tear(world, item, world->state.deformables->overloads.items[0].link);
}

/* A cloth may tear in many places at once, but no link within one link of a tear. */
static PsStatus tear_cloth(PsWorld *world, PsDeformable *item)
{
    PsDeformables *all = world->state.deformables;
    const PsFabric *fabric = &item->soft.fabric;
    size_t count = fabric->particles.count;
    PS_TRY(ps_array_reset(&all->marks, count + all->overloads.count));
    bool *relieved = all->marks.items;
    for (size_t i = 0; i < all->overloads.count; i++) {
        PsEdge link = fabric->edges.items[all->overloads.items[i].link];
        if (relieved[link.ends[0]] || relieved[link.ends[1]])
            continue;
        for (int side = 0; side < 2; side++)
            PS_EACH_EDGE_AT (edge, fabric, link.ends[side])
                relieved[ps_edge_other_end(&fabric->edges.items[edge], link.ends[side])] = true;
        PS_TRY(ps_deformable_tear(world, item, all->overloads.items[i].link));
    }
    return PS_OK;
}

/* Pins go first. What has lost one finds its tensions again before it may tear. */
PsStatus ps_deformables_give_way(PsWorld *world)
{
    for (uint32_t i = 0; i < world->state.deformables->ties.count; i++) {
        const PsTie *tie = ps_tie_at(world, i);
        if (tie->kind != PS_ITEM_PIN || !(ps_length(tie->holds.items->force) > tie->break_force))
            continue;
        ps_deformable_at(world, tie->between[1])->is_relieved = true;
        PS_TRY(ps_tie_release(world, i, PS_EVENT_JOINT_BROKEN));
    }
    PS_EACH_DEFORMABLE (item, world) {
        bool is_spared = item->is_relieved || item->is_asleep;
        item->is_relieved = false;
        if (is_spared)
            continue;
        PS_TRY(list_overloads(world, item));
        if (world->state.deformables->overloads.count == 0)
            continue;
        PS_TRY(ps_fabric_need_adjacency(&item->soft.fabric));
        PS_TRY((item->soft.def.type == PS_ROPE ? tear_rope : tear_cloth)(world, item));
    }
    return PS_OK;
}
