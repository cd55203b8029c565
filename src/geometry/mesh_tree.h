/* The bounding hierarchy of a mesh. */
#ifndef PS_GEOMETRY_MESH_TREE_H
#define PS_GEOMETRY_MESH_TREE_H

#include "geometry/mesh.h"

/* Sets the mesh's nodes and triangles: the given ones, at least one, in the order of the leaves.
 * The mesh already has its vertices. */
PsStatus ps_mesh_build_tree(PsArena *arena, const uint32_t (*triangles)[3], size_t count,
                            PsMesh *mesh);

#endif
