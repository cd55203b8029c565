/* Force models, as the step sees them. */
#ifndef PS_DYNAMICS_FORCES_H
#define PS_DYNAMICS_FORCES_H

#include "dynamics/world.h"

PsStatus ps_forces_create(struct PsForces **forces);
void ps_forces_destroy(struct PsForces *forces);

PsStatus ps_forces_begin_frame(PsWorld *world, PsError *error);

/* Before each half kick: sets `force` and `torque` of the bodies that force models act on, and
 * zeroes those they have left. `world->time` is the substep's start in the position phase and its
 * end in the velocity phase, where velocities are still those of the drift. */
PsStatus ps_forces_apply(PsWorld *world, PsPhase phase, PsError *error);

/* The body is about to be removed. */
PsStatus ps_forces_forget_body(PsWorld *world, uint32_t body);

#endif
