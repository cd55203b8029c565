/* The one form in which joints, links and pins reach both solvers.
 *
 * A constraint measures coordinates: smooth functions of its bodies' poses. Rows act on the
 * coordinates. Before each phase of a substep, every row's right-hand side and bounds are set,
 * which turns its law into
 *
 *     motion + compliance * impulse = target,   lower <= impulse <= upper,
 *
 * where the equality gives way at a bound, and each body receives M^-1 J^T impulse. Together the
 * rows are a mixed complementarity problem. `target` is the right-hand side, or rhs. */
#ifndef PS_CONSTRAINTS_CONSTRAINT_H
#define PS_CONSTRAINTS_CONSTRAINT_H

#include <stdalign.h>

#include "bodies/body.h"
#include "constraints/correction.h"
#include "constraints/tolerances.h"
#include "formats/archive.h"
#include "math/twins.h"

enum { PS_MOST_COORDINATES = 7, PS_MOST_ROWS = 30 };

/* Only a tendon has more bodies than a joint can. Size nothing that is kept or copied for those. */
enum { PS_MOST_JOINT_BODIES = 4, PS_MOST_CONSTRAINT_BODIES = 128 };

typedef enum PsPhase {
    /* After the first half kick. Motion is (value after the drift - value now) / step. */
    PS_PHASE_POSITION,
    /* After the drift. Motion is the change of value; bodies are displaced, not pushed. */
    PS_PHASE_STABILIZE,
    /* After the second half kick. Motion is J v. */
    PS_PHASE_VELOCITY,
} PsPhase;

/* The gradient of a coordinate by one body's displacement and rotation, in world axes. */
typedef PsVelocity PsJacobian;

typedef struct PsCoordinate {
    double value;
    double expected; /* an angle counts its whole turns by staying within pi of this */
    PsMotionKind kind;
    bool periodic;
    bool has_pole; /* part of a swing that may meet a pole: see pole.h */
    bool is_cone;  /* the angle between two axes, about which the coordinate before it twists */
    double stated_target; /* of its position motor, if it has a pole; else unset */

    /* For a damper: the speed at the start of this substep, how far that lies above the last
     * substep's mean speed, and the latest mean speed, which is unset before the first substep. */
    double start_speed, last_rise, mean_speed;

    /* Set for each frame by solver/mechanism.c, or 0: the mobility while the joints around it
     * hold, and the share of a swept position motor's lag that one substep may close. */
    double mobility, closing_share;

    double lost_travel; /* that the sweeps have cost a speed motor which had force to spare */
    double armature;    /* kg or kg m^2 that move with this coordinate alone */

    /* Of its motor and actuators. Under a speed limit a motor's setpoint follows its goal. */
    double effort_limit, speed_limit, motor_goal;
} PsCoordinate;

typedef enum PsRowRole {
    PS_ROW_LOCK,        /* value = setpoint; unbounded, and before all other rows */
    PS_ROW_LOWER_LIMIT, /* value >= setpoint */
    PS_ROW_UPPER_LIMIT, /* value <= setpoint */
    PS_ROW_SPRING,
    PS_ROW_FRICTION,
    PS_ROW_ARMATURE,    /* the setpoint is the speed by which its rotor lags the coordinate */
    PS_ROW_SPEED_MOTOR, /* the setpoint is a speed */
    PS_ROW_POSITION_MOTOR,
    PS_ROW_DRIVE, /* force = setpoint - stiffness x value - damping x speed, within its bounds */
} PsRowRole;

/* Over the present substep. */
typedef struct PsSetpoint {
    double start, end;
    double end_rate;
} PsSetpoint;

/* Two cache lines. The solvers and the record of loads need only the first. */
typedef struct PsRow {
    /* The equation of the present phase, and its answer, which also starts the next phase.
     * Stabilizing leaves `impulse` alone. Rows with lower = upper = 0 are idle. */
    double target, compliance, lower, upper;
    double impulse;
    double total_impulse; /* over the frame so far */

    /* The law. */
    uint8_t role; /* a PsRowRole */
    uint8_t coordinate;
    bool has_changed;          /* a drive's setpoint, in this frame */
    uint32_t program;          /* that gives the setpoint, or 0 */
    double stiffness, damping; /* infinite stiffness: rigid */
    PsSetpoint setpoint;
    double max_force;
    union {
        double slip;      /* motors: speed lost per unit of force */
        double min_force; /* drives */
    };

    double gap;         /* the error that is let stand; only the correction settings shrink it */
    double start_value; /* the coordinate before the drift */
} PsRow;

