/* The laws of resident joints, as constraints/row_laws.c has them for rigid locks and limits, and
 * the block Gauss-Seidel step that solves them. */
#include "solver/iterative/joint_drive.h"

enum { TWIST, SWING };

PS_INLINE PsLanes where(PsMask mask, PsLanes value)
{
    return (PsLanes)(mask & (PsMask)value);
}

PS_INLINE PsMask is_nonzero(PsLanes value)
{
    return ps_lanes_less(ps_lanes(0), ps_lanes_abs(value));
}

/* How far an angle lies beyond its limits. */
PS_INLINE PsLanes excess(const PsLimitLanes *limit, PsLanes value)
{
    return value - ps_lanes_clamp(value, limit->least, limit->most);
}

/* What the rows' impulses do to the second body, about the pin. */
PS_INLINE PsLaneLoad load_of(const PsJointBatch *batch, PsJointForm form, const PsLanes impulses[])
{
    PsLaneLoad load = {.linear = {impulses[0], impulses[1], impulses[2]}};
    PS_UNROLLED
    for (int i = PS_PIN_ROWS; i < ps_form_rows(form); i++) {
        PsLanes3 torque = ps_lanes3_scale(batch->angles->axes[i - PS_PIN_ROWS], impulses[i]);
        load.angular = i == PS_PIN_ROWS ? torque : ps_lanes3_add(load.angular, torque);
    }
    return load;
}

PS_INLINE bool has_drives(const PsJointBatch *batch, PsJointForm form)
{
    return form == PS_FORM_HINGE && batch->has_drives;
}

/* That of the impulses which the batch holds. */
PS_INLINE PsLaneLoad held_load(const PsJointBatch *batch, PsJointForm form)
{
    PsLanes impulses[PS_MOST_JOINT_ROWS];
    PS_UNROLLED
    for (int i = 0; i < ps_form_rows(form); i++)
        impulses[i] = batch->state.impulses[i];
    if (has_drives(batch, form))
        impulses[ps_form_locks(form)] += batch->state.drive.impulse;
    return load_of(batch, form, impulses);
}

/* Adds the load's effect to the second body, and takes it from the first; or the reverse. */
PS_INLINE void push(const PsBatchRun *run, PsJointForm form, PsLaneLoad load, bool reversed,
                    const PsLaneMotion before[2], PsPackedMotion *motions)
{
    const PsJointBatch *batch = run->data;
    PS_UNROLLED
    for (int k = 0; k < 2; k++) {
        const PsJointSide *side = &batch->sides[k];
        PsLanes3 torque = ps_lanes3_cross(side->lever, load.linear);
        if (form != PS_FORM_PIN)
            torque = ps_lanes3_add(torque, load.angular);
        PsLaneMotion change = {ps_lanes3_scale(load.linear, side->mass.inverse_mass.x),
                               ps_lane_spin(&side->mass, torque)};
        PsLaneMotion after = before ? before[k] : ps_gather_motion(motions, &batch->bodies[k]);
        if ((k == 1) != reversed)
            after = (PsLaneMotion){ps_lanes3_add(after.linear, change.linear),
                                   ps_lanes3_add(after.angular, change.angular)};
        else
            after = (PsLaneMotion){ps_lanes3_subtract(after.linear, change.linear),
                                   ps_lanes3_subtract(after.angular, change.angular)};
        ps_scatter_motion(run, motions, &batch->bodies[k], &after);
    }
}

/* J v */
PS_INLINE void find_speeds(const PsJointBatch *batch, PsJointForm form,
                           const PsLaneMotion motions[2], PsLanes speeds[])
{
    PsLanes3 parting = ps_lanes3_add(
        ps_lanes3_subtract(motions[1].linear, motions[0].linear),
        ps_lanes3_subtract(ps_lanes3_cross(motions[1].angular, batch->sides[1].lever),
                           ps_lanes3_cross(motions[0].angular, batch->sides[0].lever)));
    PsLanes3 spin = ps_lanes3_subtract(motions[1].angular, motions[0].angular);
    speeds[0] = parting.x;
    speeds[1] = parting.y;
    speeds[2] = parting.z;
    PS_UNROLLED
    for (int i = PS_PIN_ROWS; i < ps_form_rows(form); i++)
        speeds[i] = ps_lanes3_dot(batch->angles->axes[i - PS_PIN_ROWS], spin);
}

