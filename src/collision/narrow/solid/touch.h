/* The manifolds of a pair with a solid. */
#ifndef PS_COLLISION_NARROW_SOLID_TOUCH_H
#define PS_COLLISION_NARROW_SOLID_TOUCH_H

#include "collision/narrow/parts.h"
#include "collision/narrow/solid/passing.h"

/* Appends them, as ps_collide does. `passing` may be null, unless the host is a plane. It has the
 * pair's shapes in the order in which they were paired up. */
PsStatus ps_touch_pieces(const PsPair *pair, double margin, PsPassing *passing,
                         PsManifoldArray *manifolds);

/* As ps_collide, but without the contacts of a solid's pieces that will only pass each other. */
PsStatus ps_collide_passing(PsPassing *passing, double margin, PsNarrowCache *cache,
                            PsManifoldArray *manifolds);

#endif