static inline bool ps_row_is_motor(const PsRow *row)
{
    return row->role == PS_ROW_SPEED_MOTOR || row->role == PS_ROW_POSITION_MOTOR;
}

/* What the constraint does to its loaded body: impulses, in world axes, about the anchor. */
typedef struct PsLoad {
    PsVelocity substep, frame;
    PsVelocity impact; /* from bounces in this substep, not yet recorded */
    double peak_force; /* N, in any substep of the frame */
} PsLoad;

/* What the solvers keep between substeps: for geometric-stiffness stabilization, and the
 * regularisation of an island that has fallen back. */
typedef struct PsSolverMemory {
    double force, last_force; /* N, in the last two substeps */
    double sideways_mass;     /* kg */
    double regularization;
} PsSolverMemory;

/* The joints that may become resident: see resident.h. */
typedef enum PsJointForm {
    PS_FORM_OTHER,
    PS_FORM_PIN,   /* the anchors are held together, and no angle is measured */
    PS_FORM_CONE,  /* the same, with a twist and a swing */
    PS_FORM_HINGE, /* about the frames' x */
    PS_FORM_WELD,
    PS_FORM_COUNT
} PsJointForm;

typedef struct PsConstraint PsConstraint;
typedef struct PsResidence PsResidence;

/* Gives every coordinate at `poses`, one for each of the constraint's bodies. Unless `jacobians`
 * is null, also gives the gradients, at [coordinate * body_count + body]. */
typedef void PsMeasure(const PsConstraint *constraint, const PsPose *const poses[], double values[],
                       PsJacobian jacobians[]);

/* Every loop over constraints needs the first cache line, which ends with the flags. */
struct PsConstraint {
    alignas(PS_CACHE_LINE) PsMeasure *measure;
    void *geometry; /* whatever `measure` needs */
    PsCoordinate *coordinates;
    PsJacobian *jacobians; /* at the present poses */
    PsRow *rows;
    uint32_t *bodies;       /* all different; over two are followed by as many for a solver's use */
    uint32_t two_bodies[2]; /* where `bodies` points, unless there are more */
    uint8_t body_count, coordinate_count, row_count, lock_count;
    uint8_t loaded_slot; /* which of `bodies` the load is reported for */
    bool is_link;        /* coordinate 0 is the distance between the points that `arms` lead to */
    bool is_bridge;      /* iterative, but solved with a direct island; the direct solver sets it */
    bool is_gathered;    /* the direct solver has copied these Jacobians; new ones clear it */

    PsSolverMemory memory;
    /* From the centres of mass of the first two bodies to where they are held, in body axes. The
     * load is reported about the second, which for a gear belongs to the loaded body. */
    PsVec3 arms[2];
    PsLoad load;
    PsSolverType solver; /* iterative or direct */
    bool is_auto;        /* solver/choice/ changes `solver` */
    bool is_pin;         /* coordinates 0 to 2 are the offset of the held points, in world axes */
    bool has_rivals;     /* a spring, motor or friction shares its coordinate with another row */
    bool has_armature;
    bool is_slider;
    bool is_reduced; /* solver/tree/ has it */
    bool is_lazy;    /* and keeps only `own_coordinate` current, until ps_constraint_catch_up */
    uint8_t own_coordinate;
    uint8_t form;              /* a PsJointForm */
    uint8_t lane;              /* in `residence` */
    uint8_t load_friction_row; /* or 0: see load_friction.h */
    uint16_t cache_lines;      /* that it takes, with its parts */
    PsResidence *residence;    /* null unless it is resident */
    PsCorrection correction;
    double length_scale;    /* at most 1: what the built-in lengths shrink by in a small joint */
    double friction_load;   /* that the bounds of `load_friction_row` stand for */
    uint64_t weighed_until; /* the frame before which its coordinates' `mobility` holds */
};

_Static_assert(offsetof(PsConstraint, memory) == PS_CACHE_LINE &&
                   sizeof(PsRow) == 2 * PS_CACHE_LINE,
               "the parts keep to the lines that are asked for");

typedef PS_ARRAY(PsConstraint *) PsConstraintList;

/* What a loop reads of each constraint beyond its first cache line. */
typedef enum PsConstraintPart {
    PS_PART_MEMORY = 1,    /* with the arms */
    PS_PART_LOAD = 2,      /* with the solver and the correction */
    PS_PART_EQUATIONS = 4, /* the first line of each row */
    PS_PART_LAWS = 8,      /* the second */
    PS_PART_JACOBIANS = 16,
    PS_PART_COORDINATES = 32, /* with the start of the geometry */
} PsConstraintPart;

