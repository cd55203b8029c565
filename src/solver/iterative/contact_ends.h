/* Between a batch's rows and its bodies: J v, and M^-1 J^T times the impulses.
 *
 * Private to solver/iterative/. */
#ifndef PS_SOLVER_ITERATIVE_CONTACT_ENDS_H
#define PS_SOLVER_ITERATIVE_CONTACT_ENDS_H

#include "solver/iterative/contact_batch.h"

#define PS_EACH_POINT(k, first, count)                                                             \
    _Pragma("GCC unroll 4") for (int k = (first); k < (count); k++)
#define PS_EACH_SIDE(side) _Pragma("GCC unroll 2") for (int side = 0; side < 2; side++)

/* The motions of a batch's two sides. `turn` is a constant in each copy of a kernel, so that the
 * copy for particles has no angular terms. That of a still side is never read. */
typedef struct PsContactEnds {
    PsLaneMotion sides[2];
    bool turn, is_still[2];
} PsContactEnds;

PS_INLINE PsContactEnds ps_gather_ends(const PsPackedMotion *motions, const PsContactBatch *batch,
                                       bool turn)
{
    PsContactEnds ends = {.turn = turn, .is_still = {batch->is_still[0], batch->is_still[1]}};
    PS_EACH_SIDE (side) {
        if (ends.is_still[side])
            continue;
        ends.sides[side].linear = ps_lanes_gather(&motions->linear, batch->bodies[side].read);
        if (turn)
            ends.sides[side].angular = ps_lanes_gather(&motions->angular, batch->bodies[side].read);
    }
    return ends;
}

PS_INLINE void ps_scatter_ends(const PsBatchRun *run, PsPackedMotion *motions,
                               const PsContactEnds *ends)
{
    const PsContactBatch *batch = run->data;
    PS_EACH_SIDE (side) {
        if (ends->is_still[side])
            continue;
        PsLanePlaces targets;
        ps_write_targets(run, &batch->bodies[side], targets);
        ps_lanes_scatter(&motions->linear, targets, ends->sides[side].linear);
        if (ends->turn)
            ps_lanes_scatter(&motions->angular, targets, ends->sides[side].angular);
    }
}

/* One value for each row: speeds of the second body over the first, or impulses on the second. */
typedef struct PsContactRows {
    PsLanes points[PS_MOST_CONTACT_POINTS], sliding[2];
    PsLanes3 turning;
} PsContactRows;

PS_INLINE PsLanes3 ps_add_for_side(PsLanes3 sum, PsLanes3 term, int side)
{
    return side == 0 ? ps_lanes3_subtract(sum, term) : ps_lanes3_add(sum, term);
}

/* `count` is the batch's number of points. */
PS_INLINE PsContactRows ps_contact_speeds(const PsContactBatch *batch, int count,
                                          const PsContactEnds *ends)
{
    PsContactRows speeds = {0};
    PsLanes3 velocity = {0};
    PS_EACH_SIDE (side) {
        if (ends->is_still[side])
            continue;
        PsLanes3 own = ends->sides[side].linear, spin = ends->sides[side].angular;
        if (ends->turn)
            own = ps_lanes3_add(own, ps_lanes3_cross(spin, batch->arms[side]));
        velocity = ps_add_for_side(velocity, own, side);
        speeds.turning = ps_add_for_side(speeds.turning, spin, side);
        if (count == 1)
            continue;
        PS_EACH_POINT (k, 0, count) {
            PsLanes more =
                ps_lanes3_dot(ps_point_offset(batch, count, k)->lever.moments[side], spin);
            speeds.points[k] = side == 0 ? speeds.points[k] - more : speeds.points[k] + more;
        }
    }
    PsLanes along = ps_lanes3_dot(batch->normal, velocity);
    PS_EACH_POINT (k, 0, count)
        speeds.points[k] = count > 1 ? speeds.points[k] + along : along;
    for (int t = 0; t < 2; t++)
        speeds.sliding[t] = ps_lanes3_dot(batch->tangents[t], velocity);
    return speeds;
}

/* A lone point has no `turning`. Without `has_friction` only the points push. */
PS_INLINE void ps_push_ends(const PsContactBatch *batch, int count, const PsContactRows *impulses,
                            bool has_friction, PsContactEnds *ends)
{
    PsLanes load = impulses->points[0];
    PS_EACH_POINT (k, 1, count)
        load += impulses->points[k];
    PsLanes3 impulse = ps_lanes3_scale(batch->normal, load);
    if (has_friction)
        impulse = ps_lanes3_add(impulse, ps_along_tangents(batch, impulses->sliding));
    PS_EACH_SIDE (side) {
        if (ends->is_still[side])
            continue;
        const PsLaneMass *mass = &batch->masses[side];
        PsLaneMotion *own = &ends->sides[side];
        own->linear =
            ps_add_for_side(own->linear, ps_lanes3_multiply(mass->inverse_mass, impulse), side);
        if (!ends->turn)
            continue;
        PsLanes3 moment = ps_lanes3_cross(batch->arms[side], impulse);
        if (count > 1) {
            PsLanes3 more = ps_lanes3_scale(ps_point_offset(batch, count, 0)->lever.moments[side],
                                            impulses->points[0]);
            PS_EACH_POINT (k, 1, count)
                more = ps_lanes3_add_scaled(more,
                                            ps_point_offset(batch, count, k)->lever.moments[side],
                                            impulses->points[k]);
            moment =
                ps_lanes3_add(moment, has_friction ? ps_lanes3_add(more, impulses->turning) : more);
        }
        own->angular = ps_add_for_side(own->angular, ps_lane_spin(mass, moment), side);
    }
}

/* The impulses that the batch holds. */
PS_INLINE PsContactRows ps_held_impulses(const PsContactBatch *batch, int count)
{
    PsContactRows held = {.sliding = {batch->sliding_impulses[0], batch->sliding_impulses[1]}};
    PS_EACH_POINT (k, 0, count)
        held.points[k] = batch->points[k].impulse;
    if (count > 1)
        held.turning = ps_angular_impulse(batch);
    return held;
}

#endif
