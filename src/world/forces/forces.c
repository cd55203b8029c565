/* Adding, changing and removing forces, and finding the bodies that they act on. */
#include <string.h>

#include "base/order.h"
#include "world/forces/force_set.h"
#include "world/rigid/sleep.h"

PsStatus ps_forces_create(PsForces **forces)
{
    *forces = calloc(1, sizeof **forces);
    return *forces ? PS_OK : PS_NO_MEMORY;
}

static void free_definition(PsForce *force)
{
    free((void *)force->def.bodies.items);
    free((void *)force->def.state.items);
    free(force->state);
}

static void clear_force(PsForce *force)
{
    free_definition(force);
    ps_array_free(&force->targets);
    *force = (PsForce){.generation = force->generation + 1};
}

void ps_forces_destroy(PsForces *forces)
{
    if (!forces)
        return;
    for (size_t i = 0; i < forces->slots.count; i++)
        clear_force(&forces->slots.items[i]);
    ps_array_free(&forces->slots);
    ps_array_free(&forces->free_slots);
    ps_array_free(&forces->plain);
    ps_array_free(&forces->substepped);
    ps_array_free(&forces->bodies);
    ps_array_free(&forces->estimates);
    ps_array_free(&forces->shown);
    ps_array_free(&forces->loaded);
    ps_array_free(&forces->matches);
    ps_array_free(&forces->attached);
    free(forces);
}

static bool intern(PsWorld *world, const char **name)
{
    if (!*name)
        return true;
    *name = ps_world_intern(world, *name);
    return *name != NULL;
}

static double carried_state(const PsForce *old, const PsForceStateDef *state)
{
    for (size_t i = 0; i < old->def.state.count; i++) {
        const PsForceStateDef *before = &old->def.state.items[i];
        if (before->name == state->name && before->initial == state->initial)
            return old->state[i];
    }
    return state->initial;
}

/* Gives a zeroed or living force a copy of `def`, and states to match. */
static PsStatus define_force(PsWorld *world, PsForce *force, const PsForceDef *def)
{
    size_t count = def->state.count;
    PsForce next = *force;
    const char **patterns = (const char **)calloc(def->bodies.count + 1, sizeof *patterns);
    PsForceStateDef *states = calloc(count + 1, sizeof *states);
    next.def = *def;
    next.def.bodies.items = patterns;
    next.def.state.items = states;
    next.state = calloc(3 * count + 1, sizeof *next.state);
    bool whole = patterns && states && next.state && intern(world, &next.def.name) &&
                 intern(world, &next.def.body) && intern(world, &next.def.place);
    for (size_t i = 0; whole && i < def->bodies.count; i++) {
        patterns[i] = def->bodies.items[i];
        whole = intern(world, &patterns[i]);
    }
    for (size_t i = 0; whole && i < count; i++) {
        states[i] = def->state.items[i];
        whole = intern(world, &states[i].name);
        next.state[i] = carried_state(force, &states[i]);
    }
    free_definition(whole ? force : &next);
    if (!whole)
        return PS_NO_MEMORY;
    next.rates = next.state + count;
    next.halfway = next.rates + count;
    next.wheel.tire.spin = next.def.wheel.spin;
    if (!next.alive)
        next.wheel.ground = PS_NONE;
    next.alive = true;
    *force = next;
    world->state.forces->changed = true;
    world->state.forces->attached_listed = false;
    return PS_OK;
}

static PsStatus add_target(PsForces *forces, PsForce *force, uint32_t body)
{
    PsForcedBody *forced = &forces->bodies.items[body];
    if (forced->listed_by == forces->searches)
        return PS_OK;
    forced->listed_by = forces->searches;
    return ps_array_push(&force->targets, (PsForceTarget){.body = body});
}

