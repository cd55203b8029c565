/* The store of bodies. */
#include "base/hash.h"
#include "bodies/body.h"
#include "bodies/shared_defs.h"

/* Principal moments in rising order, with axes to match. */
static void set_moments(PsBody *body, const PsMat3 *inertia)
{
    PsQuat unsorted;
    PsVec3 moments = ps_mat3_principal(inertia, &unsorted);
    int least = 0;
    for (int k = 1; k < 3; k++)
        if (moments.at[k] < moments.at[least])
            least = k;
    int middle = (least + 1) % 3, greatest = (least + 2) % 3;
    if (moments.at[middle] > moments.at[greatest]) {
        middle = greatest;
        greatest = (least + 1) % 3;
    }
    PsMat3 axes = ps_mat3_from_quat(unsorted);
    PsVec3 first = ps_mat3_column(&axes, least), second = ps_mat3_column(&axes, middle);
    body->moments = ps_vec3(moments.at[least], moments.at[middle], moments.at[greatest]);
    body->principal_axes = ps_quat_from_axes(first, second, ps_cross(first, second));
}

/* From the digits of the first position, so that neither a name nor a scale by two changes it. */
static uint16_t seed_of(PsVec3 position)
{
    uint64_t hash = PS_HASH_START;
    for (int k = 0, exponent; k < 3; k++)
        hash = ps_hash_mix(hash + (uint64_t)(int64_t)(frexp(position.at[k], &exponent) * 0x1p53));
    return (uint16_t)hash;
}

static PsBody make_state(const PsBodyDef *def, const PsMassProperties *mass)
{
    PsBody body = {
        .pose = {ps_to_world(def->pose, mass->center), def->pose.orientation},
        .velocity = {def->velocity, def->angular_velocity},
        .principal_axes = ps_quat_identity(),
        .gravity_scale = def->gravity_scale,
        .linear_decay = 1,
        .angular_decay = 1,
        .type = def->type,
        .alive = true,
    };
    if (def->type != PS_DYNAMIC)
        return body;
    body.mass = mass->mass;
    body.lock = (uint8_t)def->lock;
    for (int k = 0; k < 3; k++) {
        if (def->lock & 1U << k)
            body.velocity.linear.at[k] = 0;
        else if (mass->mass > 0)
            body.inverse_mass.at[k] = 1 / mass->mass;
        if (ps_body_locks_turning(&body, k))
            body.velocity.angular.at[k] = 0;
    }
    set_moments(&body, &mass->inertia);
    body.is_particle = body.moments.x == 0 && body.mass > 0;
    ps_body_refresh_inertia(&body);
    return body;
}

static PsBody vacant_state(void)
{
    return (PsBody){.type = PS_STATIC, .pose = ps_pose_identity()};
}

/* Gives the record its own hold on the definition, which may point into the old one. */
static PsStatus store_def(PsBodyRecord *record, const PsBodyDef *def, const PsBodyDef *neighbour,
                          const PsMassProperties *mass)
{
    const PsBodyDef *held = ps_def_hold(def, neighbour);
    if (!held)
        return PS_NO_MEMORY;
    ps_def_release(record->def);
    record->name = def->name;
    record->def = held;
    record->mass = mass->mass;
    record->center = mass->center;
    return PS_OK;
}

PsStatus ps_bodies_add(PsBodies *bodies, const PsBodyDef *def, uint32_t *index)
{
    if (bodies->free_slots.count == 0) {
        size_t count = bodies->states.count;
        PS_TRY(ps_array_reserve(&bodies->free_slots, count + 1)); /* so that removal cannot fail */
        PS_TRY(ps_array_reserve(&bodies->states, count + 1));
        PS_TRY(ps_array_push(&bodies->records, (PsBodyRecord){.def = &ps_vacant_def}));
        bodies->states.items[bodies->states.count++] = vacant_state();
        bodies->free_slots.items[bodies->free_slots.count++] = (uint32_t)count;
    }
    uint32_t slot = bodies->free_slots.items[bodies->free_slots.count - 1];
    PsBodyRecord *record = &bodies->records.items[slot];
    PsMassProperties mass = ps_body_def_mass(def);
    PS_TRY(store_def(record, def, slot > 0 ? record[-1].def : record->def, &mass));
    bodies->free_slots.count--;
    bodies->states.items[slot] = make_state(def, &mass);
    bodies->states.items[slot].seed = seed_of(def->pose.position);
    *index = slot;
    return PS_OK;
}

