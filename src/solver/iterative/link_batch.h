/* Eight links, or eight bends, one to a lane. They stay packed from ps_iterative_prepare to
 * ps_iterative_finish, and follow their particles through the sweeps' `moves`. */
#ifndef PS_SOLVER_ITERATIVE_LINK_BATCH_H
#define PS_SOLVER_ITERATIVE_LINK_BATCH_H

#include "solver/iterative/sweep.h"

/* (omega h / 2)^2 up to which a few sweeps solve a spring, so that it can keep its energy. */
#define PS_SOFTEST_STIFF_MODE 0.25F

/* The kernels' context. It starts with the sweep, as the other kernels' does. */
typedef struct PsLinkSweep {
    PsSweep sweep;
    bool starts_frame;
    float step;          /* s */
    float slop, largest; /* m, from the correction settings */
    float closing_rate;  /* Baumgarte's speed per metre of error in this phase, or 0 */
    float warmth;        /* the share of the last impulse that starts this phase */
} PsLinkSweep;

/* The spring laws of constraints/aim.c, as coefficients. All are 0 for a rigid link. */
typedef struct PsLawLanes {
    PsLanes rest_start, rest_end, rest_rate;
    PsLanes pull; /* 1/s: closing speed per stretch at which no force is left */
    PsLanes position_compliance, velocity_compliance;
    PsLanes viscous_share; /* of the mean speed in the velocity phase's target */
    PsMask is_soft;
    PsLanes tear_impulse; /* over a substep */
} PsLawLanes;

typedef struct PsLinkBatch {
    /* What every sweep reads. */
    PsLaneBodies bodies[2];
    PsLanes inverse_masses[2];
    PsLanes3 direction;
    PsLanes step_per_length; /* s/m */
    PsLanes target, compliance, mass, impulse;
    bool is_steadied, is_wound, is_overloaded;

    PsLanes3 sideways_impulse;
    PsLanes3 offset; /* from the first particle to the second, less their moves */
    PsLanes length, goal;
    PsLanes stretch, owed, mean_speed;
    PsLanes last_impulse, total_impulse, residual;
    PsLawLanes law;
} PsLinkBatch;

typedef struct PsBendBatch {
    PsLaneBodies bodies[PS_BEND_PARTICLES];
    PsLanes weights[PS_BEND_PARTICLES], responses[PS_BEND_PARTICLES];
    PsLanes3 target, impulse;
    PsLanes compliance, mass;
    bool is_curved, is_stiff, is_wound;

    PsLanes3 axis;   /* the one direction in which a bend that is curved at rest acts */
    PsLanes3 offset; /* the bend's vector, less the moves */
    PsLanes rest, stiffness, mobility;
} PsBendBatch;

typedef struct PsParticleKernels {
    PsBatchKernel *clear; /* once for a new schedule */
    PsBatchKernel *pack;
    PsBatchKernel *start; /* aims the phase, and adds the starting impulses to `motions` */
    PsBatchKernel *solve;
    PsBatchKernel *stabilize, *unpack; /* links only */
} PsParticleKernels;

extern const PsParticleKernels ps_link_kernels_baseline, ps_link_kernels_avx2;
extern const PsParticleKernels ps_bend_kernels_baseline, ps_bend_kernels_avx2;

PS_INLINE PsLanes3 ps_gather_linear(const PsPackedMotion *motions, const PsLaneBodies *bodies)
{
    return ps_lanes_gather(&motions->linear, 2, bodies->read);
}

PS_INLINE void ps_scatter_linear(const PsBatchRun *run, const PsLaneBodies *bodies, PsLanes3 value)
{
    uint32_t targets[PS_LANE_COUNT];
    ps_write_targets(run, bodies, targets);
    ps_lanes_scatter(&((const PsSweep *)run->context)->motions->linear, 2, targets, value);
}

/* 0 for a spring that the sweeps can follow: the midpoint rule. Toward 1: backward Euler. */
PS_INLINE PsLanes ps_spring_dissipation(PsLanes stiffness, PsLanes mobility, float step)
{
    PsLanes mode = stiffness * mobility * (step * step / 4);
    return 1 - PS_SOFTEST_STIFF_MODE / ps_lanes_max(mode, ps_lanes(PS_SOFTEST_STIFF_MODE));
}

#endif
