/* The islands of ropes and cloth: items that touch or hold each other, the bodies that they touch
 * or are pinned to, and the bodies that those are jointed to or lie on. */
#include "base/groups.h"
#include "bodies/kicks.h"
#include "deformable/aerodynamics.h"
#include "world/deformables/work.h"
#include "world/tolerances.h"

/* The bodies that one item brings in beyond those that it acts on. The joints and contacts to any
 * others push with their last force. */
enum { MOST_BODIES_BY_CONTACTS = 32, MOST_BODIES_BY_JOINTS = 256 };

/* The implicit solver takes cloth over up to this size, once it needs this many small steps under
 * bodies that are this many times as heavy: the second under `auto`, or beside a rope. */
enum { MOST_PARTICLES_TAKEN_OVER = 1000, STEPS_OF_A_LOAD = 32, HEAVY_LOAD = 20, LIGHT_LOAD = 1 };

static size_t count_edges(const PsWorld *world)
{
    return ps_awake_constraints(world)->count +
           ps_collision_contacts(world->state.collision)->count;
}

static bool is_free(const PsWorld *world, uint32_t body)
{
    return ps_body_is_simulated(&world->state.bodies.states.items[body]);
}

static PsStatus list_edges(const PsWorld *world, PsSoftWork *work)
{
    size_t edge_count = count_edges(world), body_count = world->state.bodies.states.count;
    PS_TRY(ps_array_reset(&work->first_edges, body_count + 1));
    uint32_t *firsts = work->first_edges.items;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t edge = (uint32_t)edge_count; edge-- > 0;) {
            int count;
            const uint32_t *bodies = ps_edge_bodies(world, edge, &count);
            for (int k = 0; k < count; k++) {
                if (pass == 0)
                    firsts[bodies[k]]++;
                else
                    work->edges.items[--firsts[bodies[k]]] = edge;
            }
        }
        for (size_t body = 0; pass == 0 && body < body_count; body++)
            firsts[body + 1] += firsts[body];
        PS_TRY(ps_array_reserve(&work->edges, firsts[body_count]));
    }
    return PS_OK;
}

static PsStatus claim(const PsWorld *world, PsSoftWork *work, uint32_t item, uint32_t body)
{
    if (!is_free(world, body))
        return PS_OK;
    if (work->claims.items[body] != PS_NONE) {
        ps_groups_join(&work->parents, item, work->claims.items[body]);
        return PS_OK;
    }
    work->claims.items[body] = item;
    return ps_array_push(&work->reached, body);
}

static bool is_listed(const PsWorld *world, const PsTie *tie)
{
    return tie->kind != PS_ITEM_NONE && !ps_deformable_at(world, tie->between[1])->is_asleep;
}

static PsStatus join_directly(const PsWorld *world, PsSoftWork *work)
{
    for (size_t i = 0; i < work->listed.count; i++) {
        const PsSoftBody *item = work->listed.items[i];
        for (size_t k = 0; k < item->contacts.obstacles.count; k++) {
            const PsObstacle *obstacle = &item->contacts.obstacles.items[k];
            if (obstacle->item)
                ps_groups_join(&work->parents, item->index, obstacle->item->index);
            else
                PS_TRY(claim(world, work, item->index, obstacle->body));
        }
    }
    for (uint32_t i = 0; i < world->state.deformables->ties.count; i++) {
        const PsTie *tie = ps_tie_at(world, i);
        if (is_listed(world, tie) && tie->kind == PS_ITEM_PIN)
            PS_TRY(claim(world, work, tie->between[1], tie->particles.items[0]));
        else if (is_listed(world, tie))
            ps_groups_join(&work->parents, tie->between[0], tie->between[1]);
    }
    return PS_OK;
}

