/* A substep in small steps, and the choice of their number. */
#include "deformable/contacts/contacts.h"
#include "deformable/gas.h"
#include "deformable/small_steps/state.h"
#include "math/simd.h"

/* What the steps keep to: the strain of the worst link, the root mean square of all the strains,
 * and the deepest overlap over the radius. */
static const double WORST_STRAIN = 0.05, MEAN_STRAIN = 0.005;
static const double OVERLAP_TOLERANCE = 0.25;

/* Stretch that is kept in gaps counts toward those, but leaves at least this share of them: the
 * first under a body, and the second without one. */
static const double LEAST_ROOM = 0.1, LEAST_UNLOADED_ROOM = 0.5;

/* s: the time constant of those gaps if they have no body to lift. */
static const double UNLOADED_SETTLING_TIME = 0.05;

/* A substep that misses those by this factor is made again. */
static const double INTOLERABLE = 1.6;

/* The sweep's stiffness goes with the square of the count. A count that rose with each stretch and
 * fell with each release would pump a vibration up, as a child does a swing. So it falls only after
 * CALM_TIME (s) below CALM_EXCESS, and each change aims at AIMED_EXCESS. */
static const double CALM_TIME = 0.25, CALM_EXCESS = 0.3, AIMED_EXCESS = 0.7;

/* When the load has gone there is nothing to pump, and a shorter wait does. */
static const double IDLE_TIME = 0.04, IDLE_EXCESS = 0.03;

/* The most of `damping` x step. A terminal speed is too high by half of this. */
static const double DAMPING_A_STEP = 0.02;

/* In a substep. More steps than this take too little from a swing for it to be given back. */
enum { MOST_STEPS_THAT_DAMP = 24 };

/* A larger cloth is spared the memory of gaps, unless it bears a body. */
enum { MOST_PARTICLES_WITH_GAPS = 2500 };

/* In a substep: for stretch and overlap, and for explicit forces. */
static const double MOST_STEPS = 512, MOST_STEPS_FOR_FORCES = 1024;

void ps_small_steps_destroy(PsSmallSteps *solver)
{
    if (!solver)
        return;
    ps_array_free(&solver->carriers);
    ps_array_free(&solver->touches);
    ps_array_free(&solver->sources);
    ps_array_free(&solver->hold_pushes);
    ps_array_free(&solver->row_anchors);
    ps_array_free(&solver->row_pushes);
    ps_array_free(&solver->row_mobilities);
    free(solver);
}

/* The small steps a second that keep its explicit forces stable. */
static double needed_rate(const PsSoftBody *item)
{
    const PsItemSweep *sweep = item->sweep;
    double links = sweep->has_springs ? sweep->link_rate : 0;
    double gas = ps_gas_frequency_squared(item) / (PS_RADIANS_A_STEP * PS_RADIANS_A_STEP);
    return sqrt(links * links + sweep->force_rate * sweep->force_rate + gas) +
           ps_sweep_fluid_rate(item);
}

/* Gives the share of their stiffness that the explicit forces can keep. */
static double choose_count(PsSmallSteps *solver)
{
    PsSoftIsland *island = solver->island;
    double for_forces = 0, for_dampers = 0, least = island->settings->link_iterations;
    solver->next = (PsStepCount){.calm_time = INFINITY};
    for (size_t i = 0; i < island->items.count; i++) {
        const PsSoftBody *item = island->items.items[i];
        solver->next.count = ps_max(solver->next.count, item->tried_steps);
        solver->next.calm_time = ps_min(solver->next.calm_time, item->steps.calm_time);
        solver->next.calm_excess = ps_max(solver->next.calm_excess, item->steps.calm_excess);
        least =
            ps_max(least, ps_min(item->def.damping * island->step / DAMPING_A_STEP, MOST_STEPS));
        double needed = needed_rate(item) * island->step;
        if (needed > for_forces)
            island->outcome.stiffest = item->index;
        for_forces = ps_max(for_forces, needed);
        needed = item->sweep->damper_rate * island->step;
        if (needed > for_dampers)
            island->outcome.most_damped = item->index;
        for_dampers = ps_max(for_dampers, needed);
    }
    double for_links = ps_max(solver->next.count, least);
    solver->count = (int)ceil(
        ps_max(for_links, ps_min(ps_max(for_forces, for_dampers), MOST_STEPS_FOR_FORCES)));
    island->outcome.damper_excess = for_dampers / solver->count;
    solver->step = island->step / solver->count;
    solver->next.taken = solver->count;
    double share = for_forces > solver->count ? solver->count / for_forces : 1;
    return share * share;
}

