/* Pins and stitches. */
#include <stdio.h>
#include <string.h>

#include "world/deformables/parts.h"
#include "world/rigid/sleep.h"

void ps_tie_free(PsTie *tie)
{
    ps_array_free(&tie->particles);
    ps_array_free(&tie->passing);
    ps_array_free(&tie->holds);
    *tie = (PsTie){0};
}

PsVec3 ps_hold_error(const PsWorld *world, const PsHold *hold)
{
    PsVec3 held = hold->items[1]->particles.items[hold->particles[1]].position;
    if (hold->items[0])
        return ps_subtract(held, hold->items[0]->particles.items[hold->particles[0]].position);
    return ps_subtract(
        held, ps_to_world(world->state.bodies.states.items[hold->particles[0]].pose, hold->arm));
}

void ps_tie_refresh(PsWorld *world, PsTie *tie)
{
    for (size_t i = 0; i < tie->holds.count; i++) {
        PsHold *hold = &tie->holds.items[i];
        hold->stiffness = tie->stiffness;
        if (tie->kind == PS_ITEM_PIN)
            hold->arm = ps_subtract(tie->anchor,
                                    world->state.bodies.records.items[hold->particles[0]].center);
        if (tie->is_stale)
            hold->gap = isinf(tie->stiffness) ? ps_hold_error(world, hold) : ps_vec3(0, 0, 0);
    }
    tie->is_stale = false;
}

/* Adds 1 or -1 to the counts of what it holds. */
static void count_tie(PsWorld *world, const PsTie *tie, int change)
{
    for (int side = 0; side < 2; side++)
        if (tie->between[side] != PS_NONE)
            ps_deformable_at(world, tie->between[side])->has_new_ties = true;
    if (tie->kind != PS_ITEM_PIN)
        return;
    PsSoftBody *soft = &ps_deformable_at(world, tie->between[1])->soft;
    world->state.bodies.records.items[tie->particles.items[0]].joint_count += (uint32_t)change;
    if (tie->particles.items[1] <
        soft->pin_counts.count) /* or memory ran out as it was connected */
        soft->pin_counts.items[tie->particles.items[1]] += (uint32_t)change;
}

static PsStatus make_room_to_count(PsWorld *world, const PsTie *pin)
{
    PsIndexArray *counts = &ps_deformable_at(world, pin->between[1])->soft.pin_counts;
    uint32_t particle = pin->particles.items[1];
    return particle < counts->count ? PS_OK : ps_array_resize(counts, particle + 1);
}

PsStatus ps_tie_connect(PsWorld *world, PsTie *tie)
{
    PsStatus status = tie->kind == PS_ITEM_PIN ? make_room_to_count(world, tie) : PS_OK;
    count_tie(world, tie, 1);
    PS_TRY(status);
    PS_TRY(ps_array_resize(&tie->holds, tie->particles.count / 2));
    for (size_t i = 0; i < tie->particles.count; i++) {
        PsHold *hold = &tie->holds.items[i / 2];
        uint32_t item = tie->between[i % 2];
        hold->items[i % 2] = item == PS_NONE ? NULL : &ps_deformable_at(world, item)->soft;
        hold->particles[i % 2] = tie->particles.items[i];
    }
    ps_tie_refresh(world, tie);
    tie->is_stale = true;
    return PS_OK;
}

/* One thing awake wakes its whole island when the next frame begins. */
static PsStatus disturb(PsWorld *world, const PsTie *tie)
{
    for (int side = 0; side < 2; side++)
        if (tie->between[side] != PS_NONE)
            ps_deformable_wake(ps_deformable_at(world, tie->between[side]));
    uint32_t body = tie->particles.items[0];
    if (tie->kind != PS_ITEM_PIN || world->state.bodies.states.items[body].type != PS_DYNAMIC)
        return PS_OK;
    return ps_sleep_disturb(world, body);
}

/* Takes over what `made` holds, and frees it on failure. */
static PsStatus install(PsWorld *world, PsTie *made, PsStatus status)
{
    PsDeformables *all = world->state.deformables;
    while (all->first_free_tie < all->ties.count && all->ties.items[all->first_free_tie].kind)
        all->first_free_tie++;
    if (status == PS_OK && !(made->name = ps_world_intern(world, made->name)))
        status = PS_NO_MEMORY;
    if (status == PS_OK && all->first_free_tie == all->ties.count)
        status = ps_array_resize(&all->ties, all->ties.count + 1);
    if (status != PS_OK) {
        ps_tie_free(made);
        return status;
    }
    uint32_t index = (uint32_t)all->first_free_tie;
    PsTie *tie = &all->ties.items[index];
    *tie = *made;
    tie->serial = ++all->last_serial;
    PS_TRY(ps_tie_connect(world, tie));
    PS_TRY(disturb(world, tie));
    return tie->is_item ? ps_world_register(world, tie->name, (PsItem){tie->kind, index}) : PS_OK;
}

static PsItem holder_of(const PsWorld *world, const PsPinDef *def)
{
    bool is_world = !def->body || strcmp(def->body, "world") == 0;
    return is_world ? (PsItem){PS_ITEM_BODY, PS_WORLD_BODY} : ps_world_find(world, def->body);
}

