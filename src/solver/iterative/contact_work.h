/* The work of packed contacts. An impulse p that takes a speed from u0 to u1 does p (u0 + u1) / 2.
 *
 * The speeds are those that the row's law asks for: a point that bears a load does not sink, and
 * friction that sticks does not creep. Whatever the sweeps leave beyond that is their error, and
 * must not pass for a loss. Each row keeps that speed from the last phase as its `last_speed`.
 *
 * Private to solver/iterative/. */
#ifndef PS_SOLVER_ITERATIVE_CONTACT_WORK_H
#define PS_SOLVER_ITERATIVE_CONTACT_WORK_H

#include "solver/iterative/contact_face.h"
#include "solver/iterative/tolerances.h"

/* Ends a row's phase at `speed`, and gives twice its work. */
PS_INLINE PsLanes ps_twice_work(PsLanes impulse, PsLanes *last_speed, PsLanes speed)
{
    PsLanes work = impulse * (*last_speed + speed);
    *last_speed = speed;
    return work;
}

PS_INLINE PsLanes ps_unless(PsMask holds, PsLanes speed)
{
    return ps_lanes_select(holds, ps_lanes(0), speed);
}

PS_INLINE void ps_restart_speed(PsLanes *last_speed, PsMask lanes, PsMask holds, PsLanes speed)
{
    *last_speed = ps_lanes_select(lanes, ps_unless(holds, speed), *last_speed);
}

/* Takes the last speeds of some lanes from their bodies. Unless they were jolted, the rows that
 * held with the present impulses are taken to stand still. */
PS_INLINE void ps_restart_speeds(PsContactBatch *batch, const PsContactEnds *ends, PsMask lanes,
                                 bool jolted)
{
    PsLanes load = ps_lanes(0), least = ps_lanes(jolted ? INFINITY : 0);
    PsContactRows speeds = ps_contact_speeds(batch, batch->point_count, ends);
    for (int k = 0; k < batch->point_count; k++) {
        PsPointLanes *point = &batch->points[k];
        PsMask holds = ps_lanes_less(least, point->impulse);
        ps_restart_speed(&point->last_speed, lanes, holds, speeds.points[k]);
        load += ps_lanes_select(holds, point->impulse, ps_lanes(0));
    }
    const PsLanes *impulses = batch->sliding_impulses;
    PsLanes limit = PS_STICKING_SHARE * batch->friction * load;
    PsLanes square = impulses[0] * impulses[0] + impulses[1] * impulses[1];
    if (batch->point_count > 1) {
        PsFaceLanes face = ps_face_under(batch, batch->point_count, load);
        square = ps_friction_squared(&face, impulses,
                                     ps_spread_lanes(batch, batch->point_count)->twist_impulse);
    }
    PsMask sticks = ps_lanes_less(square, limit * limit);
    for (int t = 0; t < 2; t++)
        ps_restart_speed(&batch->last_slips[t], lanes, sticks,
                         speeds.sliding[t] - batch->surface_speeds[t]);
    if (batch->point_count == 1)
        return;
    PsLanes3 spin = speeds.turning;
    ps_restart_speed(&ps_spread_lanes(batch, batch->point_count)->last_speed, lanes, (PsMask){0},
                     ps_lanes3_dot(batch->normal, spin));
    for (int t = 0; t < 2 && batch->rolls; t++)
        ps_restart_speed(&ps_rolling_lanes(batch)->last_speeds[t], lanes, (PsMask){0},
                         ps_lanes3_dot(batch->tangents[t], spin));
}

#endif