static PsStatus add_every_body(PsWorld *world, PsForce *force)
{
    const PsBodies *bodies = &world->state.bodies;
    for (uint32_t body = PS_WORLD_BODY + 1; body < bodies->states.count; body++)
        if (bodies->states.items[body].alive && bodies->records.items[body].name)
            PS_TRY(add_target(world->state.forces, force, body));
    return PS_OK;
}

static PsStatus add_matches(PsWorld *world, PsForce *force, const char *pattern)
{
    PsForces *forces = world->state.forces;
    PsItem item = ps_world_find(world, pattern);
    if (item.kind == PS_ITEM_BODY)
        return add_target(forces, force, item.index);
    if (!strchr(pattern, '*'))
        return PS_OK;
    if (strcmp(pattern, "*") == 0)
        return add_every_body(world, force);
    PS_TRY(ps_world_match(world, pattern, &forces->matches));
    for (size_t i = 0; i < forces->matches.count; i++) {
        item = forces->matches.items[i].item;
        if (item.kind == PS_ITEM_BODY && item.index != PS_WORLD_BODY)
            PS_TRY(add_target(forces, force, item.index));
    }
    return PS_OK;
}

static PsStatus find_targets(PsWorld *world, PsForce *force)
{
    PsForces *forces = world->state.forces;
    if (forces->bodies.count < world->state.bodies.states.count)
        PS_TRY(ps_array_resize(&forces->bodies, world->state.bodies.states.count));
    forces->searches++;
    force->targets.count = 0;
    const PsForceDef *def = &force->def;
    if (def->body || def->bodies.count == 0)
        return add_matches(world, force, def->body ? def->body : "*");
    for (size_t i = 0; i < def->bodies.count; i++)
        PS_TRY(add_matches(world, force, def->bodies.items[i]));
    return PS_OK;
}

static PsStatus disturb_targets(PsWorld *world, PsForce *force)
{
    if (!world->state.settings.sleep.enabled)
        return PS_OK;
    PS_TRY(find_targets(world, force));
    for (size_t i = 0; i < force->targets.count; i++) {
        uint32_t body = force->targets.items[i].body;
        if (world->state.bodies.states.items[body].type == PS_DYNAMIC)
            PS_TRY(ps_sleep_disturb(world, body));
    }
    return PS_OK;
}

/* Counts the wheels on each body in `estimate`, which is idle between solver steps. */
static void count_sharing_wheels(PsForces *forces)
{
    for (int pass = 0; pass < 3; pass++) {
        for (size_t i = 0; i < forces->substepped.count; i++) {
            PsForce *force = &forces->slots.items[forces->substepped.items[i]];
            if (force->def.type != PS_FORCE_WHEEL)
                continue;
            uint32_t *count = &forces->bodies.items[force->targets.items[0].body].estimate;
            if (pass == 1)
                force->wheel.sharing = *count;
            else
                *count = pass == 0 ? *count + 1 : 0;
        }
    }
}

static PsStatus list_forces(PsWorld *world)
{
    PsForces *forces = world->state.forces;
    forces->plain.count = forces->substepped.count = 0;
    for (uint32_t i = 0; i < forces->slots.count; i++) {
        PsForce *force = &forces->slots.items[i];
        if (!force->alive)
            continue;
        PS_TRY(find_targets(world, force));
        bool substepped = ps_is_set(force->def.substep) || force->def.type == PS_FORCE_WHEEL;
        PsIndexArray *list = substepped ? &forces->substepped : &forces->plain;
        PS_TRY(ps_array_push(list, i));
    }
    count_sharing_wheels(forces);
    forces->changed = false;
    forces->items_version = world->state.items_version;
    return PS_OK;
}

PsStatus ps_forces_prepare(PsWorld *world)
{
    PsForces *forces = world->state.forces;
    size_t body_count = world->state.bodies.states.count;
    if (forces->bodies.count < body_count)
        PS_TRY(ps_array_resize(&forces->bodies, body_count));
    PS_TRY(ps_array_reserve(&forces->shown, body_count));
    PS_TRY(ps_array_reserve(&forces->loaded, body_count));
    if (forces->changed || forces->items_version != world->state.items_version)
        PS_TRY(list_forces(world));
    return forces->substepped.count ? ps_array_reserve(&forces->estimates, body_count) : PS_OK;
}

