/* Bends as weighted sums of positions, after the quadratic bending model of Bergou and others. With
 * weights w from the rest shape, a bend of stiffness k stores
 *
 *   E = k (|b| - rest)^2 / 2,    b = sum of w_i x_i
 *
 * The vector b is 2 sin(angle / 2) long, vanishes for any even stretch of a flat rest shape, and
 * has a constant gradient. */
#include "deformable/bends.h"
#include "deformable/tolerances.h"

/* A beam stores EI angle^2 / (2 length), over the half links on either side. */
static bool find_rope_bend(const PsFabric *fabric, uint32_t particle, PsBend *bend)
{
    int count = 0;
    double length = 0;
    bend->particles[0] = particle;
    PS_EACH_EDGE_AT (index, fabric, particle) {
        const PsEdge *edge = &fabric->edges.items[index];
        if (fabric->kinds.items[index].is_added || ++count > 2)
            continue;
        bend->particles[count] = ps_edge_other_end(edge, particle);
        bend->weights[count] = 1 / edge->length;
        bend->weights[0] -= 1 / edge->length;
        length += edge->length / 2;
    }
    if (count == 2)
        bend->stiffness /= length;
    return count == 2;
}

/* A plate stores D curvature^2 / 2 per area. Rolled about this edge, it has curvature angle / h
 * over an area of h x edge, where h is the mean height of the two triangles. */
static bool find_hinge(const PsFabric *fabric, uint32_t index, PsBend *bend)
{
    const PsEdge *edge = &fabric->edges.items[index];
    const uint32_t *held = ps_edge_triangles(fabric, index);
    if (held[1] == PS_NONE)
        return false;
    const PsParticle *first = &fabric->particles.items[edge->ends[0]];
    const PsParticle *second = &fabric->particles.items[edge->ends[1]];
    PsVec3 along = ps_subtract(second->rest, first->rest), fold = ps_vec3(0, 0, 0);
    double mean_height = 0;
    bend->count = 4;
    bend->particles[0] = edge->ends[0];
    bend->particles[1] = edge->ends[1];
    for (int side = 0; side < 2; side++) {
        const PsTriangle *triangle = &fabric->triangles.items[held[side]];
        uint32_t apex = ps_triangle_apex(triangle, edge);
        PsVec3 offset = ps_subtract(fabric->particles.items[apex].rest, first->rest);
        double foot = ps_dot(offset, along) / ps_length_squared(along);
        PsVec3 rise = ps_add_scaled(offset, along, -foot);
        double height = ps_length(rise);
        bend->particles[2 + side] = apex;
        bend->weights[2 + side] = 1 / height;
        bend->weights[0] -= (1 - foot) / height;
        bend->weights[1] -= foot / height;
        fold = ps_add_scaled(fold, rise, 1 / height);
        mean_height += height / 2;
    }
    bend->stiffness *= ps_length(along) / mean_height;
    bend->rest = ps_length(fold) > PS_FLATTEST_FOLD ? ps_length(fold) : 0;
    return true;
}

/* Hinges make a plate only of equilateral triangles. On a grid they give way too easily along its
 * sides, and resist twist too much. So a grid stores D (a^2 + b^2 + 2 t^2) / 2 per area, which is a
 * plate with a Poisson's ratio of 0. It takes the curvatures a and b along its sides from three
 * particles in a row, as a rope does, and the twist t from the hinge on each cell's diagonal. */

enum { MOST_TRIANGLES_IN_A_HALF_TURN = 4 };

static PsVec3 rest_offset(const PsFabric *fabric, uint32_t from, uint32_t to)
{
    return ps_subtract(fabric->particles.items[to].rest, fabric->particles.items[from].rest);
}

static double cell_area(const PsFabric *fabric)
{
    return ps_length(ps_cross(fabric->cell[0], fabric->cell[1]));
}

/* Each edge of a grid spans no area with a side of the cell, or all of the cell's. */
static bool runs_along(const PsFabric *fabric, PsVec3 offset, int side)
{
    return ps_length(ps_cross(offset, fabric->cell[side])) < cell_area(fabric) / 2;
}

