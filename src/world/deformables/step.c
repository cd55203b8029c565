/* Ropes and cloth within a frame. */
#include <inttypes.h>

#include "constraints/resident.h"
#include "deformable/water.h"
#include "solver/tree/tree.h"
#include "world/deformables/work.h"
#include "world/tolerances.h"

/* A substep is solved again while a particle outruns its contacts, or the small steps are too few.
 */
enum { MOST_ATTEMPTS = 4 };

PsStatus ps_soft_work_get(PsWorld *world, PsSoftWork **work)
{
    PsDeformables *all = world->state.deformables;
    if (!all->work)
        all->work = calloc(1, sizeof *all->work);
    *work = all->work;
    return *work ? PS_OK : PS_NO_MEMORY;
}

void ps_soft_work_destroy(PsSoftWork *work)
{
    if (!work)
        return;
    for (size_t i = 0; i < work->islands.count; i++) {
        PsIslandWork *own = &work->islands.items[i];
        ps_array_free(&own->island.items);
        ps_array_free(&own->island.holds);
        ps_array_free(&own->island.movers);
        ps_array_free(&own->island.rows);
        ps_array_free(&own->edges);
        ps_newton_destroy(own->newton);
        ps_small_steps_destroy(own->small_steps);
    }
    PsIndexArray *lists[] = {&work->found,     &work->first_edges, &work->edges,
                             &work->claims,    &work->reached,     &work->parents,
                             &work->island_of, &work->mover_of,    &work->sleep_parents};
    for (size_t i = 0; i < PS_COUNT_OF(lists); i++)
        ps_array_free(lists[i]);
    ps_array_free(&work->listed);
    ps_array_free(&work->islands);
    ps_tree_free(&work->tree);
    ps_contact_search_free(&work->search);
    free(work);
}

PsStatus ps_deformables_begin_frame(PsWorld *world, PsError *error)
{
    world->stepper.tied_bodies.count = 0;
    if (world->state.deformables->items.count == 0)
        return PS_OK;
    PsSoftWork *work;
    PS_TRY(ps_soft_work_get(world, &work));
    work->starts_frame = true;
    PS_TRY(ps_deformables_refresh(world));
    PS_EACH_DEFORMABLE (item, world)
        PS_TRY(ps_deformable_watch_drives(world, item, error));
    return world->state.settings.sleep.enabled ? ps_deformables_stir(world) : PS_OK;
}

/* What sleeps goes on reporting the frame in which it fell asleep. */
static void forget_last_frame(PsSoftBody *soft)
{
    ps_soft_contacts_begin_frame(soft);
    for (size_t i = 0; i < soft->links.count; i++)
        soft->links.items[i].impulse = 0;
}

static PsStatus begin_substep(PsWorld *world, PsSoftWork *work, PsError *error)
{
    PS_TRY(ps_deformables_refresh(world));
    if (work->starts_frame)
        ps_deformables_open_books(world);
    work->listed.count = 0;
    PS_EACH_DEFORMABLE (item, world) {
        if (item->is_asleep && item->sleeps_with != PS_NONE &&
            !world->state.bodies.states.items[item->sleeps_with].asleep)
            ps_deformable_wake(item);
        if (item->is_asleep)
            continue;
        PS_TRY(ps_deformable_drive(world, item, error));
        PS_TRY(ps_array_push(&work->listed, &item->soft));
    }
    for (size_t i = 0; i < work->listed.count; i++) {
        if (work->starts_frame)
            forget_last_frame(work->listed.items[i]);
        ps_soft_contacts_reset_reach(work->listed.items[i], world->stepper.problem.step);
    }
    work->starts_frame = false;
    for (uint32_t i = 0; i < world->state.deformables->ties.count; i++) {
        PsTie *tie = ps_tie_at(world, i);
        for (size_t k = 0; k < tie->holds.count; k++) {
            PsHold *hold = &tie->holds.items[k];
            hold->gap_kept = ps_length(hold->gap) > PS_LEAST_TIE_GAP * hold->items[1]->def.radius
                                 ? ps_error_kept(world, PS_BALL_JOINT, ps_length(hold->gap))
                                 : 0;
        }
    }
    return PS_OK;
}

/* The solver that takes an item over must not snap the stretch or slack that the other left. */
static PsStatus hand_over(const PsIslandWork *own)
{
    for (size_t i = 0; i < own->island.items.count; i++) {
        PsSoftBody *item = own->island.items.items[i];
        bool was_swept = item->straining_steps > 0;
        if (own->is_implicit != was_swept)
            continue;
        /* Once only, so that another island's further attempts change no bit here. */
        item->straining_steps = own->is_implicit ? 0 : INFINITY;
        bool is_rigid_rope = item->def.type == PS_ROPE && isinf(item->def.stretch_stiffness);
        if (own->is_implicit ? item->links_yield : is_rigid_rope)
            PS_TRY(ps_soft_body_keep_stretch(item, 1, own->island.step));
    }
    return PS_OK;
}

