/* What the files of this folder share. Private to world/. */
#ifndef PS_WORLD_DIAGNOSTICS_PARTS_H
#define PS_WORLD_DIAGNOSTICS_PARTS_H

#include "base/warning.h"
#include "world/account/account.h"
#include "world/diagnostics/audit.h"
#include "world/diagnostics/tolerances.h"

/* The cure for all that sweeps cannot hold. `auto` may itself have left it to them. */
static inline const char *ps_solver_advice(const PsWorld *world)
{
    return world->state.settings.solver.type == PS_SOLVER_AUTO ? "set solver.type: direct"
                                                               : "set solver.type: auto";
}

typedef enum PsLapseKind { PS_LAPSE_SUNK, PS_LAPSE_OPEN, PS_LAPSE_KINDS } PsLapseKind;

/* A contact or a joint that is off its law. */
typedef struct PsLapse {
    PsLapseKind kind;
    double ratio;      /* to the least that is notable */
    bool is_corrected; /* its settings would close it */
    uint32_t body;     /* a dynamic one, whose record it goes on */
    PsSunkPair pair;
    const PsJoint *joint;
    double size; /* of a joint's error */
    const char *unit;
    bool is_motor;
    bool is_linear; /* that error is a length */
} PsLapse;

/* Only doubles, which a checkpoint takes as one array. */
typedef struct PsLapseRecord {
    double ratio;   /* of the body's worst at the last audit, or 0 */
    double audits;  /* in a row that have found one */
    double excused; /* 1 while it is a starting error that closes */
} PsLapseRecord;

/* Sums over the last few audits, which fade, and what they have added up to. */
typedef struct PsSwing {
    double speeds, accelerations; /* their squares, times the mass */
    double hidden_energy;
    double drift; /* rad of phase */
} PsSwing;

/* Of a motor that is at its bound, or whose force has been falling ever since. */
typedef struct PsWinding {
    double frame;    /* the last that found it so */
    double share;    /* of its bound, then */
    double overruns; /* frames in a row that have ended with a notable one */
} PsWinding;

/* Of a body that spins too fast to be followed as a gyroscope. */
typedef struct PsRotor {
    double audits; /* in a row that have found it so */
    double frame;  /* of the last of those */
    PsVec3 axis;   /* of its spin, at the first */
} PsRotor;

typedef struct PsBodyWatch {
    PsLapseRecord lapses[PS_LAPSE_KINDS];
    double strained_audits;     /* in a row that have found its island's residuals notable */
    double unbalanced_audits;   /* the same for its numerical energy */
    double ringing_audits;      /* that have lately found its island's loads ringing; it fades */
    double slipping_audits;     /* the same for a gross slip of its motor */
    double load, blames_sweeps; /* its island's, at the last audit */
    double short_slip_audits;   /* in a row that have found its slips too brief */
    PsWinding winding;
    PsSwing swing;
    PsRotor rotor;
} PsBodyWatch;

/* What an audit measures of an island, beside its account. */
typedef struct PsIslandSurvey {
    double weight;          /* N */
    double lightest;        /* kg, of its bodies that have a mass */
    PsVec3 moment;          /* of its mass about its heaviest body, like the next */
    double second_moment;   /* kg m^2 */
    double span;            /* m from that body to the farthest */
    double hidden_energy;   /* J in inertia that the iterative solver has added */
    uint32_t most_steadied; /* the body that holds most of that */
    double most_hidden;
    double residual_power; /* W: the sum of |force x error in speed| over its iterative rows */
    /* J: the sum of (error in speed)^2 / mobility over those rows that hold a light body. */
    double residual_energy;
    double sprung_energy; /* the same over all the joints, if `is_sprung` */
    double load;          /* N: the largest at an iterative contact */
    double joint_load;    /* N: the largest in a row of an iterative joint */
    double joint_torque;  /* N m: the same */
    double worst_power, worst_speed;
    uint32_t worst_bodies[2];
    double strained_audits, unbalanced_audits, ringing_audits;
    bool is_swept;      /* some of its work is iterative */
    bool is_sprung;     /* and of that, some is a spring or a servo */
    bool blames_sweeps; /* for its numerical energy */
    bool is_excused;
} PsIslandSurvey;

