/* Gauss-Seidel sweeps over packed contacts. */
#include "solver/iterative/contact_batch.h"

/* A target that any speed meets, which lets go of the point. */
static const float NO_TARGET = -1e15F;

PS_INLINE void gather_ends(const PsPackedMotion *motions, const PsContactBatch *batch,
                           PsLaneMotion ends[2])
{
    ends[0] = ps_gather_motion(motions, &batch->bodies[0]);
    ends[1] = ps_gather_motion(motions, &batch->bodies[1]);
}

PS_INLINE void scatter_ends(const PsBatchRun *run, PsPackedMotion *motions,
                            const PsLaneMotion ends[2])
{
    const PsContactBatch *batch = run->data;
    ps_scatter_motion(run, motions, &batch->bodies[0], &ends[0]);
    ps_scatter_motion(run, motions, &batch->bodies[1], &ends[1]);
}

PS_INLINE void push(const PsContactBatch *batch, PsLanes3 impulse, PsLaneMotion ends[2])
{
    ends[0].linear =
        ps_lanes3_subtract(ends[0].linear, ps_lanes3_multiply(batch->inverse_masses[0], impulse));
    ends[1].linear =
        ps_lanes3_add(ends[1].linear, ps_lanes3_multiply(batch->inverse_masses[1], impulse));
}

PS_INLINE void spin(const PsLanes3 spins[2], PsLanes impulse, PsLaneMotion ends[2])
{
    ends[0].angular = ps_lanes3_subtract_scaled(ends[0].angular, spins[0], impulse);
    ends[1].angular = ps_lanes3_add_scaled(ends[1].angular, spins[1], impulse);
}

PS_INLINE void push_sideways(const PsContactBatch *batch, const PsLanes impulses[2],
                             PsLaneMotion ends[2])
{
    push(batch,
         ps_lanes3_add_scaled(ps_lanes3_scale(batch->tangents[0], impulses[0]), batch->tangents[1],
                              impulses[1]),
         ends);
    spin(batch->sliding[0].spins, impulses[0], ends);
    spin(batch->sliding[1].spins, impulses[1], ends);
}

static void carry(const PsBatchRun *run)
{
    const PsSweep *sweep = run->context;
    PsContactBatch *batch = run->data;
    PsLaneMotion ends[2];
    gather_ends(sweep->carried, batch, ends);
    PsLanes load = ps_lanes(0);
    for (int k = 0; k < batch->point_count; k++) {
        load += batch->points[k].impulse;
        spin(batch->points[k].lever.spins, batch->points[k].impulse, ends);
    }
    push(batch, ps_lanes3_scale(batch->normal, load), ends);
    push_sideways(batch, batch->sliding_impulses, ends);
    spin(batch->twist_spins, batch->twist_impulse, ends);
    for (int t = 0; batch->rolls && t < 2; t++)
        spin(ps_rolling_lanes(batch)->spins[t], ps_rolling_lanes(batch)->impulses[t], ends);
    scatter_ends(run, sweep->carried, ends);
}

PS_INLINE void measure_separations(PsContactBatch *batch, const PsSweep *sweep)
{
    PsLaneMotion moves[2];
    gather_ends(sweep->moves, batch, moves);
    PsLanes least = ps_lanes(0);
    for (int k = 0; k < batch->point_count; k++) {
        PsPointLanes *point = &batch->points[k];
        point->separation =
            point->found_separation + ps_lever_speed(&point->lever, batch->normal, moves);
        least = ps_lanes_min(least, point->separation);
    }
    batch->deep = ps_mask_any(ps_lanes_less(least, ps_lanes(-sweep->contact_slop)));
}

PS_INLINE PsLanes correctable_depth(const PsPointLanes *point, const PsSweep *sweep)
{
    return ps_lanes_clamp(-point->separation - sweep->contact_slop, ps_lanes(0),
                          ps_lanes(sweep->largest_depth));
}

