/* Adding, changing and removing ropes and cloths. */
#include "deformable/gas.h"
#include "world/deformables/work.h"
#include "world/forces/force_set.h"
#include "world/rigid/rigid.h"
#include "world/rigid/sleep.h"
#include "world/tolerances.h"

void ps_deformable_free(PsDeformable *item)
{
    if (!item)
        return;
    ps_sweep_destroy(item->soft.sweep);
    ps_soft_body_free(&item->soft);
    ps_array_free(&item->mates);
    free(item);
}

void ps_deformables_destroy(PsDeformables *deformables)
{
    if (!deformables)
        return;
    for (size_t i = 0; i < deformables->items.count; i++)
        ps_deformable_free(deformables->items.items[i]);
    for (size_t i = 0; i < deformables->ties.count; i++)
        ps_tie_free(&deformables->ties.items[i]);
    ps_array_free(&deformables->items);
    ps_array_free(&deformables->ties);
    ps_array_free(&deformables->last_loads);
    ps_array_free(&deformables->loaded_bodies);
    ps_soft_work_destroy(deformables->work);
    ps_array_free(&deformables->overloads);
    ps_array_free(&deformables->marks);
    free(deformables);
}

void ps_deformable_note_reshaping(PsWorld *world, PsDeformable *item)
{
    ps_deformable_wake(item);
    item->reshaped_in = world->state.started ? world->state.frame + 1 : 0;
    item->is_stale = item->has_new_ties = true;
}

PsStatus ps_check_fabric(const PsFabric *fabric, const PsDeformableDef *def, double laid_length,
                         PsError *error)
{
    double link = ps_stated_scale(def, laid_length) * laid_length / (double)fabric->edges.count;
    double widest =
        def->type == PS_ROPE ? PS_WIDEST_SELF_COLLIDING_ROPE : PS_WIDEST_SELF_COLLIDING_CLOTH;
    if (def->self_collision && def->radius > widest * link && fabric->created_count > 200)
        return ps_deformable_fail(def, error,
                                  "its radius is too large for self_collision: each particle would "
                                  "overlap hundreds of others; make it about half their spacing");
    return PS_OK;
}

static PsStatus check_gas(const PsFabric *fabric, const PsDeformableDef *def, PsError *error)
{
    if (!ps_is_set(def->pressure) || ps_enclosed_rest_volume(fabric) != 0)
        return PS_OK;
    return ps_deformable_fail(
        def, error,
        "only a closed cloth can hold a pressure: its mesh must have a volume "
        "and no border, and its triangles must all face the same way");
}

static PsStatus lay_out(const PsWorld *world, PsDeformable *item, PsVectorArray *positions,
                        PsError *error)
{
    const PsDeformableDef *def = &item->soft.def;
    size_t count = ps_particle_count(def);
    if (count + world->state.deformables->particle_count > PS_MOST_PARTICLES)
        return ps_deformable_fail(def, error,
                                  "its %zu particles take the world over the limit of %d", count,
                                  PS_MOST_PARTICLES);
    PS_TRY(ps_fabric_lay_out(&item->soft.fabric, def, positions, error));
    for (size_t i = 0; i < item->soft.fabric.edges.count; i++)
        item->laid_length += item->soft.fabric.edges.items[i].length;
    uint32_t particle;
    for (size_t i = 0; i < def->layout.pin_count; i++)
        PS_TRY(ps_check_pin(world, item, &def->layout.pins[i], &particle, error));
    PS_TRY(check_gas(&item->soft.fabric, def, error));
    return ps_check_fabric(&item->soft.fabric, def, item->laid_length, error);
}

static PsStatus take_slot(PsWorld *world, PsDeformable *item)
{
    PsDeformables *all = world->state.deformables;
    while (all->first_free_item < all->items.count && all->items.items[all->first_free_item])
        all->first_free_item++;
    item->soft.def.name = ps_world_intern(world, item->soft.def.name);
    if (!item->soft.def.name)
        return PS_NO_MEMORY;
    if (all->first_free_item == all->items.count)
        PS_TRY(ps_array_push(&all->items, NULL));
    item->soft.index = (uint32_t)all->first_free_item;
    item->serial = ++all->last_serial;
    all->items.items[item->soft.index] = item;
    return PS_OK;
}

