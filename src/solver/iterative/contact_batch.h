/* Eight contacts, one to a lane. Each point has a row along the normal; friction acts at the
 * centre of the points, as two sliding rows, a twisting row and, on request, two rolling rows. */
#ifndef PS_SOLVER_ITERATIVE_CONTACT_BATCH_H
#define PS_SOLVER_ITERATIVE_CONTACT_BATCH_H

#include "solver/iterative/sweep.h"

/* A point that a lane lacks is this far away, in m. */
#define PS_ABSENT_SEPARATION 1e9F

/* A push along a direction at a point. Both bodies' terms have the sign that the second has. */
typedef struct PsLever {
    PsLanes3 moments[2]; /* arm x direction */
} PsLever;

typedef struct PsPointLanes {
    PsLever lever;
    PsLanes couplings[PS_MOST_CONTACT_POINTS - 1]; /* speed here per impulse at an earlier point */
    PsLanes mobility, mass, impulse, total;
    PsLanes found_separation, separation;
    PsLanes target; /* the least speed allowed; when stabilizing, the least separation */
    PsLanes radius; /* from the centre of the points */
} PsPointLanes;

typedef struct PsRollingLanes {
    PsLanes mass, friction, impulses[2];
} PsRollingLanes;

typedef struct PsContactBatch {
    PsLaneBodies bodies[2];
    PsLaneMass masses[2];
    PsLanes3 normal, tangents[2];
    PsLever sliding[2];
    PsLanes block_masses[3]; /* the inverse of the two sliding rows' matrix: 00, 01, 11 */
    PsLanes even_mass;       /* one mass that is safe for every sliding direction */
    PsLanes surface_speeds[2], sliding_impulses[2], sliding_totals[2];
    PsLanes friction;

    PsLanes twist_mass, twist_impulse;
    PsLanes residual; /* the fastest approach that the last sweep met */
    int point_count;
    bool turns;       /* false if every body is a particle or stands still */
    bool is_still[2]; /* if nothing turns: no body on that side moves */
    bool rolls;       /* a PsRollingLanes follows the points */
    bool deep;        /* some point was beyond the slop when last measured */
    bool stabilizing;
    PsPointLanes points[];
} PsContactBatch;

/* A contact's shape is its point count less one, or this if it has rolling friction. */
enum { PS_ROLLING_SHAPE = PS_MOST_CONTACT_POINTS, PS_CONTACT_SHAPE_COUNT };

static inline int ps_shape_points(uint32_t shape)
{
    return shape == PS_ROLLING_SHAPE ? PS_MOST_CONTACT_POINTS : (int)shape + 1;
}

static inline PsRollingLanes *ps_rolling_lanes(PsContactBatch *batch)
{
    return (PsRollingLanes *)(batch->points + batch->point_count);
}

/* The motions of a batch's two sides. `turn` is a constant in each copy of a kernel, so that the
 * copy for particles has no angular terms. */
typedef struct PsContactEnds {
    PsLaneMotion sides[2];
    bool turn;
} PsContactEnds;

PS_INLINE PsContactEnds ps_gather_ends(const PsPackedMotion *motions, const PsContactBatch *batch,
                                       bool turn)
{
    PsContactEnds ends = {.turn = turn};
#pragma GCC unroll 2
    for (int side = 0; side < 2; side++) {
        if (!turn && batch->is_still[side])
            continue;
        ends.sides[side].linear = ps_lanes_gather(&motions->linear, 2, batch->bodies[side].read);
        if (turn)
            ends.sides[side].angular =
                ps_lanes_gather(&motions->angular, 2, batch->bodies[side].read);
    }
    return ends;
}

PS_INLINE PsLanes ps_lever_speed(const PsLever *lever, PsLanes3 direction,
                                 const PsContactEnds *ends)
{
    const PsLaneMotion *sides = ends->sides;
    PsLanes speed = ps_lanes3_dot(direction, ps_lanes3_subtract(sides[1].linear, sides[0].linear));
    if (!ends->turn)
        return speed;
    return speed + (ps_lanes3_dot(lever->moments[1], sides[1].angular) -
                    ps_lanes3_dot(lever->moments[0], sides[0].angular));
}

PS_INLINE PsLanes3 ps_along_tangents(const PsContactBatch *batch, const PsLanes amounts[2])
{
    return ps_lanes3_add_scaled(ps_lanes3_scale(batch->tangents[0], amounts[0]), batch->tangents[1],
                                amounts[1]);
}

typedef struct PsContactPacking {
    PsBatchKernel *pack, *unpack;
} PsContactPacking;

typedef struct PsContactKernels {
    PsBatchKernel *carry; /* adds the effect of the packed impulses to `carried` */
    PsBatchKernel *solve, *stabilize;
} PsContactKernels;

extern const PsContactPacking ps_contact_packing_baseline, ps_contact_packing_avx2;
extern const PsContactKernels ps_contact_kernels_baseline, ps_contact_kernels_avx2;

#endif