/* The second body's spin less the first's, before any warm start. */
PS_INLINE PsLanes3 free_spin(const PsJointBatch *batch)
{
    return ps_lanes3_subtract(
        ps_lanes_from_doubles(batch->sources[1], offsetof(PsBody, velocity.angular)),
        ps_lanes_from_doubles(batch->sources[0], offsetof(PsBody, velocity.angular)));
}

/* A cone gives way to an axis that runs fast along its rim, and lets go of one that will cross its
 * middle: see allow_for_rim and crosses_middle in row_laws.c. */
PS_INLINE void limit_swing(PsJointBatch *batch, const PsSweep *sweep)
{
    PsAngleLanes *angles = batch->angles;
    PsLimitLanes *cone = &angles->limits[SWING];
    PsLanes swing = batch->values[PS_PIN_ROWS + SWING], width = cone->most;
    PsLanes3 turn = ps_lanes3_scale(free_spin(batch), ps_lanes((float)sweep->problem->step));
    PsLanes3 rim = ps_lanes3_cross(angles->axes[SWING], angles->axes[TWIST]);
    PsLanes along = ps_lanes3_dot(turn, rim);
    PsLanes run_squared = along * along * ps_lanes_inverse(ps_lanes3_dot(rim, rim));
    PsLanes fastest_run = (float)PS_FASTEST_RIM_RUN * width;
    width = ps_lanes_select(ps_lanes_less(fastest_run * fastest_run, run_squared),
                            ps_lanes_sqrt(width * width + run_squared), width);
    PsMask crosses = ps_lanes_less(swing + ps_lanes3_dot(turn, angles->axes[SWING]), ps_lanes(0));
    cone->fastest = ps_lanes_select(crosses, ps_lanes(INFINITY),
                                    ps_lanes_max(width - swing, ps_lanes(0)) * sweep->per_step);
}

PS_INLINE void aim_limit(PsLimitLanes *limit, PsLanes value, PsLanes impulse, const PsSweep *sweep)
{
    PsLanes zero = ps_lanes(0), above = value - limit->least, below = limit->most - value;
    if (sweep->phase == PS_PHASE_POSITION) {
        limit->slowest = ps_lanes_max(above, zero) * -sweep->per_step;
        limit->fastest = ps_lanes_max(below, zero) * sweep->per_step;
        limit->arrives = sweep->problem->book->is_jolted ? ~(PsMask){0} : ~is_nonzero(impulse);
        return;
    }
    PsLanes near = ps_lanes((float)PS_ACTIVE_GAP);
    limit->slowest =
        where(ps_lanes_less(near, above) & ~ps_lanes_less(zero, impulse), ps_lanes(-INFINITY));
    limit->fastest =
        where(ps_lanes_less(near, below) & ~ps_lanes_less(impulse, zero), ps_lanes(INFINITY));
}

PS_INLINE void start_as(const PsBatchRun *run, PsJointForm form)
{
    const PsSweep *sweep = run->context;
    PsJointBatch *batch = run->data;
    PsLanes *impulses = batch->state.impulses, endless = ps_lanes(INFINITY);
    const int rows = ps_form_rows(form), locks = ps_form_locks(form);
    PS_UNROLLED
    for (int i = 0; i < rows; i++)
        batch->targets[i] = ps_lanes(0);
    PS_UNROLLED
    for (int i = locks; i < rows; i++) {
        PsLimitLanes *limit = &batch->angles->limits[i - locks];
        aim_limit(limit, batch->values[i], impulses[i], sweep);
        if (i - locks == SWING && sweep->phase == PS_PHASE_POSITION)
            limit_swing(batch, sweep);
        impulses[i] =
            ps_lanes_clamp(impulses[i], where(ps_lanes_less(limit->fastest, endless), -endless),
                           where(ps_lanes_less(-endless, limit->slowest), endless));
    }
    if (has_drives(batch, form))
        ps_drive_start(batch, sweep);
    push(run, form, held_load(batch, form), false, NULL, sweep->motions);
}