typedef struct PsAudit {
    PS_ARRAY(PsBodyWatch) bodies;
    PS_ARRAY(PsLapse) lapses;  /* working memory, like the next two */
    PsIndexArray worst_lapses; /* by body and kind */
    PS_ARRAY(PsIslandSurvey) islands;
    PS_ARRAY(struct PsSwingingIsland) swings;
} PsAudit;

static inline const char *ps_audit_name(const PsWorld *world, uint32_t body)
{
    return world->state.bodies.records.items[body].name;
}

/* Null if the constraint is no joint. */
static inline const char *ps_name_of_joint(const PsWorld *world, const PsConstraint *constraint)
{
    for (size_t k = 0; k < world->state.joints.count; k++)
        if (world->state.joints.items[k].alive &&
            world->state.joints.items[k].constraint == constraint)
            return world->state.joints.items[k].def.name;
    return NULL;
}

static inline PsIslandSurvey *ps_survey_of(const PsWorld *world, uint32_t body)
{
    return &world->diagnostics.audit->islands.items[world->state.account->island_of.items[body]];
}

static inline bool ps_is_corrected(const PsWorld *world, const PsCorrection *correction,
                                   PsMotionKind kind)
{
    return correction->largest[kind] > 0 &&
           (correction->method == PS_BAUMGARTE
                ? correction->rate[kind] > 0
                : world->state.settings.solver.position_iterations > 0);
}

/* overlaps.c, open_joints.c. The first of each pair adds to `lapses` those of at least that ratio.
 */

PsStatus ps_audit_find_overlaps(PsWorld *world, double least_ratio);
void ps_warn_of_overlap(const PsWorld *world, const PsLapse *lapse);

/* Whether some shape may be on its way through another, too fast for the next audit. */
bool ps_audit_fears_passage(const PsWorld *world);

/* Whether the sweeps may have let a small part sink notably. */
bool ps_audit_fears_lean(const PsWorld *world);

/* Motors are judged only `with_motors`, which needs the rows of a frame's last phase. */
PsStatus ps_audit_find_open_joints(PsWorld *world, double least_ratio, bool with_motors);
PsStatus ps_warn_of_open_joint(const PsWorld *world, const PsLapse *lapse);

/* m. The size of the smaller part that the joint holds; 0 for point masses. */
double ps_part_size(const PsWorld *world, const PsConstraint *constraint);

/* overruns.c */

/* After every frame: warns of motors that push on after their load has given way. */
void ps_audit_overruns(PsWorld *world);

/* residuals.c */

/* m/s or rad/s by which a row missed its equation in the last phase; 0 if it gave way at a bound.
 */
double ps_row_residual(const PsWorld *world, const PsConstraint *constraint, const PsRow *row);

/* Fills in the surveys' residuals, loads and `is_swept`. */
void ps_audit_survey_residuals(PsWorld *world);

/* swings.c */

/* J in the inertia that a solver has added to the body. */
double ps_hidden_energy(const PsBody *body);

/* With the islands surveyed: judges those that swing freely, `interval` seconds after the last
 * time.
 */
PsStatus ps_audit_swings(PsWorld *world, double interval);

/* gyroscopes.c */

/* With the islands surveyed: warns of rotors whose precession the solvers cannot follow. */
void ps_audit_gyroscopes(PsWorld *world);

/* fast_inputs.c */

/* Warns of paths, setpoints, controls and forces that shake within a substep. */
void ps_audit_inputs(const PsWorld *world);

/* islands.c */

/* m: its radius of gyration. */
double ps_island_radius(const PsIslandAccount *island, const PsIslandSurvey *survey);

/* After every frame: judges the islands whose heaviest body is in the middle of a blow. */
PsStatus ps_audit_blows(PsWorld *world);

/* Judges each island's account and residuals, `interval` seconds after the last time. With an
 * interval of 0, only the account. */
PsStatus ps_audit_islands(PsWorld *world, double interval);

#endif
