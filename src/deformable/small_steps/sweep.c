/* An item's way into and out of single precision. */
#include "deformable/small_steps/sweep.h"

#include <string.h>

#include "deformable/small_steps/small_steps.h"

/* Springs that would take more small steps a substep than this are swept like rigid links. */
static const double MOST_STEPS_FOR_SPRINGS = 64;

/* Of its length: a rigid link that is shorter by this much, and not because a sweep
 * has pressed it, is slack. */
static const double LEAST_SLACK = 1e-3;

/* A slack link in a heap unfolds against friction with this many weights of a particle, and no
 * faster than with this time constant, in s. */
static const double HEAP_PUSH = 3, UNFOLDING_TIME = 0.1;

enum { PLACES_A_QUAD = sizeof(PsQuad) / sizeof(double) };

void ps_sweep_destroy(PsItemSweep *sweep)
{
    if (!sweep)
        return;
    ps_array_free(&sweep->shifts);
    ps_array_free(&sweep->batches);
    ps_array_free(&sweep->colors);
    ps_array_free(&sweep->rest_changes);
    ps_array_free(&sweep->most_pushes);
    ps_array_free(&sweep->points);
    ps_array_free(&sweep->forces);
    ps_array_free(&sweep->tensions);
    ps_array_free(&sweep->stretches);
    ps_array_free(&sweep->directions);
    free(sweep);
}

/* Gives each link the lowest colour that neither end has, and counts the links of each. */
static PsStatus color_links(PsSoftBody *item, size_t counts[PS_LINK_COLOR_COUNT + 1])
{
    PS_TRY(ps_array_resize(&item->sweep->colors, item->fabric.edges.count));
    uint8_t *colors = item->sweep->colors.items;
    uint64_t *used = calloc(item->particles.count, sizeof *used);
    if (!used)
        return PS_NO_MEMORY;
    for (size_t i = 0; i < item->fabric.edges.count; i++) {
        const PsEdge *edge = &item->fabric.edges.items[i];
        colors[i] = PS_UNBATCHED_LINK;
        if (!ps_edge_exists(edge) || ps_is_membrane_edge(item, i))
            continue;
        uint64_t free = ~(used[edge->ends[0]] | used[edge->ends[1]]);
        colors[i] = free ? (uint8_t)__builtin_ctzll(free) : PS_UNCOLORED_LINK;
        counts[colors[i]]++;
        used[edge->ends[0]] |= free & -free;
        used[edge->ends[1]] |= free & -free;
    }
    free(used);
    return PS_OK;
}

typedef struct Lane {
    uint32_t batch;
    int index;
} Lane;

/* That of the next link of this colour. A link without one has a batch to itself. */
static Lane take_lane(struct PsLaneCursors *next, uint8_t color)
{
    uint32_t place = next->of_color[color];
    next->of_color[color] += color == PS_UNCOLORED_LINK ? PS_LANE_COUNT : 1;
    return (Lane){place / PS_LANE_COUNT, (int)(place % PS_LANE_COUNT)};
}

static void fill_batches(PsSoftBody *item)
{
    PsItemSweep *sweep = item->sweep;
    PsLinkBatch spare = {.span.x = ps_lanes(1), .rest = ps_lanes(1)};
    for (int lane = 0; lane < PS_LANE_COUNT; lane++)
        spare.ends[0][lane] = spare.ends[1][lane] = PLACES_A_QUAD * (uint32_t)item->particles.count;
    for (size_t i = 0; i < sweep->batches.count; i++)
        sweep->batches.items[i] = spare;
    struct PsLaneCursors next = sweep->first_lanes;
    for (size_t i = 0; i < sweep->colors.count; i++) {
        if (sweep->colors.items[i] == PS_UNBATCHED_LINK)
            continue;
        Lane lane = take_lane(&next, sweep->colors.items[i]);
        for (int side = 0; side < 2; side++)
            sweep->batches.items[lane.batch].ends[side][lane.index] =
                PLACES_A_QUAD * item->fabric.edges.items[i].ends[side];
    }
}

static PsStatus batch_links(PsSoftBody *item)
{
    PsItemSweep *sweep = item->sweep;
    size_t counts[PS_LINK_COLOR_COUNT + 1] = {0}, total = 0;
    PS_TRY(color_links(item, counts));
    counts[PS_UNCOLORED_LINK] *= PS_LANE_COUNT;
    for (int color = 0; color <= PS_UNCOLORED_LINK; color++) {
        sweep->first_lanes.of_color[color] = (uint32_t)(total * PS_LANE_COUNT);
        total += (counts[color] + PS_LANE_COUNT - 1) / PS_LANE_COUNT;
    }
    if (!(sweep->batches.items = ps_allocate_aligned(&(size_t){total * sizeof(PsLinkBatch)})))
        return PS_NO_MEMORY;
    sweep->batches.count = total;
    fill_batches(item);
    return PS_OK;
}

