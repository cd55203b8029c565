/* What a world is made of. Private to world/.
 *
 * A checkpoint or a copy needs the state and the diagnostics' counters. The stepper is remade from
 * the state once `constraints_unlisted` is set, and the host's services are only borrowed. */
#ifndef PS_WORLD_STATE_STATE_H
#define PS_WORLD_STATE_STATE_H

#include "base/name_index.h"
#include "constraints/actuator.h"
#include "constraints/tendon.h"
#include "solver/mechanism.h"
#include "solver/soft_contacts.h"
#include "world/world.h"

/* All that decides the future of the run, and the events that its owner has yet to read. */
typedef struct PsStartedBody {
    uint32_t body;
    PsBodyStart start;
} PsStartedBody;

typedef struct PsWorldState {
    PsWorldSettings settings;
    uint64_t frame;
    double time;        /* s: frame x timestep between steps, later within one */
    bool started;       /* from here on, adding an item raises an event */
    bool poses_changed; /* set it after a teleport: what holds a displaced body is restarted */
    bool awaits_start;  /* some joint may have a `start` that is yet to be applied */

    PsBodies bodies;
    PS_ARRAY(PsJoint) joints; /* a joint keeps its index for life */
    PsIndexArray free_joint_slots;
    PS_ARRAY(PsTendon) tendons; /* as do these two */
    PS_ARRAY(PsActuator) actuators;
    PS_ARRAY(struct PsSensor) sensors;
    PS_ARRAY(PsStartedBody) body_starts; /* until they are applied */
    struct PsForces *forces;
    struct PsNodes *nodes; /* null until there is a node */
    struct PsDeformables *deformables;
    PsCollision *collision; /* its contacts carry their impulses from frame to frame */

    struct PsAccount *account; /* it decides nothing but what expressions read of it */

    PsNameTable items, interned;
    PsNameIndex name_index; /* of all items; it may hold names that have gone, and some twice */
    PsArena names;
    uint64_t items_version; /* grows whenever a name starts or stops meaning an item */
    PS_ARRAY(PsEvent) events;
} PsWorldState;

/* The working data of a step. All of it follows from the state. */
typedef struct PsStepper {
    PsProblem problem; /* the awake constraints and contacts, sorted between the solvers */
    struct PsIterative *iterative;
    PsDirect *direct;
    struct PsTrees *trees;
    struct PsChoiceOfSolver *choice; /* null until there is `auto` work */
    PsMechanisms mechanisms;
    PsSoftSweeps soft_sweeps;
    struct PsImpacts *impacts;
    struct PsSleep *sleep;
    struct PsSpareJoints *spare_joints; /* null until the world is copied */

    double pass_duration; /* s from the last full collision pass to the next */

    PsConstraintList constraints; /* sleeping ones included */
    PsConstraintList awake;       /* the problem's and the trees', while there are trees */
    PsIndexArray tied_bodies;     /* two by two: ropes or cloth make them sleep together */
    PsIndexArray live_joints, breakable_joints;
    bool has_damping;          /* some body has, or has had */
    bool has_armature;         /* the same of constraints */
    bool constraints_changed;  /* set it after changing which constraints or bodies take part */
    bool constraints_unlisted; /* set it after making, remaking or freeing a constraint */
} PsStepper;

/* What a run has cost, and what it has warned of. None of it affects the motion. */
typedef struct PsDiagnostics {
    uint64_t collision_passes, force_evaluations;
    struct PsAudit *audit;
} PsDiagnostics;

/* Lent by the world's owner. */
typedef struct PsWorldHost {
    PsLiveSource live;
    PsWarningSink warnings;
    PsPool *pool;
    void *owner; /* for the callbacks of forces */
} PsWorldHost;

struct PsWorld {
    PsWorldState state;
    PsStepper stepper;
    PsDiagnostics diagnostics;
    PsWorldHost host;
};

/* The slots of the joints, and then those of the tendons. Unlike the stepper's list, they are
 * never out of date. */
static inline size_t ps_constraint_slot_count(const PsWorld *world)
{
    return world->state.joints.count + world->state.tendons.count;
}

/* Null for a free one. */
static inline PsConstraint *ps_constraint_in_slot(const PsWorld *world, size_t slot)
{
    const PsWorldState *state = &world->state;
    if (slot >= state->joints.count)
        return state->tendons.items[slot - state->joints.count].constraint;
    return state->joints.items[slot].alive ? state->joints.items[slot].constraint : NULL;
}

/* Every constraint that has a simulated body. */
static inline const PsConstraintList *ps_awake_constraints(const PsWorld *world)
{
    const PsProblem *problem = &world->stepper.problem;
    return problem->reduced.count > 0 ? &world->stepper.awake : &problem->constraints;
}

typedef PS_ARRAY(PsShapeDef) PsShapeList;

/* names.c */

/* Refuses a name that is taken or reserved. */
PsStatus ps_world_check_name(const PsWorld *world, const char *name, PsError *error);

/* These take interned names and raise `added` and `removed`. */
PsStatus ps_world_register(PsWorld *world, const char *name, PsItem item);
PsStatus ps_world_unregister(PsWorld *world, const char *name);
PsStatus ps_world_unregister_as(PsWorld *world, const char *name, PsEventType event);

#endif
