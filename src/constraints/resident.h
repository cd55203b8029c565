/* The commonest joints are resident: they live in the iterative solver's SIMD lanes, from one
 * change of the solvers' work to the next, and no step touches their PsConstraint. Whoever reads
 * one's coordinates, gradients, impulses or loads calls ps_constraint_catch_up first. */
#ifndef PS_CONSTRAINTS_RESIDENT_H
#define PS_CONSTRAINTS_RESIDENT_H

#include "constraints/constraint.h"
#include "math/lanes.h"

/* The first three rows pin the anchors together. Rows on angles follow, locks first, and one row
 * serves both limits of an angle. A hinge's friction or motor shares that row, as its drive. */
enum { PS_PIN_ROWS = 3, PS_MOST_ANGLE_ROWS = 3, PS_MOST_LIMITED_ANGLES = 2 };

typedef struct PsLaneLoad {
    PsLanes3 linear, angular;
} PsLaneLoad;

/* Friction, or a motor: it asks for a constant speed, with a bounded torque. All is zero in a lane
 * that has none. */
typedef struct PsDriveLanes {
    PsLanes speed, most; /* rad/s, and the impulse in half a substep */
    PsMask is_motor;
    PsLanes impulse, total_impulse; /* as in PsRow */
    PsLanes lost_travel;            /* as in PsCoordinate */
} PsDriveLanes;

/* All that eight resident joints carry from one substep to the next. */
struct PsResidence {
    PsLanes impulses[PS_PIN_ROWS + PS_MOST_ANGLE_ROWS];
    PsLanes turns,
        twist; /* the twist is expected near 2 pi turns + twist, from its initial value */
    PsLanes force, last_force;          /* as in PsSolverMemory */
    PsLaneLoad pending, substep, frame; /* as in PsLoad; `pending` gathers the coming `substep` */
    PsLanes peak_force;
    PsDriveLanes drive;
};

/* What never changes while a joint is resident. */
typedef struct PsResidentShape {
    PsQuat frames[2];                         /* in each body's axes */
    double limits[PS_MOST_LIMITED_ANGLES][2]; /* of the twist and the swing; maybe infinite */
    double most_torque;                       /* N m, of its drive */
} PsResidentShape;

/* Whether lanes can hold it: a ball, hinge or weld with nothing but rigid, constant limits and a
 * hinge's drive, between bodies that single precision can solve it for. */
bool ps_constraint_can_reside(const PsConstraint *constraint, const PsBody *bodies);

PsResidentShape ps_resident_shape(const PsConstraint *constraint);

/* Copies its state into one lane, and from then on finds it there. */
void ps_constraint_move_in(PsConstraint *constraint, PsResidence *residence, int lane);

/* Catches up, and leaves the lanes. Moving out and in again changes no bit. */
void ps_constraint_move_out(PsConstraint *constraint, const PsBody *bodies);

/* Brings a resident constraint's impulses, loads and count of turns up to date. */
void ps_constraint_fetch(PsConstraint *constraint);

/* The same, and measures it at the present poses. A lazy joint of a tree needs this too. */
void ps_constraint_catch_up(PsConstraint *constraint, const PsBody *bodies);

/* Catches up, and gives its rows the equations of this phase, which the lanes keep to themselves.
 */
void ps_constraint_spell_out(PsConstraint *constraint, const PsBody *bodies, PsPhase phase,
                             double step);

/* Has a resident constraint's next solve start from the impulses in its rows. */
void ps_constraint_send_impulses(const PsConstraint *constraint);

/* Linearizes any constraint whose bodies were moved between frames, and counts turns from there. */
void ps_constraint_follow_teleport(PsConstraint *constraint, const PsBody *bodies);

/* Adds an impact's impulses to the load of any constraint. */
void ps_constraint_add_impact(PsConstraint *constraint, PsVelocity load, double impulse);

#endif