static PsStatus check_def(const PsWorld *world, const PsForceDef *def, PsError *error)
{
    PS_TRY(ps_force_def_check(def, world->state.settings.timestep, error));
    if (!def->body)
        return PS_OK;
    PsItem item = ps_world_find(world, def->body);
    if (item.kind == PS_ITEM_DEFORMABLE && ps_force_is_fluid(def))
        return PS_OK;
    if (item.kind != PS_ITEM_BODY || item.index == PS_WORLD_BODY)
        return ps_fail(error, PS_BAD_INPUT, "force '%s' acts on '%s', and there is no such body",
                       def->name, def->body);
    return PS_OK;
}

PsStatus ps_forces_fill_slot(PsWorld *world, uint32_t slot, const PsForceDef *def, PsError *error)
{
    PS_TRY(check_def(world, def, error));
    return define_force(world, &world->state.forces->slots.items[slot], def);
}

static PsStatus fill_and_name(PsWorld *world, uint32_t slot, const PsForceDef *def, PsError *error)
{
    PsForce *force = &world->state.forces->slots.items[slot];
    PS_TRY(ps_world_check_name(world, def->name, error));
    PS_TRY(ps_forces_fill_slot(world, slot, def, error));
    PsStatus status = ps_world_register(world, force->def.name, (PsItem){PS_ITEM_FORCE, slot});
    if (status != PS_OK)
        clear_force(force);
    return status;
}

PsStatus ps_world_add_force(PsWorld *world, const PsForceDef *def, uint32_t *index, PsError *error)
{
    PsForces *forces = world->state.forces;
    if (forces->free_slots.count == 0) {
        PS_TRY(ps_array_reserve(&forces->free_slots, 1));
        PS_TRY(ps_array_resize(&forces->slots, forces->slots.count + 1));
        forces->free_slots.items[forces->free_slots.count++] = (uint32_t)forces->slots.count - 1;
    }
    *index = forces->free_slots.items[forces->free_slots.count - 1];
    PS_TRY(fill_and_name(world, *index, def, error));
    forces->free_slots.count--;
    return disturb_targets(world, &forces->slots.items[*index]);
}

PsForceDef ps_world_force_def(const PsWorld *world, uint32_t index)
{
    const PsForce *force = &world->state.forces->slots.items[index];
    PsForceDef def = force->def;
    def.wheel.spin = force->wheel.tire.spin;
    return def;
}

PsStatus ps_world_change_force(PsWorld *world, uint32_t index, const PsForceDef *def,
                               PsError *error)
{
    PsForce *force = &world->state.forces->slots.items[index];
    if (def->type != force->def.type || strcmp(def->name, force->def.name) != 0)
        return ps_fail(error, PS_BAD_INPUT, "force '%s' cannot change its name or type",
                       force->def.name);
    PS_TRY(check_def(world, def, error));
    PS_TRY(disturb_targets(world, force));
    PS_TRY(define_force(world, force, def));
    world->state.items_version +=
        def->state.count > 0; /* the names of its states may have changed */
    return disturb_targets(world, force);
}

PsStatus ps_world_remove_force(PsWorld *world, uint32_t index)
{
    PsForces *forces = world->state.forces;
    PsForce *force = &forces->slots.items[index];
    PS_TRY(disturb_targets(world, force));
    PS_TRY(ps_array_reserve(&forces->free_slots, forces->free_slots.count + 1));
    PS_TRY(ps_world_unregister(world, force->def.name));
    clear_force(force);
    forces->changed = true;
    return ps_array_push(&forces->free_slots, index);
}

/* Names are interned, so their addresses order them. Wheels come first, under no name, as any body
 * may be their ground. */
