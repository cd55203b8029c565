/* The manifolds that two moving shapes need for one pass. */
#ifndef PS_COLLISION_ENCOUNTER_H
#define PS_COLLISION_ENCOUNTER_H

#include "collision/state.h"

typedef struct PsEncounter {
    const PsCollisionPass *pass;
    const PsCollider *colliders[2];
    const PsBody *bodies[2];
    double fall;   /* s^2: times gravity, how far the pass may let one drop on the other */
    double motion; /* m: the most that their velocities bring them closer in the pass */
    double size;   /* m: the smaller inner radius */
    double margin; /* m: farther apart than this, they cannot come within the tolerance */
} PsEncounter;

/* Completes an encounter that has its pass, colliders and bodies. */
static inline void ps_encounter_measure(PsEncounter *encounter, double gravity)
{
    const PsCollider *a = encounter->colliders[0], *b = encounter->colliders[1];
    const PsBody *first = encounter->bodies[0], *second = encounter->bodies[1];
    double duration = encounter->pass->duration;
    double scale = ps_max(fabs(first->gravity_scale), fabs(second->gravity_scale));
    encounter->fall = scale * duration * duration / 2;
    double travel = ps_distance(first->velocity.linear, second->velocity.linear) * duration;
    encounter->motion = travel + a->spin + b->spin;
    encounter->size = a->inner_radius > 0 && b->inner_radius > 0
                          ? ps_min(a->inner_radius, b->inner_radius)
                          : ps_max(a->inner_radius, b->inner_radius);
    /* Either body may be stopped dead by a third while the other runs on. */
    double alone = ps_min(ps_max(a->travel, b->travel), encounter->size);
    encounter->margin = encounter->pass->tolerance + ps_max(travel, alone) + a->spin + b->spin +
                        encounter->fall * gravity;
}

/* Makes `manifolds` those of the pair, with offsets from the centres of mass, and with only the
 * points that can matter. Updates the pair's clearance and cache. */
PsStatus ps_encounter_find(const PsEncounter *encounter, PsProxyPair *pair,
                           PsManifoldArray *manifolds);

#endif
