/* An island's part in each phase of a substep, and what it does when it cannot be solved. */
#include "solver/direct/island.h"

/* An island that fails is softened in steps from the first of these to the last. */
#define FIRST_SOFTNESS 1e-8
#define SOFTENING 30
#define MOST_SOFTNESS 0.1

/* Softness fades as added inertia does, but above this level at this rate, in 1/s. */
#define NOTICEABLE_SOFTNESS 1e-6
#define QUICK_FADING 30

/* In stabilizing, softness only shortens the step toward the answer, so much more is used. */
#define STABILIZING_FACTOR 1e3

/* A softened row is suspect if it is off by more than the first of these, and its impulse alone
 * would move the whole island by more than the second in a substep. Both are in m. */
#define WIDE_ERROR 1e-4
#define BEARABLE_PUSH 0.1

/* A row that gave way by this share of the most that any did is named. */
#define CULPRIT_SHARE 0.05

/* Stabilizing has met a contradiction when it leaves more error than this, in m, and more
 * than this share of what it began with. */
#define LEAST_CONTRADICTION 1e-5
#define STUCK_SHARE 0.4

enum { CALMING_ROUNDS = 4 };

static void load_velocities(const PsIslandTask *task)
{
    PsIsland *island = task->island;
    for (size_t k = 0; k < island->bodies.count; k++) {
        PsIslandBody *member = &island->bodies.items[k];
        const PsBody *body = ps_task_body(task, member->index);
        member->free = body->velocity;
        if (task->phase == PS_PHASE_POSITION)
            member->unkicked = body->start;
    }
}

static void store_velocities(const PsIslandTask *task)
{
    const PsIsland *island = task->island;
    for (size_t k = 0; k < island->bodies.count; k++)
        ps_task_body(task, island->bodies.items[k].index)->velocity = island->velocities.items[k];
}

static bool gave_way(const PsIsland *island, const PsRowBlock *block, double least)
{
    for (uint32_t i = block->first_row; i < block->first_row + block->row_count; i++)
        if (island->rows.items[i].give > least)
            return true;
    return false;
}

static void note_trouble(PsIsland *island, const PsIslandOutcome *outcome, PsTroubleKind kind)
{
    if (island->trouble.kind != PS_NO_TROUBLE)
        return;
    PsDirectTrouble *trouble = &island->trouble;
    *trouble = (PsDirectTrouble){
        .kind = kind, .body = island->bodies.items[0].index, .body_count = island->bodies.count};
    for (size_t k = 0; kind == PS_CONTRADICTORY && k < island->blocks.count; k++) {
        if (!gave_way(island, &island->blocks.items[k], CULPRIT_SHARE * outcome->give))
            continue;
        if (k >= island->constraints.count)
            trouble->involves_contacts = true;
        else if (trouble->culprit_count++ < PS_MOST_CULPRITS)
            trouble->culprits[trouble->culprit_count - 1] = island->constraints.items[k].constraint;
    }
}

static PsStatus retry(const PsIslandTask *task, double softness, PsIslandOutcome *outcome)
{
    ps_island_gather(task);
    return ps_island_iterate(task, softness, outcome);
}

/* Softens the gathered rows until they can be solved. At the last step it takes what it gets. */
static PsStatus fall_back(const PsIslandTask *task, double *softness, PsIslandOutcome *outcome)
{
    double factor = task->phase == PS_PHASE_STABILIZE ? STABILIZING_FACTOR : 1;
    while (!outcome->solved && *softness < factor * MOST_SOFTNESS) {
        if (outcome->is_strained)
            note_trouble(task->island, outcome, PS_CONTRADICTORY);
        else if (task->phase != PS_PHASE_STABILIZE)
            note_trouble(task->island, outcome, PS_UNCONVERGED);
        *softness =
            ps_clamp(*softness * SOFTENING, factor * FIRST_SOFTNESS, factor * MOST_SOFTNESS);
        PS_TRY(retry(task, *softness, outcome));
    }
    return PS_OK;
}

static void recall_softness(PsIsland *island, double elapsed)
{
    double most = 0;
    for (size_t k = 0; k < island->constraints.count; k++)
        most = ps_max(most, island->constraints.items[k].constraint->steadying.softness);
    island->was_soft = most > 0;
    double rate = most > NOTICEABLE_SOFTNESS ? QUICK_FADING : PS_STEADYING_DECAY;
    island->softness = most / (1 + rate * elapsed);
    if (island->softness < FIRST_SOFTNESS / SOFTENING)
        island->softness = 0;
}

/* Gathers the rows. If the island has bridges it also applies their last impulses, which the
 * iterative solver's sweep must see on the bodies that the two share. */
