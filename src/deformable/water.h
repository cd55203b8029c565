/* The water that presses on the outside of a skin that holds gas. */
#ifndef PS_DEFORMABLE_WATER_H
#define PS_DEFORMABLE_WATER_H

#include "deformable/soft_body.h"

typedef struct PsImmersion {
    double volume; /* m^3 that the skin encloses below the level */
    double energy; /* J: the work of pushing the water out of that */
} PsImmersion;

PsImmersion ps_water_immersion(const PsSoftBody *item, const PsSkinWater *water);

/* Adds the push of the item's waters at these positions, which is the gradient of that energy. */
void ps_water_push(const PsSoftBody *item, const PsVec3 *positions, PsVec3 *forces);

/* J that the item's waters have given it since they were listed. */
double ps_water_work(const PsSoftBody *item);

#endif
