/* The corners that a blow may bring down. Private to collision/contacts/. */
#ifndef PS_COLLISION_CONTACTS_TILTING_H
#define PS_COLLISION_CONTACTS_TILTING_H

#include "collision/contacts/speculative.h"
#include "collision/tolerances.h"

/* Whether one substep closes the pair by more than its thinner shape is thick. */
static inline bool ps_query_is_violent(const PsPairQuery *query)
{
    return query->motion * query->pass->substep > PS_VIOLENT_MOTION * query->size * query->duration;
}

/* A thin hull that rolls on a broad face needs less, since it may have more corners near that face
 * than a manifold has points. */
static inline bool ps_query_may_tilt(const PsPairQuery *query)
{
    if (query->motion <= PS_TILTING_MOTION * query->size)
        return false;
    int side = ps_query_smaller_side(query);
    const PsCollider *guest = query->colliders[side], *host = query->colliders[1 - side];
    return ps_query_is_violent(query) ||
           (guest->type == PS_CONVEX && guest->radius > PS_THIN_HULL * query->size &&
            host->radius > PS_BROAD_HOST * guest->radius);
}

/* For a pair with one manifold: adds a second with those corners, if there are any. */
PsStatus ps_add_tilting_corners(const PsPairQuery *query, PsManifoldArray *manifolds);

#endif
