/* Gauss-Seidel sweeps over bends. Each substep starts them from no impulse: a stiff spring that the
 * sweeps cannot follow then comes out too soft, where a warm start would make it ring up. */
#include <string.h>

#include "solver/iterative/link_batch.h"

#define EACH_PARTICLE(k) _Pragma("GCC unroll 4") for (int k = 0; k < PS_BEND_PARTICLES; k++)

/* N m: keeps products finite in single precision. */
static const double STIFFEST = 1e12;

static const PsBend *lane_bend(const PsBatchRun *run, uint32_t lane)
{
    const PsSweep *sweep = run->context;
    return sweep->problem->links.bends.items[run->schedule->order.items[run->plan->first + lane]];
}

static void pack_stiffness(const PsBatchRun *run)
{
    PsBendBatch *batch = run->data;
    for (uint32_t lane = 0; lane < run->plan->count; lane++)
        batch->stiffness[lane] = (float)ps_min(ps_bend_stiffness(lane_bend(run, lane)), STIFFEST);
}

static void clear(const PsBatchRun *run)
{
    const PsSweep *sweep = run->context;
    PsBendBatch *batch = run->data;
    memset(batch, 0, sizeof *batch);
    for (uint32_t lane = 0; lane < run->plan->count; lane++) {
        const PsBend *bend = lane_bend(run, lane);
        EACH_PARTICLE (k) {
            ps_lane_bodies_set(&batch->bodies[k], (int)lane, bend->bodies[k], sweep);
            batch->weights[k][lane] = (float)bend->weights[k];
        }
        batch->rest[lane] = (float)bend->rest;
        batch->is_curved |= bend->rest > 0;
        batch->is_wound |= bend->law->is_wound;
    }
    EACH_PARTICLE (k) {
        for (uint32_t lane = run->plan->count; lane < PS_LANE_COUNT; lane++)
            ps_lane_bodies_set(&batch->bodies[k], (int)lane, PS_WORLD_BODY, sweep);
        batch->responses[k] =
            batch->weights[k] *
            ps_lanes_gather(&sweep->masses->inverse_mass, 3, batch->bodies[k].read).x;
        batch->mobility += batch->weights[k] * batch->responses[k];
    }
    pack_stiffness(run);
}

/* About the first particle, so that motion which they all share cancels exactly. */
PS_INLINE PsLanes3 weighted_sum(const PsBendBatch *batch, const PsLanes3 values[])
{
    PsLanes3 sum = ps_lanes3_scale(ps_lanes3_subtract(values[1], values[0]), batch->weights[1]);
    sum = ps_lanes3_add_scaled(sum, ps_lanes3_subtract(values[2], values[0]), batch->weights[2]);
    return ps_lanes3_add_scaled(sum, ps_lanes3_subtract(values[3], values[0]), batch->weights[3]);
}

PS_INLINE void gather_all(const PsBendBatch *batch, const PsPackedMotion *from, PsLanes3 values[])
{
    EACH_PARTICLE (k)
        values[k] = ps_gather_linear(from, &batch->bodies[k]);
}

static void pack(const PsBatchRun *run)
{
    const PsLinkSweep *context = run->context;
    const PsBody *bodies = context->sweep.problem->bodies->states.items;
    PsBendBatch *batch = run->data;
    for (uint32_t lane = 0; lane < run->plan->count; lane++) {
        const PsBend *bend = lane_bend(run, lane);
        PsVec3 offset = ps_bend_vector(bend, bodies);
        for (int k = 0; !context->starts_frame && k < PS_BEND_PARTICLES; k++)
            offset = ps_add_scaled(offset, bodies[bend->bodies[k]].travel, -bend->weights[k]);
        ps_lanes3_set(&batch->offset, (int)lane, offset);
    }
}

