#include "constraints/resident.h"
#include "world/changes/changes.h"
#include "world/checkpoint/parts.h"
#include "world/rigid/rigid.h"
#include "world/state/spare_joints.h"

static void archive_spring(PsSpringDef *spring, const char *name, PsArchive *archive)
{
    ps_archive_begin(archive, name);
    ps_archive_doubles(archive, "stiffness", &spring->stiffness, 1);
    ps_archive_doubles(archive, "damping", &spring->damping, 1);
    ps_archive_end(archive);
}

static bool is_stated(const PsAxisDef *axis)
{
    return axis->mode != PS_AXIS_UNSTATED || ps_axis_has_keys(axis) || ps_live_is_set(axis->rest) ||
           ps_spring_is_set(axis->limit_spring) || ps_spring_is_set(axis->motor.servo) ||
           isfinite(axis->motor.max_force) || isfinite(axis->effort_limit) ||
           isfinite(axis->speed_limit) || ps_axis_has_start(axis);
}

void ps_axis_archive(PsAxisDef *axis, PsArchive *archive)
{
    axis->mode = ps_archive_integer(archive, "mode", axis->mode, PS_AXIS_FREE);
    ps_archive_lives(archive, "limits", axis->limits, 2);
    archive_spring(&axis->limit_spring, "limit_spring", archive);
    archive_spring(&axis->spring, "spring", archive);
    ps_archive_lives(archive, "rest", &axis->rest, 1);
    ps_archive_doubles(archive, "friction", &axis->friction, 1);
    ps_archive_lives(archive, "motor_speed", &axis->motor.speed, 1);
    ps_archive_lives(archive, "motor_position", &axis->motor.position, 1);
    ps_archive_doubles(archive, "motor_max_force", &axis->motor.max_force, 1);
    archive_spring(&axis->motor.servo, "servo", archive);
    ps_archive_doubles(archive, "effort_limit", &axis->effort_limit, 1);
    ps_archive_doubles(archive, "speed_limit", &axis->speed_limit, 1);
    ps_archive_doubles(archive, "armature", &axis->armature, 1);
    ps_archive_lives(archive, "force", &axis->force, 1);
    ps_archive_doubles(archive, "start", &axis->start, 1);
    ps_archive_doubles(archive, "start_speed", &axis->start_speed, 1);
}

static void archive_pair(PsArchive *archive, const char *name, PsVec3 pair[2])
{
    ps_archive_doubles(archive, name, pair[0].at, 3);
    ps_archive_doubles(archive, name, pair[1].at, 3);
}

static void archive_geometry(PsJointDef *def, PsArchive *archive)
{
    ps_archive_doubles(archive, "anchor", def->anchor.at, 3);
    archive_pair(archive, "anchors", def->anchors);
    archive_pair(archive, "local_anchors", def->local_anchors);
    ps_archive_doubles(archive, "axis", def->axis.at, 3);
    archive_pair(archive, "cross_axes", def->cross_axes);
    ps_archive_doubles(archive, "suspension_axis", def->suspension_axis.at, 3);
    ps_archive_doubles(archive, "frame", def->frame.at, 4);
    archive_pair(archive, "ground_anchors", def->ground_anchors);
    ps_archive_doubles(archive, "ratio", &def->ratio, 1);
    ps_archive_doubles(archive, "initial_position", &def->initial_position, 1);
    ps_archive_doubles(archive, "swing_limit", &def->swing_limit, 1);
    ps_archive_lives(archive, "length", &def->length, 1);
    for (const PsJointNumber *number = ps_joint_numbers; number->name; number++)
        if (number->type == def->type)
            ps_archive_doubles(archive, number->name, (double *)((char *)def + number->offset), 1);
}

static void archive_def(PsWorld *world, PsJointDef *def, PsArchive *archive)
{
    PsJointType type = ps_archive_integer(archive, "type", def->type, PS_JOINT_TYPE_COUNT - 1);
    if (ps_archive_is_loading(archive))
        *def = ps_default_joint_def(type);
    ps_world_archive_text(world, archive, "name", &def->name);
    ps_world_archive_text(world, archive, "joins", &def->bodies[0]);
    ps_world_archive_text(world, archive, "joins", &def->bodies[1]);
    archive_geometry(def, archive);
    for (int i = 0; i < PS_MOST_AXES; i++) {
        ps_archive_begin(archive, "axis_keys");
        if (ps_archive_is_loading(archive) || is_stated(&def->axes[i]))
            ps_axis_archive(&def->axes[i], archive);
        ps_archive_end(archive);
    }
    if (ps_archive_is_loading(archive) || def->load_friction.coefficient > 0 ||
        def->load_friction.radius > 0) {
        ps_archive_doubles(archive, "friction_coefficient", &def->load_friction.coefficient, 1);
        ps_archive_doubles(archive, "friction_radius", &def->load_friction.radius, 1);
    }
    def->solver = ps_archive_integer(archive, "solver", def->solver, PS_SOLVER_AUTO);
    ps_correction_archive(&def->config, archive);
    ps_archive_flag(archive, "enabled", &def->enabled);
    ps_archive_flag(archive, "collide", &def->collide);
    ps_archive_doubles(archive, "break_force", &def->break_force, 1);
    ps_archive_doubles(archive, "break_torque", &def->break_torque, 1);
}

