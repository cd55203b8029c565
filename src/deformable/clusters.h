/* A bounding hierarchy over a rope or cloth. Its leaves are clusters of particles that are
 * neighbours at rest, each with the links and triangles that start at them. */
#ifndef PS_DEFORMABLE_CLUSTERS_H
#define PS_DEFORMABLE_CLUSTERS_H

#include "deformable/fabric.h"

typedef struct PsCluster {
    uint32_t second_child; /* the first follows the node itself; 0 for a leaf */
    /* Where a leaf's runs of `members` start; each ends at the next. The fringe is the particles of
     * other leaves that its links reach. */
    uint32_t particles, fringe, edges, triangles, end;
    PsBounds bounds; /* of all that it may touch in the coming substep */
} PsCluster;

/* What self-collision knows of a leaf. */
typedef struct PsClusterFacing {
    PsBounds rest_bounds;
    PsVec3 normal; /* the mean of its triangles' */
    double spread; /* and their greatest distance from that */
} PsClusterFacing;

/* The root comes first. A zeroed one is empty. */
typedef struct PsClusters {
    PS_ARRAY(PsCluster) nodes;
    PsIndexArray members;
    PS_ARRAY(PsClusterFacing) facings; /* by node; empty until they are measured */
} PsClusters;

PsStatus ps_clusters_build(PsClusters *clusters, const PsFabric *fabric);
void ps_clusters_free(PsClusters *clusters);

/* Bounds each particle's straight path for `duration`, widened by its reach and by `radius`. */
void ps_clusters_refit(PsClusters *clusters, const PsParticleState *states, double duration,
                       double radius);

/* Whether the bounds meet those of a leaf below this node. */
bool ps_clusters_meet(const PsClusters *clusters, uint32_t node, const PsBounds *bounds);

PsStatus ps_clusters_measure_facing(PsClusters *clusters, const PsFabric *fabric,
                                    const PsParticleState *states);

static inline PsBounds ps_particle_path_bounds(const PsParticleState *state, double duration,
                                               double radius)
{
    PsVec3 end = ps_add_scaled(state->position, state->velocity, duration);
    double margin = radius + state->reach;
    PsVec3 more = ps_vec3(margin, margin, margin);
    return (PsBounds){ps_subtract(ps_lesser(state->position, end), more),
                      ps_add(ps_greater(state->position, end), more)};
}

static inline bool ps_boxes_meet(const PsBounds *a, const PsBounds *b)
{
    return a->low.x <= b->high.x && b->low.x <= a->high.x && a->low.y <= b->high.y &&
           b->low.y <= a->high.y && a->low.z <= b->high.z && b->low.z <= a->high.z;
}

#endif