/* Breadth first. `island_of` counts meanwhile how many bodies each item has brought in. */
static PsStatus spread_claims(const PsWorld *world, PsSoftWork *work)
{
    size_t joint_count = ps_awake_constraints(world)->count;
    for (size_t i = 0; i < work->reached.count; i++) {
        uint32_t body = work->reached.items[i], item = work->claims.items[body];
        uint32_t *brought = &work->island_of.items[item];
        for (uint32_t k = work->first_edges.items[body]; k < work->first_edges.items[body + 1];
             k++) {
            int count;
            uint32_t edge = work->edges.items[k];
            const uint32_t *others = ps_edge_bodies(world, edge, &count);
            bool has_room =
                *brought < (edge < joint_count ? MOST_BODIES_BY_JOINTS : MOST_BODIES_BY_CONTACTS);
            size_t before = work->reached.count;
            for (int side = 0; side < count; side++)
                if (has_room || work->claims.items[others[side]] != PS_NONE)
                    PS_TRY(claim(world, work, item, others[side]));
            *brought += (uint32_t)(work->reached.count - before);
        }
    }
    return PS_OK;
}

static PsIslandWork *island_of(PsSoftWork *work, uint32_t item)
{
    return &work->islands.items[work->island_of.items[ps_group_of(&work->parents, item)]];
}

static PsStatus open_island(PsWorld *world, PsSoftWork *work, uint32_t item)
{
    if (work->island_count == work->islands.count)
        PS_TRY(ps_array_resize(&work->islands, work->island_count + 1));
    work->island_of.items[item] = (uint32_t)work->island_count;
    PsIslandWork *own = &work->islands.items[work->island_count++];
    PsSoftIsland *island = &own->island;
    island->items.count = island->holds.count = island->movers.count = own->edges.count = 0;
    island->settings = &world->state.settings.solver;
    island->gravity = world->state.settings.gravity;
    island->step = world->stepper.problem.step;
    island->overlap_kept =
        ps_exp(-world->stepper.problem.contact_correction.rate[PS_LINEAR] * island->step);
    return PS_OK;
}

static bool is_pinned_to_a_load(const PsWorld *world, const PsSoftIsland *island,
                                const PsSoftBody *item)
{
    for (size_t i = 0; i < island->holds.count; i++) {
        const PsHold *hold = island->holds.items[i];
        if (!hold->items[0] && hold->items[1] == item && is_free(world, hold->particles[0]))
            return true;
    }
    return false;
}

/* Small steps are a spring to a heavy body, which bounces on them and makes their tensions ring. */
static bool is_overloaded(const PsWorld *world, const PsSoftIsland *island)
{
    size_t particles = 0;
    double steps = 0, mass = 0, load = 0;
    bool has_rope = false, is_auto = true;
    for (size_t i = 0; i < island->items.count; i++) {
        const PsSoftBody *item = island->items.items[i];
        steps = ps_max(steps, item->tried_steps);
        mass += item->def.mass;
        has_rope |= item->def.type == PS_ROPE;
        if (item->def.type == PS_ROPE)
            continue;
        /* The wind's push follows the shape only once in a substep, too late for a taut sheet. */
        if (ps_aerodynamics_act(&item->def.aerodynamics))
            return false;
        /* A sheet that tears or folds onto itself has its matrix laid out anew all the time.
         * But one that a load hangs from is taken until it tears, or the ringing would tear it. */
        bool is_hung = is_pinned_to_a_load(world, island, item);
        bool is_whole = item->particles.count == item->fabric.created_count;
        if (item->def.self_collision || (isfinite(item->def.tear_force) && !(is_hung && is_whole)))
            return false;
        particles += item->particles.count;
        is_auto &= ps_granted_solver(&world->state.settings.solver, item->def.solver) !=
                   PS_SOLVER_ITERATIVE;
    }
    for (size_t i = 0; i < island->movers.count; i++)
        load += world->state.bodies.states.items[island->movers.items[i].index].mass;
    return particles <= MOST_PARTICLES_TAKEN_OVER && steps >= STEPS_OF_A_LOAD &&
           load > mass * (has_rope || is_auto ? LIGHT_LOAD : HEAVY_LOAD);
}

