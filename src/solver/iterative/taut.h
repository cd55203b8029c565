/* Steadies bodies that iterative joints pull taut; see ps_body_steady. */
#ifndef PS_SOLVER_ITERATIVE_TAUT_H
#define PS_SOLVER_ITERATIVE_TAUT_H

#include "solver/problem.h"

/* Before the position phase. `bodies` are those of the iterative constraints, and `stiffnesses` is
 * scratch with room for every body. Gives true if any inertia changed. */
bool ps_steady_taut_bodies(const PsProblem *problem, const PsIndexArray *bodies,
                           double stiffnesses[]);

#endif