static PsStatus solve_island(PsWorld *world, PsIslandWork *own)
{
    PS_TRY(ps_load_soft_island(world, own, PS_PHASE_POSITION));
    PS_TRY(hand_over(own));
    return own->is_implicit ? ps_newton_solve(&own->newton, &own->island)
                            : ps_small_steps_solve(&own->small_steps, &own->island);
}

/* Small steps always give an answer, at a bounded cost. They keep the island for a while. */
static void fall_back(PsWorld *world, PsIslandWork *own)
{
    ps_warn_of_fallback(world, &own->island);
    for (size_t i = 0; i < own->island.items.count; i++)
        own->island.items.items[i]->swept_until = world->state.time + PS_FALLBACK_TIME;
}

/* What has exploded may meet everything in a substep, and solving that would never end. */
static PsStatus find_contacts(PsWorld *world, PsError *error)
{
    PsStatus status = ps_find_soft_contacts(world);
    const PsSoftWork *work = world->state.deformables->work;
    for (size_t i = 0; status == PS_DIVERGED && i < work->listed.count; i++)
        if (ps_is_swamped(work->listed.items[i]))
            return ps_fail(error, PS_DIVERGED,
                           "the simulation diverged in frame %" PRIu64
                           ": '%s' could touch over %zu things in one substep; try more "
                           "solver.substeps, and see that nothing crushes it",
                           world->state.frame + 1, work->listed.items[i]->def.name,
                           work->listed.items[i]->contacts.list.count - 1);
    return status;
}

typedef struct Verdict {
    bool is_rough; /* worth another attempt */
    bool is_lost;  /* of no use */
} Verdict;

static PsStatus attempt(PsWorld *world, PsSoftWork *work, Verdict *verdict, PsError *error)
{
    PS_TRY(find_contacts(world, error));
    PS_TRY(ps_find_soft_islands(world));
    *verdict = (Verdict){0};
    for (size_t i = 0; i < work->island_count; i++) {
        PsIslandWork *own = &work->islands.items[i];
        const PsIslandOutcome *outcome = &own->island.outcome;
        PS_TRY(solve_island(world, own));
        if (outcome->is_lost)
            fall_back(world, own);
        verdict->is_rough |= outcome->has_strayed || outcome->is_too_coarse;
        verdict->is_lost |= outcome->is_lost;
    }
    return PS_OK;
}

/* The joints start from the implicit solver's forces, so that a few sweeps can follow a rope. */
static void push_bodies(PsWorld *world, const PsIslandWork *own, PsPhase phase)
{
    const PsSoftIsland *island = &own->island;
    for (size_t i = 0; i < island->movers.count; i++) {
        const PsMover *mover = &island->movers.items[i];
        const PsVelocity *impulse = phase == PS_PHASE_POSITION ? &mover->early : &mover->late;
        PsBody *body = &world->state.bodies.states.items[mover->index];
        if (ps_is_reduced(&world->stepper.problem, mover->index))
            ps_trees_push(world->stepper.trees, mover->index, *impulse);
        else if (mover->is_free)
            ps_velocity_add(&body->velocity,
                            ps_body_response(body, impulse->linear, impulse->angular), 1);
    }
    for (size_t i = 0; own->is_implicit && i < island->rows.count; i++) {
        const PsBodyRow *row = &island->rows.items[i];
        if (row->source)
            row->source->impulse =
                ps_clamp(row->force * island->step / 2, row->source->lower, row->source->upper);
    }
    const PsConstraintList *joints = ps_awake_constraints(world);
    for (size_t i = 0; own->is_implicit && i < own->edges.count; i++)
        if (own->edges.items[i] < joints->count)
            ps_constraint_send_impulses(joints->items[own->edges.items[i]]);
}

static PsStatus keep_loads(PsWorld *world, const PsSoftIsland *island)
{
    PsDeformables *all = world->state.deformables;
    for (size_t i = 0; i < island->movers.count; i++) {
        const PsMover *mover = &island->movers.items[i];
        if (!mover->is_free)
            continue;
        if (mover->index >= all->last_loads.count)
            PS_TRY(ps_array_resize(&all->last_loads, mover->index + 1));
        all->last_loads.items[mover->index] = mover->last_load;
        PS_TRY(ps_array_push(&all->loaded_bodies, mover->index));
    }
    return PS_OK;
}