PsStatus ps_check_pin(const PsWorld *world, const PsDeformable *item, const PsPinDef *def,
                      uint32_t *particle, PsError *error)
{
    const PsDeformableDef *of = &item->soft.def;
    if (def->name)
        PS_TRY(ps_world_check_name(world, def->name, error));
    PS_TRY(ps_fabric_find_particle(&item->soft.fabric, of, def->particle, particle, error));
    if (holder_of(world, def).kind != PS_ITEM_BODY)
        return ps_deformable_fail(of, error, "there is no body named '%s' to pin it to", def->body);
    if (!(def->break_force > 0))
        return ps_deformable_fail(of, error, "a pin's break_force must be above 0");
    return PS_OK;
}

PsStatus ps_world_add_pin(PsWorld *world, const PsPinDef *def, PsError *error)
{
    uint32_t index, particle, body = holder_of(world, def).index;
    PS_TRY(ps_world_find_deformable(world, def->of, &index, error));
    const PsDeformable *item = ps_deformable_at(world, index);
    PS_TRY(ps_check_pin(world, item, def, &particle, error));
    char label[256];
    snprintf(label, sizeof label, "pin at particle %u of %.200s", particle, item->soft.def.name);
    PsTie pin = {.kind = PS_ITEM_PIN,
                 .name = def->name ? def->name : label,
                 .is_item = def->name != NULL,
                 .between = {PS_NONE, index},
                 .anchor = ps_to_local(ps_bodies_frame(&world->state.bodies, body),
                                       item->soft.particles.items[particle].position),
                 .break_force = def->break_force,
                 .stiffness = INFINITY};
    PsStatus status = ps_push_pair(&pin.particles, body, particle);
    if (status == PS_OK)
        status = ps_pin_find_passing(world, &pin);
    return install(world, &pin, status);
}

static PsStatus add_stitched_pair(const PsWorld *world, PsTie *stitch, const int numbers[2],
                                  PsError *error)
{
    uint32_t particles[2];
    for (int side = 0; side < 2; side++) {
        const PsDeformable *item = ps_deformable_at(world, stitch->between[side]);
        PS_TRY(ps_fabric_find_particle(&item->soft.fabric, &item->soft.def, numbers[side],
                                       &particles[side], error));
    }
    if (stitch->between[0] == stitch->between[1] && particles[0] == particles[1])
        return ps_fail(error, PS_BAD_INPUT, "it joins particle %u to itself", particles[0]);
    return ps_push_pair(&stitch->particles, particles[0], particles[1]);
}

static PsStatus fill_stitch(const PsWorld *world, const PsStitchDef *def, PsTie *stitch,
                            PsError *error)
{
    if (def->pair_count == 0 || !(def->stiffness > 0))
        return ps_fail(error, PS_BAD_INPUT, "it needs pairs, and a stiffness above 0");
    for (int side = 0; side < 2; side++)
        PS_TRY(ps_world_find_deformable(world, def->between[side], &stitch->between[side], error));
    for (size_t i = 0; i < def->pair_count; i++)
        PS_TRY(add_stitched_pair(world, stitch, def->pairs[i], error));
    return PS_OK;
}

PsStatus ps_world_add_stitch(PsWorld *world, const PsStitchDef *def, PsError *error)
{
    PS_TRY(ps_world_check_name(world, def->name, error));
    PsTie stitch = {.kind = PS_ITEM_STITCH,
                    .name = def->name,
                    .is_item = true,
                    .break_force = INFINITY,
                    .stiffness = def->stiffness};
    PsError cause;
    PsStatus status = fill_stitch(world, def, &stitch, &cause);
    if (status == PS_BAD_INPUT)
        ps_fail(error, status, "stitch '%s': %s", def->name, cause.message);
    return install(world, &stitch, status);
}

PsStatus ps_world_change_tie(PsWorld *world, uint32_t index, double break_force, double stiffness)
{
    PsTie *tie = ps_tie_at(world, index);
    tie->break_force = break_force;
    tie->is_stale |= stiffness != tie->stiffness;
    tie->stiffness = stiffness;
    return disturb(world, tie);
}

PsStatus ps_tie_release(PsWorld *world, uint32_t index, PsEventType event)
{
    PsDeformables *all = world->state.deformables;
    PsTie *tie = &all->ties.items[index];
    const char *name = tie->name;
    bool is_item = tie->is_item;
    PS_TRY(disturb(world, tie));
    count_tie(world, tie, -1);
    ps_tie_free(tie);
    all->first_free_tie = index < all->first_free_tie ? index : all->first_free_tie;
    if (is_item)
        return ps_world_unregister_as(world, name, event);
    return event == PS_EVENT_JOINT_BROKEN ? ps_world_raise(world, event, name, NULL) : PS_OK;
}

PsStatus ps_world_remove_tie(PsWorld *world, uint32_t index)
{
    return ps_tie_release(world, index, PS_EVENT_REMOVED);
}
