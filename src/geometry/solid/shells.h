/* What a closed surface encloses: the points that it winds around, either way. So a shell within
 * another is a hollow if it faces the other way, and shells that overlap make one solid.
 *
 * Private to geometry/solid/. */
#ifndef PS_GEOMETRY_SOLID_SHELLS_H
#define PS_GEOMETRY_SOLID_SHELLS_H

#include "geometry/solid/cell.h"
#include "geometry/solid/closing.h"

typedef struct PsShells {
    const PsClosedSurface *closed;
    PsMesh mesh; /* in which triangle i of `closed` has the vertices 3 i to 3 i + 2 */
    double resolution;
} PsShells;

/* `closed` has at least one triangle. It and the arena must outlive the shells. */
PsStatus ps_shells_prepare(PsArena *arena, const PsClosedSurface *closed, double resolution,
                           PsShells *shells);

bool ps_shells_enclose(const PsShells *shells, PsVec3 point);

/* Whether the point is enclosed, or within `reach` of the surface. */
bool ps_shells_are_near(const PsShells *shells, PsVec3 point, double reach);

/* Adds the triangles that part the inside from the outside, facing out. Where two shells cross,
 * their triangles share no edge, so the valleys there are added to `junctions`. */
PsStatus ps_shells_find_boundary(const PsShells *shells, PsPolygons *boundary,
                                 PsCreaseArray *junctions);

#endif