static PsStatus solve_positions(PsWorld *world, PsSoftWork *work, PsError *error)
{
    PsDeformables *all = world->state.deformables;
    PS_TRY(begin_substep(world, work, error));
    work->island_count = 0;
    Verdict verdict = {.is_rough = work->listed.count > 0};
    for (int k = 0; verdict.is_lost || (verdict.is_rough && k < MOST_ATTEMPTS); k++)
        PS_TRY(attempt(world, work, &verdict, error));
    while (all->loaded_bodies.count > 0)
        all->last_loads.items[all->loaded_bodies.items[--all->loaded_bodies.count]] =
            (PsVelocity){0};
    for (size_t i = 0; i < work->island_count; i++) {
        PsIslandWork *own = &work->islands.items[i];
        if (own->is_implicit) {
            ps_newton_commit(own->newton);
        } else {
            ps_small_steps_commit(own->small_steps);
            PS_TRY(keep_loads(world, &own->island));
        }
        push_bodies(world, own, PS_PHASE_POSITION);
    }
    return PS_OK;
}

static void record_ties(PsWorld *world)
{
    for (uint32_t i = 0; i < world->state.deformables->ties.count; i++) {
        PsTie *tie = ps_tie_at(world, i);
        for (size_t k = 0; k < tie->holds.count; k++) {
            PsHold *hold = &tie->holds.items[k];
            ps_deformables_correct(world, ps_dot(hold->force, hold->gap) * (hold->gap_kept - 1));
            hold->gap = ps_scale(hold->gap, hold->gap_kept);
        }
        if (tie->kind != PS_ITEM_PIN)
            continue;
        tie->impulse =
            ps_add_scaled(tie->impulse, tie->holds.items->force, world->stepper.problem.step);
        tie->peak_force = ps_max(tie->peak_force, ps_length(tie->holds.items->force));
    }
}

static PsStatus solve_velocities(PsWorld *world, PsSoftWork *work)
{
    for (size_t i = 0; i < work->island_count; i++) {
        PsIslandWork *own = &work->islands.items[i];
        if (own->is_implicit) {
            PS_TRY(ps_load_soft_island(world, own, PS_PHASE_VELOCITY));
            PS_TRY(ps_newton_finish(own->newton, &own->island));
        }
        push_bodies(world, own, PS_PHASE_VELOCITY);
        ps_warn_of_island(world, &own->island, own->is_implicit);
    }
    for (size_t i = 0; i < work->listed.count; i++) {
        PS_TRY(ps_soft_contacts_remember(work->listed.items[i]));
        PsLinkWork links =
            ps_soft_body_end_substep(work->listed.items[i], world->stepper.problem.step);
        ps_deformables_supply(world, links.wound + ps_water_work(work->listed.items[i]));
        ps_deformables_correct(world, links.corrected);
    }
    record_ties(world);
    return PS_OK;
}

PsStatus ps_deformables_solve(PsWorld *world, PsPhase phase, PsError *error)
{
    PsSoftWork *work = world->state.deformables->work;
    if (!work)
        return PS_OK;
    return phase == PS_PHASE_POSITION ? solve_positions(world, work, error)
                                      : solve_velocities(world, work);
}

static PsStatus check_finite(const PsWorld *world, const PsSoftBody *soft, PsError *error)
{
    double size = 0;
    for (size_t i = 0; i < soft->particles.count; i++)
        size += ps_length_squared(soft->particles.items[i].position) +
                ps_length_squared(soft->particles.items[i].velocity);
    if (size < PS_RUNAWAY_SIZE * PS_RUNAWAY_SIZE)
        return PS_OK;
    return ps_fail(error, PS_DIVERGED,
                   "the simulation diverged in frame %" PRIu64
                   ": the motion of '%s' is no longer finite; try more solver.substeps",
                   world->state.frame + 1, soft->def.name);
}

PsStatus ps_deformables_end_frame(PsWorld *world, PsError *error)
{
    double timestep = world->state.settings.timestep;
    PS_TRY(ps_deformables_refresh(world));
    PS_EACH_DEFORMABLE (item, world) {
        if (item->is_asleep)
            continue;
        PS_TRY(check_finite(world, &item->soft, error));
        float most = 0;
        for (size_t i = 0; i < item->soft.links.count; i++)
            most =
                item->soft.links.items[i].impulse > most ? item->soft.links.items[i].impulse : most;
        item->max_tension = most / timestep;
        if (world->state.settings.sleep.enabled)
            ps_deformable_time_rest(world, item);
    }
    for (uint32_t i = 0; i < world->state.deformables->ties.count; i++) {
        PsTie *tie = ps_tie_at(world, i);
        tie->load = (PsPinLoad){ps_scale(tie->impulse, 1 / timestep), tie->peak_force};
        tie->impulse = ps_vec3(0, 0, 0);
        tie->peak_force = 0;
    }
    return PS_OK;
}