/* More steps make the sweeps stiffer, and would multiply the energy in what they have stretched.
 * That would throw a body, or the cloth itself. So the links keep their force, and the rest of
 * their stretch becomes a gap. */
static PsStatus keep_forces(PsSmallSteps *solver, PsSoftBody *item)
{
    double step = solver->island->step, share = ps_share_unsprung(solver, item->straining_steps);
    bool keeps = solver->carries_bodies ||
                 (item->def.type == PS_CLOTH && item->particles.count <= MOST_PARTICLES_WITH_GAPS);
    if (keeps && share > 0 && item->links_yield) {
        item->straining_steps = solver->count;
        PS_TRY(ps_soft_body_keep_stretch(item, share, step));
    }
    if (keeps && item->is_settling && !solver->carries_bodies)
        item->gap_kept = ps_exp(-step / UNLOADED_SETTLING_TIME);
    return PS_OK;
}

static PsSweepStep sweep_step(const PsSmallSteps *solver, const PsSoftBody *item)
{
    return (PsSweepStep){(float)(1 - (double)solver->done / solver->count),
                         (float)(1 / (item->def.stretch_stiffness * solver->step * solver->step))};
}

static PsSpringStep spring_step(const PsSmallSteps *solver, const PsSoftBody *item)
{
    double step = solver->step,
           stiffness = item->sweep->has_springs ? item->def.stretch_stiffness : 0;
    return (PsSpringStep){
        (float)(1 - (solver->done - 1.0) / solver->count), (float)(1.0 / solver->count),
        (float)(stiffness * step * step),
        (float)((item->def.stretch_damping + PS_FORCE_LEAD * step * stiffness) * step)};
}

static void advance_item(const PsSmallSteps *solver, PsSoftBody *item, double softness)
{
    PsItemSweep *sweep = item->sweep;
    double step = solver->step;
    bool pulls = sweep->has_springs ||
                 (isfinite(item->def.stretch_stiffness) && item->def.stretch_damping > 0);
    bool has_kicks = pulls || sweep->has_forces || item->fluid.count > 0;
    /* Before the last step, in which pins and contacts take their part of the kick. */
    if (!sweep->has_springs && solver->done == solver->count && solver->count > 1 &&
        solver->count <= MOST_STEPS_THAT_DAMP)
        solver->kernels->restore_swing(sweep, (float)(solver->count - 1), (float)solver->count);
    if (has_kicks) {
        solver->kernels->take_up(sweep);
        ps_sweep_apply_forces(item, step, (solver->done - 1.0) / solver->count, softness);
    }
    if (pulls)
        solver->kernels->pull_springs(sweep, spring_step(solver, item));
    sweep->fall =
        ps_add_scaled(ps_scale(sweep->fall, 1 - sweep->loss), solver->island->gravity, step * step);
    solver->kernels->fly(sweep, (float)sweep->loss, ps_quad(sweep->fall), has_kicks);
    if (!sweep->has_springs)
        solver->kernels->project_links(sweep, sweep_step(solver, item));
}

static void take_step(PsSmallSteps *solver, double softness)
{
    ps_carriers_fly(solver);
    solver->done++;
    for (size_t i = 0; i < solver->island->items.count; i++)
        advance_item(solver, solver->island->items.items[i], softness);
    ps_touches_project(solver);
    ps_holds_project(solver);
}

/* 1 at the tolerances. */
static double find_excess(const PsSmallSteps *solver)
{
    double excess = ps_touches_excess(solver) / OVERLAP_TOLERANCE;
    for (size_t i = 0; i < solver->island->items.count; i++) {
        const PsSoftBody *item = solver->island->items.items[i];
        if (item->sweep->has_springs)
            continue;
        PsStrains strains = solver->kernels->excess_strains(item->sweep, sweep_step(solver, item),
                                                            (float)solver->count);
        double kept = ps_soft_body_kept_strain(item);
        double room = ps_max(1 - kept / WORST_STRAIN,
                             solver->carries_bodies ? LEAST_ROOM : LEAST_UNLOADED_ROOM);
        ps_note_strain(&solver->island->outcome, item, strains.worst + kept);
        double mean = sqrt(strains.sum_of_squares / (double)item->links.count);
        excess = ps_max(excess, ps_max(strains.worst / WORST_STRAIN, mean / MEAN_STRAIN) / room);
    }
    return excess;
}

