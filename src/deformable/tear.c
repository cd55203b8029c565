/* Splitting a particle in two. */
#include "deformable/fabric.h"
#include "deformable/tolerances.h"

enum { MOST_EDGES = 2 * PS_MOST_EDGES_AT_A_PARTICLE };

typedef struct Cut {
    const PsFabric *fabric;
    const PsParticleState *states;
    uint32_t edge, particle;
    PsVec3 origin, normal; /* the normal is the link, and points away from it */
} Cut;

static PsVec3 position(const Cut *cut, uint32_t particle)
{
    return cut->states[particle].position;
}

static Cut make_cut(const PsFabric *fabric, const PsParticleState *states, uint32_t edge,
                    uint32_t particle)
{
    Cut cut = {fabric, states, edge, .particle = particle};
    cut.origin = position(&cut, particle);
    cut.normal = ps_subtract(
        cut.origin, position(&cut, ps_edge_other_end(&fabric->edges.items[edge], particle)));
    return cut;
}

static bool is_beyond(const Cut *cut, const uint32_t *particles, int count)
{
    double height = 0;
    for (int k = 0; k < count; k++)
        height += ps_dot(ps_subtract(position(cut, particles[k]), cut->origin), cut->normal);
    return height > PS_TEAR_PLANE_THICKNESS * ps_length_squared(cut->normal);
}

static bool triangle_moves(const Cut *cut, uint32_t triangle)
{
    return triangle != PS_NONE && is_beyond(cut, cut->fabric->triangles.items[triangle].corners, 3);
}

typedef enum Fate { STAYS, MOVES, DOUBLES } Fate;

static Fate fate_of(const Cut *cut, uint32_t index)
{
    const PsEdge *edge = &cut->fabric->edges.items[index];
    uint32_t other = ps_edge_other_end(edge, cut->particle);
    const uint32_t *held = ps_edge_triangles(cut->fabric, index);
    int triangles = (held[0] != PS_NONE) + (held[1] != PS_NONE);
    int moving = triangle_moves(cut, held[0]) + triangle_moves(cut, held[1]);
    if (triangles == 0)
        return is_beyond(cut, &other, 1) ? MOVES : STAYS;
    if (moving == 0)
        return STAYS;
    return moving == triangles && index != cut->edge ? MOVES : DOUBLES;
}

bool ps_fabric_can_split(const PsFabric *fabric, const PsParticleState *states, uint32_t edge,
                         uint32_t particle)
{
    Cut cut = make_cut(fabric, states, edge, particle);
    size_t count = 0, moving = 0;
    PS_EACH_EDGE_AT (other, fabric, particle) {
        count++;
        moving += fate_of(&cut, other) != STAYS;
    }
    return moving > 0 && count <= MOST_EDGES;
}

typedef struct Plan {
    uint32_t edges[MOST_EDGES], triangles[MOST_EDGES];
    Fate fates[MOST_EDGES];
    size_t edge_count, triangle_count;
} Plan;

static void make_plan(const Cut *cut, Plan *plan)
{
    const PsFabric *fabric = cut->fabric;
    plan->edge_count = plan->triangle_count = 0;
    PS_EACH_EDGE_AT (index, fabric, cut->particle) {
        const PsEdge *edge = &fabric->edges.items[index];
        const uint32_t *held = ps_edge_triangles(fabric, index);
        plan->fates[plan->edge_count] = fate_of(cut, index);
        plan->edges[plan->edge_count++] = index;
        /* Each triangle has two edges here; it is listed at the one to its lower corner. */
        for (int side = 0; side < 2; side++)
            if (triangle_moves(cut, held[side]) &&
                ps_edge_other_end(edge, cut->particle) <
                    ps_triangle_apex(&fabric->triangles.items[held[side]], edge))
                plan->triangles[plan->triangle_count++] = held[side];
    }
}

PsStatus ps_fabric_split(PsFabric *fabric, const PsParticleState *states, uint32_t edge,
                         uint32_t particle)
{
    Cut cut = make_cut(fabric, states, edge, particle);
    Plan plan;
    make_plan(&cut, &plan);
    uint32_t copy = (uint32_t)fabric->particles.count;
    PS_TRY(ps_fabric_reserve(fabric, 0, fabric->edges.count + plan.edge_count, 0));
    PS_TRY(ps_fabric_add_particle(fabric, fabric->particles.items[particle].rest));
    for (size_t i = 0; i < plan.triangle_count; i++)
        ps_fabric_detach_triangle(fabric, plan.triangles[i]);
    for (size_t i = 0; i < plan.edge_count; i++) {
        if (plan.fates[i] == MOVES)
            ps_fabric_move_end(fabric, plan.edges[i], particle, copy);
        else if (plan.fates[i] == DOUBLES)
            ps_fabric_double_edge(fabric, plan.edges[i], particle, copy);
    }
    for (size_t i = 0; i < plan.triangle_count; i++) {
        uint32_t *corners = fabric->triangles.items[plan.triangles[i]].corners;
        for (int k = 0; k < 3; k++)
            corners[k] = corners[k] == particle ? copy : corners[k];
        ps_fabric_attach_triangle(fabric, plan.triangles[i]);
    }
    return PS_OK;
}
