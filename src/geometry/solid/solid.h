/* A closed surface, concave or not. It has the true surface for its mass, rays and picture, and
 * convex pieces for contacts. The pieces cover the solid, do not overlap, and stand out of it by no
 * more than the tolerance. */
#ifndef PS_GEOMETRY_SOLID_SOLID_H
#define PS_GEOMETRY_SOLID_SOLID_H

#include "geometry/convex.h"
#include "geometry/mesh.h"

enum { PS_MOST_SOLID_TRIANGLES = 1000000, PS_MOST_PIECES = 65535 };

/* The points with dot(normal, point) <= offset. */
typedef struct PsHalfSpace {
    PsVec3 normal;
    double offset;
} PsHalfSpace;

static inline double ps_height_over(const PsHalfSpace *plane, PsVec3 point)
{
    return ps_dot(plane->normal, point) - plane->offset;
}

typedef struct PsOrientedBox {
    PsVec3 center, half;
    PsMat3 axes; /* the rows */
} PsOrientedBox;

typedef struct PsNeighbour {
    uint32_t piece;
    uint32_t sealed_cut; /* of the other piece, if this one covers all of it; else PS_NONE */
} PsNeighbour;

typedef struct PsPiece {
    const PsHull *hull;      /* in the solid's frame */
    const PsHalfSpace *cuts; /* the planes that parted it from the rest, where it reaches them */
    const uint32_t *vertex_cuts; /* for each vertex, a bit for each of the first 32 that it is on */
    const PsNeighbour *neighbours;
    uint32_t cut_count, neighbour_count;
    double excess; /* m by which it may stand out of the solid */
    PsOrientedBox box;
} PsPiece;

typedef struct PsPieceNode PsPieceNode;

typedef struct PsSolid {
    PsGeometry surface; /* a mesh, facing outward, without what lies buried in another shell */
    PsGeometry hull;
    PsVolume volume;
    PsVec3 core; /* a point well inside */
    double inner_radius;
    double resolution; /* m: points and planes this near are one */
    const PsPiece *pieces;
    uint32_t piece_count;
    const PsPieceNode *nodes; /* see piece_search.h */
    double breadth;           /* m: half the longest side of the box around it */
} PsSolid;

typedef struct PsSolidSource {
    PsSurface surface;
    double tolerance; /* m; 0 asks for the default */
    PsVec3 scale;     /* that the vertices have had: messages give places without it */
} PsSolidSource;

/* The solid lives in the arena and keeps nothing of the source. */
PsStatus ps_solid_build(PsArena *arena, const PsSolidSource *source, PsGeometry *geometry,
                        PsError *error);

/* Whether the hull of a surface's vertices hides a hollow that nobody would call rounding. */
bool ps_hull_fills_hollow(const PsHull *hull, const PsSurface *surface);

static inline PsConvex ps_solid_part(const PsSolid *solid, uint32_t piece)
{
    return (PsConvex){.core = &ps_hull_core,
                      .index = piece,
                      .rotation = ps_mat3_diagonal(ps_vec3(1, 1, 1)),
                      .hull = solid->pieces[piece].hull};
}

/* Whether a point is in the piece, or at most `margin` outside its uncut faces. */
bool ps_piece_holds(const PsSolid *solid, const PsPiece *piece, PsVec3 point, double margin);

#endif
