/* A load that passes from one facet to the next, as shapes roll or slide. */
#ifndef PS_COLLISION_CONTACTS_HANDOVER_H
#define PS_COLLISION_CONTACTS_HANDOVER_H

#include "collision/contacts/speculative.h"

/* The manifolds are the pair's new ones, and its patches still the old. If a load will change
 * facets, the pair is marked as followed and the query is cut down to one substep and gets its
 * `lasting_share`. */
void ps_foresee_handover(PsPairQuery *query, PsProxyPair *pair, const PsManifoldArray *manifolds);

/* Gives the contact of one of the manifolds the mean Jacobian of the load that it takes over. */
void ps_take_over_load(const PsPairQuery *query, const PsManifoldArray *all,
                       const PsManifold *manifold, PsContactPatch *patch);

/* The manifold that will have the load of `bearer` at the end, which may be the same. Sweeps are
 * slow to move a load between rows that are nearly alike, so they had better start there. */
size_t ps_heir_of_load(const PsPairQuery *query, const PsManifoldArray *all, size_t bearer);

#endif
