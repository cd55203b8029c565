/* Bodies that land on loose ones: see world/impacts/landings.c. Private to collision/contacts/. */
#ifndef PS_COLLISION_CONTACTS_LANDINGS_H
#define PS_COLLISION_CONTACTS_LANDINGS_H

#include "collision/contacts/speculative.h"

/* m: how far a landing must close in the query's time. */
static inline double ps_query_least_landing(const PsPairQuery *query)
{
    return PS_LANDING_FALL * query->gravity * query->pass->substep * query->duration;
}

/* Whether one of two loose bodies strikes the other, which does not give way, outside a heap. */
bool ps_is_landing(const PsCollision *collision, const PsPairQuery *query,
                   const PsManifold *manifold);

#endif