/* Before the drift a gap may close but no further. After it only points that touch hold. */
PS_INLINE void aim(PsContactBatch *batch, const PsSweep *sweep)
{
    if (sweep->poses_moved)
        measure_separations(batch, sweep);
    for (int k = 0; k < batch->point_count; k++) {
        PsPointLanes *point = &batch->points[k];
        PsLanes parting = ps_lanes_min(correctable_depth(point, sweep) * sweep->parting_rate,
                                       ps_lanes(sweep->fastest_parting));
        if (sweep->phase == PS_PHASE_POSITION) {
            point->target =
                parting - ps_lanes_max(point->separation, ps_lanes(0)) * sweep->per_step;
        } else {
            PsMask holds = ps_lanes_less(point->separation, ps_lanes((float)PS_TOUCHING_GAP)) |
                           ps_lanes_less(ps_lanes(0), point->impulse);
            point->target = ps_lanes_select(holds, parting, ps_lanes(NO_TARGET));
        }
    }
}

typedef struct Load {
    PsLanes force, twisting; /* impulses: along the normal, and that times each point's radius */
} Load;

PS_INLINE Load solve_points(PsContactBatch *batch, PsLaneMotion ends[2])
{
    PsLanes3 normal = batch->normal;
    PsLanes3 inverse_mass = ps_lanes3_add(batch->inverse_masses[0], batch->inverse_masses[1]);
    PsLanes linear_mobility = ps_lanes3_dot(normal, ps_lanes3_multiply(inverse_mass, normal));
    PsLanes linear_speed =
        ps_lanes3_dot(normal, ps_lanes3_subtract(ends[1].linear, ends[0].linear));
    PsLanes added = ps_lanes(0), residual = ps_lanes(0);
    Load load = {ps_lanes(0), ps_lanes(0)};
    for (int k = 0; k < batch->point_count; k++) {
        PsPointLanes *point = &batch->points[k];
        PsLanes turning = ps_lanes3_dot(point->lever.moments[1], ends[1].angular) -
                          ps_lanes3_dot(point->lever.moments[0], ends[0].angular);
        PsLanes shortfall = point->target - linear_speed - turning;
        PsLanes impulse = ps_lanes_max(ps_lanes(0), point->impulse + point->mass * shortfall);
        PsLanes change = impulse - point->impulse;
        point->impulse = impulse;
        spin(point->lever.spins, change, ends);
        linear_speed += linear_mobility * change;
        added += change;
        load.force += impulse;
        load.twisting += impulse * point->radius;
        residual = ps_lanes_max(residual, shortfall);
    }
    push(batch, ps_lanes3_scale(normal, added), ends);
    batch->residual = residual;
    return load;
}

PS_INLINE void limit_to_circle(PsLanes impulses[2], PsLanes radius)
{
    PsLanes length = ps_lanes_sqrt(impulses[0] * impulses[0] + impulses[1] * impulses[1]);
    PsLanes factor = ps_lanes_select(ps_lanes_less(radius, length), radius / length, ps_lanes(1));
    impulses[0] *= factor;
    impulses[1] *= factor;
}

/* Sticking is solved exactly. Sliding steps by one mass for both rows, whose fixed point has the
 * friction straight against the slip; clipping the exact answer would skew it. */
PS_INLINE void solve_sliding(PsContactBatch *batch, PsLanes limit, PsLaneMotion ends[2])
{
    PsLanes *impulses = batch->sliding_impulses, slips[2], sliding[2], changes[2];
    for (int t = 0; t < 2; t++) {
        slips[t] =
            ps_lever_speed(&batch->sliding[t], batch->tangents[t], ends) - batch->surface_speeds[t];
        sliding[t] = impulses[t] - batch->even_mass * slips[t];
    }
    limit_to_circle(sliding, limit);
    const PsLanes *masses = batch->block_masses;
    PsLanes sticking[2] = {impulses[0] - (masses[0] * slips[0] + masses[1] * slips[1]),
                           impulses[1] - (masses[1] * slips[0] + masses[2] * slips[1])};
    PsMask sticks =
        ps_lanes_less(sticking[0] * sticking[0] + sticking[1] * sticking[1], limit * limit);
    for (int t = 0; t < 2; t++) {
        PsLanes impulse = ps_lanes_select(sticks, sticking[t], sliding[t]);
        changes[t] = impulse - impulses[t];
        impulses[t] = impulse;
    }
    push_sideways(batch, changes, ends);
}

