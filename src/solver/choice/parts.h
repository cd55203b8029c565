/* What the files of this folder share. Private to solver/choice/. */
#ifndef PS_SOLVER_CHOICE_PARTS_H
#define PS_SOLVER_CHOICE_PARTS_H

#include "solver/choice/choice.h"
#include "solver/choice/tolerances.h"

/* The lower body can bear the upper. A joint makes one each way. */
typedef struct PsSupport {
    uint32_t lower, upper;
    uint32_t next_above, next_below; /* the next of that lower body, and of that upper one */
    bool is_joint;
} PsSupport;

/* One of a body's contacts. */
typedef struct PsNeighbour {
    const PsContact *contact;
    uint32_t next;
} PsNeighbour;

/* What a body has to pass on. Lists and levels count from 1, so that a zeroed one is empty. */
typedef struct PsBurden {
    double carried_mass, loose_bodies; /* kg, and how many bodies of it rest on contacts */
    uint32_t first_above, first_below, first_neighbour;
    uint32_t level; /* supports from the ground */
    bool is_auto, is_jointed, touches_jointed;
    bool is_struck;           /* it is about to pass on a heavy body's blow */
    bool is_in_crowd;         /* as far as that has been looked into */
    bool is_anchored;         /* joints lead from it to the ground */
    bool is_in_loop;          /* joints and contacts lead from it to the ground by two ways */
    double driven_mass;       /* kg: the most that it may have to move along such a loop */
    double heaviest_in_loops; /* kg, at the root of a mechanism */

    /* Of the impulses that its joints and contacts last gave it: their sum, and the sum of their
     * squares in the metric of its inverse mass. */
    PsVelocity impulse;
    double squares;
} PsBurden;

typedef struct PsRoot {
    double mass;
    uint32_t body;
} PsRoot;

/* Loose bodies that touch, or are about to. */
typedef struct PsHeap {
    double count, log_masses;
} PsHeap;

struct PsChoiceOfSolver {
    PS_ARRAY(PsBurden) burdens; /* by body */
    PS_ARRAY(PsSupport) supports;
    PS_ARRAY(PsNeighbour) neighbours; /* listed only if there is a blow */
    PsIndexArray order;               /* bodies, from the ground up */
    PS_ARRAY(PsRoot) roots;
    PsIndexArray mechanisms; /* by body: a forest of those that `auto` joints join */
    PsIndexArray heap_roots; /* the same for heaps; like the next, made only when needed */
    PS_ARRAY(PsHeap) heaps;  /* by root; empty until then */
};

/* Once `is_jointed` is known: sets each burden's `carried_mass` and `loose_bodies`. */
PsStatus ps_trace_load_paths(PsChoiceOfSolver *choice, const PsProblem *problem, PsVec3 gravity);

/* After that, and with `mechanisms`: sets `driven_mass`. */
void ps_weigh_loops(PsChoiceOfSolver *choice, const PsProblem *problem);

/* After ps_trace_load_paths: sets `is_struck`. */
PsStatus ps_foresee_blows(PsChoiceOfSolver *choice, const PsProblem *problem, double gravity);

/* Once `is_jointed` is known. */
PsStatus ps_find_heaps(PsChoiceOfSolver *choice, const PsProblem *problem);

/* After that: kg, of the body's heap, or 0 if it is in none that is large. */
double ps_typical_mass(PsChoiceOfSolver *choice, uint32_t body);

/* m: that of the solid block with the same inertia. A particle has nothing to sink through. */
double ps_thickness_of(const PsBody *body);

/* Sets each burden's `impulse`, `squares` and the flags about joints. */
void ps_sum_opposed_loads(PsChoiceOfSolver *choice, const PsProblem *problem);

/* m: the body's give under them. */
double ps_opposed_give(const PsBurden *burden, const PsBody *body, double step);

#endif