/* The implicit solver knows neither membranes nor gas, which explicit forces get right. The island
 * has only its free movers yet. */
static void choose_solver(const PsWorld *world, PsIslandWork *own)
{
    PsSoftIsland *island = &own->island;
    bool is_asked_for = true;
    own->is_implicit = island->is_taken_over = false;
    for (size_t i = 0; i < island->items.count; i++) {
        const PsSoftBody *item = island->items.items[i];
        if (item->membrane.count > 0 || item->rest_volume != 0 ||
            world->state.time < item->swept_until)
            return;
        is_asked_for &= item->def.type == PS_ROPE || item->is_direct;
    }
    island->is_taken_over = !is_asked_for &&
                            world->state.settings.solver.direct.enabled != PS_DIRECT_OFF &&
                            is_overloaded(world, island);
    own->is_implicit = is_asked_for || island->is_taken_over;
}

static PsStatus fill_islands(PsWorld *world, PsSoftWork *work)
{
    work->island_count = 0;
    for (size_t i = 0; i < work->listed.count; i++) {
        PsSoftBody *item = work->listed.items[i];
        if (ps_group_of(&work->parents, item->index) == item->index)
            PS_TRY(open_island(world, work, item->index));
        PsIslandWork *own = island_of(work, item->index);
        PS_TRY(ps_array_push(&own->island.items, item));
    }
    for (uint32_t i = 0; i < world->state.deformables->ties.count; i++) {
        PsTie *tie = ps_tie_at(world, i);
        for (size_t k = 0; is_listed(world, tie) && k < tie->holds.count; k++)
            PS_TRY(ps_array_push(&island_of(work, tie->between[1])->island.holds,
                                 &tie->holds.items[k]));
    }
    for (size_t i = 0; i < work->reached.count; i++) {
        uint32_t body = work->reached.items[i];
        PsIslandWork *own = island_of(work, work->claims.items[body]);
        PS_TRY(ps_array_push(&own->island.movers, (PsMover){.index = body, .is_free = true}));
    }
    for (uint32_t edge = 0; work->reached.count > 0 && edge < count_edges(world); edge++) {
        int count, side = 0;
        const uint32_t *bodies = ps_edge_bodies(world, edge, &count);
        while (side < count && work->claims.items[bodies[side]] == PS_NONE)
            side++;
        if (side < count)
            PS_TRY(ps_array_push(&island_of(work, work->claims.items[bodies[side]])->edges, edge));
    }
    return PS_OK;
}

static PsStatus add_fixed_mover(const PsWorld *world, PsSoftWork *work, PsSoftIsland *island,
                                uint32_t body)
{
    uint32_t place = work->mover_of.items[body];
    if (is_free(world, body) ||
        (place < island->movers.count && island->movers.items[place].index == body))
        return PS_OK;
    work->mover_of.items[body] = (uint32_t)island->movers.count;
    return ps_array_push(&island->movers, (PsMover){.index = body});
}

static PsStatus add_fixed_movers(const PsWorld *world, PsSoftWork *work, PsIslandWork *own)
{
    PsSoftIsland *island = &own->island;
    for (size_t i = 0; i < island->items.count; i++) {
        const PsSoftContacts *contacts = &island->items.items[i]->contacts;
        for (size_t k = 0; k < contacts->obstacles.count; k++)
            if (!contacts->obstacles.items[k].item)
                PS_TRY(add_fixed_mover(world, work, island, contacts->obstacles.items[k].body));
    }
    for (size_t i = 0; i < island->holds.count; i++)
        if (!island->holds.items[i]->items[0])
            PS_TRY(add_fixed_mover(world, work, island, island->holds.items[i]->particles[0]));
    for (size_t i = 0; i < own->edges.count; i++) {
        int count;
        const uint32_t *bodies = ps_edge_bodies(world, own->edges.items[i], &count);
        for (int k = 0; k < count; k++)
            PS_TRY(add_fixed_mover(world, work, island, bodies[k]));
    }
    return PS_OK;
}

