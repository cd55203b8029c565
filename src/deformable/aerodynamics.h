/* Drag and lift on a cloth's triangles. */
#ifndef PS_DEFORMABLE_AERODYNAMICS_H
#define PS_DEFORMABLE_AERODYNAMICS_H

#include "deformable/soft_body.h"

bool ps_aerodynamics_act(const PsAerodynamics *air);

/* Adds the air's push to the item's `fluid`, which must have an entry for each particle. */
void ps_aerodynamics_load(PsSoftBody *item, PsVec3 wind, double step);

#endif
