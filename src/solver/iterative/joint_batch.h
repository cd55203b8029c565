/* Eight resident joints of one form: see constraints/resident.h. They obey the same laws as the
 * rows of row_batch.h, but are measured, solved and recorded without leaving the lanes.
 *
 * A joint's matrix J M^-1 J^T is factorised as L D L^T over its locks, so that one pass solves them
 * exactly and a limit feels the inertia about the joint.
 *
 * Private to solver/iterative/. */
#ifndef PS_SOLVER_ITERATIVE_JOINT_BATCH_H
#define PS_SOLVER_ITERATIVE_JOINT_BATCH_H

#include "constraints/resident.h"
#include "math/lane_quaternion.h"
#include "solver/iterative/sweep.h"

enum { PS_MOST_JOINT_ROWS = PS_PIN_ROWS + PS_MOST_ANGLE_ROWS };

typedef struct PsJointSide {
    PsLanes3 anchor; /* from the centre of mass, in the body's axes */
    PsLanes3 arm;    /* the same in the world's */
    PsLanes3 lever;  /* to where the pin pushes: see open_pin.h */
    PsLaneMass mass;
} PsJointSide;

typedef struct PsLimitLanes {
    PsLanes least, most;      /* rad */
    PsLanes slowest, fastest; /* the motions that the limits allow in this phase */
    PsLanes correction;       /* its impulse while stabilizing */
    /* For the energy account: whether it meets its stop in this substep, its mean speed on the way
     * there, and twice what the position phase took. */
    PsMask arrives;
    PsLanes approach, twice_taken;
} PsLimitLanes;

/* What a hinge's drive needs within a substep. Its work is that of world/account/rows.c. */
typedef struct PsDriveWork {
    PsLanes most_torque;
    PsMask was_stuck;    /* before the substep */
    PsLanes start_twist; /* rad, less whole turns */
    PsLanes mean_speed;  /* over the drift, as the law has it */
    PsLanes due;         /* rad that a motor with torque to spare is to turn */
    PsMask is_due;
    PsLanes twice_work; /* J, in the position phase */
} PsDriveWork;

/* What a plain ball joint does without. */
typedef struct PsAngleLanes {
    PsLaneQuat frames[2];       /* in the bodies' axes */
    PsLaneQuat first, relative; /* the first frame in the world, and the second in the first */
    PsLanes3 axes[PS_MOST_ANGLE_ROWS]; /* the gradients by the second body's turn */
    PsLimitLanes limits[PS_MOST_LIMITED_ANGLES];
    PsDriveWork drive;
} PsAngleLanes;

/* Spare lanes repeat the first, and write to no body. */
typedef struct PsJointBatch {
    PsResidence state;
    PsLaneBodies bodies[2];
    const void *sources[2][PS_LANE_COUNT]; /* the PsBody of each side */
    PsJointSide sides[2];
    PsLanes opening_share;       /* a half if both bodies can be pushed, else 0 */
    PsLanes slop[2], largest[2]; /* as in PsCorrection */
    PsLanes values[PS_MOST_JOINT_ROWS];
    /* The errors after the drift, and the parts of them that stabilizing is to take out. */
    PsLanes gaps[PS_MOST_JOINT_ROWS], closings[PS_MOST_JOINT_ROWS];
    PsLanes targets[PS_MOST_JOINT_ROWS];
    /* The lower triangle by rows: L under the locks, 1 / D on the diagonal, and between two limits
     * their coupling while the locks hold. */
    PsLanes factors[PS_MOST_JOINT_ROWS * (PS_MOST_JOINT_ROWS + 1) / 2];
    PsLanes residual;       /* the largest error in a lock's speed that the last sweep met */
    PsLanes twice_lost;     /* J, in inelastic impacts and by friction, not yet booked */
    PsLanes twice_jolted;   /* J: the same for the locks, as signed shares of an impact */
    PsLanes twice_supplied; /* J: the same for motors */
    bool needs_correction, has_drives;
    PsAngleLanes angles[]; /* one, or none */
} PsJointBatch;

PS_INLINE int ps_form_locks(PsJointForm form)
{
    return PS_PIN_ROWS + (form == PS_FORM_WELD ? 3 : form == PS_FORM_HINGE ? 2 : 0);
}

PS_INLINE int ps_form_rows(PsJointForm form)
{
    return ps_form_locks(form) + (form == PS_FORM_CONE ? 2 : form == PS_FORM_HINGE ? 1 : 0);
}

PS_INLINE int ps_factor_at(int row, int column)
{
    return row * (row + 1) / 2 + column;
}

static inline size_t ps_joint_batch_size(uint32_t form)
{
    return sizeof(PsJointBatch) + (form == PS_FORM_PIN ? 0 : sizeof(PsAngleLanes));
}

/* Defines the kernel `name` from name_as(run, form), with a copy of the code for each form. */
#define PS_JOINT_KERNEL(name)                                                                      \
    static void name(const PsBatchRun *run)                                                        \
    {                                                                                              \
        if (run->plan->shape == PS_FORM_PIN)                                                       \
            name##_as(run, PS_FORM_PIN);                                                           \
        else if (run->plan->shape == PS_FORM_CONE)                                                 \
            name##_as(run, PS_FORM_CONE);                                                          \
        else if (run->plan->shape == PS_FORM_HINGE)                                                \
            name##_as(run, PS_FORM_HINGE);                                                         \
        else                                                                                       \
            name##_as(run, PS_FORM_WELD);                                                          \
    }

typedef struct PsJointMeasureKernels {
    PsBatchKernel *measure;   /* values and gradients, at the bodies' present poses */
    PsBatchKernel *factorize; /* with the present masses */
    PsBatchKernel *bend;      /* a Newton step on the targets, from the predicted turns */
} PsJointMeasureKernels;

typedef struct PsJointSolveKernels {
    PsBatchKernel *add_stiffness; /* to `stiffnesses`: see geometric_stiffness.h */
    PsBatchKernel *start;         /* sets the targets of a phase, and warm-starts `motions` */
    PsBatchKernel *solve;
    PsBatchKernel *record;          /* the loads, the losses and the turns to expect */
    PsBatchKernel *uncarry;         /* takes the impulses' effect out of `carried` */
    PsBatchKernel *plan_correction; /* once a substep: the gaps */
    PsBatchKernel *aim_correction;  /* once a pass: the targets */
} PsJointSolveKernels;

typedef struct PsTurnKernels {
    /* For up to eight bodies. */
    void (*predict)(const PsSweep *sweep, const uint32_t bodies[], size_t count);
} PsTurnKernels;

extern const PsJointMeasureKernels ps_joint_measures_baseline, ps_joint_measures_avx2;
extern const PsJointSolveKernels ps_joint_solves_baseline, ps_joint_solves_avx2;
extern const PsTurnKernels ps_turn_kernels_baseline, ps_turn_kernels_avx2;

#endif