/* The kernels take two quads at once, so these arrays are aligned by hand. */
static PsStatus allocate_quads(PsItemSweep *sweep, size_t particles)
{
    size_t count = particles + 2 - particles % 2;
    if (!(sweep->shifts.items = ps_allocate_aligned(&(size_t){3 * count * sizeof(PsQuad)})))
        return PS_NO_MEMORY;
    sweep->flights.items = sweep->shifts.items + count;
    sweep->paces.items = sweep->flights.items + count;
    sweep->shifts.count = sweep->flights.count = sweep->paces.count = count;
    return PS_OK;
}

PsStatus ps_sweep_prepare(PsSoftBody *item, double substep)
{
    if (item->is_sweep_stale) {
        ps_sweep_destroy(item->sweep);
        item->sweep = NULL;
        item->is_sweep_stale = false;
    }
    if (item->sweep && item->scale.end == item->sweep->scale && substep == item->sweep->substep)
        return PS_OK;
    if (!item->sweep) {
        if (!(item->sweep = calloc(1, sizeof *item->sweep)))
            return PS_NO_MEMORY;
        ps_fabric_shed_adjacency(&item->fabric);
        PS_TRY(batch_links(item));
        PS_TRY(allocate_quads(item->sweep, item->particles.count));
    }
    PsItemSweep *sweep = item->sweep;
    sweep->scale = item->scale.end;
    sweep->substep = substep;
    sweep->has_rests = false;
    PS_TRY(ps_sweep_find_rates(item));
    sweep->has_springs = sweep->link_rate * substep <= MOST_STEPS_FOR_SPRINGS;
    sweep->has_forces = sweep->force_rate > 0 || item->rest_volume != 0;
    return PS_OK;
}

/* The solver's velocities lie half a small step before its positions. */
static PsVec3 staggered_velocity(const PsParticleState *state, PsVec3 gravity, double step)
{
    return ps_add_scaled(state->velocity, ps_add(gravity, ps_widened(state->acceleration)),
                         -step / 2);
}

static void load_links(PsSoftBody *item)
{
    PsItemSweep *sweep = item->sweep;
    const PsParticleState *states = item->particles.items;
    const PsEdge *edges = item->fabric.edges.items;
    const uint8_t *colors = sweep->colors.items;
    PsLinkBatch *batches = sweep->batches.items;
    bool has_rests = sweep->has_rests;
    struct PsLaneCursors next = sweep->first_lanes;
    for (size_t i = 0, count = sweep->colors.count; i < count; i++) {
        if (colors[i] == PS_UNBATCHED_LINK)
            continue;
        Lane lane = take_lane(&next, colors[i]);
        PsLinkBatch *batch = &batches[lane.batch];
        batch->pull[lane.index] = 0;
        ps_lanes3_set(
            &batch->span, lane.index,
            ps_subtract(states[edges[i].ends[1]].position, states[edges[i].ends[0]].position));
        if (has_rests)
            continue;
        double rest = ps_rest_length(item, i, 1);
        batch->rest[lane.index] = (float)rest;
        if (sweep->rest_changes.count > 0)
            sweep->rest_changes.items[lane.batch].lanes[lane.index] =
                (float)(rest - ps_rest_length(item, i, 0));
    }
}

/* Whether link k + 1 goes on in line with link k, wherever they meet at a free particle. */
static bool is_straight(const PsSoftBody *item)
{
    const PsEdge *edges = item->fabric.edges.items;
    for (size_t i = 0; i + 2 < item->fabric.created_count; i++) {
        if (!ps_edge_exists(&edges[i]) || edges[i].ends[1] != edges[i + 1].ends[0] ||
            ps_is_pinned(item, edges[i].ends[1]))
            continue;
        PsVec3 spans[] = {ps_link_span(item, &edges[i]), ps_link_span(item, &edges[i + 1])};
        if (ps_length_squared(ps_cross(spans[0], spans[1])) >
            PS_STRAIGHT * PS_STRAIGHT * ps_length_squared(spans[0]) * ps_length_squared(spans[1]))
            return false;
    }
    return true;
}

static bool unfolds_slowly(const PsSoftBody *item, size_t edge)
{
    const uint32_t *ends = item->fabric.edges.items[edge].ends;
    PsVec3 span = ps_link_span(item, &item->fabric.edges.items[edge]);
    PsVec3 rate = ps_subtract(item->particles.items[ends[1]].velocity,
                              item->particles.items[ends[0]].velocity);
    double length = ps_length(span);
    return ps_dot(span, rate) * UNFOLDING_TIME < length * (ps_rest_length(item, edge, 1) - length);
}