PS_INLINE void push(const PsBatchRun *run, const PsLanes3 velocities[], PsLanes3 impulse)
{
    const PsBendBatch *batch = run->data;
    EACH_PARTICLE (k)
        ps_scatter_linear(run, &batch->bodies[k],
                          ps_lanes3_add_scaled(velocities[k], impulse, batch->responses[k]));
}

PS_INLINE void aim_position(PsBendBatch *batch, const PsLinkSweep *context, PsLanes dissipation)
{
    PsLanes3 moves[PS_BEND_PARTICLES];
    gather_all(batch, context->sweep.moves, moves);
    PsLanes3 excess = ps_lanes3_add(batch->offset, weighted_sum(batch, moves));
    if (batch->is_curved) {
        PsLanes angle = ps_lanes_sqrt(ps_lanes3_dot(excess, excess));
        batch->axis = ps_lanes3_scale(excess, ps_lanes_inverse_above(angle, ps_lanes(1e-12F)));
        excess = ps_lanes3_subtract_scaled(excess, batch->axis, batch->rest);
    }
    PsLanes delay = (1 + dissipation) * (context->step / 2);
    batch->target = ps_lanes3_scale(excess, -1 / delay);
    batch->compliance = ps_lanes_inverse(batch->stiffness * delay * (context->step / 2));
    batch->mass = ps_lanes_inverse(batch->mobility + batch->compliance);
    batch->impulse = (PsLanes3){ps_lanes(0), ps_lanes(0), ps_lanes(0)};
}

/* The second half repeats the first half's impulse, and damps what the step cannot follow. */
static void start(const PsBatchRun *run)
{
    const PsLinkSweep *context = run->context;
    PsBendBatch *batch = run->data;
    if (batch->is_wound)
        pack_stiffness(run);
    float step = context->step;
    PsLanes dissipation = ps_spring_dissipation(batch->stiffness, batch->mobility, step);
    if (context->sweep.phase == PS_PHASE_POSITION) {
        aim_position(batch, context, dissipation);
        return;
    }
    PsMask is_stiff = ps_lanes_less(ps_lanes(0), dissipation);
    batch->is_stiff = ps_mask_any(is_stiff);
    batch->compliance = ps_lanes_inverse(dissipation * batch->stiffness * (step * step / 4));
    batch->target = ps_lanes3_scale(batch->impulse, batch->compliance);
    batch->mass = ps_lanes_select(is_stiff, ps_lanes_inverse(batch->mobility + batch->compliance),
                                  ps_lanes(0));
    PsLanes3 velocities[PS_BEND_PARTICLES];
    gather_all(batch, context->sweep.motions, velocities);
    push(run, velocities, batch->impulse);
}

static void solve(const PsBatchRun *run)
{
    const PsSweep *sweep = run->context;
    PsBendBatch *batch = run->data;
    if (sweep->phase == PS_PHASE_VELOCITY && !batch->is_stiff)
        return;
    PsLanes3 velocities[PS_BEND_PARTICLES];
    gather_all(batch, sweep->motions, velocities);
    PsLanes3 rate = weighted_sum(batch, velocities);
    if (batch->is_curved) {
        PsLanes3 along = ps_lanes3_scale(batch->axis, ps_lanes3_dot(batch->axis, rate));
        PsMask curved = ps_lanes_less(ps_lanes(0), batch->rest);
        rate = (PsLanes3){ps_lanes_select(curved, along.x, rate.x),
                          ps_lanes_select(curved, along.y, rate.y),
                          ps_lanes_select(curved, along.z, rate.z)};
    }
    PsLanes3 shortfall = ps_lanes3_subtract_scaled(ps_lanes3_subtract(batch->target, rate),
                                                   batch->impulse, batch->compliance);
    PsLanes3 change = ps_lanes3_scale(shortfall, batch->mass);
    batch->impulse = ps_lanes3_add(batch->impulse, change);
    push(run, velocities, change);
}

const PsParticleKernels PS_KERNEL(ps_bend_kernels) = {clear, pack, start, solve, NULL, NULL};
