/* A convex polyhedron whose coplanar triangles are merged into polygons. */
#ifndef PS_GEOMETRY_HULL_H
#define PS_GEOMETRY_HULL_H

#include "base/arena.h"
#include "geometry/geometry.h"

typedef struct PsHullFace {
    PsVec3 normal;
    double offset;         /* dot(normal, point) on the face */
    uint32_t first, count; /* in `corners`, counter-clockwise from outside */
} PsHullFace;

/* A side of a triangle that leaves a vertex, and the face on its left. Diagonals count too: a face
 * is flat only within a tolerance, and a climb along its border alone could stop short. */
typedef struct PsHullEdge {
    uint32_t to, face;
} PsHullEdge;

/* Up to here, looking at every vertex is faster than walking along edges. */
enum { PS_FEW_HULL_VERTICES = 32 };

typedef struct PsHull {
    PsSurface surface;
    const PsHullFace *faces;
    size_t face_count;
    const uint32_t *corners;
    const PsHullEdge *edges;
    const uint32_t *first_edge;  /* per vertex, and one more for the end */
    uint32_t octant_vertices[8]; /* where a search for the farthest vertex starts */
    const uint32_t *starts;      /* null, or a finer table of the same: see ps_hull_map_starts */
    uint32_t start_cells;
    PsVolume volume;
    PsBounds bounds;
    double radius, inner_radius;
    float columns[3][PS_FEW_HULL_VERTICES]; /* x, y and z of that few vertices, for SIMD */
} PsHull;

/* The hull of the points, which lives in the arena. Points with no volume are refused. */
PsStatus ps_hull_build(PsArena *arena, const PsVec3 *points, size_t count, PsGeometry *geometry,
                       PsError *error);

/* The same, with points and faces merged within `resolution` (m). It gives no message. */
PsStatus ps_hull_build_within(PsArena *arena, const PsVec3 *points, size_t count, double resolution,
                              PsGeometry *geometry);

/* Of a hull without a map of starts. It shares nothing with the original. */
PsStatus ps_hull_copy(PsArena *arena, const PsHull *hull, const PsHull **copy);

/* For a hull that is searched very often: gives it the farthest vertex toward each cell of a grid
 * on the faces of a cube, so that a search takes a step or two however many vertices there are. */
PsStatus ps_hull_map_starts(PsArena *arena, const PsHull **hull);

/* The index of the vertex that lies farthest along a direction. */
uint32_t ps_hull_support(const PsHull *hull, PsVec3 direction);

/* The same, by a walk from a vertex that is thought to be near it. */
uint32_t ps_hull_climb(const PsHull *hull, uint32_t start, PsVec3 direction);

#endif