PS_INLINE void uncarry_as(const PsBatchRun *run, PsJointForm form)
{
    const PsJointBatch *batch = run->data;
    push(run, form, held_load(batch, form), true, NULL, ((const PsSweep *)run->context)->carried);
}

/* Gives the change of impulse that brings the motion back within the limits, or lets go. */
PS_INLINE PsLanes solve_limit(const PsLimitLanes *limit, PsLanes shortfall, PsLanes mass,
                              PsLanes *impulse)
{
    PsLanes before = *impulse, zero = ps_lanes(0);
    *impulse = ps_lanes_max(before + mass * (limit->slowest + shortfall), zero) +
               ps_lanes_min(before + mass * (limit->fastest + shortfall), zero);
    return *impulse - before;
}

PS_INLINE void solve_as(const PsBatchRun *run, PsJointForm form)
{
    const PsSweep *sweep = run->context;
    PsJointBatch *batch = run->data;
    const int rows = ps_form_rows(form), locks = ps_form_locks(form);
    const PsLanes *factors = batch->factors;
    bool stabilizes = sweep->phase == PS_PHASE_STABILIZE;
    PsLaneMotion motions[2] = {ps_gather_motion(sweep->motions, &batch->bodies[0]),
                               ps_gather_motion(sweep->motions, &batch->bodies[1])};
    PsLanes shortfalls[PS_MOST_JOINT_ROWS], changes[PS_MOST_JOINT_ROWS], residual = ps_lanes(0);
    find_speeds(batch, form, motions, shortfalls);
    PS_UNROLLED
    for (int i = 0; i < rows; i++) {
        shortfalls[i] = batch->targets[i] - shortfalls[i];
        PS_UNROLLED
        for (int j = 0; j < i; j++)
            shortfalls[i] -= factors[ps_factor_at(i, j)] * (j < locks ? shortfalls[j] : changes[j]);
        if (i < locks) {
            changes[i] = shortfalls[i] * factors[ps_factor_at(i, i)];
            residual = ps_lanes_max(residual, ps_lanes_abs(shortfalls[i]));
            continue;
        }
        PsLimitLanes *limit = &batch->angles->limits[i - locks];
        PsLanes mass = factors[ps_factor_at(i, i)], driven = ps_lanes(0);
        PsLanes *impulse = stabilizes ? &limit->correction : &batch->state.impulses[i];
        if (has_drives(batch, form) && !stabilizes)
            driven = ps_drive_solve(&batch->state.drive, limit, *impulse, shortfalls[i], mass);
        *impulse -= driven; /* what the drive has added, the limit need not */
        changes[i] = solve_limit(limit, shortfalls[i], mass, impulse);
    }
    PS_UNROLLED
    for (int j = locks - 1; j >= 0; j--) {
        PS_UNROLLED
        for (int i = rows - 1; i > j; i--)
            changes[j] -= factors[ps_factor_at(i, j)] * changes[i];
        if (!stabilizes)
            batch->state.impulses[j] += changes[j];
    }
    batch->residual = residual;
    push(run, form, load_of(batch, form, changes), false, motions, sweep->motions);
}

/* J v before the substep's first kick. */
static void find_start_speeds(const PsJointBatch *batch, PsJointForm form, PsLanes speeds[])
{
    PsLaneMotion motions[2];
    for (int k = 0; k < 2; k++) {
        PsLanes moves = where(is_nonzero(batch->sides[k].mass.inverse_mass.x), ps_lanes(1));
        motions[k] = (PsLaneMotion){
            ps_lanes3_scale(
                ps_lanes_from_doubles(batch->sources[k], offsetof(PsBody, start.linear)), moves),
            ps_lanes3_scale(
                ps_lanes_from_doubles(batch->sources[k], offsetof(PsBody, start.angular)), moves)};
    }
    find_speeds(batch, form, motions, speeds);
}

