/* One of the direct solver's separate problems, and the stages that solve it.
 *
 * An island holds direct work and the bridging work on its bodies. Between phases it keeps only
 * what can be made again, to the bit, from the bodies, rows and contacts.
 *
 * Private to solver/direct/. */
#ifndef PS_SOLVER_DIRECT_ISLAND_H
#define PS_SOLVER_DIRECT_ISLAND_H

#include "constraints/load_friction.h"
#include "solver/direct/anderson.h"
#include "solver/direct/direct.h"
#include "solver/direct/system.h"
#include "solver/direct/tolerances.h"

enum {
    PS_SIDEWAYS_ROWS = 2,
    PS_FRICTION_ROWS = 2,
    PS_ROLLING_ROWS = 3,
    PS_MOST_CONTACT_ROWS = PS_MOST_CONTACT_POINTS * (1 + PS_FRICTION_ROWS) + PS_ROLLING_ROWS,
    PS_CONDENSED_ROWS = 6,
};

/* How a row enters the linear system. */
typedef enum PsRowMode {
    PS_MODE_EQUALITY, /* it has no bounds */
    PS_MODE_FREE,     /* as an equation, while its impulse stays within its bounds */
    PS_MODE_CLAMPED,  /* not at all, while it presses against the bound that its impulse is at */
    PS_MODE_ADMM,     /* with a penalty that draws its impulse into its bounds, by ADMM */
    PS_MODE_VOID,     /* never: it can move nothing */
} PsRowMode;

/* J v + remainder + (compliance + regularisation) impulse - target is the row's residual. It is
 * 0 unless the impulse is at a bound. The remainder is the true motion less J v of the island's
 * bodies. */
typedef struct PsIslandRow {
    double target, compliance, lower, upper;
    double carried; /* the motion that bodies outside the island make */
    double warm_impulse;
    double regularization, penalty; /* both m/s per N s */
    double yield; /* the motion that the regularisation let pass in the last attempt */
    uint8_t coordinate;
    uint8_t kind; /* a PsMotionKind */
    uint8_t mode; /* a PsRowMode */
    uint8_t mode_changes;
    bool is_clear; /* a joint's row whose law asked for no impulse in the best pass */
} PsIslandRow;

/* A constraint's block has its rows that are not idle, then any sideways rows. */
typedef struct PsConstraintBlock {
    PsConstraint *constraint;
    uint32_t own_row_count;
    uint32_t sources;  /* a bit for each of the constraint's rows that is among them */
    bool counts_turns; /* some coordinate of it is periodic */
    double force;      /* N: what its inertia is to be set for */
    double softness;   /* of the present phase; the constraint remembers that of the last */
    double spin_scale; /* of the sideways speed, after the sideways mass has grown */
    PsLoadSearch load_search;
} PsConstraintBlock;

/* A contact's block has a normal row and any friction rows for each point that takes part, then
 * any rolling rows. */
typedef struct PsContactBlock {
    PsContact *contact;
    uint32_t point_count, rows_per_point;
    bool rolls;
    uint8_t points[PS_MOST_CONTACT_POINTS];
    double friction[PS_MOST_CONTACT_POINTS];
    PsVec3 tangents[PS_FRICTION_ROWS];
    PsVec3 shifts[PS_MOST_CONTACT_POINTS]; /* from each of the contact's points to its friction */
} PsContactBlock;

/* A contact as the linear system sees it: see condensation.c. */
typedef struct PsCondensed {
    uint32_t first_row, span; /* of its block */
    uint32_t row_count, rank;
    uint32_t rows[PS_MOST_CONTACT_ROWS]; /* those of the block that are in the system */
    double scales[PS_MOST_CONTACT_ROWS]; /* D^-1/2 */
    double basis[PS_CONDENSED_ROWS][PS_MOST_CONTACT_ROWS];
    double speeds[PS_MOST_CONTACT_ROWS]; /* scaled, during a substitution */
} PsCondensed;

typedef struct PsIslandBody {
    uint32_t index;
    PsVelocity free;     /* with none of the island's impulses */
    PsVelocity unkicked; /* before the half kick of the present phase */
    double stiffness;    /* N m/rad with which the tension of its joints turns it */
    bool is_thin;        /* only its least moment is too small for that */
} PsIslandBody;

