/* The topology of a rope or cloth: which particles its links and triangles join. Numbers never
 * shift; what is removed leaves its slot empty. Every side of a triangle is an edge. All lists are
 * kept in rising order, so a fabric depends on what it holds and not on how it came to. */
#ifndef PS_DEFORMABLE_FABRIC_H
#define PS_DEFORMABLE_FABRIC_H

#include "collision/contact.h"
#include "deformable/deformable_def.h"

/* Finding an edge takes time in proportion to this. Tears may double the count. */
enum { PS_MOST_EDGES_AT_A_PARTICLE = 512 };

typedef struct PsParticle {
    PsVec3 rest; /* where it is in the unstrained item; a rope's lie along x */
} PsParticle;

/* What changes as it moves, which is kept apart from the fabric. */
typedef struct PsParticleState {
    PsVec3 position, velocity;
    double mass;
    PsFloats3 acceleration; /* mean over the last substep, less gravity */
    float reach; /* m: how far from its straight path it may go before it misses a contact */
} PsParticleState;

typedef struct PsEdge {
    uint32_t ends[2]; /* PS_NONE once it is removed */
    double length;    /* m at rest */
} PsEdge;

/* One byte, which within an edge would take eight. */
typedef struct PsEdgeKind {
    bool is_added : 1; /* it takes no part in bending or winding */
    bool has_triangle : 1;
} PsEdgeKind;

typedef struct PsEdgeNeighbours {
    uint32_t next[2];      /* the next edge at each end */
    uint32_t triangles[2]; /* PS_NONE where it has none */
} PsEdgeNeighbours;

/* Which edges meet at a particle, and which triangles at an edge. It follows from the rest of the
 * fabric, and most cloth steps without it, so it can be shed. */
typedef struct PsAdjacency {
    PsIndexArray first_edges;         /* by particle */
    PS_ARRAY(PsEdgeNeighbours) edges; /* by edge */
    enum { PS_ADJACENCY_NEW, PS_ADJACENCY_SHED, PS_ADJACENCY_KEPT } stage;
} PsAdjacency;

typedef struct PsTriangle {
    uint32_t corners[3]; /* PS_NONE once it is removed */
} PsTriangle;

/* A zeroed one is empty. */
typedef struct PsFabric {
    PS_ARRAY(PsParticle) particles;
    PS_ARRAY(PsEdge) edges;
    PS_ARRAY(PsEdgeKind) kinds; /* by edge */
    PS_ARRAY(PsTriangle) triangles;
    PsAdjacency adjacency;
    size_t created_count; /* particles, before any tear */
    PsVec3 cell[2];       /* the sides of a grid's cell at rest; zero if it is no grid */
} PsFabric;

typedef PS_ARRAY(PsVec3) PsVectorArray;

#define PS_EACH_EDGE_AT(edge, fabric, particle)                                                    \
    for (uint32_t edge = (fabric)->adjacency.first_edges.items[particle]; (edge) != PS_NONE;       \
         (edge) = ps_next_edge(fabric, edge, particle))

static inline uint32_t ps_next_edge(const PsFabric *fabric, uint32_t edge, uint32_t particle)
{
    return fabric->adjacency.edges.items[edge].next[fabric->edges.items[edge].ends[1] == particle];
}

/* The two on it, of which the second, or both, may be PS_NONE. */
static inline const uint32_t *ps_edge_triangles(const PsFabric *fabric, size_t edge)
{
    return fabric->adjacency.edges.items[edge].triangles;
}

static inline uint32_t ps_edge_other_end(const PsEdge *edge, uint32_t particle)
{
    return edge->ends[edge->ends[0] == particle];
}

static inline bool ps_edge_exists(const PsEdge *edge)
{
    return edge->ends[0] != PS_NONE;
}

static inline bool ps_triangle_exists(const PsTriangle *triangle)
{
    return triangle->corners[0] != PS_NONE;
}

/* The corner that is not on `edge`. */
static inline uint32_t ps_triangle_apex(const PsTriangle *triangle, const PsEdge *edge)
{
    const uint32_t *corners = triangle->corners;
    return corners[0] ^ corners[1] ^ corners[2] ^ edge->ends[0] ^ edge->ends[1];
}

