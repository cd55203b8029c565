/* The explicit forces of a small step. */
#include "deformable/gas.h"
#include "deformable/small_steps/sweep.h"
#include "deformable/water.h"

/* N/m on each particle: the sums of the magnitudes in its rows of the stiffness matrices, which
 * bound their eigenvalues. `damping` is that of its strongest damper, in N s/m. */
typedef struct RowSums {
    double links, others, damping;
} RowSums;

static void sum_links(const PsSoftBody *item, RowSums *sums)
{
    for (size_t i = 0; i < item->fabric.edges.count; i++) {
        const PsEdge *edge = &item->fabric.edges.items[i];
        bool is_membrane = ps_edge_exists(edge) && ps_is_membrane_edge(item, i);
        double rest = edge->length * (item->fabric.kinds.items[i].is_added ? 1 : item->scale.end);
        for (int side = 0; ps_edge_exists(edge) && side < 2; side++) {
            sums[edge->ends[side]].links +=
                is_membrane ? 0 : 2 * item->def.stretch_stiffness / rest;
            if (is_membrane || isfinite(item->def.stretch_stiffness))
                sums[edge->ends[side]].damping =
                    ps_max(sums[edge->ends[side]].damping, item->def.stretch_damping / rest);
        }
    }
}

static void sum_bends_and_membrane(const PsSoftBody *item, RowSums *sums)
{
    for (size_t i = 0; i < item->bends.count; i++) {
        const PsBend *bend = &item->bends.items[i];
        double total = 0;
        for (uint32_t k = 0; k < bend->count; k++)
            total += fabs(bend->weights[k]) * ps_bend_stiffness(bend, item->scale.end);
        for (uint32_t k = 0; k < bend->count; k++)
            sums[bend->particles[k]].others += total * fabs(bend->weights[k]);
    }
    /* Two corners are coupled by at most modulus x area / the product of their heights. */
    for (size_t i = 0; i < item->fabric.triangles.count && item->membrane.count > 0; i++) {
        const PsTriangle *triangle = &item->fabric.triangles.items[i];
        if (!ps_triangle_exists(triangle))
            continue;
        PsVec3 sides[3];
        for (int k = 0; k < 3; k++)
            sides[k] =
                ps_subtract(item->fabric.particles.items[triangle->corners[(k + 1) % 3]].rest,
                            item->fabric.particles.items[triangle->corners[(k + 2) % 3]].rest);
        double total = ps_length(sides[0]) + ps_length(sides[1]) + ps_length(sides[2]);
        double factor =
            item->def.membrane_stiffness / (2 * ps_length(ps_cross(sides[0], sides[1])));
        for (int k = 0; k < 3; k++)
            sums[triangle->corners[k]].others += factor * total * ps_length(sides[k]);
    }
}

/* Of any particle, over its mass. */
static PsStatus find_greatest_sums(const PsSoftBody *item, RowSums *most)
{
    RowSums *sums = calloc(item->particles.count, sizeof *sums);
    if (!sums)
        return PS_NO_MEMORY;
    sum_links(item, sums);
    sum_bends_and_membrane(item, sums);
    for (size_t i = 0; i < item->particles.count; i++) {
        double mass = item->particles.items[i].mass;
        *most = (RowSums){ps_max(most->links, sums[i].links / mass),
                          ps_max(most->others, sums[i].others / mass),
                          ps_max(most->damping, sums[i].damping / mass)};
    }
    free(sums);
    return PS_OK;
}

PsStatus ps_sweep_find_rates(PsSoftBody *item)
{
    RowSums most = {0};
    if (isfinite(item->def.stretch_stiffness) || item->bends.count + item->membrane.count > 0)
        PS_TRY(find_greatest_sums(item, &most));
    item->sweep->link_rate =
        isinf(item->def.stretch_stiffness) ? INFINITY : sqrt(most.links) / PS_RADIANS_A_STEP;
    item->sweep->force_rate = sqrt(most.others) / PS_RADIANS_A_STEP;
    item->sweep->damper_rate = most.damping;
    return PS_OK;
}

static inline void pull(PsItemSweep *sweep, const PsEdge *edge, size_t index, PsVec3 direction,
                        double tension)
{
    PsVec3 *forces = sweep->forces.items;
    forces[edge->ends[0]] = ps_add_scaled(forces[edge->ends[0]], direction, tension);
    forces[edge->ends[1]] = ps_add_scaled(forces[edge->ends[1]], direction, -tension);
    sweep->tensions.items[index] += tension;
}

