#include "deformable/soft_body.h"

#include "deformable/gas.h"

/* Of a link's length: an error below this is rounding, and no gap. */
static const double LEAST_GAP = 1e-7;

/* s. Gaps close against the load, and so slowly they do next to no work within a blow. */
static const double SETTLING_TIME = 0.5;

/* Of a link's length: it has settled when no gap is greater. */
static const double SETTLED_GAP = 1e-5;

/* m/s^2: a rope whose links push with more than its mass times this is a rod. */
static const double LEAST_PUSH_OF_A_ROD = 10;

void ps_soft_body_free(PsSoftBody *item)
{
    ps_fabric_free(&item->fabric);
    ps_array_free(&item->particles);
    ps_array_free(&item->links);
    ps_array_free(&item->gaps);
    ps_array_free(&item->memories);
    ps_array_free(&item->bends);
    ps_array_free(&item->membrane);
    ps_clusters_free(&item->clusters);
    ps_array_free(&item->pin_counts);
    ps_array_free(&item->passages);
    ps_array_free(&item->tie_distances);
    ps_array_free(&item->fluid);
    ps_array_free(&item->waters);
    ps_soft_contacts_free(&item->contacts);
}

PsStatus ps_soft_body_rebuild(PsSoftBody *item)
{
    const PsFabric *fabric = &item->fabric;
    PS_TRY(ps_fabric_need_adjacency(&item->fabric));
    item->is_sweep_stale = true;
    item->longest_link = 0;
    for (size_t i = 0; i < fabric->edges.count; i++)
        if (ps_edge_exists(&fabric->edges.items[i]))
            item->longest_link = ps_max(item->longest_link, fabric->edges.items[i].length);
    double volume = ps_enclosed_rest_volume(fabric);
    item->winding = (volume > 0) - (volume < 0);
    item->rest_volume = ps_is_set(item->def.pressure) ? volume : 0;
    PS_TRY(ps_fabric_list_bends(fabric, &item->def, &item->bends));
    PS_TRY(ps_fabric_list_membrane(fabric, &item->def, &item->membrane));
    return ps_clusters_build(&item->clusters, fabric);
}

/* Breadth first, so a distance is that of a path of fewest links: near enough to the shortest. */
PsStatus ps_soft_body_measure_ties(PsSoftBody *item, PsIndexArray *tied)
{
    const PsFabric *fabric = &item->fabric;
    if (tied->count > 0)
        PS_TRY(ps_fabric_need_adjacency(&item->fabric));
    PS_TRY(ps_array_reset(&item->tie_distances, tied->count ? fabric->particles.count : 0));
    float *distances = item->tie_distances.items;
    for (size_t i = 0; i < item->tie_distances.count; i++)
        distances[i] = INFINITY;
    for (size_t i = 0; i < tied->count; i++)
        distances[tied->items[i]] = 0;
    for (size_t i = 0; i < tied->count; i++) {
        uint32_t particle = tied->items[i];
        PS_EACH_EDGE_AT (edge, fabric, particle) {
            uint32_t next = ps_edge_other_end(&fabric->edges.items[edge], particle);
            if (isinf(distances[next]))
                PS_TRY(ps_array_push(tied, next));
            distances[next] = (float)ps_min(distances[next],
                                            distances[particle] + fabric->edges.items[edge].length);
        }
    }
    return PS_OK;
}

/* What a link lacks of its length is slack, and no gap. Only a rigid rod needs that closed gently.
 */
static void keep_no_slack(PsSoftBody *item)
{
    if (item->def.type != PS_ROPE ||
        (isinf(item->def.stretch_stiffness) && item->def.bend_stiffness > 0 &&
         ps_buckling_load(item, 1) > LEAST_PUSH_OF_A_ROD * item->def.mass))
        return;
    for (size_t i = 0; i < item->gaps.count; i++)
        if (item->gaps.items[i] < 0 && ps_link_can_be_slack(item, i))
            item->gaps.items[i] = 0;
}

PsStatus ps_soft_body_accept_errors(PsSoftBody *item)
{
    const PsFabric *fabric = &item->fabric;
    item->gaps.count = 0;
    item->is_settling = false;
    for (size_t i = 0; isinf(item->def.stretch_stiffness) && i < fabric->edges.count; i++) {
        const PsEdge *edge = &fabric->edges.items[i];
        if (!ps_edge_exists(edge) || ps_is_membrane_edge(item, i))
            continue;
        double rest = ps_rest_length(item, i, 1);
        double error = ps_length(ps_link_span(item, edge)) - rest;
        if (fabs(error) <= LEAST_GAP * rest)
            continue;
        PS_TRY(ps_array_resize(&item->gaps, i + 1));
        item->gaps.items[i] = (float)error;
    }
    keep_no_slack(item);
    return PS_OK;
}