static inline PsStatus ps_push_pair(PsIndexArray *pairs, uint32_t first, uint32_t second)
{
    PS_TRY(ps_array_push(pairs, first));
    return ps_array_push(pairs, second);
}

void ps_fabric_free(PsFabric *fabric);

/* Frees the adjacency, unless it has once been missed. */
void ps_fabric_shed_adjacency(PsFabric *fabric);

/* Makes it again if it was shed. Call this before walking a fabric that has been stepped: before
 * PS_EACH_EDGE_AT, ps_edge_triangles, and any function below but ps_fabric_find_particle. */
PsStatus ps_fabric_need_adjacency(PsFabric *fabric);

/* Room for this many in all. */
PsStatus ps_fabric_reserve(PsFabric *fabric, size_t particles, size_t edges, size_t triangles);

PsStatus ps_fabric_add_particle(PsFabric *fabric, PsVec3 rest);

/* PS_NONE if the two are not linked. */
uint32_t ps_fabric_find_edge(const PsFabric *fabric, uint32_t a, uint32_t b);

/* PS_BAD_INPUT, without a message, if they are one, are linked already, or have too many edges. */
PsStatus ps_fabric_add_edge(PsFabric *fabric, uint32_t a, uint32_t b, double length, bool is_added);

/* Appends the slot of one that has been removed. */
PsStatus ps_fabric_add_removed_edge(PsFabric *fabric, double length, bool is_added);

/* As ps_fabric_add_edge, for two particles that are not linked yet, within the limits that users
 * are held to. */
PsStatus ps_fabric_link(PsFabric *fabric, const PsDeformableDef *def, const uint32_t ends[2],
                        double length, bool is_added, PsError *error);

/* Its sides must be edges with room for it; PS_BAD_INPUT, without a message, if they are not. */
PsStatus ps_fabric_add_triangle(PsFabric *fabric, PsTriangle triangle);

/* Takes the triangles on the edge with it. */
void ps_fabric_remove_edge(PsFabric *fabric, uint32_t edge);

/* Steps of a larger change, between which the fabric is not whole. */
void ps_fabric_move_end(PsFabric *fabric, uint32_t edge, uint32_t from, uint32_t to);
/* Appends a copy without triangles, for which there must be room, with one end moved. */
void ps_fabric_double_edge(PsFabric *fabric, uint32_t edge, uint32_t from, uint32_t to);
void ps_fabric_detach_triangle(PsFabric *fabric, uint32_t triangle);
void ps_fabric_attach_triangle(PsFabric *fabric, uint32_t triangle);

/* layout.c: fills an empty fabric. A cloth's particles start where they rest, and a rope's at
 * `positions`. Refuses a layout that is incomplete or degenerate, or not a manifold. Free both
 * whatever this gives. */
PsStatus ps_fabric_lay_out(PsFabric *fabric, const PsDeformableDef *def, PsVectorArray *positions,
                           PsError *error);

/* lookup.c: these take numbers as users give them, and refuse by name. */
PsStatus ps_fabric_find_particle(const PsFabric *fabric, const PsDeformableDef *def, int number,
                                 uint32_t *particle, PsError *error);
PsStatus ps_fabric_find_link(const PsFabric *fabric, const PsDeformableDef *def, PsLinkName name,
                             uint32_t *edge, PsError *error);
/* Two particles that a new link could join. */
PsStatus ps_fabric_find_unlinked(const PsFabric *fabric, const PsDeformableDef *def,
                                 const int numbers[2], uint32_t ends[2], PsError *error);

/* tear.c. The plane through `particle`, normal to `edge`, parts what stays from what moves. */
bool ps_fabric_can_split(const PsFabric *fabric, const PsParticleState *states, uint32_t edge,
                         uint32_t particle);

/* Appends a copy of the particle, which gets all that lies beyond the plane. */
PsStatus ps_fabric_split(PsFabric *fabric, const PsParticleState *states, uint32_t edge,
                         uint32_t particle);

#endif