/* Constraints lie scattered in memory. A loop asks for the first line of the one that is twice
 * this far ahead, which then leads it to the other parts of the one that is this far ahead. */
enum { PS_CONSTRAINT_LEAD = 3 };

/* The sizes are those of a ball joint. For a larger one the processor follows on. */
PS_INLINE void ps_constraint_prefetch(const PsConstraint *near, const PsConstraint *far,
                                      unsigned parts)
{
    ps_prefetch(far, 1);
    if (parts & PS_PART_MEMORY)
        ps_prefetch(&near->memory, sizeof near->memory + sizeof near->arms);
    if (parts & PS_PART_LOAD)
        ps_prefetch(&near->load, sizeof *near - offsetof(PsConstraint, load));
    const PsRow *rows = (const PsRow *)(near + 1);
    for (size_t i = 0; parts & (PS_PART_EQUATIONS | PS_PART_LAWS) && i < 3; i++)
        ps_prefetch((const char *)rows + i * sizeof *rows, parts & PS_PART_LAWS ? sizeof *rows : 1);
    if (parts & PS_PART_JACOBIANS)
        ps_prefetch(near->jacobians, 6 * sizeof(PsJacobian));
    if (parts & PS_PART_COORDINATES)
        ps_prefetch(near->coordinates, 3 * sizeof(PsCoordinate) + 2 * sizeof(PsPose));
}

PS_INLINE void ps_constraints_look_ahead(const PsConstraintList *list, size_t index, unsigned parts)
{
    if (index + 2 * PS_CONSTRAINT_LEAD < list->count)
        ps_constraint_prefetch(list->items[index + PS_CONSTRAINT_LEAD],
                               list->items[index + 2 * PS_CONSTRAINT_LEAD], parts);
}

typedef struct PsConstraintShape {
    PsMeasure *measure;
    const void *geometry; /* copied */
    size_t geometry_size;
    const uint32_t *bodies;
    int body_count, coordinate_count, row_count;
} PsConstraintShape;

/* One allocation, for free(); null when memory runs out. The caller fills in the coordinates'
 * kinds, the rows, `solver` and `correction`, then calls ps_constraint_restart. */
PsConstraint *ps_constraint_create(const PsConstraintShape *shape);

/* The same for a copy that no solver has seen. A resident original must have caught up. It reuses
 * or frees `spare`, which may be null. */
PsConstraint *ps_constraint_copy(const PsConstraint *constraint, PsConstraint *spare);

/* A rigid row with no bound on its force, whose setpoint stays at `setpoint`. */
PsRow ps_row(PsRowRole role, uint32_t coordinate, double setpoint);

static inline bool ps_row_is_rigid(const PsRow *row)
{
    return row->stiffness == (double)INFINITY;
}

static inline bool ps_row_is_limit(const PsRow *row)
{
    return row->role == PS_ROW_LOWER_LIMIT || row->role == PS_ROW_UPPER_LIMIT;
}

/* Gives a drive its setpoint for the whole of a substep. */
static inline void ps_row_drive(PsRow *row, double force)
{
    row->has_changed |= force != row->setpoint.end;
    row->setpoint.start = row->setpoint.end = force;
}

/* Whether the correction settings apply to it. */
static inline bool ps_row_has_gap(const PsRow *row)
{
    return row->role <= PS_ROW_UPPER_LIMIT && ps_row_is_rigid(row);
}

/* Whether the iterative solver's sweeps solve it, and not a factorisation. */
static inline bool ps_constraint_is_swept(const PsConstraint *constraint)
{
    return constraint->solver == PS_SOLVER_ITERATIVE && !constraint->is_bridge;
}

/* The mobility up to which the substep can follow the ringing of a spring. */
static inline double ps_followed_mobility(const PsConstraint *constraint, const PsRow *spring,
                                          double step)
{
    double fastest =
        constraint->solver == PS_SOLVER_DIRECT ? PS_FASTEST_DIRECT_MODE : PS_FASTEST_ITERATIVE_MODE;
    return 4 * fastest / (spring->stiffness * step * step);
}

/* How far `value` is from `setpoint`; for a limit, 0 on the permitted side. */
static inline double ps_row_error(const PsRow *row, double value, double setpoint)
{
    double error = value - setpoint;
    if (row->role == PS_ROW_LOWER_LIMIT)
        return ps_min(0, error);
    return row->role == PS_ROW_UPPER_LIMIT ? ps_max(0, error) : error;
}