typedef struct PsIsland {
    PS_ARRAY(PsIslandBody) bodies;
    PS_ARRAY(PsConstraintBlock) constraints;
    PS_ARRAY(PsContactBlock) contacts;
    bool has_bridges, has_links, has_direct_contacts;
    bool is_swept;     /* the iterative solver pushes some of its bodies too */
    bool was_softened; /* some constraint remembers a softness */
    bool is_stretched; /* so far, by the last position phase, that position correction must mend it
                        */

    /* The scales of the present substep: see check.c. */
    double mass, size; /* kg of all the bodies, and m of a typical one */
    double mean_speed; /* m/s, the root of the mean square by mass */
    double speed;      /* m/s: the unit of the tolerances on bounded rows */

    /* The present phase. The blocks are those of the constraints, then those of the contacts. */
    PS_ARRAY(PsRowBlock) blocks;
    PS_ARRAY(PsIslandRow) rows;
    PS_ARRAY(PsJacobian) jacobians;
    PS_ARRAY(PsVelocity) responses, velocities;
    PS_ARRAY(PsInverseMass) masses;
    PsDoubleArray weights;  /* by row: J M^-1 J^T */
    PsDoubleArray impulses; /* by row, then ADMM's splits */
    uint32_t row_count, jacobian_count;
    bool has_bounds, has_sideways_rows, has_load_friction;
    bool moved;               /* Jacobians or masses have changed since the last factorisation */
    bool has_factor_of_frame; /* the statistics have counted one in this frame */
    PS_ARRAY(PsCondensed) condensed;
    PS_ARRAY(PsRowBlock) condensed_blocks;
    PsSystem system;

    /* Of the last call. */
    PsDirectStats stats;
    PsDirectTrouble trouble;
    PsStatus status;
} PsIsland;

/* A thread's working memory. */
typedef struct PsIslandScratch {
    PsAnderson anderson;
    PsDoubleArray vectors;
    PsIndexArray boxed;
} PsIslandScratch;

typedef struct PsIslandTask {
    PsIsland *island;
    const PsProblem *problem;
    PsPhase phase;
    const uint32_t *slots; /* by body: its place in its island, or PS_NONE if it is not simulated */
    PsIslandScratch *scratch;
    bool starts_frame; /* this is its first substep */
} PsIslandTask;

static inline PsBody *ps_task_body(const PsIslandTask *task, uint32_t index)
{
    return &task->problem->bodies->states.items[index];
}

/* The time over which a row's motion makes its change of value. */
static inline double ps_task_duration(const PsIslandTask *task)
{
    return task->phase == PS_PHASE_STABILIZE ? 1 : task->problem->step;
}

/* Turns a row's motion into that of a point, so that angles and lengths can be compared. */
static inline double ps_row_lever(const PsIsland *island, const PsIslandRow *row)
{
    return row->kind == PS_ANGULAR ? island->size : 1;
}

PS_INLINE void ps_island_look_ahead(const PsIsland *island, size_t index, unsigned parts)
{
    const PsConstraintBlock *entry = &island->constraints.items[index];
    if (index + 2 * PS_CONSTRAINT_LEAD < island->constraints.count)
        ps_constraint_prefetch(entry[PS_CONSTRAINT_LEAD].constraint,
                               entry[2 * PS_CONSTRAINT_LEAD].constraint, parts);
}

/* rows.c: between the island's rows and the constraints and contacts. */

/* Makes room for the most rows that the island's members can have. */
PsStatus ps_island_reserve(PsIsland *island);

/* Builds the rows of the phase, whose warm impulses are those last solved for. */
void ps_island_gather(const PsIslandTask *task);

/* Gives the impulses to the constraints and contacts. */
void ps_island_scatter(const PsIslandTask *task);

/* Bounds friction by the loads just solved for. True if the island must be solved again. */
bool ps_island_revise_friction(const PsIslandTask *task, bool is_first_round);

/* products.c */

/* Sets `responses` and `weights` from the Jacobians and masses. */
void ps_island_find_responses(PsIsland *island);

/* Sets `velocities` to the free ones, or to those plus the response to the impulses. */
void ps_island_release_bodies(PsIsland *island);
void ps_island_apply(PsIsland *island);

/* J v, by row. */
void ps_island_find_speeds(const PsIsland *island, double *speeds);

/* condensation.c. Both calls use their first vector as working room on the rows of contacts. */

