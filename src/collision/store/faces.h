/* Where friction acts on a face. The points of a contact lie on its outline, but the load is spread
 * over all that they enclose. Friction at the outline would brake a spin up to twice as hard. */
#ifndef PS_COLLISION_STORE_FACES_H
#define PS_COLLISION_STORE_FACES_H

#include "collision/state.h"

/* The mean distance of an evenly pressed figure from its centre, over that of its ends, corners or
 * rim. Other rectangles lie between the line and the square. */
#define PS_LINE_SHARE 0.5F
#define PS_SQUARE_SHARE 0.5411F
#define PS_DISC_SHARE 0.6667F

/* A shape of many pieces may stand on feet or on a ring, so its points count as they are. */
static inline float ps_face_share(const PsCollider *a, const PsCollider *b, uint32_t point_count)
{
    if (point_count == 1)
        return 1;
    const PsShapeType *first = ps_collider_type(a), *second = ps_collider_type(b);
    if (first->structure == PS_CONVEX_PARTS || second->structure == PS_CONVEX_PARTS)
        return 1;
    if (point_count == 2)
        return PS_LINE_SHARE;
    return (a->radius < b->radius ? first : second)->has_rims ? PS_DISC_SHARE : PS_SQUARE_SHARE;
}

#endif
