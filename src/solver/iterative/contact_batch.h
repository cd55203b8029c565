/* Eight contacts, one to a lane. Each point has a row along the normal; friction acts at the
 * centre of the points, as two sliding rows, a twisting row and, on request, two rolling rows.
 *
 * All rows are measured from the relative velocity at that centre, and the bodies are pushed once,
 * when all are solved. In between, a row passes its change on to the later ones by their couplings.
 *
 * No lane may change a bit of another's result, since they may belong to far-off bodies. So
 * whatever a batch does because of one lane must leave the others exactly as they are.
 *
 * Private to solver/iterative/. */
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
    PsLanes mass, impulse;
    PsLanes target; /* the least speed allowed; when stabilizing, the least separation */
    PsLanes total, found_separation, separation;
    PsLanes last_speed; /* see contact_work.h, as for the other last speeds */
    PsLanes slips[2];   /* along the tangents, per impulse here */
} PsPointLanes;

/* What only contacts with several points need. It follows the points. */
typedef struct PsSpreadLanes {
    PsLanes twist_mass, twist_mobility, twist_impulse, last_speed;
    PsLanes face_share;
    PsLanes pair_mass, pair_coupling; /* see weigh_pair */
    PsLanes slips[2];                 /* along the tangents, per twisting impulse */
    PsLanes by_point[];               /* a PsOffsetLanes for each */
} PsSpreadLanes;

/* How one of several points lies against their centre. */
typedef struct PsOffsetLanes {
    PsLever lever; /* about the centre */
    PsLanes radius;
    PsLanes across[2];   /* its slip along the tangents, per spin about the centre */
    PsLanes twist;       /* the spin about the normal, per impulse here */
    PsLanes couplings[]; /* its speed per impulse at each earlier point, and at itself */
} PsOffsetLanes;

typedef struct PsRollingLanes {
    PsLanes mass, friction, spinning_friction, impulses[2], last_speeds[2];
} PsRollingLanes;

/* See PsCurving. It lies apart from the batch, which needs none while its bodies are at rest. */
typedef struct PsCurvingLanes {
    PsLanes start, end;
    PsLanes drifts[PS_MOST_CONTACT_POINTS], bends[PS_MOST_CONTACT_POINTS];
    PsLanes speeds[PS_MOST_CONTACT_POINTS]; /* what they add to J v in this phase */
    PsLanes twist_drift, twist_bend, twist_speed;
    PsLanes sliding_drifts[2], sliding_bends[2], conveyor_speeds[2];
} PsCurvingLanes;

/* For a batch in which static and sliding friction differ. It too lies apart. */
typedef struct PsGripLanes {
    PsLanes static_friction, sliding_friction, sticking_speed;
} PsGripLanes;

/* Contacts that are packed together, and unpacked together. */
typedef struct PsContactSet {
    PsSchedule schedule;       /* first, so that a kernel finds the set from it */
    PsContactList contacts;    /* null where one has been withdrawn */
    PsScratch curvings, grips; /* by batch */
    float far_turn;            /* rad that a body turns before these take up its new inertia */
    bool is_driven;            /* some batch is */
} PsContactSet;

typedef struct PsContactBatch {
    PsCurvingLanes *curving; /* null if no lane curves */
    PsGripLanes *grip;       /* null if no lane needs it */
    float residual;          /* the fastest approach that the phase's last sweep met */
    int point_count;
    bool turns;       /* false if every body is a particle or stands still */
    bool is_still[2]; /* every body on that side is static */
    bool rolls;       /* a PsRollingLanes ends the batch */
    bool has_pair;    /* some lane has just two points */
    bool deep;        /* some point was beyond the slop when last measured */
    bool is_far_sunk; /* set by unpacking */
    bool is_driven;   /* by a kinematic body or a conveyor */

    PsLanes supplied, twice_lost; /* J since it was packed */
    PsMask has_pushed;            /* in that time; set by unpacking */
    PsLaneBodies bodies[2];
    PsLanes slop, scale;
    PsLanes3 normal, tangents[2];
    PsLanes block_masses[3]; /* the inverse of the two sliding rows' matrix: 00, 01, 11 */
    PsLanes even_mass;       /* one mass that is safe for every sliding direction */
    PsLanes friction, surface_speeds[2], sliding_impulses[2], sliding_totals[2];
    PsLanes last_slips[2];

    PsLaneMass masses[2];
    PsLanes3 arms[2]; /* to the centre of the points */
    PsPointLanes points[];
} PsContactBatch;

/* A contact's shape is twice its point count less two, or the first of these if it resists rolling
 * or spinning. One is added if both bodies move. */
enum {
    PS_ROLLING_SHAPE = 2 * PS_MOST_CONTACT_POINTS,
    PS_CONTACT_SHAPE_COUNT = PS_ROLLING_SHAPE + 2
};

static inline uint32_t ps_shape_of_points(uint32_t count)
{
    return 2 * (count - 1);
}

static inline int ps_shape_points(uint32_t shape)
{
    return shape >= PS_ROLLING_SHAPE ? PS_MOST_CONTACT_POINTS : (int)shape / 2 + 1;
}

PS_INLINE int ps_spread_start(int point)
{
    return point * (int)(sizeof(PsOffsetLanes) / sizeof(PsLanes)) + point * (point + 1) / 2;
}

