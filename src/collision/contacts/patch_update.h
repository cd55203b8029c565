/* The two ways to bring a pair's patches up to date. */
#ifndef PS_COLLISION_CONTACTS_PATCH_UPDATE_H
#define PS_COLLISION_CONTACTS_PATCH_UPDATE_H

#include "collision/contacts/speculative.h"

/* One thread's part in a pass. */
typedef struct PsPairUpdate {
    PsCollision *collision;
    const PsBodies *bodies;
    const PsCollisionPass *pass;
    double gravity; /* m/s^2 */
    PsWorker *worker;
} PsPairUpdate;

/* By the narrow phase. After the user has `changed` a shape, no patch is kept. */
PsStatus ps_patches_remake(const PsPairUpdate *update, PsPairQuery *query, PsProxyPair *pair,
                           bool changed);

/* By moving the old points along with the bodies. False, with nothing done, unless the shapes have
 * barely moved against each other. */
bool ps_patches_carry(const PsPairUpdate *update, const PsPairQuery *query, PsProxyPair *pair);

#endif
