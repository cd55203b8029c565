#include "world/rigid/paths.h"

#include "base/warning.h"
#include "world/tolerances.h"

typedef struct Follower {
    PsWorld *world;
    PsBody *body;
    const PsBodyRecord *record;
    uint32_t index;
    bool moves, turns;
    PsError *error;
} Follower;

typedef PsStatus (*Action)(const Follower *follower, double duration);

static PsStatus evaluate(const Follower *follower, const PsLive *lives, int count, double time,
                         double *values)
{
    const PsWorld *world = follower->world;
    PsLiveScope scope = {time,
                         world->state.settings.timestep / world->state.settings.solver.substeps,
                         follower->index};
    for (int k = 0; k < count; k++) {
        PS_TRY(ps_live_evaluate(&world->host.live, lives[k], &scope, &values[k], follower->error));
        if (isfinite(values[k]))
            continue;
        ps_fail(follower->error, PS_DIVERGED, "the path of body '%s' is not finite at t = %g s",
                follower->record->name, time);
        (void)ps_live_refuse(&world->host.live, lives[k], follower->error);
        return PS_DIVERGED;
    }
    return PS_OK;
}

/* The pose of the centre of mass. A half that has no path goes on at its present velocity. */
static PsStatus pose_at(const Follower *follower, double time, PsPose *pose)
{
    const PsPathDef *path = &follower->record->def->path;
    *pose = ps_body_drifted_pose(follower->body, &follower->body->velocity,
                                 time - follower->world->state.time);
    if (follower->turns) {
        PsVec3 axis;
        double angle;
        PS_TRY(evaluate(follower, path->axis.at, 3, time, axis.at));
        PS_TRY(evaluate(follower, &path->angle, 1, time, &angle));
        PsQuat turn = ps_is_zero(axis) ? ps_quat_identity()
                                       : ps_quat_from_axis_angle(ps_normalize(axis), angle);
        pose->orientation = ps_quat_multiply(path->space.orientation, turn);
    }
    if (follower->moves) {
        PsVec3 origin;
        PS_TRY(evaluate(follower, path->position.at, 3, time, origin.at));
        pose->position = ps_add(ps_to_world(path->space, origin),
                                ps_rotate(pose->orientation, follower->record->center));
    }
    return PS_OK;
}

static PsVelocity mean_velocity(PsPose from, PsPose to, double duration)
{
    PsQuat turn = ps_quat_multiply(to.orientation, ps_quat_inverse(from.orientation));
    return (PsVelocity){ps_scale(ps_subtract(to.position, from.position), 1 / duration),
                        ps_scale(ps_quat_to_rotation(turn), 1 / duration)};
}

static void set_velocity(const Follower *follower, PsVelocity velocity)
{
    if (follower->moves)
        follower->body->velocity.linear = velocity.linear;
    if (follower->turns)
        follower->body->velocity.angular = velocity.angular;
}

/* Two orientations do not tell the whole turns between them. About a steady axis, the spin that the
 * path had at the start does. */
static PsVec3 with_whole_turns(PsVec3 mean, PsVec3 start, double duration)
{
    const double aside = 1e-9; /* rad, by which the two axes may differ */
    double angle = ps_length(start) * duration;
    if (!(angle > PS_PI / 2))
        return mean;
    PsVec3 axis = ps_normalize(start);
    double turns = round((angle - ps_dot(mean, axis) * duration) / (2 * PS_PI));
    if (turns == 0 || ps_length(ps_cross(mean, axis)) * duration > aside * angle)
        return mean;
    return ps_add_scaled(mean, axis, 2 * PS_PI * turns / duration);
}

static PsStatus set_drift_velocity(const Follower *follower, double duration)
{
    PsPose target;
    PS_TRY(pose_at(follower, follower->world->state.time + duration, &target));
    PsVelocity mean = mean_velocity(follower->body->pose, target, duration);
    mean.angular = with_whole_turns(mean.angular, follower->body->velocity.angular, duration);
    set_velocity(follower, mean);
    return PS_OK;
}

