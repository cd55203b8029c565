/* One substep's work for a solver of ropes and cloth: the items that touch or hold each other, and
 * the bodies that they move.
 *
 * A solver moves copies of the bodies along with the particles, so that a rope feels the whole of a
 * load, and a pulley's axle. What holds those bodies comes as linear rows. Only the impulses that
 * the items give the bodies are kept; the bodies' own solvers then take them as known. */
#ifndef PS_DEFORMABLE_ISLAND_H
#define PS_DEFORMABLE_ISLAND_H

#include "deformable/soft_body.h"
#include "solver/settings.h"

/* Holds a particle at another, or at a point of a body: a pin, or one pair of a stitch. */
typedef struct PsHold {
    PsSoftBody *items[2];  /* a pin's first is null */
    uint32_t particles[2]; /* a pin's first is its body */
    PsVec3 arm;            /* from that body's centre of mass, in its axes */
    double stiffness;      /* N/m */
    PsVec3 gap;            /* the error that it was given, and is left to close slowly */
    double gap_kept;       /* the share of that which outlasts the present substep */
    PsVec3 force;          /* on the second, mean over the last substep */
} PsHold;

/* A body that an island touches, holds or reaches through its rows. It may be static. */
typedef struct PsMover {
    uint32_t index;
    bool is_free;            /* dynamic and awake */
    PsBody body;             /* with the velocity that the substep starts from */
    PsVelocity acceleration; /* by gravity and the force models */
    PsVelocity last_load;    /* the items' mean force and torque on it in the last substep */
    /* The answer: impulses before the drift, which give it its displacement, and after. */
    PsVelocity early, late;
    /* For the account: the velocity that it began with, and that it then really drifted at. */
    PsVelocity start, drift;
} PsMover;

/* J v + compliance * force = target, unless the force is at a bound. */
typedef struct PsBodyRow {
    uint32_t movers[PS_MOST_JOINT_BODIES], count;
    PsJacobian jacobians[PS_MOST_JOINT_BODIES];
    double target, compliance, lower, upper;
    uint32_t normal; /* for friction, the row whose force times `upper` bounds it; else PS_NONE */
    double force;    /* a guess, and then the answer */
    PsRow *source;   /* of a joint; null for a contact */
} PsBodyRow;

/* How a solve went. */
typedef struct PsIslandOutcome {
    bool has_strayed;   /* a particle left its reach, which has grown */
    bool is_too_coarse; /* it needs more small steps, and has raised the items' `tried_steps` */
    bool is_unconverged;
    bool is_lost;                     /* so many steps failed that the substep was given up */
    double strain;                    /* of the worst link, beyond its law */
    uint32_t most_strained, stiffest; /* the items that this and the next are about */
    double softening; /* the share of their stiffness that bends and membranes had to give up */
    /* The small steps that the strongest dampers need, over those taken, and whose they are. */
    double damper_excess;
    uint32_t most_damped;
    /* rad that a load turns on an elastic rope in the substep, if that rope has just jerked it. */
    double jerk_angle;
    uint32_t jerked;
    double supplied;  /* J, by conveyors */
    double corrected; /* J, by closing overlaps */
} PsIslandOutcome;

typedef struct PsSoftIsland {
    PS_ARRAY(PsSoftBody *) items;
    PS_ARRAY(PsHold *) holds;
    PS_ARRAY(PsMover) movers;
    PS_ARRAY(PsBodyRow) rows;
    const uint32_t *mover_of; /* by body, for those that are movers here */

    const PsSolverSettings *settings;
    PsVec3 gravity;
    double step;
    double overlap_kept; /* the share of a contact's allowance that outlasts the substep */
    bool is_taken_over;  /* by the implicit solver, which must then be no slower than small steps */
    PsIslandOutcome outcome;
} PsSoftIsland;

static inline void ps_note_strain(PsIslandOutcome *outcome, const PsSoftBody *item, double strain)
{
    if (!(strain > outcome->strain))
        return;
    outcome->strain = strain;
    outcome->most_strained = item->index;
}

/* m of a contact's allowance that are left at the end of the substep. */
static inline double ps_allowance_left(const PsSoftIsland *island, double allowance)
{
    return ps_max(allowance * island->overlap_kept,
                  allowance - island->settings->max_depenetration_speed * island->step);
}

/* The speed that a unit impulse along the row gives it. */
static inline double ps_body_row_mobility(const PsSoftIsland *island, const PsBodyRow *row)
{
    double mobility = 0;
    for (uint32_t k = 0; k < row->count; k++) {
        const PsJacobian *jacobian = &row->jacobians[k];
        const PsMover *mover = &island->movers.items[row->movers[k]];
        PsVelocity response = ps_body_response(&mover->body, jacobian->linear, jacobian->angular);
        mobility += mover->is_free ? ps_jacobian_dot(jacobian, &response) : 0;
    }
    return mobility;
}

#endif
