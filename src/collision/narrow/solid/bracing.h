/* The points that a patch needs when its shapes tilt. A thin part that lands on its rim slaps down
 * within a substep, and the points that would carry it at rest are then the wrong ones. */
#ifndef PS_COLLISION_NARROW_SOLID_BRACING_H
#define PS_COLLISION_NARROW_SOLID_BRACING_H

#include "collision/narrow/solid/passing.h"

typedef struct PsBracing {
    const PsRelativeMotion *motion;
    PsPassing *passing;
} PsBracing;

/* As ps_patch_reduce, but it keeps the points that are deepest after any likely tilt. The context
 * is a PsBracing. */
void ps_patch_brace(const void *context, PsPatch *patch, double spacing);

/* The same. It also fills `spare` with the points that a push from a third body would call for,
 * which cannot take the place of those that bear a load. */
void ps_patch_brace_with_spare(const PsBracing *bracing, PsPatch *patch, double spacing,
                               PsPatch *spare);

/* The patch of a half-space and a hull, with the corners that such a tilt would bring down. */
void ps_touch_tilting_hull(const PsBracing *bracing, const PsConvex *plane, const PsConvex *hull,
                           double margin, PsPatch *patch);

#endif
