/* One convex part of a shape, placed in the frame in which a pair is worked out. */
#ifndef PS_COLLISION_NARROW_CONVEX_H
#define PS_COLLISION_NARROW_CONVEX_H

#include "collision/narrow/patch.h"
#include "geometry/hull.h"

typedef enum PsConvexKind {
    PS_CONVEX_POINT,
    PS_CONVEX_SEGMENT, /* along y */
    PS_CONVEX_BOX,
    PS_CONVEX_CYLINDER, /* along y */
    PS_CONVEX_HULL,
    PS_CONVEX_TRIANGLE,
    PS_CONVEX_HALF_SPACE, /* only ever the first of a pair */
} PsConvexKind;

/* A core, thickened by `rounding`. */
typedef struct PsConvex {
    PsConvexKind kind;
    uint32_t index; /* among the parts of its shape */
    PsMat3 rotation;
    PsVec3 position;
    PsVec3 half; /* of the core's size; a cylinder's radius is x */
    double rounding;
    const PsHull *hull;
    PsVec3 corners[3]; /* triangle: already placed */
    PsVec3 normal;     /* triangle, half-space: already placed */
} PsConvex;

/* For a shape without parts. */
PsConvex ps_convex_of(const PsGeometry *geometry, PsPose pose);
PsConvex ps_convex_triangle(const PsVec3 corners[3], uint32_t index);
void ps_convex_move(PsConvex *convex, const PsMat3 *rotation, PsVec3 position);

/* The point of the core that lies farthest along a direction. */
PsVec3 ps_convex_support(const PsConvex *convex, PsVec3 direction);

/* A point well inside. */
PsVec3 ps_convex_center(const PsConvex *convex);

/* About how far the core reaches from its centre. */
double ps_convex_reach(const PsConvex *convex);
PsBounds ps_convex_bounds(const PsConvex *convex);

/* False when the signed distance is above `limit`. If the first is a box, the frame is its own. */
bool ps_convex_nearest(const PsConvex *a, const PsConvex *b, double limit, PsNearest *nearest);

/* The patch around the nearest points, with at most four points. */
void ps_convex_patch(const PsConvex *a, const PsConvex *b, const PsNearest *nearest, double margin,
                     PsPatch *patch);

/* Both steps; the patch is empty when the parts are more than `margin` apart. */
void ps_convex_touch(const PsConvex *a, const PsConvex *b, double margin, PsPatch *patch);

#endif