static void archive_actuator_counts(uint8_t counts[PS_MOST_COORDINATES], PsArchive *archive)
{
    bool has_any = false;
    for (int k = 0; k < PS_MOST_COORDINATES; k++)
        has_any |= counts[k] > 0;
    for (int k = 0; k < PS_MOST_COORDINATES && (has_any || ps_archive_is_loading(archive)); k++)
        counts[k] = (uint8_t)ps_archive_integer(archive, "actuators", counts[k], PS_MOST_ROWS);
}

static void archive_slot(PsWorld *world, PsJoint *joint, PsArchive *archive)
{
    ps_archive_indices(archive, "generation", &joint->generation, 1);
    ps_archive_flag(archive, "alive", &joint->alive);
    if (!joint->alive)
        return;
    archive_def(world, &joint->def, archive);
    ps_archive_indices(archive, "bodies", joint->bodies, 2);
    ps_archive_indices(archive, "geared", joint->geared, 2);
    for (int side = 0; side < 2 && !ps_joint_couples_joints(&joint->def); side++)
        ps_pose_archive(&joint->placement.frames[side], "placement", archive);
    ps_archive_doubles(archive, "placement_rest", &joint->placement.rest, 1);
    archive_actuator_counts(joint->actuator_counts, archive);
}

static bool has_sound_side(const PsWorld *world, const PsJoint *joint, int side)
{
    uint32_t body = joint->bodies[side], geared = joint->geared[side];
    if (!joint->def.bodies[side] || body >= world->state.bodies.states.count ||
        !world->state.bodies.states.items[body].alive)
        return false;
    if (!ps_joint_couples_joints(&joint->def))
        return body != joint->bodies[1 - side];
    const PsJoint *other =
        geared < world->state.joints.count ? &world->state.joints.items[geared] : NULL;
    return other && other->alive && ps_joint_descriptor(other->def.type)->can_be_geared;
}

static void reconnect(PsWorld *world, uint32_t slot, PsArchive *archive)
{
    const PsJoint *joint = &world->state.joints.items[slot];
    ps_world_restore_name(world, joint->def.name, (PsItem){PS_ITEM_JOINT, slot}, archive);
    if (!ps_archive_require(
            archive, has_sound_side(world, joint, 0) && has_sound_side(world, joint, 1), "joint") ||
        !ps_archive_require(archive, ps_joint_def_check(&joint->def, NULL) == PS_OK, "joint"))
        return;
    ps_joints_count(world, joint, 1);
}

static void rebuild(PsWorld *world, PsArchive *archive)
{
    for (uint32_t slot = 0; slot < world->state.joints.count && !ps_archive_status(archive); slot++)
        if (world->state.joints.items[slot].alive)
            reconnect(world, slot, archive);
    if (ps_archive_status(archive) == PS_OK)
        ps_archive_fail(archive, ps_world_rebuild_constraints(world), "joint");
}

static bool is_free(const PsWorld *world, uint32_t slot)
{
    return !world->state.joints.items[slot].alive;
}

static PsStatus copy_joints(PsWorld *world, const PsWorld *original)
{
    size_t count = original->state.joints.count;
    for (size_t slot = 0; slot < count; slot++)
        if (original->state.joints.items[slot].alive)
            ps_constraint_catch_up(original->state.joints.items[slot].constraint,
                                   original->state.bodies.states.items);
    PS_TRY(ps_spare_joints_copy(world, original));
    world->stepper.constraints_unlisted = true;
    world->stepper.has_armature = original->stepper.has_armature;
    /* A checkpoint follows a step, but a copy may follow an `add`. */
    world->state.awaits_start = original->state.awaits_start;
    PS_TRY(ps_array_copy(&world->state.body_starts, &original->state.body_starts));
    PS_TRY(ps_array_reserve(&world->state.free_joint_slots, count)); /* removal relies on it */
    return ps_array_copy(&world->state.free_joint_slots, &original->state.free_joint_slots);
}

void ps_world_archive_joints(PsWorld *world, PsArchive *archive)
{
    const PsWorld *original = ps_archive_original(archive, "world", world);
    if (original) {
        if (original != world)
            ps_archive_fail(archive, copy_joints(world, original), NULL);
        return;
    }
    bool loading = ps_archive_is_loading(archive);
    size_t count = ps_archive_count(archive, "slot_count", world->state.joints.count);
    for (size_t slot = 0; slot < count && !ps_archive_status(archive); slot++) {
        /* One by one, and taken to be alive, so that a false count fails before it costs much. */
        if (loading)
            ps_archive_fail(archive, ps_array_push(&world->state.joints, (PsJoint){.alive = true}),
                            NULL);
        ps_archive_begin(archive, "joint");
        if (ps_archive_status(archive) == PS_OK)
            archive_slot(world, &world->state.joints.items[slot], archive);
        ps_archive_end(archive);
    }
    if (loading)
        rebuild(world, archive);
    for (size_t slot = 0; slot < count && !ps_archive_status(archive); slot++) {
        if (!world->state.joints.items[slot].alive)
            continue;
        PsConstraint *constraint = world->state.joints.items[slot].constraint;
        ps_constraint_catch_up(constraint, world->state.bodies.states.items);
        ps_archive_begin(archive, "constraint");
        ps_constraint_archive(constraint, archive);
        ps_archive_end(archive);
    }
    ps_world_archive_free_slots(world, &world->state.free_joint_slots, world->state.joints.count,
                                is_free, archive);
}