PsStatus ps_island_warm_start(const PsIslandTask *task)
{
    PsIsland *island = task->island;
    /* Both fade before the velocity phase, whose factors then serve the next position phase. */
    recall_softness(island, task->phase == PS_PHASE_VELOCITY ? task->problem->step : 0);
    /* A softened island would ring on its springs, so its sideways masses act as dampers. */
    for (size_t k = 0; island->has_links && k < island->constraints.count; k++)
        island->constraints.items[k].spin_scale = island->softness > 0 ? 0 : 1;
    load_velocities(task);
    if (task->phase == PS_PHASE_VELOCITY)
        ps_island_steady(task, 1 / (1 + PS_STEADYING_DECAY * task->problem->step));
    ps_island_gather(task);
    if (!island->has_bridges)
        return PS_OK;
    for (uint32_t i = 0; i < island->row_count; i++)
        island->impulses.items[i] = island->rows.items[i].warm_impulse;
    ps_island_apply(island);
    store_velocities(task);
    return PS_OK;
}

/* Takes the warm impulses out again, and leaves what the iterative solver did. */
static void take_in_sweep(const PsIslandTask *task)
{
    PsIsland *island = task->island;
    for (size_t k = 0; k < island->bodies.count; k++) {
        PsIslandBody *member = &island->bodies.items[k];
        PsVelocity change = ps_task_body(task, member->index)->velocity;
        ps_velocity_add(&change, island->velocities.items[k], -1);
        ps_velocity_add(&member->free, change, 1);
    }
}

/* When the joints' equations have no answer near, links are turning too fast for the step or their
 * tension has jumped. More inertia mends both, and stretches nothing. */
static PsStatus calm(const PsIslandTask *task, double softness, PsIslandOutcome *outcome)
{
    for (int round = 0; round < CALMING_ROUNDS && outcome->has_open_joints; round++) {
        if (outcome->met_far_root)
            note_trouble(task->island, outcome, PS_TOO_FAST);
        if (round > 0) {
            note_trouble(task->island, outcome, PS_UNCONVERGED);
            task->island->stats.fallbacks++;
        }
        ps_island_heed_last_forces(task, 1 << (2 * round));
        ps_island_steady(task, 1);
        PS_TRY(retry(task, softness, outcome));
    }
    return PS_OK;
}

/* A softened island that is visibly apart tries at once whether it can be rigid again. */
static PsStatus recover(const PsIslandTask *task, double *softness, PsIslandOutcome *outcome)
{
    if (*softness == 0 || outcome->give * task->problem->step <= WIDE_ERROR)
        return PS_OK;
    PS_TRY(retry(task, 0, outcome));
    if (!outcome->solved)
        return retry(task, *softness, outcome);
    *softness = 0;
    return PS_OK;
}

/* Whether some row is visibly apart under a force that the island's inertia cannot explain. */
static bool is_overstrained(const PsIslandTask *task)
{
    const PsIsland *island = task->island;
    double mass = 0, step = task->problem->step;
    for (size_t k = 0; k < island->bodies.count; k++)
        mass += ps_task_body(task, island->bodies.items[k].index)->mass;
    for (uint32_t i = 0; i < island->row_count; i++)
        if (island->rows.items[i].give * step > WIDE_ERROR &&
            fabs(island->impulses.items[i]) * step > BEARABLE_PUSH * mass)
            return true;
    return false;
}

/* An error that more softness does not widen comes of a contradiction and not of a load. Stiff
 * springs would only turn it into forces that throw the bodies sideways, so they are let go. */
static PsStatus relieve(const PsIslandTask *task, double *softness, PsIslandOutcome *outcome)
{
    while (*softness > 0 && *softness < MOST_SOFTNESS && is_overstrained(task)) {
        double give = outcome->give, softer = ps_min(*softness * SOFTENING, MOST_SOFTNESS);
        PS_TRY(retry(task, softer, outcome));
        if (outcome->give > give * sqrt(softer / *softness))
            return retry(task, *softness, outcome);
        *softness = softer;
        note_trouble(task->island, outcome, PS_CONTRADICTORY);
    }
    return PS_OK;
}

static PsStatus solve_positions(const PsIslandTask *task, double *softness,
                                PsIslandOutcome *outcome)
{
    PS_TRY(ps_island_iterate(task, *softness, outcome));
    PS_TRY(recover(task, softness, outcome));
    if (outcome->is_strained)
        PS_TRY(fall_back(task, softness, outcome));
    PS_TRY(relieve(task, softness, outcome));
    ps_island_note_forces(task, false);
    bool is_unsteady = ps_island_is_unsteady(task);
    if (outcome->solved && !is_unsteady)
        return PS_OK;
    if (is_unsteady) {
        ps_island_steady(task, 1);
        PS_TRY(retry(task, *softness, outcome));
    }
    /* A mechanism that passes through a singular pose needs no more than this. */
    if (outcome->has_open_joints && !outcome->is_strained && *softness == 0) {
        PS_TRY(retry(task, FIRST_SOFTNESS, outcome));
        if (outcome->solved) {
            *softness = FIRST_SOFTNESS;
            note_trouble(task->island, outcome, PS_UNCONVERGED);
        }
    }
    if (!outcome->is_strained)
        PS_TRY(calm(task, *softness, outcome));
    PS_TRY(fall_back(task, softness, outcome));
    ps_island_note_forces(task, true);
    return PS_OK;
}

