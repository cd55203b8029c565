/* The seams between a solid's pieces. A piece's corner, edge or face is covered where a neighbour
 * holds it and rises above it along the contact's normal. The solid's surface has no such normal
 * there, so the contact is false. */
#ifndef PS_COLLISION_NARROW_SOLID_COVER_H
#define PS_COLLISION_NARROW_SOLID_COVER_H

#include "collision/narrow/parts.h"
#include "geometry/solid/solid.h"

/* A piece's farthest corner, edge or face along a direction. All is in the solid's frame. */
typedef struct PsSummit {
    const PsSolid *solid;
    const PsPiece *piece;
    PsVec3 outward;
    PsVec3 inner;    /* a point of it, off its border */
    uint32_t vertex; /* one of its corners */
    bool is_face;
} PsSummit;

/* `part` is a piece of the solid, and `outward` is in the frame that it is placed in. */
PsSummit ps_summit_of(const PsSolid *solid, const PsConvex *part, PsVec3 outward);

typedef struct PsCover {
    uint32_t piece; /* the neighbour; PS_NONE if the point is not covered */
    double slope;   /* about the sine of its rise */
} PsCover;

/* At a point of the summit, in the solid's frame. */
PsCover ps_cover_at(const PsSummit *summit, PsVec3 point);

static inline PsVec3 ps_in_solid_frame(const PsConvex *part, PsVec3 point)
{
    return ps_convex_local_direction(part, ps_subtract(point, part->position));
}

/* Whether the nearest points of two parts of these shapes lie on a seam of either. If so, that part
 * becomes the piece that covers it. */
bool ps_step_off_seam(const PsGeometry *const shapes[2], PsConvex parts[2],
                      const PsNearest *nearest);

#endif
