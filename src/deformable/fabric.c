#include "deformable/fabric.h"

#include "deformable/tolerances.h"

static const PsEdgeNeighbours NO_NEIGHBOURS = {{PS_NONE, PS_NONE}, {PS_NONE, PS_NONE}};

static void free_adjacency(PsAdjacency *adjacency)
{
    ps_array_free(&adjacency->first_edges);
    ps_array_free(&adjacency->edges);
}

void ps_fabric_free(PsFabric *fabric)
{
    ps_array_free(&fabric->particles);
    ps_array_free(&fabric->edges);
    ps_array_free(&fabric->kinds);
    ps_array_free(&fabric->triangles);
    free_adjacency(&fabric->adjacency);
}

PsStatus ps_fabric_reserve(PsFabric *fabric, size_t particles, size_t edges, size_t triangles)
{
    PS_TRY(ps_array_reserve(&fabric->particles, particles));
    PS_TRY(ps_array_reserve(&fabric->edges, edges));
    PS_TRY(ps_array_reserve(&fabric->kinds, edges));
    PS_TRY(ps_array_reserve(&fabric->triangles, triangles));
    PS_TRY(ps_array_reserve(&fabric->adjacency.first_edges, particles));
    return ps_array_reserve(&fabric->adjacency.edges, edges);
}

PsStatus ps_fabric_add_particle(PsFabric *fabric, PsVec3 rest)
{
    PS_TRY(ps_array_reserve(&fabric->particles, fabric->particles.count + 1));
    PS_TRY(ps_array_push(&fabric->adjacency.first_edges, PS_NONE));
    return ps_array_push(&fabric->particles, (PsParticle){rest});
}

uint32_t ps_fabric_find_edge(const PsFabric *fabric, uint32_t a, uint32_t b)
{
    PS_EACH_EDGE_AT (edge, fabric, a)
        if (ps_edge_other_end(&fabric->edges.items[edge], a) == b)
            return edge;
    return PS_NONE;
}

/* Where the particle's list holds `edge`, or would. */
static uint32_t *place_in_list(PsFabric *fabric, uint32_t edge, uint32_t particle)
{
    uint32_t *place = &fabric->adjacency.first_edges.items[particle];
    while (*place < edge) {
        int side = fabric->edges.items[*place].ends[1] == particle;
        place = &fabric->adjacency.edges.items[*place].next[side];
    }
    return place;
}

static void hook(PsFabric *fabric, uint32_t edge, int side)
{
    uint32_t *place = place_in_list(fabric, edge, fabric->edges.items[edge].ends[side]);
    fabric->adjacency.edges.items[edge].next[side] = *place;
    *place = edge;
}

static void unhook(PsFabric *fabric, uint32_t edge, int side)
{
    *place_in_list(fabric, edge, fabric->edges.items[edge].ends[side]) =
        fabric->adjacency.edges.items[edge].next[side];
}

void ps_fabric_shed_adjacency(PsFabric *fabric)
{
    if (fabric->adjacency.stage != PS_ADJACENCY_NEW)
        return;
    free_adjacency(&fabric->adjacency);
    fabric->adjacency.stage = PS_ADJACENCY_SHED;
}

/* Last edge first, so that each goes to the head of its lists. */
PsStatus ps_fabric_need_adjacency(PsFabric *fabric)
{
    PsAdjacency *adjacency = &fabric->adjacency;
    if (adjacency->stage != PS_ADJACENCY_SHED)
        return PS_OK;
    PS_TRY(ps_array_resize(&adjacency->first_edges, fabric->particles.count));
    PS_TRY(ps_array_resize(&adjacency->edges, fabric->edges.count));
    for (size_t i = 0; i < fabric->particles.count; i++)
        adjacency->first_edges.items[i] = PS_NONE;
    for (uint32_t i = (uint32_t)fabric->edges.count; i-- > 0;) {
        adjacency->edges.items[i] = NO_NEIGHBOURS;
        for (int side = 0; ps_edge_exists(&fabric->edges.items[i]) && side < 2; side++)
            hook(fabric, i, side);
    }
    for (uint32_t i = 0; i < fabric->triangles.count; i++)
        if (ps_triangle_exists(&fabric->triangles.items[i]))
            ps_fabric_attach_triangle(fabric, i);
    adjacency->stage = PS_ADJACENCY_KEPT;
    return PS_OK;
}

/* There must be room for it. */
static void append_edge(PsFabric *fabric, PsEdge edge, bool is_added)
{
    fabric->edges.items[fabric->edges.count++] = edge;
    fabric->kinds.items[fabric->kinds.count++] = (PsEdgeKind){.is_added = is_added};
    fabric->adjacency.edges.items[fabric->adjacency.edges.count++] = NO_NEIGHBOURS;
    for (int side = 0; ps_edge_exists(&edge) && side < 2; side++)
        hook(fabric, (uint32_t)fabric->edges.count - 1, side);
}

static size_t count_edges(const PsFabric *fabric, uint32_t particle)
{
    size_t count = 0;
    PS_EACH_EDGE_AT (edge, fabric, particle)
        count++;
    return count;
}