PsStatus ps_find_soft_islands(PsWorld *world)
{
    PsDeformables *all = world->state.deformables;
    PsSoftWork *work = all->work;
    size_t body_count = world->state.bodies.states.count;
    while (work->reached.count > 0)
        work->claims.items[work->reached.items[--work->reached.count]] = PS_NONE;
    while (work->claims.count < body_count)
        PS_TRY(ps_array_push(&work->claims, PS_NONE));
    PS_TRY(ps_array_resize(&work->mover_of, body_count));
    PS_TRY(ps_groups_reset(&work->parents, all->items.count));
    PS_TRY(ps_array_reset(&work->island_of, all->items.count));
    PS_TRY(join_directly(world, work));
    if (work->reached.count > 0) {
        PS_TRY(list_edges(world, work));
        PS_TRY(spread_claims(world, work));
    }
    PS_TRY(fill_islands(world, work));
    for (size_t i = 0; i < work->island_count; i++) {
        PsIslandWork *own = &work->islands.items[i];
        choose_solver(world, own);
        PS_TRY(add_fixed_movers(world, work, own));
    }
    return PS_OK;
}

/* These solvers need a mass for every body. A massless link borrows a little of the lightest. */
static void lend_mass(const PsWorld *world, const PsSoftIsland *island, PsBody *link)
{
    double mass = INFINITY, moment = INFINITY;
    for (size_t i = 0; i < island->movers.count; i++) {
        const PsBody *body = &world->state.bodies.states.items[island->movers.items[i].index];
        mass = body->mass > 0 ? ps_min(mass, body->mass) : mass;
        moment = body->moments.x > 0 ? ps_min(moment, body->moments.x) : moment;
    }
    link->mass = PS_LENT_MASS_SHARE * (isfinite(mass) ? mass : 1);
    moment = PS_LENT_MASS_SHARE * (isfinite(moment) ? moment : link->mass);
    link->inverse_mass = ps_scale(ps_vec3(1, 1, 1), 1 / link->mass);
    link->moments = ps_vec3(moment, moment, moment);
    ps_body_refresh_inertia(link);
}

/* The step does not kick a body in reduced coordinates, so its copy is kicked here. */
static void kick_reduced(const PsWorld *world, const PsSoftIsland *island, PsBody *body,
                         PsPhase phase)
{
    if (body->mass == 0)
        lend_mass(world, island, body);
    if (phase == PS_PHASE_POSITION)
        ps_body_first_kick(body, island->gravity, island->step);
    else
        ps_body_second_kick(body, island->gravity, island->step);
}

PsStatus ps_load_soft_island(PsWorld *world, PsIslandWork *own, PsPhase phase)
{
    const PsDeformables *all = world->state.deformables;
    PsSoftIsland *island = &own->island;
    island->mover_of = all->work->mover_of.items;
    for (uint32_t i = 0; i < island->movers.count; i++) {
        PsMover *mover = &island->movers.items[i];
        PsBody *body = &mover->body;
        all->work->mover_of.items[mover->index] = i;
        *body = world->state.bodies.states.items[mover->index];
        if (ps_is_reduced(&world->stepper.problem, mover->index))
            kick_reduced(world, island, body, phase);
        if (!mover->is_free || phase != PS_PHASE_POSITION)
            continue;
        /* The solvers take the first kick back, and apply it in steps of their own. */
        mover->acceleration = (PsVelocity){ps_linear_half_kick(body, island->gravity, 2),
                                           ps_angular_half_kick(body, 2)};
        ps_velocity_add(&body->velocity, mover->acceleration, -island->step / 2);
        if (mover->index < all->last_loads.count)
            mover->last_load = all->last_loads.items[mover->index];
    }
    return ps_load_body_rows(world, own, phase);
}
