/* The nearest points of two pieces, several times faster than for any two convex parts. */
#ifndef PS_COLLISION_NARROW_SOLID_PIECE_DISTANCE_H
#define PS_COLLISION_NARROW_SOLID_PIECE_DISTANCE_H

#include "collision/narrow/solid/passing.h"

/* m. The finer resolution of two solids; 0 if either shape is not one. */
static inline double ps_shared_resolution(const PsGeometry *a, const PsGeometry *b)
{
    return a->solid && b->solid ? ps_min(a->solid->resolution, b->solid->resolution) : 0;
}

/* As ps_convex_nearest, with the first part in its own frame, and with their shapes' shared
 * resolution. It may also give false for parts that are out of `reach`, which may be null. */
bool ps_pieces_nearest(const PsConvex *a, const PsConvex *b, double limit, const PsReach *reach,
                       double resolution, PsNearest *nearest);

#endif
