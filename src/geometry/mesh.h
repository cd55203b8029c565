/* Triangles in a bounding hierarchy: a mesh or a heightfield. */
#ifndef PS_GEOMETRY_MESH_H
#define PS_GEOMETRY_MESH_H

#include "base/arena.h"
#include "geometry/geometry.h"

enum { PS_MOST_TRIANGLES = 8400000, PS_DEEPEST_MESH_NODE = 72 };

/* Bounds are rounded outward to floats, which halves the memory that a search reads. */
typedef struct PsMeshNode {
    float low[3], high[3];
    uint32_t first; /* a leaf's first triangle; else the first of two children */
    uint32_t count; /* a leaf's triangles; else 0 */
} PsMeshNode;

typedef struct PsMesh {
    PsSurface surface;
    const PsMeshNode *nodes;   /* the root comes first */
    const uint32_t *fans;      /* the triangles around each vertex */
    const uint32_t *first_fan; /* per vertex, and one more for the end */
    PsBounds bounds;
    double radius;
} PsMesh;

/* Joins equal vertices, leaves out triangles without area, and reorders the rest. The mesh lives
 * in the arena and keeps nothing of `surface`. */
PsStatus ps_mesh_build(PsArena *arena, const PsSurface *surface, PsGeometry *geometry,
                       PsError *error);

typedef struct PsHeights {
    const double *values; /* row after row; row 0 is at -z and column 0 at -x */
    size_t columns, rows;
    double size_x, size_z;
} PsHeights;

PsStatus ps_heights_check_size(size_t columns, size_t rows, PsError *error);

/* Where a height stands, with y = 0. */
PsVec3 ps_heights_point(const PsHeights *heights, size_t column, size_t row);

PsStatus ps_heightfield_build(PsArena *arena, const PsHeights *heights, PsGeometry *geometry,
                              PsError *error);

static inline PsBounds ps_mesh_node_bounds(const PsMeshNode *node)
{
    return (PsBounds){ps_vec3(node->low[0], node->low[1], node->low[2]),
                      ps_vec3(node->high[0], node->high[1], node->high[2])};
}

static inline void ps_mesh_corners(const PsMesh *mesh, uint32_t triangle, PsVec3 corners[3])
{
    for (int k = 0; k < 3; k++)
        corners[k] = mesh->surface.vertices[mesh->surface.triangles[triangle][k]];
}

#endif