PsStatus ps_bodies_change(PsBodies *bodies, uint32_t index, const PsBodyDef *def)
{
    PsBodyRecord *record = &bodies->records.items[index];
    PsBody *body = &bodies->states.items[index];
    PsPose frame = ps_bodies_frame(bodies, index);
    PsVec3 center = record->center;
    PsMassProperties mass = ps_body_def_mass(def);
    PS_TRY(store_def(record, def, record->def, &mass));
    PsBody changed = make_state(def, &mass);
    bool same_place = ps_distance(frame.position, def->pose.position) == 0 &&
                      ps_distance(center, record->center) == 0 &&
                      ps_quat_equal(frame.orientation, def->pose.orientation);
    if (same_place)
        changed.pose = body->pose; /* going to the frame and back would round it */
    changed.displaced = body->displaced || !same_place;
    changed.asleep = body->asleep && changed.type == PS_DYNAMIC;
    changed.seed = body->seed;
    changed.inertia_floor = body->inertia_floor;
    ps_body_refresh_inertia(&changed);
    *body = changed;
    return PS_OK;
}

void ps_bodies_remove(PsBodies *bodies, uint32_t index)
{
    PsBodyRecord *record = &bodies->records.items[index];
    ps_def_release(record->def);
    *record = (PsBodyRecord){.def = &ps_vacant_def, .generation = record->generation + 1};
    bodies->states.items[index] = vacant_state();
    bodies->free_slots.items[bodies->free_slots.count++] = index;
}

PsStatus ps_bodies_list_moving(PsBodies *bodies)
{
    PS_TRY(ps_array_reserve(&bodies->moving, bodies->states.count));
    bodies->moving.count = bodies->kinematic.count = 0;
    for (uint32_t i = 0; i < bodies->states.count; i++) {
        const PsBody *body = &bodies->states.items[i];
        if (body->type != PS_STATIC && !body->asleep)
            bodies->moving.items[bodies->moving.count++] = i;
        if (body->type == PS_KINEMATIC)
            PS_TRY(ps_array_push(&bodies->kinematic, i));
    }
    return PS_OK;
}

PsStatus ps_bodies_copy(PsBodies *copy, const PsBodies *bodies)
{
    ps_bodies_free(copy);
    PS_TRY(ps_array_copy(&copy->states, &bodies->states));
    PS_TRY(ps_array_reserve(&copy->free_slots, bodies->states.count));
    PS_TRY(ps_array_copy(&copy->free_slots, &bodies->free_slots));
    PS_TRY(ps_array_copy(&copy->records, &bodies->records));
    for (size_t i = 0; i < copy->records.count; i++)
        ps_def_share(copy->records.items[i].def);
    return PS_OK;
}

void ps_bodies_free(PsBodies *bodies)
{
    for (size_t i = 0; i < bodies->records.count; i++)
        ps_def_release(bodies->records.items[i].def);
    ps_array_free(&bodies->states);
    ps_array_free(&bodies->records);
    ps_array_free(&bodies->free_slots);
    ps_array_free(&bodies->moving);
    ps_array_free(&bodies->kinematic);
}

PsBodyDef ps_bodies_def(const PsBodies *bodies, uint32_t index)
{
    const PsBodyRecord *record = &bodies->records.items[index];
    PsBodyDef def = *record->def;
    def.name = record->name;
    def.pose = ps_bodies_frame(bodies, index);
    def.velocity = bodies->states.items[index].velocity.linear;
    def.angular_velocity = bodies->states.items[index].velocity.angular;
    if (ps_is_set(def.mass))
        def.mass = record->mass;
    return def;
}

PsPose ps_bodies_frame(const PsBodies *bodies, uint32_t index)
{
    PsPose pose = bodies->states.items[index].pose;
    pose.position = ps_to_world(pose, ps_negate(bodies->records.items[index].center));
    return pose;
}