/* Their dampers act as those of the kernel do. */
static void measure_membrane(PsSoftBody *item, double step)
{
    PsItemSweep *sweep = item->sweep;
    PsQuad *paces = sweep->paces.items;
    for (size_t i = 0; i < item->fabric.edges.count; i++) {
        const PsEdge *edge = &item->fabric.edges.items[i];
        if (!ps_edge_exists(edge) || !ps_is_membrane_edge(item, i))
            continue;
        PsVec3 span =
            ps_subtract(sweep->points.items[edge->ends[1]], sweep->points.items[edge->ends[0]]);
        double length = ps_length(span), damping = item->def.stretch_damping * step;
        PsVec3 direction = sweep->directions.items[i] = ps_scale(span, 1 / ps_max(length, 1e-30));
        sweep->stretches.items[i] = length - edge->length;
        if (damping == 0)
            continue;
        float weights[] = {sweep->shifts.items[edge->ends[0]][3],
                           sweep->shifts.items[edge->ends[1]][3]};
        double strength = damping * (weights[0] + weights[1]);
        double push =
            ps_dot(direction, ps_quad_vector(paces[edge->ends[1]] - paces[edge->ends[0]])) *
            damping / ps_max(edge->length + strength / 2, strength);
        paces[edge->ends[0]] += ps_quad(ps_scale(direction, push * weights[0]));
        paces[edge->ends[1]] -= ps_quad(ps_scale(direction, push * weights[1]));
        sweep->tensions.items[i] += push / (step * step);
    }
}

static void apply_membrane(PsSoftBody *item, double softness)
{
    PsItemSweep *sweep = item->sweep;
    const double *stretches = sweep->stretches.items;
    for (size_t i = 0; i < item->membrane.count; i++) {
        const uint32_t *edges = item->membrane.items[i].edges;
        PsVec3 tensions =
            ps_mat3_apply(&item->membrane.items[i].stiffness,
                          ps_vec3(stretches[edges[0]], stretches[edges[1]], stretches[edges[2]]));
        for (int k = 0; k < 3; k++)
            pull(sweep, &item->fabric.edges.items[edges[k]], edges[k],
                 sweep->directions.items[edges[k]], softness * tensions.at[k]);
    }
}

static void apply_bends(PsSoftBody *item, double share, double softness)
{
    const PsVec3 *points = item->sweep->points.items;
    PsVec3 *forces = item->sweep->forces.items;
    double factor =
        -softness * ps_bend_stiffness(&(PsBend){.stiffness = 1}, ps_soft_scale(item, share));
    for (size_t i = 0; i < item->bends.count; i++) {
        const PsBend *bend = &item->bends.items[i];
        PsVec3 vector = ps_vec3(0, 0, 0);
        for (uint32_t k = 1; k < bend->count; k++)
            vector = ps_add_scaled(
                vector, ps_subtract(points[bend->particles[k]], points[bend->particles[0]]),
                bend->weights[k]);
        PsVec3 force = ps_scale(ps_bend_strain(bend, vector), factor * bend->stiffness);
        for (uint32_t k = 0; k < bend->count; k++)
            forces[bend->particles[k]] =
                ps_add_scaled(forces[bend->particles[k]], force, bend->weights[k]);
    }
}

/* The steps are short enough for the slopes, unless there would be too many. Then the force is cut
 * to what brings the particle to the fluid's speed in one step. */
static void apply_fluid(PsSoftBody *item, double step)
{
    PsItemSweep *sweep = item->sweep;
    for (size_t i = 0; i < item->fluid.count; i++) {
        const PsFluidLoad *load = &item->fluid.items[i];
        const PsParticleState *state = &item->particles.items[i];
        PsVec3 velocity =
            ps_scale(ps_add(ps_quad_vector(sweep->paces.items[i]), sweep->fall), 1 / step);
        PsVec3 force = ps_fluid_force(load, ps_subtract(velocity, state->velocity));
        double slope = load->drag + ps_length_squared(load->across);
        sweep->flights.items[i] +=
            ps_quad(ps_scale(force, step * step / ps_max(state->mass, slope * step)));
    }
}

void ps_sweep_apply_forces(PsSoftBody *item, double step, double share, double softness)
{
    PsItemSweep *sweep = item->sweep;
    apply_fluid(item, step);
    if (!sweep->has_forces)
        return;
    for (size_t i = 0; i < item->particles.count; i++) {
        sweep->points.items[i] = ps_add_scaled(
            ps_sweep_position(item, i), ps_quad_vector(sweep->paces.items[i]), PS_FORCE_LEAD);
        sweep->forces.items[i] = ps_vec3(0, 0, 0);
    }
    if (item->membrane.count > 0)
        measure_membrane(item, step);
    apply_membrane(item, softness);
    apply_bends(item, share, softness);
    ps_gas_push(item, sweep->points.items, sweep->forces.items);
    ps_water_push(item, sweep->points.items, sweep->forces.items);
    for (size_t i = 0; i < item->particles.count; i++)
        sweep->flights.items[i] +=
            ps_quad(ps_scale(sweep->forces.items[i], step * step * sweep->shifts.items[i][3]));
}

double ps_sweep_fluid_rate(const PsSoftBody *item)
{
    double most = 0;
    for (size_t i = 0; i < item->fluid.count; i++) {
        const PsFluidLoad *load = &item->fluid.items[i];
        most = ps_max(most, (load->drag + ps_length_squared(load->across)) /
                                item->particles.items[i].mass);
    }
    return most;
}
