/* A convex region of space, with the part of a solid's surface that lies in it.
 *
 * Private to geometry/solid/. */
#ifndef PS_GEOMETRY_SOLID_CELL_H
#define PS_GEOMETRY_SOLID_CELL_H

#include "geometry/solid/facets.h"

/* An edge at which the surface bends. */
typedef struct PsCrease {
    PsVec3 ends[2], normals[2];
    double weight; /* 0 if it is convex, and up to 1 for a valley that no piece can span */
} PsCrease;

typedef PS_ARRAY(PsCrease) PsCreaseArray;

/* A zeroed one is empty. */
typedef struct PsCell {
    PsFacets walls, surface;
    PsCreaseArray creases;
} PsCell;

typedef struct PsFineness {
    double tolerance, resolution; /* m */
} PsFineness;

/* A box around the whole mesh. */
PsStatus ps_cell_around(const PsMesh *mesh, PsFineness fineness, PsCell *cell);

/* The part behind a plane. A facet that lies in the plane goes with the solid behind it. */
PsStatus ps_cell_behind(const PsCell *cell, PsHalfSpace plane, double resolution, PsCell *part);

void ps_cell_free(PsCell *cell);

/* The plane that best parts what is in the cell. `sunken` are facets that lie too deep in the hull
 * of `points`, which is that of the cell's part of the solid. */
PsHalfSpace ps_choose_cut(const PsCell *cell, const PsIndexArray *sunken, const PsVec3 *points,
                          size_t point_count, PsFineness fineness);

#endif
