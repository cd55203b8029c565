/* Collision detection for one world: the broad phase, the pairs and their contacts. */
#ifndef PS_COLLISION_COLLISION_H
#define PS_COLLISION_COLLISION_H

#include "base/archive.h"
#include "base/pool.h"
#include "collision/contact.h"

typedef struct PsCollision PsCollision;

PsStatus ps_collision_create(PsCollision **collision);
void ps_collision_destroy(PsCollision *collision);

PsStatus ps_collision_add_body(PsCollision *collision, const PsBodies *bodies, uint32_t body);

/* Call these while the body is still in `bodies`, and after its definition or pose was set. */
void ps_collision_remove_body(PsCollision *collision, const PsBodies *bodies, uint32_t body);
PsStatus ps_collision_change_body(PsCollision *collision, const PsBodies *bodies, uint32_t body);

/* Two bodies pass through each other until every exclusion of the pair has been lifted. */
PsStatus ps_collision_exclude(PsCollision *collision, uint32_t a, uint32_t b);
void ps_collision_lift_exclusion(PsCollision *collision, uint32_t a, uint32_t b);

typedef struct PsCollisionPass {
    double duration;  /* s for which the contacts must serve */
    double tolerance; /* m */
    PsVec3 gravity;
    PsSolverType default_solver;
    bool direct_enabled;
    bool starts_frame;
    PsPool *pool;
} PsCollisionPass;

/* Finds the contacts at the present poses, and zeroes each moving body's `travel` and `turn`. */
PsStatus ps_collision_update(PsCollision *collision, PsBodies *bodies, const PsCollisionPass *pass);

/* Those with at least one point, sleeping ones included, in an order that no thread count changes.
 * The pointers hold until the next update or change. */
const PsContactList *ps_collision_contacts(const PsCollision *collision);

void ps_collision_archive(PsCollision *collision, const PsBodies *bodies, PsArchive *archive);

#endif