PsStatus ps_fabric_add_edge(PsFabric *fabric, uint32_t a, uint32_t b, double length, bool is_added)
{
    if (a == b || ps_fabric_find_edge(fabric, a, b) != PS_NONE ||
        count_edges(fabric, a) + count_edges(fabric, b) > 8 * (size_t)PS_MOST_EDGES_AT_A_PARTICLE)
        return PS_BAD_INPUT;
    PS_TRY(ps_fabric_reserve(fabric, 0, fabric->edges.count + 1, 0));
    append_edge(fabric, (PsEdge){{a, b}, length}, is_added);
    return PS_OK;
}

PsStatus ps_fabric_add_removed_edge(PsFabric *fabric, double length, bool is_added)
{
    PS_TRY(ps_fabric_reserve(fabric, 0, fabric->edges.count + 1, 0));
    append_edge(fabric, (PsEdge){{PS_NONE, PS_NONE}, length}, is_added);
    return PS_OK;
}

PsStatus ps_fabric_link(PsFabric *fabric, const PsDeformableDef *def, const uint32_t ends[2],
                        double length, bool is_added, PsError *error)
{
    if (!(length >= PS_SHORTEST_LINK && length <= PS_LONGEST_LINK))
        return ps_deformable_fail(
            def, error,
            "the link between particles %u and %u would be %g m long, but must be from %g to %g m",
            ends[0], ends[1], length, PS_SHORTEST_LINK, PS_LONGEST_LINK);
    for (int side = 0; side < 2; side++)
        if (count_edges(fabric, ends[side]) >= PS_MOST_EDGES_AT_A_PARTICLE)
            return ps_deformable_fail(def, error, "particle %u is over the limit of %d links",
                                      ends[side], PS_MOST_EDGES_AT_A_PARTICLE);
    return ps_fabric_add_edge(fabric, ends[0], ends[1], length, is_added);
}

void ps_fabric_move_end(PsFabric *fabric, uint32_t edge, uint32_t from, uint32_t to)
{
    int side = fabric->edges.items[edge].ends[1] == from;
    unhook(fabric, edge, side);
    fabric->edges.items[edge].ends[side] = to;
    hook(fabric, edge, side);
}

void ps_fabric_double_edge(PsFabric *fabric, uint32_t edge, uint32_t from, uint32_t to)
{
    PsEdge twin = fabric->edges.items[edge];
    twin.ends[twin.ends[1] == from] = to;
    append_edge(fabric, twin, fabric->kinds.items[edge].is_added);
}

static uint32_t side_of(const PsFabric *fabric, const PsTriangle *triangle, int side)
{
    return ps_fabric_find_edge(fabric, triangle->corners[side], triangle->corners[(side + 1) % 3]);
}

void ps_fabric_attach_triangle(PsFabric *fabric, uint32_t triangle)
{
    for (int side = 0; side < 3; side++) {
        uint32_t edge = side_of(fabric, &fabric->triangles.items[triangle], side);
        uint32_t *held = fabric->adjacency.edges.items[edge].triangles;
        held[1] = held[0] < triangle ? triangle : held[0];
        held[0] = held[0] < triangle ? held[0] : triangle;
        fabric->kinds.items[edge].has_triangle = true;
    }
}

void ps_fabric_detach_triangle(PsFabric *fabric, uint32_t triangle)
{
    for (int side = 0; side < 3; side++) {
        uint32_t edge = side_of(fabric, &fabric->triangles.items[triangle], side);
        uint32_t *held = fabric->adjacency.edges.items[edge].triangles;
        held[0] = held[held[0] == triangle];
        held[1] = PS_NONE;
        fabric->kinds.items[edge].has_triangle = held[0] != PS_NONE;
    }
}

PsStatus ps_fabric_add_triangle(PsFabric *fabric, PsTriangle triangle)
{
    for (int side = 0; side < 3; side++) {
        uint32_t edge = side_of(fabric, &triangle, side);
        if (edge == PS_NONE || ps_edge_triangles(fabric, edge)[1] != PS_NONE)
            return PS_BAD_INPUT;
        const PsEdge *own = &fabric->edges.items[edge];
        uint32_t first = ps_edge_triangles(fabric, edge)[0];
        if (first != PS_NONE && ps_triangle_apex(&fabric->triangles.items[first], own) ==
                                    ps_triangle_apex(&triangle, own))
            return PS_BAD_INPUT;
    }
    PS_TRY(ps_array_push(&fabric->triangles, triangle));
    ps_fabric_attach_triangle(fabric, (uint32_t)fabric->triangles.count - 1);
    return PS_OK;
}

void ps_fabric_remove_edge(PsFabric *fabric, uint32_t edge)
{
    PsEdge *own = &fabric->edges.items[edge];
    while (ps_edge_triangles(fabric, edge)[0] != PS_NONE) {
        uint32_t triangle = ps_edge_triangles(fabric, edge)[0];
        ps_fabric_detach_triangle(fabric, triangle);
        fabric->triangles.items[triangle] = (PsTriangle){{PS_NONE, PS_NONE, PS_NONE}};
    }
    unhook(fabric, edge, 0);
    unhook(fabric, edge, 1);
    own->ends[0] = own->ends[1] = PS_NONE;
}
