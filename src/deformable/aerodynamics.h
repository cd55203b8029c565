/* Drag and lift on a cloth's triangles. */
#ifndef PS_DEFORMABLE_AERODYNAMICS_H
#define PS_DEFORMABLE_AERODYNAMICS_H

#include "deformable/fabric.h"

bool ps_aerodynamics_act(const PsAerodynamics *air);

/* Gives the awake particles the air's impulse over `duration`. `scratch` is working memory. */
PsStatus ps_aerodynamics_push(const PsFabric *fabric, const PsAerodynamics *air, PsVec3 wind,
                              double duration, PsBody *bodies, PsVectorArray *scratch);

/* How much of that impulse the cap for light cloth lets through, from 0 to 1. */
double ps_aerodynamics_given_share(const PsFabric *fabric, const PsAerodynamics *air, PsVec3 wind,
                                   double duration, const PsBody *bodies);

#endif