/* A one-sided difference of second order, towards the past if `step` is negative. */
static PsStatus differentiate(const Follower *follower, double step, PsVelocity *velocity)
{
    PsPose poses[3];
    for (int k = 0; k < 3; k++)
        PS_TRY(pose_at(follower, follower->world->state.time + k * step, &poses[k]));
    *velocity = (PsVelocity){0};
    ps_velocity_add(velocity, mean_velocity(poses[0], poses[1], step), 2);
    ps_velocity_add(velocity, mean_velocity(poses[0], poses[2], 2 * step), -1);
    return PS_OK;
}

static double size_of(PsVelocity velocity)
{
    return ps_length(velocity.linear) + ps_length(velocity.angular);
}

static PsStatus match_velocity(const Follower *follower, double step)
{
    PsVelocity velocity, ahead;
    PS_TRY(differentiate(follower, -step, &velocity));
    /* Far above the substep's mean, the path may have just jumped, and then has no derivative. */
    if (size_of(velocity) > 10 * size_of(follower->body->velocity)) {
        PS_TRY(differentiate(follower, step, &ahead));
        velocity = size_of(ahead) < size_of(velocity) ? ahead : velocity;
    }
    set_velocity(follower, velocity);
    return PS_OK;
}

/* Joints take their anchors from the poses as written. */
static void note_moved_anchors(const Follower *follower, PsPose pose)
{
    const double least = 1e-6; /* m or rad */
    PsVelocity jump = mean_velocity(follower->body->pose, pose, 1);
    if (follower->world->state.started || follower->record->joint_count == 0 ||
        !(size_of(jump) > least))
        return;
    ps_warn(
        &follower->world->host.warnings, PS_WARN_ODD_VALUE,
        "the path of '%s' starts %.3g m and %.3g rad from the pose in which its joints were "
        "made, so their anchors move with it; give it the position and orientation of that start",
        follower->record->name, ps_length(jump.linear), ps_length(jump.angular));
}

static PsStatus start(const Follower *follower, double step)
{
    PsPose pose;
    PsVelocity velocity;
    PS_TRY(pose_at(follower, follower->world->state.time, &pose));
    note_moved_anchors(follower, pose);
    follower->body->pose = pose;
    PS_TRY(differentiate(follower, step, &velocity));
    set_velocity(follower, velocity);
    follower->world->state.poses_changed = true;
    return ps_collision_change_body(follower->world->state.collision,
                                    &follower->world->state.bodies, follower->index);
}

static PsStatus for_each_follower(PsWorld *world, Action action, double duration, PsError *error)
{
    PsBodies *bodies = &world->state.bodies;
    for (size_t i = 0; i < bodies->kinematic.count; i++) {
        uint32_t index = bodies->kinematic.items[i];
        const PsBodyRecord *record = &bodies->records.items[index];
        Follower follower = {world,
                             &bodies->states.items[index],
                             record,
                             index,
                             ps_live_is_set(record->def->path.position.at[0]),
                             ps_live_is_set(record->def->path.angle),
                             error};
        if ((follower.moves || follower.turns) && !record->is_off_path)
            PS_TRY(action(&follower, duration));
    }
    return PS_OK;
}

PsStatus ps_paths_start(PsWorld *world, PsError *error)
{
    PS_TRY(ps_bodies_list_moving(&world->state.bodies));
    return for_each_follower(world, start, PS_PATH_DIFFERENCE_STEP * world->state.settings.timestep,
                             error);
}

PsStatus ps_paths_set_drift_velocity(PsWorld *world, double duration, PsError *error)
{
    return for_each_follower(world, set_drift_velocity, duration, error);
}

PsStatus ps_paths_match_velocity(PsWorld *world, PsError *error)
{
    double step = PS_PATH_DIFFERENCE_STEP * world->state.settings.timestep /
                  world->state.settings.solver.substeps;
    return for_each_follower(world, match_velocity, step, error);
}