static int compare_attachments(const void *a, const void *b)
{
    const PsAttachment *first = a, *second = b;
    if (first->body != second->body)
        return (uintptr_t)first->body < (uintptr_t)second->body ? -1 : 1;
    return ps_compare_indices(&first->force, &second->force);
}

static PsStatus list_attachments(PsForces *forces)
{
    forces->attached.count = 0;
    for (uint32_t i = 0; i < forces->slots.count; i++) {
        const PsForce *force = &forces->slots.items[i];
        const char *body = force->def.type == PS_FORCE_WHEEL ? NULL : force->def.body;
        if (force->alive && force->def.body)
            PS_TRY(ps_array_push(&forces->attached, (PsAttachment){body, i}));
    }
    if (forces->attached.count > 1)
        qsort(forces->attached.items, forces->attached.count, sizeof(PsAttachment),
              compare_attachments);
    forces->attached_listed = true;
    return PS_OK;
}

/* The forces that the removal of the named body may concern, added to `slots`. */
static PsStatus find_attached(const PsForces *forces, const char *body, PsIndexArray *slots)
{
    const PsAttachment *all = forces->attached.items;
    size_t low = 0, high = forces->attached.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)all[middle].body < (uintptr_t)body)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < forces->attached.count && all[low].body == body; low++)
        PS_TRY(ps_array_push(slots, all[low].force));
    return PS_OK;
}

static PsStatus detach_forces(PsWorld *world, uint32_t body, PsIndexArray *slots)
{
    PsForces *forces = world->state.forces;
    const char *name = world->state.bodies.records.items[body].name;
    if (!forces->attached_listed)
        PS_TRY(list_attachments(forces));
    PS_TRY(find_attached(forces, NULL, slots));
    if (name)
        PS_TRY(find_attached(forces, ps_names_stored(&world->state.interned, name), slots));
    if (slots->count > 1)
        qsort(slots->items, slots->count, sizeof *slots->items, ps_compare_indices);
    for (size_t i = 0; i < slots->count; i++) {
        PsForce *force = &forces->slots.items[slots->items[i]];
        if (!force->alive)
            continue;
        if (name && strcmp(force->def.body, name) == 0) {
            PS_TRY(ps_world_remove_force(world, slots->items[i]));
        } else if (force->wheel.ground == body) {
            force->wheel.ground = PS_NONE;
            PS_TRY(disturb_targets(world, force));
        }
    }
    return PS_OK;
}

PsStatus ps_forces_forget_name(PsWorld *world, const char *name)
{
    for (uint32_t i = 0; i < world->state.forces->slots.count; i++) {
        const PsForce *force = &world->state.forces->slots.items[i];
        if (force->alive && force->def.body && strcmp(force->def.body, name) == 0)
            PS_TRY(ps_world_remove_force(world, i));
    }
    return PS_OK;
}

PsStatus ps_forces_forget_body(PsWorld *world, uint32_t body)
{
    PsForces *forces = world->state.forces;
    PsIndexArray slots = {0};
    PsStatus status = detach_forces(world, body, &slots);
    ps_array_free(&slots);
    if (body < forces->bodies.count)
        forces->bodies.items[body].awake = (PsWrench){0};
    return status;
}

size_t ps_forces_slot_count(const PsWorld *world)
{
    return world->state.forces->slots.count;
}

const PsForceDef *ps_forces_def(const PsWorld *world, uint32_t index)
{
    const PsForce *force = &world->state.forces->slots.items[index];
    return force->alive ? &force->def : NULL;
}

uint32_t ps_forces_generation(const PsWorld *world, uint32_t index)
{
    return world->state.forces->slots.items[index].generation;
}

PsForceReport ps_forces_report(const PsWorld *world, uint32_t index)
{
    const PsForce *force = &world->state.forces->slots.items[index];
    PsForceReport report = {force->mean.force, force->mean.torque, force->state,
                            force->wheel.report};
    report.wheel.spin = force->wheel.tire.spin;
    return report;
}
