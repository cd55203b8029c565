/* One frame's work for the solvers, sorted by who does it. */
#ifndef PS_SOLVER_PROBLEM_H
#define PS_SOLVER_PROBLEM_H

#include "base/pool.h"
#include "bodies/energy_book.h"
#include "collision/contact.h"
#include "constraints/constraint.h"
#include "solver/settings.h"

/* Speed, in m/s at full scale, below which a contact counts as stuck and has its static friction.
 */
#define PS_STICKING_SPEED 0.01

typedef struct PsWork {
    PsConstraintList constraints;
    PsContactList contacts;
} PsWork;

/* A body's part in the iterative contacts on held bodies: see bridges.c. */
typedef struct PsBearing {
    double light_mass; /* kg, of the light loads that lie on it */
    uint32_t bearer;   /* a held body that it touches, or the world if none */
    bool is_squeezed;  /* it touches several */
    bool is_swept;     /* it is held, and the sweeps push it too */
} PsBearing;

/* Everything listed has at least one simulated body. */
typedef struct PsProblem {
    PsBodies *bodies;
    const PsSolverSettings *settings;
    PsCorrection contact_correction;
    double gravity; /* its size, m/s^2 */
    double step;    /* one substep, s */
    double time;    /* of the bodies' poses, in s since the last full collision pass */
    PsPool *pool;
    PsEnergyBook *book;
    bool bodies_bounced; /* an impact has displaced some body in this substep */

    PsConstraintList constraints; /* those of all three groups */
    PsWork iterative;
    PsWork direct;
    PsWork bridging; /* iterative, but on a dynamic body that direct work holds */
    PsWork
        automatic; /* also in those groups: `auto` joints, and such contacts as were just found */
    PsContactList soft; /* iterative, of soft materials, and not bridging: in none of the groups */
    uint64_t frame;
    /* The iterative solver's steady contacts, in the order of the world's list and null where one
     * has left. It is null itself from a full collision pass until they are packed. */
    const PsContactList *steady;

    PsConstraintList residents;   /* those of `iterative` that live in lanes */
    PsConstraintList row_work;    /* the rest of `iterative` */
    PsConstraintList stepped;     /* all of `constraints` but the residents */
    uint64_t constraints_version; /* changes whenever a list of constraints, or a row count, does */

    /* Islands in reduced coordinates are in none of the lists above: see tree/tree.h. */
    PS_ARRAY(bool) is_reduced;    /* by body, as far as it goes */
    PsIndexArray reduced;         /* those bodies */
    const PsIndexArray *drifting; /* the other moving ones */
    bool has_new_trees;           /* they were made anew for this sort */

    PS_ARRAY(PsPose) trial_poses; /* by body: scratch for whichever solver is running */
    PS_ARRAY(bool) held_directly; /* by body: all its joints are direct or bridging */
    PsIndexArray newly_held;      /* scratch */
    PS_ARRAY(PsBearing) bearings; /* by body, while there is direct work */
    bool has_swept_bearers;
} PsProblem;

/* m/s below which a contact has its static friction. Where a slip turns round within a substep, a
 * load that this friction can hold adds up to the second speed before the slip is next looked at.
 */
static inline double ps_sticking_speed(const PsProblem *problem, const PsContact *contact)
{
    return ps_max(PS_STICKING_SPEED * contact->scale,
                  (contact->static_friction - contact->friction) * problem->gravity *
                      problem->step);
}

static inline bool ps_is_reduced(const PsProblem *problem, uint32_t body)
{
    return body < problem->is_reduced.count && problem->is_reduced.items[body];
}

/* m. A slop that the scene states holds for every size. */
static inline double ps_contact_slop(const PsProblem *problem, const PsContact *contact)
{
    double stated = problem->settings->blocks[PS_CONTACT_BLOCK].correction.slop[PS_LINEAR];
    return ps_is_set(stated) ? stated
                             : problem->contact_correction.slop[PS_LINEAR] * contact->scale;
}

/* In a walk along a list of contacts: whether this is the next of the steady ones, which nothing
 * between full passes changes. Reading it to find out would miss the cache. */
static inline bool ps_passes_steady_contact(const PsProblem *problem, size_t *next,
                                            const PsContact *contact)
{
    const PsContactList *steady = problem->steady;
    while (*next < steady->count && !steady->items[*next])
        ++*next;
    bool is_steady = *next < steady->count && steady->items[*next] == contact;
    *next += is_steady;
    return is_steady;
}

/* N/m of each point, by its materials or else by the direct solver's setting; infinite if rigid. */
static inline double ps_contact_stiffness(const PsProblem *problem, const PsContact *contact)
{
    if (contact->is_soft)
        return contact->stiffness;
    return contact->solver == PS_SOLVER_DIRECT ? problem->settings->direct.contact_stiffness
                                               : (double)INFINITY;
}

/* Who solves `auto` work on these bodies in this frame. */
PsSolverType ps_chosen_solver(const PsProblem *problem, const uint32_t bodies[], int count);

/* s: for how long from now a phase looks at the motion. */
static inline double ps_phase_duration(const PsProblem *problem, PsPhase phase)
{
    return phase == PS_PHASE_POSITION ? problem->step : 0;
}

/* Sorts the contacts and `candidates` into the groups. `changed` says that the candidates or the
 * bodies' types differ from the last call's. */
PsStatus ps_problem_sort(PsProblem *problem, const PsConstraintList *candidates, bool changed,
                         const PsContactList *contacts);

void ps_problem_free(PsProblem *problem);

#endif