static PsStatus bring_to_life(PsWorld *world, PsDeformable *item, const PsVectorArray *positions,
                              PsError *error)
{
    PsSoftBody *soft = &item->soft;
    PsLayout layout = soft->def.layout;
    soft->def.layout = ps_default_deformable_def(soft->def.type).layout;
    PS_TRY(ps_array_resize(&soft->links, soft->fabric.edges.count));
    size_t count = soft->fabric.particles.count;
    PS_TRY(ps_array_resize(&soft->particles, count));
    PsNudge nudge = world->state.settings.nudge;
    for (size_t i = 0; i < count; i++) {
        PsVec3 position =
            soft->def.type == PS_ROPE ? positions->items[i] : soft->fabric.particles.items[i].rest;
        soft->particles.items[i] = (PsParticleState){
            nudge.distance > 0 ? ps_nudged_position(nudge, soft->def.name, position, 0) : position,
            layout.velocity, .mass = soft->def.mass / (double)count};
    }
    world->state.deformables->particle_count += count;
    double scale = ps_stated_scale(&soft->def, item->laid_length);
    soft->scale = (PsSetpoint){scale, scale, 0};
    soft->steps.count = PS_FIRST_STEP_COUNT;
    item->has_new_rests = true;
    item->sleeps_with = PS_NONE;
    ps_deformable_note_reshaping(world, item);
    PS_TRY(ps_soft_body_rebuild(soft));
    item->is_stale = false;
    PS_TRY(ps_world_register(world, soft->def.name, (PsItem){PS_ITEM_DEFORMABLE, soft->index}));
    for (size_t i = 0; i < layout.pin_count; i++) {
        PsPinDef pin = layout.pins[i];
        pin.of = soft->def.name;
        PS_TRY(ps_world_add_pin(world, &pin, error));
    }
    return PS_OK;
}

PsStatus ps_world_add_deformable(PsWorld *world, const PsDeformableDef *def, uint32_t *index,
                                 PsError *error)
{
    PS_TRY(ps_world_check_name(world, def->name, error));
    PS_TRY(ps_deformable_def_check(def, error));
    PsDeformable *item = calloc(1, sizeof *item);
    if (!item)
        return PS_NO_MEMORY;
    item->soft.def = *def;
    PsVectorArray positions = {0};
    PsStatus status = lay_out(world, item, &positions, error);
    if (status == PS_OK)
        status = take_slot(world, item);
    if (status == PS_OK) {
        *index = item->soft.index;
        status = bring_to_life(world, item, &positions, error);
    } else {
        ps_deformable_free(item);
    }
    ps_array_free(&positions);
    return status;
}

PsStatus ps_world_change_deformable(PsWorld *world, uint32_t index, const PsDeformableDef *def,
                                    PsError *error)
{
    PsDeformable *item = ps_deformable_at(world, index);
    PsSoftBody *soft = &item->soft;
    PsDeformableDef before = soft->def, wanted = *def;
    wanted.name = before.name;
    wanted.type = before.type;
    wanted.layout = before.layout;
    PS_TRY(ps_deformable_def_check(&wanted, error));
    PS_TRY(ps_check_fabric(&soft->fabric, &wanted, item->laid_length, error));
    PS_TRY(ps_fabric_need_adjacency(&soft->fabric));
    if (!ps_is_set(before.pressure))
        PS_TRY(check_gas(&soft->fabric, &wanted, error));
    soft->def = wanted;
    ps_deformable_wake(item);
    double scale =
        wanted.length.program ? soft->scale.end : ps_stated_scale(&wanted, item->laid_length);
    item->has_new_rests |=
        scale != soft->scale.end || wanted.stretch_stiffness != before.stretch_stiffness ||
        ps_is_set(wanted.membrane_stiffness) != ps_is_set(before.membrane_stiffness);
    soft->scale = (PsSetpoint){scale, scale, 0};
    item->has_new_ties |= wanted.radius != before.radius;
    for (size_t i = 0; wanted.mass != before.mass && i < soft->particles.count; i++)
        soft->particles.items[i].mass *= wanted.mass / before.mass;
    if (wanted.mass != before.mass)
        ps_deformable_note_reshaping(world, item);
    item->is_stale = false;
    PS_TRY(ps_soft_body_rebuild(soft));
    if (wanted.radius == before.radius)
        return PS_OK;
    return ps_world_raise(world, PS_EVENT_CHANGED, wanted.name, NULL);
}