double ps_settling_share(double step)
{
    return ps_exp(-step / SETTLING_TIME);
}

PsStatus ps_soft_body_keep_stretch(PsSoftBody *item, double share, double step)
{
    PS_TRY(ps_array_resize(&item->gaps, item->links.count));
    for (size_t i = 0; i < item->links.count; i++) {
        const PsEdge *edge = &item->fabric.edges.items[i];
        if (!ps_edge_exists(edge) || ps_is_membrane_edge(item, i))
            continue;
        double due = ps_rest_length(item, i, 0) *
                     (1 + item->links.items[i].tension / item->def.stretch_stiffness);
        item->gaps.items[i] += (float)(share * (ps_length(ps_link_span(item, edge)) - due));
    }
    keep_no_slack(item);
    item->is_settling = true;
    item->gap_kept = ps_settling_share(step);
    return PS_OK;
}

double ps_soft_body_kept_strain(const PsSoftBody *item)
{
    double most = 0;
    for (size_t i = 0; item->is_settling && i < item->gaps.count; i++)
        most = ps_max(most, item->gaps.items[i] / ps_full_length(item, i, 1));
    return most;
}

static double spring_energy(const PsSoftBody *item, size_t edge, double stretch, double rest)
{
    double stiffness = item->def.stretch_stiffness / rest;
    double borne = stretch < 0 && ps_link_can_be_slack(item, edge)
                       ? ps_max(stretch, -ps_buckling_load(item, 1) / stiffness)
                       : stretch;
    return stiffness * borne * (stretch - borne / 2);
}

/* A swept link yields like a stiff spring, and gives back much of the work that stretched it. */
static double link_energy(const PsSoftBody *item)
{
    double energy = 0;
    bool stores = item->links_yield || isfinite(item->def.stretch_stiffness);
    for (size_t i = 0; stores && i < item->links.count; i++) {
        const PsEdge *edge = &item->fabric.edges.items[i];
        if (!ps_edge_exists(edge) || ps_is_membrane_edge(item, i))
            continue;
        double rest = ps_rest_length(item, i, 1),
               stretch = ps_length(ps_link_span(item, edge)) - rest;
        energy += item->links_yield ? ps_max(item->links.items[i].tension * stretch / 2, 0)
                                    : spring_energy(item, i, stretch, rest);
    }
    return energy;
}

double ps_soft_body_stored_energy(const PsSoftBody *item)
{
    const PsParticleState *particles = item->particles.items;
    double energy = link_energy(item);
    for (size_t i = 0; i < item->bends.count; i++) {
        const PsBend *bend = &item->bends.items[i];
        double angle = ps_length(ps_bend_vector(bend, particles)) - bend->rest;
        energy += ps_bend_stiffness(bend, item->scale.end) * angle * angle / 2;
    }
    for (size_t i = 0; i < item->membrane.count; i++) {
        const PsMembraneTriangle *triangle = &item->membrane.items[i];
        PsVec3 stretches;
        for (int k = 0; k < 3; k++) {
            const PsEdge *edge = &item->fabric.edges.items[triangle->edges[k]];
            /* A side may have been removed since the last rebuild. */
            stretches.at[k] =
                ps_edge_exists(edge) ? ps_length(ps_link_span(item, edge)) - edge->length : 0;
        }
        energy += ps_dot(stretches, ps_mat3_apply(&triangle->stiffness, stretches)) / 2;
    }
    return energy + ps_gas_energy(item);
}

PsLinkWork ps_soft_body_end_substep(PsSoftBody *item, double step)
{
    PsLinkWork work = {0};
    double winding = item->scale.end - item->scale.start;
    for (size_t i = 0; winding != 0 && i < item->links.count; i++)
        if (!item->fabric.kinds.items[i].is_added)
            work.wound -=
                item->links.items[i].tension * item->fabric.edges.items[i].length * winding;
    for (size_t i = 0; i < item->links.count; i++)
        item->links.items[i].impulse += item->links.items[i].tension * (float)step;
    bool any = false;
    double least = item->is_settling ? SETTLED_GAP : LEAST_GAP;
    for (size_t i = 0; i < item->gaps.count; i++) {
        work.corrected += item->links.items[i].tension * item->gaps.items[i] * (1 - item->gap_kept);
        item->gaps.items[i] *= (float)item->gap_kept;
        any |= fabsf(item->gaps.items[i]) > least * item->fabric.edges.items[i].length;
    }
    item->is_settling &= any;
    if (!any)
        ps_array_free(&item->gaps);
    item->scale.start = item->scale.end;
    return work;
}