PS_INLINE void solve_twisting(PsContactBatch *batch, PsLanes limit, PsLaneMotion ends[2])
{
    PsLanes speed =
        ps_lanes3_dot(batch->normal, ps_lanes3_subtract(ends[1].angular, ends[0].angular));
    PsLanes impulse =
        ps_lanes_clamp(batch->twist_impulse - batch->twist_mass * speed, -limit, limit);
    spin(batch->twist_spins, impulse - batch->twist_impulse, ends);
    batch->twist_impulse = impulse;
}

PS_INLINE void solve_rolling(PsContactBatch *batch, PsLanes load, PsLaneMotion ends[2])
{
    PsRollingLanes *rolling = ps_rolling_lanes(batch);
    PsLanes3 relative = ps_lanes3_subtract(ends[1].angular, ends[0].angular);
    PsLanes impulses[2];
    for (int t = 0; t < 2; t++)
        impulses[t] =
            rolling->impulses[t] - rolling->mass * ps_lanes3_dot(batch->tangents[t], relative);
    limit_to_circle(impulses, rolling->friction * load);
    for (int t = 0; t < 2; t++) {
        spin(rolling->spins[t], impulses[t] - rolling->impulses[t], ends);
        rolling->impulses[t] = impulses[t];
    }
}

PS_INLINE void add_to_totals(PsContactBatch *batch)
{
    for (int k = 0; k < batch->point_count; k++)
        batch->points[k].total += batch->points[k].impulse;
    for (int t = 0; t < 2; t++)
        batch->sliding_totals[t] += batch->sliding_impulses[t];
}

static void solve(const PsBatchRun *run)
{
    const PsSweep *sweep = run->context;
    PsContactBatch *batch = run->data;
    if (sweep->aiming)
        aim(batch, sweep);
    PsLaneMotion ends[2];
    gather_ends(sweep->motions, batch, ends);
    Load load = solve_points(batch, ends);
    PsLanes twisting_limit = batch->friction * load.twisting;
    if (batch->rolls) {
        solve_rolling(batch, load.force, ends);
        twisting_limit += ps_rolling_lanes(batch)->friction * load.force;
    }
    solve_twisting(batch, twisting_limit, ends);
    solve_sliding(batch, batch->friction * load.force, ends);
    scatter_ends(run, sweep->motions, ends);
    if (sweep->ending)
        add_to_totals(batch);
}

/* Moves deep points toward the slop. The first pass fixes how far, so more passes keep the cap. */
static void stabilize(const PsBatchRun *run)
{
    const PsSweep *sweep = run->context;
    PsContactBatch *batch = run->data;
    if (sweep->aiming)
        batch->stabilizing = batch->deep;
    if (!batch->stabilizing)
        return;
    measure_separations(batch, sweep);
    PsLaneMotion ends[2];
    gather_ends(sweep->motions, batch, ends);
    for (int k = 0; k < batch->point_count; k++) {
        PsPointLanes *point = &batch->points[k];
        if (sweep->aiming) {
            PsLanes most = ps_lanes_min(correctable_depth(point, sweep),
                                        ps_lanes(sweep->fastest_parting / sweep->per_step));
            point->target = ps_lanes_min(point->separation + most, ps_lanes(-sweep->contact_slop));
        }
        PsLanes separation = point->separation + ps_lever_speed(&point->lever, batch->normal, ends);
        PsLanes amount = ps_lanes_max(ps_lanes(0), point->mass * (point->target - separation));
        push(batch, ps_lanes3_scale(batch->normal, amount), ends);
        spin(point->lever.spins, amount, ends);
    }
    scatter_ends(run, sweep->motions, ends);
}

const PsContactKernels PS_KERNEL(ps_contact_kernels) = {carry, solve, stabilize};