/* Drops the contacts that other items remember with a body or an item, and wakes those. */
static void forget_contacts(PsWorld *world, uint32_t other, bool is_soft)
{
    PS_EACH_DEFORMABLE (item, world) {
        size_t kept = 0;
        for (size_t i = 0; i < item->soft.memories.count; i++) {
            const PsContactMemory *memory = &item->soft.memories.items[i];
            if (memory->other != other || memory->is_soft != is_soft)
                item->soft.memories.items[kept++] = *memory;
        }
        if (kept < item->soft.memories.count)
            ps_deformable_wake(item);
        item->soft.memories.count = kept;
    }
}

/* Wakes what rests on an item that is about to go. */
static PsStatus disturb_touched(PsWorld *world, const PsSoftBody *soft)
{
    for (size_t i = 0; i < soft->memories.count; i++) {
        const PsContactMemory *memory = &soft->memories.items[i];
        if (memory->is_soft)
            ps_deformable_wake(ps_deformable_at(world, memory->other));
        else if (world->state.bodies.states.items[memory->other].asleep)
            PS_TRY(ps_sleep_disturb(world, memory->other));
    }
    return PS_OK;
}

PsStatus ps_world_remove_deformable(PsWorld *world, uint32_t index)
{
    PsDeformables *all = world->state.deformables;
    PsDeformable *item = all->items.items[index];
    const char *name = item->soft.def.name;
    for (uint32_t i = 0; i < all->ties.count; i++) {
        const PsTie *tie = &all->ties.items[i];
        if (tie->kind != PS_ITEM_NONE && (tie->between[0] == index || tie->between[1] == index))
            PS_TRY(ps_world_remove_tie(world, i));
    }
    PS_TRY(disturb_touched(world, &item->soft));
    PS_TRY(ps_forces_forget_name(world, name));
    forget_contacts(world, index, true);
    all->particle_count -= item->soft.particles.count;
    ps_deformable_free(item);
    all->items.items[index] = NULL;
    all->first_free_item = index < all->first_free_item ? index : all->first_free_item;
    return ps_world_unregister(world, name);
}

PsStatus ps_deformables_forget_body(PsWorld *world, uint32_t body)
{
    PsDeformables *all = world->state.deformables;
    const PsBodyRecord *record = &world->state.bodies.records.items[body];
    for (uint32_t i = 0; i < all->ties.count && record->joint_count > 0; i++) {
        const PsTie *tie = ps_tie_at(world, i);
        if (tie->kind == PS_ITEM_PIN && tie->particles.items[0] == body)
            PS_TRY(ps_world_remove_tie(world, i));
    }
    forget_contacts(world, body, false);
    PS_EACH_DEFORMABLE (item, world)
        item->has_new_ties |= item->soft.passages.count > 0;
    if (body < all->last_loads.count)
        all->last_loads.items[body] = (PsVelocity){0};
    return PS_OK;
}

void ps_deformables_follow_body(PsWorld *world, uint32_t body)
{
    const PsBodyRecord *record = &world->state.bodies.records.items[body];
    const PsBody *state = &world->state.bodies.states.items[body];
    for (uint32_t i = 0; i < world->state.deformables->ties.count && record->joint_count > 0; i++) {
        PsTie *tie = ps_tie_at(world, i);
        if (tie->kind != PS_ITEM_PIN || tie->particles.items[0] != body)
            continue;
        tie->is_stale |= state->displaced;
        ps_deformable_wake(ps_deformable_at(world, tie->between[1]));
    }
    PS_EACH_DEFORMABLE (item, world) {
        item->has_new_ties |= state->type != PS_DYNAMIC && item->soft.tie_distances.count > 0;
        if (item->is_asleep && ps_deformable_touches(world, item, body))
            ps_deformable_wake(item);
    }
}

void ps_deformables_restate(PsWorld *world)
{
    PS_EACH_DEFORMABLE (item, world)
        ps_deformable_wake(item);
}

PsStatus ps_deformables_refresh(PsWorld *world)
{
    PS_EACH_DEFORMABLE (item, world) {
        if (item->is_stale)
            PS_TRY(ps_soft_body_rebuild(&item->soft));
        if (item->has_new_ties)
            PS_TRY(ps_deformable_follow_ties(world, item));
        if (item->has_new_rests)
            PS_TRY(ps_soft_body_accept_errors(&item->soft));
        item->is_stale = item->has_new_ties = item->has_new_rests = false;
    }
    for (uint32_t i = 0; i < world->state.deformables->ties.count; i++)
        ps_tie_refresh(world, ps_tie_at(world, i));
    return PS_OK;
}
