/* The friction or speed motor of resident hinges, as constraints/row_laws.c has their law and
 * world/account/rows.c their work. A lane without one has a bound of zero.
 *
 * Private to solver/iterative/. */
#ifndef PS_SOLVER_ITERATIVE_JOINT_DRIVE_H
#define PS_SOLVER_ITERATIVE_JOINT_DRIVE_H

#include "solver/iterative/joint_batch.h"

PS_INLINE PsMask ps_drive_has_spare_torque(const PsDriveLanes *drive)
{
    return ps_lanes_less(ps_lanes_abs(drive->impulse), (float)PS_SATURATED_SHARE * drive->most);
}

PS_INLINE void ps_drive_start(PsJointBatch *batch, const PsSweep *sweep)
{
    PsDriveLanes *drive = &batch->state.drive;
    PsDriveWork *work = &batch->angles->drive;
    if (sweep->phase == PS_PHASE_POSITION) {
        work->was_stuck =
            sweep->problem->book->is_jolted ? (PsMask){0} : ps_drive_has_spare_torque(drive);
        work->start_twist = batch->state.twist;
    } else {
        const float whole_turn = (float)(2 * PS_PI);
        PsLanes lag = work->due - (batch->state.twist - work->start_twist);
        lag -= whole_turn * ps_lanes_round(lag * (1 / whole_turn));
        drive->lost_travel += ps_lanes_select(work->is_due, lag, ps_lanes(0));
    }
    drive->impulse = ps_lanes_clamp(drive->impulse, -drive->most, drive->most);
}

/* Gives its change of impulse. It is solved together with the limit, whose impulse is `held`: a
 * speed that the limit forbids saturates it. */
PS_INLINE PsLanes ps_drive_solve(PsDriveLanes *drive, const PsLimitLanes *limit, PsLanes held,
                                 PsLanes shortfall, PsLanes mass)
{
    PsLanes before = drive->impulse, most = drive->most;
    PsLanes impulse =
        ps_lanes_clamp(before + held + mass * (drive->speed + shortfall), -most, most);
    impulse = ps_lanes_select(ps_lanes_less(drive->speed, limit->slowest), -most, impulse);
    drive->impulse = ps_lanes_select(ps_lanes_less(limit->fastest, drive->speed), most, impulse);
    return drive->impulse - before;
}

/* A motor works at the true speed. Friction that sticks does not creep. */
PS_INLINE PsLanes ps_drive_working_speed(const PsDriveLanes *drive, PsMask sticks, PsLanes speed)
{
    return ps_lanes_select(sticks & ~drive->is_motor, ps_lanes(0), speed);
}

/* After the position phase, with the hinge's angle and speed before it. */
PS_INLINE void ps_drive_record_drift(PsJointBatch *batch, PsLanes angle, PsLanes start_speed,
                                     PsLanes mean_speed, float step)
{
    PsDriveLanes *drive = &batch->state.drive;
    PsDriveWork *work = &batch->angles->drive;
    const PsLimitLanes *limit = batch->angles->limits;
    PsMask spares = ps_drive_has_spare_torque(drive);
    work->mean_speed = ps_drive_working_speed(drive, spares, mean_speed);
    work->twice_work =
        drive->impulse *
        (ps_drive_working_speed(drive, work->was_stuck, start_speed) + work->mean_speed);
    work->due = drive->speed * step;
    work->is_due = drive->is_motor & spares & ~ps_lanes_less(angle + work->due, limit->least) &
                   ~ps_lanes_less(limit->most, angle + work->due);
    drive->total_impulse += drive->impulse;
}

PS_INLINE void ps_drive_record_end(PsJointBatch *batch, PsLanes end_speed)
{
    PsDriveLanes *drive = &batch->state.drive;
    const PsDriveWork *work = &batch->angles->drive;
    end_speed = ps_drive_working_speed(drive, ps_drive_has_spare_torque(drive), end_speed);
    PsLanes twice_work = work->twice_work + drive->impulse * (work->mean_speed + end_speed);
    batch->twice_supplied += ps_lanes_select(drive->is_motor, twice_work, ps_lanes(0));
    batch->twice_lost -= ps_lanes_select(drive->is_motor, ps_lanes(0), twice_work);
    drive->total_impulse += drive->impulse;
}

#endif
