/* The state of one attempt at an island, shared by the loop and the choice of modes. */
#ifndef PS_SOLVER_DIRECT_ITERATE_H
#define PS_SOLVER_DIRECT_ITERATE_H

#include "solver/direct/island.h"

/* The vectors are indexed by row. */
typedef struct PsIterate {
    const PsIslandTask *task;
    PsIsland *island;
    PsIslandRow *rows;
    uint32_t count;
    double *impulses;
    double *splits; /* ADMM's: an allowed impulse, less the excess it goes with over the penalty */
    double *excess;
    double *misses;  /* how far each row is from its law, as a speed */
    double *allowed; /* room for projected impulses */
    double *weights; /* J M^-1 J^T + compliance, made equal within a disc of friction */
    double *diagonal;
    int release_count;
} PsIterate;

/* Moves every impulse to the nearest within its bounds. */
void ps_iterate_project(const PsIterate *iterate, double *impulses);

/* Chooses the bounded rows' first modes, from the warm impulses and their excess. */
void ps_iterate_choose_modes(PsIterate *iterate);

/* Each of these says whether it changed the linear system. */

/* Lets pinned rows that miss their law by more than `tolerance` move. */
bool ps_iterate_release(PsIterate *iterate, double tolerance);

/* Pins the firm rows whose impulses have left their bounds. */
bool ps_iterate_pin(PsIterate *iterate);

/* Suits the penalties to the present impulses, if any is far off. */
bool ps_iterate_retune(PsIterate *iterate);

#endif