static inline size_t ps_contact_batch_size(uint32_t shape)
{
    int count = ps_shape_points(shape);
    size_t spread = sizeof(PsSpreadLanes) + (size_t)ps_spread_start(count) * sizeof(PsLanes);
    return sizeof(PsContactBatch) + (size_t)count * sizeof(PsPointLanes) +
           (count > 1 ? spread : 0) + (shape >= PS_ROLLING_SHAPE ? sizeof(PsRollingLanes) : 0);
}

/* `count` is the batch's number of points, given apart so that it can be a constant. */
PS_INLINE PsSpreadLanes *ps_spread_lanes(const PsContactBatch *batch, int count)
{
    return (PsSpreadLanes *)(batch->points + count);
}

PS_INLINE PsOffsetLanes *ps_point_offset(const PsContactBatch *batch, int count, int point)
{
    return (PsOffsetLanes *)&ps_spread_lanes(batch, count)->by_point[ps_spread_start(point)];
}

/* The speed at one point per impulse at another. */
PS_INLINE PsLanes *ps_point_coupling(const PsContactBatch *batch, int count, int a, int b)
{
    return a < b ? &ps_point_offset(batch, count, b)->couplings[a]
                 : &ps_point_offset(batch, count, a)->couplings[b];
}

PS_INLINE PsRollingLanes *ps_rolling_lanes(const PsContactBatch *batch)
{
    return (PsRollingLanes *)ps_point_offset(batch, PS_MOST_CONTACT_POINTS, PS_MOST_CONTACT_POINTS);
}

PS_INLINE PsLanes3 ps_lanes3_select(PsMask mask, PsLanes3 yes, PsLanes3 no)
{
    return (PsLanes3){ps_lanes_select(mask, yes.x, no.x), ps_lanes_select(mask, yes.y, no.y),
                      ps_lanes_select(mask, yes.z, no.z)};
}

PS_INLINE PsLanes3 ps_along_tangents(const PsContactBatch *batch, const PsLanes amounts[2])
{
    return ps_lanes3_add_scaled(ps_lanes3_scale(batch->tangents[0], amounts[0]), batch->tangents[1],
                                amounts[1]);
}

/* The impulse against twisting and rolling. */
PS_INLINE PsLanes3 ps_angular_impulse(const PsContactBatch *batch)
{
    if (batch->point_count == 1)
        return (PsLanes3){0};
    PsLanes3 twist =
        ps_lanes3_scale(batch->normal, ps_spread_lanes(batch, batch->point_count)->twist_impulse);
    return batch->rolls
               ? ps_lanes3_add(twist, ps_along_tangents(batch, ps_rolling_lanes(batch)->impulses))
               : twist;
}

/* Gives the next phase its friction, from the square of the slip and from what held in the last. */
PS_INLINE void ps_choose_friction(PsContactBatch *batch, PsMask held, PsLanes square)
{
    const PsGripLanes *grip = batch->grip;
    PsMask is_slow = ps_lanes_less(square, grip->sticking_speed * grip->sticking_speed);
    batch->friction =
        ps_lanes_select(held | is_slow, grip->static_friction, grip->sliding_friction);
}

/* As ps_curving_speed. */
PS_INLINE PsLanes ps_curving_speeds(const PsCurvingLanes *curving, PsLanes drift, PsLanes bend,
                                    float time, float step)
{
    PsLanes speed = bend * (time + step / 2 - (curving->start + curving->end) * 0.5F);
    return step > 0 ? speed + drift : speed;
}

PS_INLINE const PsLanes *ps_conveyor_speeds(const PsContactBatch *batch)
{
    return batch->curving ? batch->curving->conveyor_speeds : batch->surface_speeds;
}

/* Sets the surface speeds at which nothing slides in the `step` after `time`. */
PS_INLINE void ps_follow_curving(PsContactBatch *batch, float time, float step)
{
    PsCurvingLanes *curving = batch->curving;
    curving->twist_speed =
        ps_curving_speeds(curving, curving->twist_drift, curving->twist_bend, time, step);
    for (int t = 0; t < 2; t++)
        batch->surface_speeds[t] =
            curving->conveyor_speeds[t] - ps_curving_speeds(curving, curving->sliding_drifts[t],
                                                            curving->sliding_bends[t], time, step);
}

/* The lanes whose contacts are to be withdrawn: see `leaving` in PsSweep. */
PS_INLINE PsMask ps_leaving_lanes(const PsContactBatch *batch, const bool *leaving)
{
    PsMask lanes = {0};
    for (int lane = 0; lane < PS_LANE_COUNT; lane++)
        lanes[lane] = -(leaving[ps_body_at(batch->bodies[0].read[lane])] |
                        leaving[ps_body_at(batch->bodies[1].read[lane])]);
    return lanes;
}

typedef struct PsContactPacking {
    PsBatchKernel *pack;
    PsBatchKernel *unpack; /* only the leaving lanes, if the sweep names any bodies */
} PsContactPacking;

typedef struct PsContactWorkKernels {
    PsBatchKernel *follow_bounces, *add_driven_work; /* before a phase, and after it */
} PsContactWorkKernels;

typedef struct PsContactKernels {
    PsBatchKernel *carry; /* adds the effect of the packed impulses to `carried` */
    PsBatchKernel *uncarry;
    PsBatchKernel *withdraw; /* takes the leaving lanes out of `carried`, and makes them idle */
    PsBatchKernel *solve, *stabilize;

} PsContactKernels;

extern const PsContactPacking ps_contact_packing_baseline, ps_contact_packing_avx2;
extern const PsContactWorkKernels ps_contact_work_baseline, ps_contact_work_avx2;
extern const PsContactKernels ps_contact_kernels_baseline, ps_contact_kernels_avx2;

#endif
