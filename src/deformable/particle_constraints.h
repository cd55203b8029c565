/* Links, bends, pins and stitches in the general form that both solvers take. */
#ifndef PS_DEFORMABLE_PARTICLE_CONSTRAINTS_H
#define PS_DEFORMABLE_PARTICLE_CONSTRAINTS_H

#include "solver/links.h"
#include "solver/settings.h"

/* Each is for free(), and null when memory runs out. Give it its law, then restart it. */
PsConstraint *ps_link_constraint(const uint32_t bodies[2]);
PsConstraint *ps_bend_constraint(const PsBend *bend);

/* Holds a particle at a point of another body. */
PsConstraint *ps_tie_constraint(uint32_t body, uint32_t particle);

/* These follow the correction settings of distance joints, and the direct solver's caps. */
void ps_link_set_law(PsConstraint *constraint, const PsLink *link,
                     const PsSolverSettings *settings);
void ps_bend_set_law(PsConstraint *constraint, const PsBend *bend);

/* These follow those of ball joints. `arm` is from the body's centre of mass, in its axes. */
void ps_tie_set_law(PsConstraint *constraint, PsVec3 arm, double stiffness, PsSolverType solver,
                    const PsSolverSettings *settings);

/* Takes up the law's scale for the coming substep. */
void ps_link_follow_scale(PsConstraint *constraint, const PsLink *link,
                          const PsSolverSettings *settings);

#endif