/* A rigid rope that is bent keeps its length and folds, apart from links that are slack already. */
static PsStatus load_pushes(PsSoftBody *item, PsVec3 gravity, double step, bool touches)
{
    PsItemSweep *sweep = item->sweep;
    PS_TRY(ps_array_reset(&sweep->most_pushes, sweep->batches.count));
    double load = ps_buckling_load(item, 1);
    double weight = ps_length(gravity) * item->def.mass / item->fabric.created_count;
    double unfolding_load = load + HEAP_PUSH * weight;
    bool all_buckle = isfinite(item->def.stretch_stiffness) || is_straight(item);
    struct PsLaneCursors next = sweep->first_lanes;
    for (size_t i = 0; i < sweep->colors.count; i++) {
        if (sweep->colors.items[i] == PS_UNBATCHED_LINK)
            continue;
        Lane lane = take_lane(&next, sweep->colors.items[i]);
        bool is_pressed = item->links_yield && item->links.items[i].tension <= -2 * unfolding_load;
        bool is_slack = !is_pressed && ps_length(ps_link_span(item, &item->fabric.edges.items[i])) <
                                           (1 - LEAST_SLACK) * ps_rest_length(item, i, 1);
        bool buckles = ps_link_can_be_slack(item, i) && (all_buckle || is_slack);
        bool unfolds = touches && is_slack && !all_buckle && unfolds_slowly(item, i);
        double most = unfolds ? unfolding_load : load;
        sweep->most_pushes.items[lane.batch].lanes[lane.index] =
            buckles ? (float)(most * step * step) : INFINITY;
    }
    return PS_OK;
}

PsStatus ps_sweep_load(PsSoftBody *item, PsVec3 gravity, double step, bool touches)
{
    PsItemSweep *sweep = item->sweep;
    for (size_t i = 0; i < sweep->shifts.count; i++) {
        const PsParticleState *state = i < item->particles.count ? &item->particles.items[i] : NULL;
        sweep->shifts.items[i] = (PsQuad){0, 0, 0, state ? (float)(1 / state->mass) : 0};
        sweep->flights.items[i] = sweep->shifts.items[i];
        sweep->paces.items[i] =
            state ? ps_quad(ps_scale(staggered_velocity(state, gravity, step), step)) : (PsQuad){0};
    }
    sweep->fall = ps_vec3(0, 0, 0);
    sweep->loss = 1 - ps_exp(-item->def.damping * step);
    if (item->def.type == PS_ROPE)
        PS_TRY(load_pushes(item, gravity, step, touches));
    bool rests_change = item->gaps.count > 0 || item->scale.start != item->scale.end;
    sweep->has_rests &= !rests_change;
    PS_TRY(ps_array_reset(&sweep->rest_changes, rests_change ? sweep->batches.count : 0));
    load_links(item);
    sweep->has_rests = !rests_change;
    if (!sweep->has_forces)
        return PS_OK;
    PS_TRY(ps_array_resize(&sweep->points, item->particles.count));
    PS_TRY(ps_array_resize(&sweep->forces, item->particles.count));
    PS_TRY(ps_array_resize(&sweep->stretches, item->membrane.count > 0 ? item->links.count : 0));
    PS_TRY(ps_array_resize(&sweep->directions, sweep->stretches.count));
    return ps_array_reset(&sweep->tensions, sweep->stretches.count);
}

static void store_particles(PsSoftBody *item, PsVec3 gravity, double step, double count)
{
    const PsItemSweep *sweep = item->sweep;
    double per_step = 1 / step, per_substep = per_step / count;
    for (size_t i = 0; i < item->particles.count; i++) {
        PsParticleState *state = &item->particles.items[i];
        PsVec3 before = staggered_velocity(state, gravity, step);
        PsQuad gain = (sweep->paces.items[i] - ps_quad(ps_scale(before, step))) +
                      (sweep->shifts.items[i] - sweep->flights.items[i]);
        PsVec3 change = ps_scale(ps_add(ps_quad_vector(gain), sweep->fall), per_step);
        state->acceleration = ps_narrowed(ps_subtract(ps_scale(change, per_substep), gravity));
        state->velocity = ps_add_scaled(before, change, 1 + 0.5 / count);
        state->position = ps_sweep_position(item, i);
    }
}

void ps_sweep_store(PsSoftBody *item, PsVec3 gravity, double step, double count)
{
    const PsItemSweep *sweep = item->sweep;
    store_particles(item, gravity, step, count);
    float per_pull = (float)(1 / (step * step * count));
    struct PsLaneCursors next = sweep->first_lanes;
    for (size_t i = 0; i < item->links.count; i++) {
        float tension = sweep->tensions.count > 0 ? (float)(sweep->tensions.items[i] / count) : 0;
        if (sweep->colors.items[i] != PS_UNBATCHED_LINK) {
            Lane lane = take_lane(&next, sweep->colors.items[i]);
            tension += sweep->batches.items[lane.batch].pull[lane.index] * per_pull;
        }
        item->links.items[i].tension = tension;
    }
    item->links_yield = !sweep->has_springs;
}