/* Evaluates a program over the substep that starts at `scope.time`. */
PsStatus ps_setpoint_follow(PsSetpoint *setpoint, uint32_t program, const PsLiveSource *source,
                            PsLiveScope scope, PsError *error);

/* Evaluates the live setpoints for the substep that starts at `scope.time`. */
PsStatus ps_constraint_follow_setpoints(PsConstraint *constraint, const PsLiveSource *source,
                                        PsLiveScope scope, PsError *error);

/* After the drift: evaluates again those applied forces that read the state. `scope` is as before.
 */
PsStatus ps_constraint_revise_forces(PsConstraint *constraint, const PsLiveSource *source,
                                     PsLiveScope scope, PsError *error);

/* Measures values and Jacobians at the bodies' present poses. */
void ps_constraint_linearize(PsConstraint *constraint, const PsBody *bodies);

static inline bool ps_constraint_is_displaced(const PsConstraint *constraint, const PsBody *bodies)
{
    for (int k = 0; k < constraint->body_count; k++)
        if (bodies[constraint->bodies[k]].displaced)
            return true;
    return false;
}

/* Linearizes if one of its bodies has been displaced. */
static inline void ps_constraint_follow_displacement(PsConstraint *constraint, const PsBody *bodies)
{
    if (ps_constraint_is_displaced(constraint, bodies))
        ps_constraint_linearize(constraint, bodies);
}

/* Linearizes and takes the error found as the gap: after creation, a change or a teleport. */
void ps_constraint_restart(PsConstraint *constraint, const PsBody *bodies);

/* Measures at trial poses, which are indexed by body. */
static inline void ps_constraint_measure(const PsConstraint *constraint, const PsPose *trial_poses,
                                         double values[])
{
    const PsPose *poses[PS_MOST_CONSTRAINT_BODIES];
    for (int k = 0; k < constraint->body_count; k++)
        poses[k] = &trial_poses[constraint->bodies[k]];
    constraint->measure(constraint, poses, values, NULL);
}

/* The gradients of one coordinate, one for each body. */
static inline const PsJacobian *ps_constraint_jacobian(const PsConstraint *constraint,
                                                       uint32_t coordinate)
{
    return &constraint->jacobians[coordinate * constraint->body_count];
}

static inline double ps_jacobian_dot(const PsJacobian *jacobian, const PsVelocity *velocity)
{
    return ps_dot(jacobian->linear, velocity->linear) +
           ps_dot(jacobian->angular, velocity->angular);
}

/* J v at the bodies' present velocities. */
double ps_constraint_speed(const PsConstraint *constraint, uint32_t coordinate,
                           const PsBody *bodies);

/* Sets each angle's `expected` to where the present velocities will take it. */
void ps_constraint_expect_turns(PsConstraint *constraint, const PsBody *bodies, double step);

/* Set the rows' right-hand sides and bounds for a phase of a substep of `step` seconds. */
void ps_constraint_set_position_rhs(PsConstraint *constraint, const PsBody *bodies, double step);
void ps_constraint_set_velocity_rhs(PsConstraint *constraint, const PsBody *bodies, double step);

/* Once per substep, after the drift: shrinks the gaps that post-stabilization is to close.
 * Gives false when there are none. */
bool ps_constraint_plan_stabilization(PsConstraint *constraint);

/* Before each stabilizing pass: asks for the change from the values last measured to the planned
 * gaps. */
void ps_constraint_set_stabilization_rhs(PsConstraint *constraint);

/* Takes the error last measured as the gap. */
void ps_constraint_accept_error(PsConstraint *constraint);

/* Adds the impulses just solved for to the load. */
void ps_constraint_record(PsConstraint *constraint, const PsBody *bodies, PsPhase phase,
                          double step);

void ps_constraint_begin_frame(PsConstraint *constraint);

/* The size of the error in the locked rows and broken rigid limits of one kind. */
double ps_constraint_error(const PsConstraint *constraint, PsMotionKind kind);

/* J stored in springs and spring limits. */
double ps_constraint_energy(const PsConstraint *constraint);

/* J in the motion of its armatures. */
double ps_constraint_kinetic_energy(PsConstraint *constraint, const PsBody *bodies);

/* An impulse has changed one body's velocity. Armatures take their share in the next substep. */
void ps_constraint_leave_rotors_behind(PsConstraint *constraint, uint32_t body,
                                       const PsVelocity *change);

/* All that stepping changes. */
void ps_constraint_archive(PsConstraint *constraint, PsArchive *archive);

#endif