/* Of J M^-1 J^T + diagonal. An infinite entry leaves its row out. */
PsStatus ps_island_factorize(PsIsland *island, double *diagonal, PsBackend backend);
void ps_island_substitute(PsIsland *island, double *speeds, double *impulses);

/* contact_rows.c */

void ps_contact_block_gather(const PsIslandTask *task, PsContactBlock *entry, PsRowBlock *block);
void ps_contact_block_scatter(const PsContactBlock *entry, const double *impulses);

/* Moves a block's impulses to the nearest that Coulomb's law allows. */
void ps_contact_block_project(const PsContactBlock *entry, double *impulses);

/* Whether post-stabilization has any overlap to remove here. */
bool ps_contact_needs_stabilizing(const PsIslandTask *task, const PsContact *contact);

/* iteration.c */

/* How far an island has had to give way in a phase. Zeroed, it is the problem as it stands. */
typedef struct PsConcessions {
    bool has_soft_joints; /* their blocks say how soft */
    double contact_softness;
    int inertia_rounds;
    bool met_contradiction;
    /* The last impulses have led the passes astray, so they start from none. No answer is then kept
     * that is further from the laws than doing nothing. */
    bool is_cold;
} PsConcessions;

/* The largest of the rows that are solved as equations, and of the others. In m/s, or in
 * stabilizing in m. */
typedef struct PsResiduals {
    double equations, bounded;
} PsResiduals;

typedef enum PsVerdict {
    PS_SOUND,
    PS_BOUNDS_MISSED, /* a contact, limit, motor or brake is off its law, or makes energy */
    PS_JOINTS_OPEN,   /* the joints' equations have no root near, or only one that makes energy */
    PS_OVERSTRAINED,  /* they have one only with impulses that cancel each other */
} PsVerdict;

typedef struct PsIslandOutcome {
    PsVerdict verdict;
    PsResiduals residuals;
    double first_residual;
    double joint_yield, contact_yield; /* the most motion that a row's softness let pass */
} PsIslandOutcome;

/* Finds `impulses` and `velocities`, which in stabilizing are displacements, for the gathered
 * rows, or the best that it can, and checks them. */
PsStatus ps_island_iterate(const PsIslandTask *task, const PsConcessions *made,
                           PsIslandOutcome *outcome);

/* check.c */

/* After the first kick of a substep. */
void ps_island_find_scales(const PsIslandTask *task);

/* Whether its contacts are all iterative ones, which get a budget of passes. */
static inline bool ps_island_is_budgeted(const PsIsland *island)
{
    return island->contacts.count > 0 && !island->has_direct_contacts;
}

/* The residuals that a sound answer may have. */
PsResiduals ps_island_allowance(const PsIslandTask *task);

/* Whether a block is among those that yield the most. */
bool ps_island_is_culprit(const PsIsland *island, size_t block, const PsIslandOutcome *outcome);

/* The gravest trouble of a phase is kept. The second call names the rows that yield. */
void ps_island_note_trouble(PsIsland *island, PsTroubleKind kind, double size);
void ps_island_note_yield(const PsIslandTask *task, const PsIslandOutcome *outcome,
                          PsTroubleKind kind);

/* geometric_stiffness.c: added inertia, which keeps sideways modes slower than the step. */

/* The kinetic energy that the body has at `velocity`, with the inertia that was added to it. */
double ps_island_body_energy(const PsBody *body, const PsVelocity *velocity);

/* The kinetic energy, in J, that added inertia holds in the bodies that turn by over `least_turn`
 * in a substep; 0 if that is too small a share of the island's to change its motion. */
double ps_island_notable_added_energy(const PsIslandTask *task, double least_turn);

/* Remembers the joints' forces after a position phase. */
void ps_island_note_forces(const PsIslandTask *task, bool again);

/* Takes a multiple of the last forces at face value, spike or not. */
void ps_island_assume_peak_forces(const PsIslandTask *task, double factor);

/* Whether the forces noted ask for more inertia than some body or link has of its own. */
bool ps_island_is_taut(const PsIslandTask *task);

/* Sets the inertia for the forces noted, after it has decayed by `decay`. */
void ps_island_add_inertia(const PsIslandTask *task, double decay);

/* island.c */

PsStatus ps_island_warm_start(const PsIslandTask *task);
PsStatus ps_island_solve(const PsIslandTask *task);
PsStatus ps_island_stabilize(const PsIslandTask *task);
void ps_island_free(PsIsland *island);

#endif
