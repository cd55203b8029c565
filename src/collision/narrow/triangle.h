/* A convex part against one triangle of a mesh, such that the seams between triangles are not
 * felt. Both sides of a triangle collide. */
#ifndef PS_COLLISION_NARROW_TRIANGLE_H
#define PS_COLLISION_NARROW_TRIANGLE_H

#include "collision/narrow/convex.h"
#include "geometry/mesh.h"

/* Whether a normal, in the mesh's frame, comes from an edge or corner that the neighbouring
 * triangles cover, so that the surface as a whole has no such normal there. */
bool ps_is_seam_normal(const PsMesh *mesh, const PsConvex *triangle, PsVec3 normal);

/* The patch is empty when there is no contact within the margin. `seam` is set only if a seam's
 * contact was left out. */
PsFooting ps_touch_triangle(const PsMesh *mesh, const PsConvex *triangle, const PsConvex *guest,
                            double margin, PsPatch *patch, PsNearest *seam);

#endif
