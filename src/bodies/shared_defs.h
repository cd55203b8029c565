/* Bodies that are made one after another from equal definitions hold one copy of them, and those
 * that differ in other ways still hold one copy of equal shapes. A large scene is mostly repeats.
 */
#ifndef PS_BODIES_SHARED_DEFS_H
#define PS_BODIES_SHARED_DEFS_H

#include "bodies/body_def.h"

/* What a slot without a body holds. It needs no release, but bears one. */
extern const PsBodyDef ps_vacant_def;

/* Gives a copy of `def` and its shapes without name, pose or velocities; null if memory ran
 * out. `neighbour` is such a copy, or the vacant one, and is shared if it is equal. */
const PsBodyDef *ps_def_hold(const PsBodyDef *def, const PsBodyDef *neighbour);

/* One more hold of what ps_def_hold gave, which may be for another world. */
void ps_def_share(const PsBodyDef *def);
void ps_def_release(const PsBodyDef *def);

#endif
