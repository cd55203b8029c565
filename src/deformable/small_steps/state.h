/* Private to deformable/small_steps/. A push is a correction times the mass that it moves, in kg m:
 * the force times the square of the small step. */
#ifndef PS_DEFORMABLE_SMALL_STEPS_STATE_H
#define PS_DEFORMABLE_SMALL_STEPS_STATE_H

#include "deformable/small_steps/small_steps.h"
#include "deformable/small_steps/sweep.h"

/* A mover, with its displacement and its rotation vector since the substep began. */
typedef struct PsCarrier {
    const PsMover *mover;
    PsVelocity shift, flight, pace;
    PsVelocity push;         /* by the items, in the present step */
    PsVelocity early, total; /* those summed, as for a mover's impulses */
} PsCarrier;

/* A contact. Its `reading` is the weighted sum of its particles' shifts, less the shift of the
 * body's point. */
typedef struct PsTouchPoint {
    PsQuad normal;
    PsQuad anchor;   /* the reading that friction holds it to */
    PsQuad measured; /* the reading when it was last measured */
    PsQuad push;     /* summed over the steps */
    PsQuad weights;
    PsQuad *shifts[PS_MOST_CONTACT_PARTICLES];
    float clearance; /* m: the gap and the allowance, less the reading along the normal */
    float closing;   /* m of allowance that each step takes */
    float mass;      /* along the normal */
    float sliding_mass;
    float frictions[2]; /* sliding, and sticking */
    float
        stale_distance; /* the square of a change of the reading after which it is measured again */
    uint8_t count;
    bool sticks, has_acted, is_conveyed, rocks;
    uint16_t period, wait; /* steps between measurements of a link or triangle, and to the next */
    PsCarrier *carrier;    /* null if the obstacle stands still, or is no body */
} PsTouchPoint;

/* What is read seldom. */
typedef struct PsTouchSource {
    PsSoftBody *item;
    PsSoftContact *contact;
    PsVec3 arm, surface_pace;
    float approach; /* m/s, as the substep began */
} PsTouchSource;

struct PsSmallSteps {
    PsSoftIsland *island;
    const PsSweepKernels *kernels;
    int count, done;
    double step;
    bool carries_bodies; /* some mover is free */
    PsStepCount next;    /* for the next substep */
    PS_ARRAY(PsCarrier) carriers;
    PS_ARRAY(PsTouchPoint) touches;
    PS_ARRAY(PsTouchSource) sources;
    PsVectorArray hold_pushes;
    PsDoubleArray row_anchors, row_pushes, row_mobilities;
};

/* The share of a stretch or overlap, left by `before` steps a substep, that the present count does
 * not need for the same force. */
static inline double ps_share_unsprung(const PsSmallSteps *solver, double before)
{
    double ratio = before / solver->count;
    return ratio > 0 && ratio < 1 ? 1 - ratio * ratio : 0;
}

/* bodies.c */

PsStatus ps_carriers_load(PsSmallSteps *solver);

/* Ends the last step, flies the next, and projects the rows. */
void ps_carriers_fly(PsSmallSteps *solver);

/* Gives the movers their impulses. */
void ps_carriers_store(PsSmallSteps *solver);

PsPose ps_carrier_pose(const PsCarrier *carrier);

/* A unit push at the arm moves the point by at most this much. */
double ps_carrier_mobility(const PsCarrier *carrier, PsVec3 arm);

static inline void ps_carrier_push(PsCarrier *carrier, PsVec3 arm, PsVec3 push)
{
    PsVelocity load = {push, ps_cross(arm, push)};
    ps_velocity_add(&carrier->push, load, 1);
    if (carrier->mover->is_free)
        ps_velocity_add(&carrier->shift,
                        ps_body_response(&carrier->mover->body, load.linear, load.angular), 1);
}

void ps_holds_project(PsSmallSteps *solver);

/* touches.c */

PsStatus ps_touches_load(PsSmallSteps *solver);
void ps_touches_project(PsSmallSteps *solver);

/* After the last step: lets those bounce that have restitution. */
void ps_touches_bounce(PsSmallSteps *solver);

/* The deepest overlap beyond its allowance, over the radius of its item. */
double ps_touches_excess(const PsSmallSteps *solver);

/* Fills in the contacts' memories, and their work. */
void ps_touches_store(const PsSmallSteps *solver);

#endif