PS_INLINE PsLanes3 present_spin(const PsJointBatch *batch, const PsSweep *sweep)
{
    return ps_lanes3_subtract(ps_lanes_gather(&sweep->motions->angular, batch->bodies[1].read),
                              ps_lanes_gather(&sweep->motions->angular, batch->bodies[0].read));
}

PS_INLINE PsLanes hinge_speed(const PsJointBatch *batch, PsLanes3 spin)
{
    return ps_lanes3_dot(batch->angles->axes[ps_form_locks(PS_FORM_HINGE) - PS_PIN_ROWS], spin);
}

/* A row that was not holding meets its setpoint in an inelastic impact, which is booked as in
 * world/account/rows.c. For a lock that happens only after the world has been changed. */
PS_INLINE void record_drift(PsJointBatch *batch, PsJointForm form, const PsSweep *sweep)
{
    const int rows = ps_form_rows(form), locks = ps_form_locks(form);
    const PsLanes *impulses = batch->state.impulses;
    PsLanes start_speeds[PS_MOST_JOINT_ROWS];
    if (sweep->problem->book->is_jolted) {
        find_start_speeds(batch, form, start_speeds);
        for (int i = 0; i < locks; i++)
            batch->twice_jolted -= impulses[i] * start_speeds[i];
    }
    if (rows == locks)
        return;
    PsLanes3 spin = present_spin(batch, sweep);
    if (has_drives(batch, form)) {
        find_start_speeds(batch, form, start_speeds);
        ps_drive_record_drift(batch, batch->values[locks], start_speeds[locks],
                              hinge_speed(batch, spin) - batch->targets[locks],
                              (float)sweep->problem->step);
    }
    PS_UNROLLED
    for (int i = locks; i < rows; i++) {
        PsLimitLanes *limit = &batch->angles->limits[i - locks];
        PsLanes speed = ps_lanes3_dot(batch->angles->axes[i - PS_PIN_ROWS], spin);
        if (i - locks == TWIST)
            batch->state.twist += speed * (float)sweep->problem->step;
        limit->approach = where(limit->arrives & ~is_nonzero(excess(limit, batch->values[i])),
                                speed - batch->targets[i]);
        limit->twice_taken = ps_lanes(0);
        if (!ps_mask_any(limit->arrives & is_nonzero(impulses[i])))
            continue;
        find_start_speeds(batch, form, start_speeds);
        limit->twice_taken =
            where(limit->arrives, -impulses[i] * (start_speeds[i] + limit->approach));
    }
}

PS_INLINE PsLaneLoad add_loads(const PsLaneLoad *a, const PsLaneLoad *b)
{
    return (PsLaneLoad){ps_lanes3_add(a->linear, b->linear), ps_lanes3_add(a->angular, b->angular)};
}

PS_INLINE void record_as(const PsBatchRun *run, PsJointForm form)
{
    const PsSweep *sweep = run->context;
    PsJointBatch *batch = run->data;
    PsResidence *state = &batch->state;
    PsLaneLoad load = held_load(batch, form);
    load = add_loads(&state->pending, &load);
    if (sweep->phase == PS_PHASE_POSITION) {
        state->pending = load;
        record_drift(batch, form, sweep);
        return;
    }
    if (has_drives(batch, form))
        ps_drive_record_end(batch, hinge_speed(batch, present_spin(batch, sweep)));
    state->substep = load;
    state->frame = add_loads(&state->frame, &load);
    state->pending.linear = state->pending.angular = (PsLanes3){0};
    state->peak_force =
        ps_lanes_max(state->peak_force,
                     ps_lanes_sqrt(ps_lanes3_dot(load.linear, load.linear)) * sweep->per_step);
    PS_UNROLLED
    for (int i = ps_form_locks(form); i < ps_form_rows(form); i++) {
        const PsLimitLanes *limit = &batch->angles->limits[i - ps_form_locks(form)];
        batch->twice_lost +=
            ps_lanes_max(limit->twice_taken - state->impulses[i] * limit->approach, ps_lanes(0));
    }
}