/* Stretch and overlap go with the square of the step. */
static double count_for(const PsSmallSteps *solver, double excess)
{
    return ps_min(ceil(solver->count * sqrt(excess / AIMED_EXCESS)), MOST_STEPS);
}

static void plan_next_count(PsSmallSteps *solver, double excess)
{
    PsStepCount *next = &solver->next;
    next->calm_time += solver->island->step;
    next->calm_excess = ps_max(next->calm_excess, excess);
    bool has_waited = next->calm_time >= CALM_TIME ||
                      (next->calm_time >= IDLE_TIME && next->calm_excess < IDLE_EXCESS);
    if (excess > 1)
        next->count = count_for(solver, excess);
    else if (next->calm_excess < CALM_EXCESS && has_waited)
        next->count = ps_min(next->count, count_for(solver, next->calm_excess));
    if (next->calm_excess >= CALM_EXCESS || has_waited)
        next->calm_time = next->calm_excess = 0;
}

static void judge(PsSmallSteps *solver)
{
    PsSoftIsland *island = solver->island;
    PsIslandOutcome *outcome = &island->outcome;
    double excess = find_excess(solver);
    plan_next_count(solver, excess);
    outcome->is_too_coarse = excess > INTOLERABLE && solver->next.count > solver->count;
    for (size_t i = 0; i < island->items.count; i++) {
        PsSoftBody *item = island->items.items[i];
        if (outcome->is_too_coarse)
            item->tried_steps = solver->next.count;
        for (size_t k = 0; k < item->particles.count; k++)
            outcome->has_strayed |= ps_particle_strays(&item->particles.items[k],
                                                       ps_quad_vector(item->sweep->shifts.items[k]),
                                                       island->step, item->def.radius);
    }
}

/* A contact between two items is held by the earlier. */
static bool has_contact(const PsSoftIsland *island, const PsSoftBody *item)
{
    bool any = item->contacts.list.count > 0;
    for (size_t i = 0; !any && i < island->items.count; i++) {
        const PsSoftContacts *others = &island->items.items[i]->contacts;
        for (size_t k = 0; k < others->obstacles.count; k++)
            any |= others->obstacles.items[k].item == item;
    }
    return any;
}

PsStatus ps_small_steps_solve(PsSmallSteps **made, PsSoftIsland *island)
{
    if (!*made) {
        if (!(*made = calloc(1, sizeof **made)))
            return PS_NO_MEMORY;
        (*made)->kernels = PS_CHOOSE_KERNEL(ps_sweep_kernels);
    }
    PsSmallSteps *solver = *made;
    solver->island = island;
    for (size_t i = 0; i < island->items.count; i++)
        PS_TRY(ps_sweep_prepare(island->items.items[i], island->step));
    island->outcome = (PsIslandOutcome){0};
    double softness = choose_count(solver);
    island->outcome.softening = 1 - softness;
    solver->carries_bodies = false;
    for (size_t i = 0; i < island->movers.count; i++)
        solver->carries_bodies |= island->movers.items[i].is_free;
    for (size_t i = 0; i < island->items.count; i++) {
        PsSoftBody *item = island->items.items[i];
        PS_TRY(keep_forces(solver, item));
        PS_TRY(ps_sweep_load(item, island->gravity, solver->step, has_contact(island, item)));
    }
    PS_TRY(ps_carriers_load(solver));
    PS_TRY(ps_touches_load(solver));
    for (solver->done = 0; solver->done < solver->count;)
        take_step(solver, softness);
    judge(solver);
    ps_touches_bounce(solver);
    ps_carriers_store(solver);
    return PS_OK;
}

void ps_small_steps_commit(const PsSmallSteps *solver)
{
    PsSoftIsland *island = solver->island;
    double per_push = 1 / (solver->step * island->step);
    ps_touches_store(solver);
    for (size_t i = 0; i < island->items.count; i++) {
        ps_sweep_store(island->items.items[i], island->gravity, solver->step, solver->count);
        island->items.items[i]->steps = solver->next;
    }
    for (size_t i = 0; i < island->holds.count; i++)
        island->holds.items[i]->force = ps_scale(solver->hold_pushes.items[i], per_push);
    for (size_t i = 0; i < island->movers.count; i++) {
        island->movers.items[i].last_load = (PsVelocity){0};
        ps_velocity_add(&island->movers.items[i].last_load, solver->carriers.items[i].total,
                        per_push);
    }
}
