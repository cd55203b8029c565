/* A world's forces from the inside. Private to world/. */
#ifndef PS_WORLD_FORCES_FORCE_SET_H
#define PS_WORLD_FORCES_FORCE_SET_H

#include "world/forces/forces.h"
#include "world/forces/wheel.h"
#include "world/state/state.h"

/* What a load turns into heat, at the rate `power` - `drag` . velocity of the centre of mass. */
typedef struct PsForceLoss {
    PsVec3 drag;  /* the part of the load that only resists motion through a medium */
    double power; /* W: the wind's against that drag and a fluid's against spin, or all that a wheel
                     loses */
} PsForceLoss;

typedef struct PsForceTarget {
    uint32_t body;
    PsWrench load; /* of the latest evaluation */
    PsForceLoss loss;
} PsForceTarget;

typedef struct PsForce {
    PsForceDef def; /* owns its two lists; the names in them are interned */
    PS_ARRAY(PsForceTarget) targets;
    double *state;        /* one allocation holds these three rows */
    double *rates;        /* of the latest evaluation */
    double *halfway;      /* of a force that is not substepped: the state after half a step */
    uint32_t evaluations; /* per solver step if it is substepped, else 0 */
    uint32_t evaluated;   /* so far in this solver step */
    PsWrench sum, mean;   /* over this frame so far, and over the last one */
    PsForceLoss loss;     /* that goes with the load last given */
    PsWheel wheel;
    uint32_t generation;
    bool alive;
} PsForce;

/* What the forces keep for each body. */
typedef struct PsForcedBody {
    PsPose true_pose; /* while `shown` */
    PsVelocity true_velocity;
    uint64_t view;       /* the last in which the body was shown */
    uint64_t listed_by;  /* the last search for targets that found it */
    uint32_t estimate;   /* its number from 1 while substepping, else 0 */
    PsWrench substepped; /* mean over this solver step */
    PsWrench awake;      /* its total when it was last awake */
    PsForceLoss loss;    /* mean over this solver step */
    PsWrench opening;    /* its total at the start of this solver step */
    PsVelocity moved;    /* its `travel` and `turn` then */
    bool shown, loaded;
} PsForcedBody;

/* A body moving freely under gravity and its forces, within one solver step. */
typedef struct PsEstimate {
    uint32_t body;
    PsPose pose;
    PsVelocity velocity;
    PsVelocity steady; /* acceleration from all but the substepped forces */
    PsWrench load;
} PsEstimate;

typedef enum PsViewKind { PS_VIEW_TRUE, PS_VIEW_END_OF_STEP, PS_VIEW_ESTIMATED } PsViewKind;

/* What ps_forces_show_body shows. */
typedef struct PsForceView {
    PsViewKind kind;
    uint64_t number;
    double elapsed; /* s from the solver step's start to the evaluation's */
    double ahead;   /* s from there to the pose that is shown */
} PsForceView;

/* A force that names one body. */
typedef struct PsAttachment {
    const char *body;
    uint32_t force;
} PsAttachment;

typedef struct PsForces {
    PS_ARRAY(PsForce) slots;
    PsIndexArray free_slots;
    PsIndexArray plain, substepped; /* the living forces, rising */
    uint64_t items_version, searches;
    bool changed; /* since the targets were found */
    PsNamedItems matches;
    PS_ARRAY(PsAttachment) attached; /* sorted; may hold forces that have gone */
    bool attached_listed;

    PS_ARRAY(PsForcedBody) bodies;
    PS_ARRAY(PsEstimate) estimates; /* these three have room for every body */
    PsIndexArray shown, loaded;
    PsForceView view;
} PsForces;

static inline void ps_wrench_add(PsWrench *sum, const PsWrench *load, double factor)
{
    sum->force = ps_add_scaled(sum->force, load->force, factor);
    sum->torque = ps_add_scaled(sum->torque, load->torque, factor);
}

static inline void ps_force_loss_add(PsForceLoss *sum, const PsForceLoss *loss, double factor)
{
    sum->drag = ps_add_scaled(sum->drag, loss->drag, factor);
    sum->power += loss->power * factor;
}

/* For the world itself. */

PsStatus ps_forces_create(PsForces **forces);
void ps_forces_destroy(PsForces *forces);

/* May wake bodies, so it comes before the frame's moving bodies are listed. */
PsStatus ps_forces_begin_frame(PsWorld *world, PsError *error);

/* Before each half kick: sets `force` and `torque` of the bodies that force models act on, and
 * zeroes those they have left. the world's time is the substep's start in the position phase and
 * its end in the velocity phase, where velocities are still those of the drift. */
PsStatus ps_forces_apply(PsWorld *world, PsPhase phase, PsError *error);

/* The body is about to be removed. */
PsStatus ps_forces_forget_body(PsWorld *world, uint32_t body);

/* The same for a rope or cloth, by its name. */
PsStatus ps_forces_forget_name(PsWorld *world, const char *name);

/* forces.c */

/* Makes a force in a free slot. It wakes nothing, and leaves the names and the free slots alone. */
PsStatus ps_forces_fill_slot(PsWorld *world, uint32_t slot, const PsForceDef *def, PsError *error);

/* Sizes the arrays by body, and brings the targets and the lists of forces up to date. */
PsStatus ps_forces_prepare(PsWorld *world);

/* numbers.c */

typedef struct PsForceCall {
    PsWorld *world;
    PsForce *force;
    PsLiveScope scope;
    PsError *error;
} PsForceCall;

PsStatus ps_force_number(const PsForceCall *call, PsLive live, double *value);
PsStatus ps_force_fail_not_finite(const PsForceCall *call);

/* models.c */

/* The load on the body `call->scope.self`. Only a wheel changes as it is evaluated. */
PsStatus ps_force_load(const PsForceCall *call, PsWrench *load);

/* Fills in the force's rates and its targets' loads, for an interval of `step` seconds. */
PsStatus ps_force_evaluate(PsWorld *world, PsForce *force, double time, double step,
                           PsError *error);

/* view.c */

/* Bodies shown from now on follow the new view; its number is filled in. */
void ps_forces_set_view(PsForces *forces, PsForceView view);

/* Puts every shown body back as it was. */
void ps_forces_end_view(PsWorld *world);

/* The angular acceleration of a body on which no torque acts. */
PsVec3 ps_free_angular_acceleration(const PsBody *body);

/* substeps.c */

/* Lists the body among those whose `force` and `torque` must be reset. */
PsForcedBody *ps_forces_mark_loaded(PsForces *forces, uint32_t body);

/* Takes the substepped forces through the coming solver step, and leaves their means in each
 * body's `substepped`. The bodies hold the loads of the other forces. */
PsStatus ps_forces_substep(PsWorld *world, PsError *error);

/* wake.c */

/* Wakes the sleeping bodies whose loads are about to change. */
PsStatus ps_forces_wake(PsWorld *world, PsError *error);

#endif