PsStatus ps_island_solve(const PsIslandTask *task)
{
    PsIsland *island = task->island;
    if (island->has_bridges)
        take_in_sweep(task);
    PsIslandOutcome outcome;
    double softness = island->softness;
    if (task->phase == PS_PHASE_POSITION) {
        PS_TRY(solve_positions(task, &softness, &outcome));
        for (size_t k = 0; k < island->bodies.count; k++)
            island->bodies.items[k].unkicked = island->velocities.items[k];
    } else {
        PS_TRY(ps_island_iterate(task, softness, &outcome));
        PS_TRY(fall_back(task, &softness, &outcome));
    }
    island->softness = softness;
    for (size_t k = 0; (softness > 0 || island->was_soft) && k < island->constraints.count; k++)
        island->constraints.items[k].constraint->steadying.softness = softness;
    island->stats.fallbacks += softness > 0;
    island->stats.residual = outcome.residual;
    store_velocities(task);
    ps_island_scatter(task);
    if (task->phase == PS_PHASE_VELOCITY && task->starts_frame && island->constraints.count > 0 &&
        ps_island_is_weighed_down(task))
        note_trouble(island, &outcome, PS_TOO_FAST);
    return PS_OK;
}

static bool plan_stabilization(const PsIslandTask *task)
{
    PsIsland *island = task->island;
    bool is_needed = false;
    for (size_t k = 0; k < island->constraints.count; k++) {
        PsConstraintBlock *entry = &island->constraints.items[k];
        ps_island_look_ahead(island, k, PS_PART_LAWS | PS_PART_LOAD);
        entry->is_closing = ps_constraint_plan_stabilization(entry->constraint);
        is_needed |= entry->is_closing;
    }
    /* The iterative solver's corrections may have pulled a bridge apart. */
    for (size_t k = 0; island->has_bridges && k < island->constraints.count && !is_needed; k++)
        is_needed = ps_constraint_is_displaced(island->constraints.items[k].constraint,
                                               task->problem->bodies->states.items);
    for (size_t k = 0; k < island->contacts.count && !is_needed; k++)
        is_needed = ps_contact_needs_stabilizing(task->problem, island->contacts.items[k].contact);
    return is_needed;
}

static void displace(const PsIslandTask *task)
{
    const PsIsland *island = task->island;
    for (size_t k = 0; k < island->bodies.count; k++)
        ps_body_correct(ps_task_body(task, island->bodies.items[k].index),
                        island->velocities.items[k].linear, island->velocities.items[k].angular);
}

/* The solve is exact, so one does what any number of position iterations would. */
PsStatus ps_island_stabilize(const PsIslandTask *task)
{
    PsIsland *island = task->island;
    if (!plan_stabilization(task))
        return PS_OK;
    for (size_t k = 0; k < island->constraints.count; k++)
        ps_constraint_aim_stabilization(island->constraints.items[k].constraint);
    for (size_t k = 0; k < island->bodies.count; k++)
        island->bodies.items[k].free = (PsVelocity){0};
    ps_island_gather(task);
    PsIslandOutcome outcome;
    double softness = island->softness;
    PS_TRY(ps_island_iterate(task, softness, &outcome));
    PS_TRY(fall_back(task, &softness, &outcome));
    island->stats.fallbacks += softness > 0;
    if (softness > 0 &&
        outcome.give > ps_max(LEAST_CONTRADICTION, STUCK_SHARE * outcome.first_miss))
        note_trouble(island, &outcome, PS_CONTRADICTORY);
    displace(task);
    /* What a softened solve could not close must stand, or the next substep would snap it shut. */
    for (size_t k = 0; softness > 0 && k < island->constraints.count; k++) {
        PsConstraintBlock *entry = &island->constraints.items[k];
        if (!entry->is_closing && island->softness > 0)
            continue;
        ps_constraint_linearize(entry->constraint, task->problem->bodies->states.items);
        ps_constraint_accept_error(entry->constraint);
    }
    return PS_OK;
}

void ps_island_free(PsIsland *island)
{
    ps_array_free(&island->bodies);
    ps_array_free(&island->constraints);
    ps_array_free(&island->contacts);
    ps_array_free(&island->blocks);
    ps_array_free(&island->rows);
    ps_array_free(&island->jacobians);
    ps_array_free(&island->responses);
    ps_array_free(&island->velocities);
    ps_array_free(&island->masses);
    ps_array_free(&island->weights);
    ps_array_free(&island->impulses);
    ps_array_free(&island->condensed);
    ps_array_free(&island->condensed_blocks);
    ps_system_free(&island->system);
}
