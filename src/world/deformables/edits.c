/* Tearing, removing and adding links. */
#include "world/deformables/parts.h"

/* The heavier end, or the later of two equal ones; failing that the other; or PS_NONE. */
static uint32_t choose_particle(const PsSoftBody *soft, uint32_t edge)
{
    const uint32_t *ends = soft->fabric.edges.items[edge].ends;
    double first = soft->particles.items[ends[0]].mass,
           second = soft->particles.items[ends[1]].mass;
    int preferred = second > first || (second == first && ends[1] > ends[0]);
    for (int k = 0; k < 2; k++) {
        uint32_t particle = ends[preferred ^ k];
        if (!ps_is_pinned(soft, particle) &&
            ps_fabric_can_split(&soft->fabric, soft->particles.items, edge, particle))
            return particle;
    }
    return PS_NONE;
}

static PsStatus split(PsWorld *world, PsDeformable *item, uint32_t edge, uint32_t particle)
{
    PsSoftBody *soft = &item->soft;
    uint32_t copy = (uint32_t)soft->particles.count;
    PS_TRY(ps_array_reserve(&soft->particles, copy + 1));
    PS_TRY(ps_fabric_split(&soft->fabric, soft->particles.items, edge, particle));
    soft->particles.items[particle].mass /= 2;
    soft->particles.items[soft->particles.count++] = soft->particles.items[particle];
    world->state.deformables->particle_count++;
    PS_TRY(ps_array_resize(&soft->links, soft->fabric.edges.count));
    return ps_pins_pass_copy(world, item, particle, copy);
}

PsStatus ps_deformable_tear(PsWorld *world, PsDeformable *item, uint32_t edge)
{
    uint32_t particle = choose_particle(&item->soft, edge);
    ps_deformable_note_reshaping(world, item);
    item->soft.rest_volume = 0; /* the gas is gone at once */
    if (particle == PS_NONE)
        ps_fabric_remove_edge(&item->soft.fabric, edge);
    else
        PS_TRY(split(world, item, edge, particle));
    item->tear_count++;
    return ps_world_raise(world, PS_EVENT_TEAR, item->soft.def.name, NULL);
}

PsStatus ps_world_tear(PsWorld *world, uint32_t index, PsLinkName link, PsError *error)
{
    PsDeformable *item = ps_deformable_at(world, index);
    uint32_t edge;
    PS_TRY(ps_fabric_need_adjacency(&item->soft.fabric));
    PS_TRY(ps_fabric_find_link(&item->soft.fabric, &item->soft.def, link, &edge, error));
    return ps_deformable_tear(world, item, edge);
}

PsStatus ps_world_remove_link(PsWorld *world, uint32_t index, PsLinkName link, PsError *error)
{
    PsDeformable *item = ps_deformable_at(world, index);
    uint32_t edge;
    PS_TRY(ps_fabric_need_adjacency(&item->soft.fabric));
    PS_TRY(ps_fabric_find_link(&item->soft.fabric, &item->soft.def, link, &edge, error));
    ps_deformable_note_reshaping(world, item);
    if (item->soft.fabric.kinds.items[edge].has_triangle)
        item->soft.rest_volume = 0;
    ps_fabric_remove_edge(&item->soft.fabric, edge);
    return PS_OK;
}

PsStatus ps_world_add_link(PsWorld *world, uint32_t index, const int particles[2], double length,
                           PsError *error)
{
    PsDeformable *item = ps_deformable_at(world, index);
    uint32_t ends[2], edge = (uint32_t)item->soft.fabric.edges.count;
    PS_TRY(ps_fabric_need_adjacency(&item->soft.fabric));
    PS_TRY(ps_fabric_find_unlinked(&item->soft.fabric, &item->soft.def, particles, ends, error));
    if (!ps_is_set(length))
        length = ps_distance(item->soft.particles.items[ends[0]].position,
                             item->soft.particles.items[ends[1]].position);
    PS_TRY(ps_fabric_link(&item->soft.fabric, &item->soft.def, ends, length, true, error));
    PS_TRY(ps_array_resize(&item->soft.links, edge + 1));
    item->has_new_rests = true;
    ps_deformable_note_reshaping(world, item);
    return PS_OK;
}
