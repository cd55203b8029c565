#include "deformable/clusters.h"

#include "geometry/extent.h"

enum { MOST_PARTICLES_IN_A_SHEET_LEAF = 20, MOST_PARTICLES_IN_A_LINE_LEAF = 6 };

/* Beyond this depth nodes are halved by count, which bounds the depth for any layout. */
enum { DEEPEST_SPATIAL_SPLIT = 40 };

typedef struct Builder {
    PsClusters *clusters;
    const PsFabric *fabric;
    uint32_t *order;
    uint32_t *listed_in; /* by particle: the last leaf that listed it, plus 1 */
    size_t leaf_size;
} Builder;

void ps_clusters_free(PsClusters *clusters)
{
    ps_array_free(&clusters->nodes);
    ps_array_free(&clusters->members);
    ps_array_free(&clusters->facings);
}

static PsBounds rest_bounds(const PsFabric *fabric, const uint32_t *particles, size_t count)
{
    PsVec3 first = fabric->particles.items[particles[0]].rest;
    PsBounds bounds = {first, first};
    for (size_t i = 1; i < count; i++) {
        PsVec3 point = fabric->particles.items[particles[i]].rest;
        bounds = ps_extent_join(bounds, (PsBounds){point, point});
    }
    return bounds;
}

static PsStatus list_particle(Builder *builder, uint32_t particle)
{
    uint32_t mark = (uint32_t)builder->clusters->nodes.count;
    if (builder->listed_in[particle] == mark)
        return PS_OK;
    builder->listed_in[particle] = mark;
    return ps_array_push(&builder->clusters->members, particle);
}

typedef enum Member { FRINGE, EDGES, TRIANGLES } Member;

/* A link belongs to its first end, and a triangle to its first corner. */
static PsStatus list_at_edge(Builder *builder, Member kind, uint32_t particle, uint32_t index)
{
    const PsEdge *edge = &builder->fabric->edges.items[index];
    uint32_t other = ps_edge_other_end(edge, particle);
    if (kind == FRINGE)
        return list_particle(builder, other);
    if (kind == EDGES)
        return edge->ends[0] == particle ? ps_array_push(&builder->clusters->members, index)
                                         : PS_OK;
    const uint32_t *held = ps_edge_triangles(builder->fabric, index);
    for (int side = 0; side < 2 && held[side] != PS_NONE; side++) {
        const uint32_t *corners = builder->fabric->triangles.items[held[side]].corners;
        if (corners[0] == particle && corners[1] == other)
            PS_TRY(ps_array_push(&builder->clusters->members, held[side]));
    }
    return PS_OK;
}

static PsStatus fill_leaf(Builder *builder, PsCluster *leaf, const uint32_t *own, size_t count)
{
    PsIndexArray *members = &builder->clusters->members;
    leaf->particles = (uint32_t)members->count;
    for (size_t i = 0; i < count; i++)
        PS_TRY(list_particle(builder, own[i]));
    uint32_t *starts[] = {&leaf->fringe, &leaf->edges, &leaf->triangles};
    for (Member kind = FRINGE; kind <= TRIANGLES; kind++) {
        *starts[kind] = (uint32_t)members->count;
        for (size_t i = 0; i < count; i++)
            PS_EACH_EDGE_AT (edge, builder->fabric, own[i])
                PS_TRY(list_at_edge(builder, kind, own[i], edge));
    }
    leaf->end = (uint32_t)members->count;
    return PS_OK;
}

/* Brings those below the middle of the longest axis to the front, and counts them. */
static size_t partition(const PsFabric *fabric, uint32_t *particles, size_t count)
{
    PsBounds bounds = rest_bounds(fabric, particles, count);
    PsVec3 size = ps_subtract(bounds.high, bounds.low);
    int axis = size.z > ps_max(size.x, size.y) ? 2 : size.y > size.x;
    double middle = bounds.low.at[axis] + size.at[axis] / 2;
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t particle = particles[i];
        if (fabric->particles.items[particle].rest.at[axis] >= middle)
            continue;
        particles[i] = particles[below];
        particles[below++] = particle;
    }
    return below;
}

static PsStatus build_node(Builder *builder, uint32_t *particles, size_t count, int depth)
{
    PsClusters *clusters = builder->clusters;
    size_t index = clusters->nodes.count;
    PS_TRY(ps_array_push(&clusters->nodes, (PsCluster){0}));
    if (count <= builder->leaf_size)
        return fill_leaf(builder, &clusters->nodes.items[index], particles, count);
    size_t below = depth < DEEPEST_SPATIAL_SPLIT ? partition(builder->fabric, particles, count) : 0;
    if (below == 0 || below == count)
        below = count / 2;
    PS_TRY(build_node(builder, particles, below, depth + 1));
    clusters->nodes.items[index].second_child = (uint32_t)clusters->nodes.count;
    return build_node(builder, particles + below, count - below, depth + 1);
}