/* Goes round `middle` from `edge`, starting through `triangle`, to the particle straight behind it.
 * Gives PS_NONE if a border or a tear is in the way. */
static uint32_t find_particle_behind(const PsFabric *fabric, uint32_t middle, uint32_t edge,
                                     uint32_t triangle, int side)
{
    for (int k = 0; k < MOST_TRIANGLES_IN_A_HALF_TURN && triangle != PS_NONE; k++) {
        uint32_t apex =
            ps_triangle_apex(&fabric->triangles.items[triangle], &fabric->edges.items[edge]);
        PsVec3 offset = rest_offset(fabric, middle, apex);
        if (runs_along(fabric, offset, side) && ps_dot(offset, fabric->cell[side]) < 0)
            return apex;
        edge = ps_fabric_find_edge(fabric, middle, apex);
        const uint32_t *held = ps_edge_triangles(fabric, edge);
        triangle = held[held[0] == triangle];
    }
    return PS_NONE;
}

/* It lies at the particle where the edge starts. Gives how many cells' area it stands for. */
static double find_row_bend(const PsFabric *fabric, uint32_t index, int side, PsBend *bend)
{
    const PsEdge *edge = &fabric->edges.items[index];
    int start = ps_dot(rest_offset(fabric, edge->ends[0], edge->ends[1]), fabric->cell[side]) < 0;
    uint32_t row[] = {edge->ends[start], edge->ends[!start], PS_NONE};
    double cells = 0, length = ps_length(fabric->cell[side]);
    for (int hand = 0; hand < 2; hand++) {
        uint32_t behind = find_particle_behind(fabric, row[0], index,
                                               ps_edge_triangles(fabric, index)[hand], side);
        row[2] = row[2] == PS_NONE ? behind : row[2];
        cells += behind != PS_NONE && behind == row[2] ? 0.5 : 0;
    }
    for (int k = 0; cells > 0 && k < 3; k++) {
        bend->particles[k] = row[k];
        bend->weights[k] = (k == 0 ? -2 : 1) / length;
    }
    return cells;
}

/* The sine of the angle between the sides keeps a slanted grid right when it rolls about either. */
static bool find_grid_bend(const PsFabric *fabric, uint32_t index, PsBend *bend)
{
    const PsEdge *edge = &fabric->edges.items[index];
    if (!fabric->kinds.items[index].has_triangle)
        return false;
    PsVec3 along = rest_offset(fabric, edge->ends[0], edge->ends[1]);
    double area = cell_area(fabric);
    double sine = area / (ps_length(fabric->cell[0]) * ps_length(fabric->cell[1]));
    double stiffness = bend->stiffness * area / (ps_length_squared(along) * sine * sine);
    for (int side = 0; side < 2; side++) {
        if (!runs_along(fabric, along, side))
            continue;
        double cells = find_row_bend(fabric, index, side, bend);
        bend->stiffness = cells * stiffness / (sine * sine);
        return cells > 0;
    }
    bool has_hinge = find_hinge(fabric, index, bend);
    bend->stiffness = 2 * stiffness;
    return has_hinge;
}

PsStatus ps_fabric_list_bends(const PsFabric *fabric, const PsDeformableDef *def,
                              PsBendArray *bends)
{
    bool is_rope = def->type == PS_ROPE;
    size_t places = is_rope ? fabric->particles.count : fabric->edges.count;
    bool (*find)(const PsFabric *, uint32_t, PsBend *) = is_rope                 ? find_rope_bend
                                                         : cell_area(fabric) > 0 ? find_grid_bend
                                                                                 : find_hinge;
    bends->count = 0;
    for (uint32_t i = 0; def->bend_stiffness > 0 && i < places; i++) {
        PsBend bend = {.count = 3, .stiffness = def->bend_stiffness};
        if (find(fabric, i, &bend))
            PS_TRY(ps_array_push(bends, bend));
    }
    return PS_OK;
}