static void add_stiffness(const PsBatchRun *run)
{
    const PsSweep *sweep = run->context;
    PsJointBatch *batch = run->data;
    PsResidence *state = &batch->state;
    PsLanes3 impulse = {state->impulses[0], state->impulses[1], state->impulses[2]};
    state->last_force = state->force;
    state->force = ps_lanes_sqrt(ps_lanes3_dot(impulse, impulse)) * (2 * sweep->per_step);
    PsLanes force = ps_lanes_min(state->force, state->last_force); /* one impact is no reason */
    for (int k = 0; k < 2; k++) {
        PsLanes3 anchor = batch->sides[k].anchor;
        PsLanes stiffness = force * ps_lanes_sqrt(ps_lanes3_dot(anchor, anchor));
        for (int lane = 0; lane < PS_LANE_COUNT; lane++)
            if (batch->bodies[k].write[lane] != PS_NONE)
                sweep->stiffnesses[ps_body_at(batch->bodies[k].write[lane])] += stiffness[lane];
    }
}

/* Takes the errors of the rows from `begin` to `end` as one vector, and closes what lies
 * beyond the slop and within the cap. */
PS_INLINE PsMask shrink_gaps(PsJointBatch *batch, PsMotionKind kind, int begin, int end)
{
    PsLanes square = ps_lanes(0);
    PS_UNROLLED
    for (int i = begin; i < end; i++)
        square += batch->gaps[i] * batch->gaps[i];
    PsLanes size = ps_lanes_sqrt(square);
    PsLanes taken = ps_lanes_clamp(size - batch->slop[kind], ps_lanes(0), batch->largest[kind]);
    PsLanes share = (float)PS_CORRECTION_SHARE * taken * ps_lanes_inverse(size);
    PS_UNROLLED
    for (int i = begin; i < end; i++)
        batch->closings[i] = batch->gaps[i] * share;
    return is_nonzero(taken);
}

PS_INLINE void plan_correction_as(const PsBatchRun *run, PsJointForm form)
{
    PsJointBatch *batch = run->data;
    const int rows = ps_form_rows(form), locks = ps_form_locks(form);
    PS_UNROLLED
    for (int i = 0; i < rows; i++)
        batch->gaps[i] = i < locks ? batch->values[i]
                                   : excess(&batch->angles->limits[i - locks], batch->values[i]);
    PsMask shrinks = shrink_gaps(batch, PS_LINEAR, 0, PS_PIN_ROWS);
    if (locks > PS_PIN_ROWS)
        shrinks |= shrink_gaps(batch, PS_ANGULAR, PS_PIN_ROWS, locks);
    PS_UNROLLED
    for (int i = locks; i < rows; i++)
        shrinks |= shrink_gaps(batch, PS_ANGULAR, i, i + 1);
    batch->needs_correction = ps_mask_any(shrinks);
}

PS_INLINE void aim_correction_as(const PsBatchRun *run, PsJointForm form)
{
    PsJointBatch *batch = run->data;
    const int rows = ps_form_rows(form), locks = ps_form_locks(form);
    const PsLanes zero = ps_lanes(0);
    PS_UNROLLED
    for (int i = 0; i < rows; i++) {
        PsLanes gap = batch->gaps[i], closing = batch->closings[i], value = batch->values[i];
        batch->targets[i] = i < locks ? (gap - value) - closing : zero;
        if (i < locks)
            continue;
        PsLimitLanes *limit = &batch->angles->limits[i - locks];
        limit->slowest =
            (ps_lanes_min(gap, zero) - (value - limit->least)) - ps_lanes_min(closing, zero);
        limit->fastest =
            (ps_lanes_max(gap, zero) - (value - limit->most)) - ps_lanes_max(closing, zero);
        limit->correction = zero;
    }
}

PS_JOINT_KERNEL(start)
PS_JOINT_KERNEL(solve)
PS_JOINT_KERNEL(record)
PS_JOINT_KERNEL(uncarry)
PS_JOINT_KERNEL(plan_correction)
PS_JOINT_KERNEL(aim_correction)

const PsJointSolveKernels PS_KERNEL(ps_joint_solves) = {
    add_stiffness, start, solve, record, uncarry, plan_correction, aim_correction};