PsStatus ps_clusters_build(PsClusters *clusters, const PsFabric *fabric)
{
    size_t count = fabric->particles.count;
    size_t leaf_size = fabric->triangles.count > 0 ? MOST_PARTICLES_IN_A_SHEET_LEAF
                                                   : MOST_PARTICLES_IN_A_LINE_LEAF;
    /* Room for leaves a third full, with fringes of twice their size, so that they seldom grow. */
    PS_TRY(ps_array_reserve(&clusters->nodes, 6 * count / leaf_size));
    PS_TRY(ps_array_reserve(&clusters->members,
                            3 * count + fabric->edges.count + fabric->triangles.count));
    uint32_t *memory = calloc(2 * count, sizeof *memory);
    if (!memory)
        return PS_NO_MEMORY;
    Builder builder = {clusters, fabric, memory, memory + count, leaf_size};
    for (uint32_t i = 0; i < count; i++)
        builder.order[i] = i;
    clusters->nodes.count = clusters->members.count = clusters->facings.count = 0;
    PsStatus status = build_node(&builder, builder.order, count, 0);
    free(memory);
    return status;
}

void ps_clusters_refit(PsClusters *clusters, const PsParticleState *states, double duration,
                       double radius)
{
    const uint32_t *members = clusters->members.items;
    PsCluster *nodes = clusters->nodes.items;
    for (size_t i = clusters->nodes.count; i-- > 0;) {
        PsCluster *node = &nodes[i];
        if (node->second_child) {
            node->bounds = ps_extent_join(nodes[i + 1].bounds, nodes[node->second_child].bounds);
            continue;
        }
        PsVec3 low = states[members[node->particles]].position, high = low;
        double reach = 0;
        for (uint32_t k = node->particles; k < node->edges; k++) {
            const PsParticleState *state = &states[members[k]];
            PsVec3 end = ps_add_scaled(state->position, state->velocity, duration);
            low = ps_lesser(low, ps_lesser(state->position, end));
            high = ps_greater(high, ps_greater(state->position, end));
            reach = ps_max(reach, state->reach);
        }
        node->bounds = ps_extent_widen((PsBounds){low, high}, radius + reach);
    }
}

bool ps_clusters_meet(const PsClusters *clusters, uint32_t node, const PsBounds *bounds)
{
    const PsCluster *own = &clusters->nodes.items[node];
    return ps_boxes_meet(&own->bounds, bounds) &&
           (!own->second_child || ps_clusters_meet(clusters, node + 1, bounds) ||
            ps_clusters_meet(clusters, own->second_child, bounds));
}

static PsVec3 normal_of(const PsTriangle *triangle, const PsParticleState *states)
{
    PsVec3 origin = states[triangle->corners[0]].position;
    return ps_normalize(ps_cross(ps_subtract(states[triangle->corners[1]].position, origin),
                                 ps_subtract(states[triangle->corners[2]].position, origin)));
}

static PsStatus bound_rests(PsClusters *clusters, const PsFabric *fabric)
{
    PS_TRY(ps_array_resize(&clusters->facings, clusters->nodes.count));
    for (size_t i = 0; i < clusters->nodes.count; i++) {
        const PsCluster *node = &clusters->nodes.items[i];
        if (!node->second_child)
            clusters->facings.items[i].rest_bounds = rest_bounds(
                fabric, &clusters->members.items[node->particles], node->edges - node->particles);
    }
    return PS_OK;
}

PsStatus ps_clusters_measure_facing(PsClusters *clusters, const PsFabric *fabric,
                                    const PsParticleState *states)
{
    if (clusters->facings.count == 0)
        PS_TRY(bound_rests(clusters, fabric));
    const uint32_t *members = clusters->members.items;
    const PsTriangle *triangles = fabric->triangles.items;
    for (size_t i = 0; i < clusters->nodes.count; i++) {
        const PsCluster *node = &clusters->nodes.items[i];
        PsClusterFacing *facing = &clusters->facings.items[i];
        PsVec3 sum = ps_vec3(0, 0, 0);
        for (uint32_t k = node->triangles; k < node->end; k++)
            sum = ps_add(sum, normal_of(&triangles[members[k]], states));
        facing->normal = ps_normalize(sum);
        facing->spread = ps_is_zero(sum) ? INFINITY : 0;
        for (uint32_t k = node->triangles; k < node->end; k++)
            facing->spread =
                ps_max(facing->spread,
                       ps_distance(facing->normal, normal_of(&triangles[members[k]], states)));
    }
    return PS_OK;
}
