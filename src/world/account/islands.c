/* The account by island. Joints and contacts pass energy between bodies unbooked, so one body's
 * difference from what is expected of it means nothing. The sum over its island is error. */
#include "world/account/parts.h"

PsStatus ps_account_fit(PsWorld *world)
{
    PsAccount *account = world->state.account;
    PsEnergyBook *book = &account->book;
    size_t count = world->state.bodies.states.count;
    PS_TRY(ps_array_reserve(&book->entries, count));
    PS_TRY(ps_array_reserve(&book->impacts, count));
    PS_TRY(ps_array_reserve(&book->islands, count));
    for (uint32_t body = (uint32_t)book->islands.count; body < count; body++) {
        PS_TRY(ps_array_resize(&book->entries, body + 1));
        book->entries.items[body] = (PsBookEntry){0};
        PS_TRY(ps_array_resize(&book->impacts, body + 1));
        PS_TRY(ps_array_push(&account->slips, (PsSlipWork){0}));
        PS_TRY(ps_array_push(&book->islands, body));
    }
    if (world->state.bodies.kinematic.count == 0)
        return PS_OK;
    size_t driving =
        world->state.bodies.kinematic.items[world->state.bodies.kinematic.count - 1] + 1;
    PS_TRY(ps_array_resize(&book->driving, driving));
    return ps_array_resize(&account->last_velocities, driving);
}

/* Moves the shares of each mechanism to one of its bodies. */
static void gather_impacts(PsWorld *world)
{
    PsEnergyBook *book = &world->state.account->book;
    for (size_t i = 0; i < world->state.joints.count; i++) {
        const PsJoint *joint = &world->state.joints.items[i];
        if (joint->alive)
            ps_book_join_all(book, world->state.bodies.states.items, joint->constraint->bodies,
                             joint->constraint->body_count);
    }
    for (uint32_t body = 0; body < book->impacts.count; body++) {
        double share = book->impacts.items[body];
        book->impacts.items[body] = 0;
        book->impacts.items[ps_group_of(&book->islands, body)] += share;
    }
}

void ps_account_end_frame(PsWorld *world)
{
    PsEnergyBook *book = &world->state.account->book;
    if (!book->has_impacts)
        return;
    book->has_impacts = false;
    gather_impacts(world);
    for (uint32_t body = 0; body < book->impacts.count; body++)
        if (book->impacts.items[body] != 0) {
            ps_book_work(book, body, 0, book->impacts.items[body]);
            book->impacts.items[body] = 0;
        }
}

static void add_stored(PsAccount *account, uint32_t body, double energy)
{
    account->energies.items[body].total += energy;
    account->energies.items[body].active += energy;
}

static void measure_constraint(PsWorld *world, PsConstraint *constraint)
{
    PsAccount *account = world->state.account;
    uint32_t body = ps_book_join_all(&account->book, world->state.bodies.states.items,
                                     constraint->bodies, constraint->body_count);
    add_stored(account, body,
               ps_constraint_energy(constraint) +
                   ps_constraint_kinetic_energy(constraint, world->state.bodies.states.items));
}

/* Fills in `energies`, and joins the bodies that constraints hold together. */
static PsStatus measure(PsWorld *world)
{
    PsAccount *account = world->state.account;
    const PsBodies *bodies = &world->state.bodies;
    PS_TRY(ps_account_fit(world));
    PS_TRY(ps_array_reset(&account->energies, bodies->states.count));
    for (size_t i = 0; i < bodies->states.count; i++) {
        const PsBody *body = &bodies->states.items[i];
        if (body->type != PS_DYNAMIC)
            continue;
        double kinetic = body->asleep ? 0 : ps_body_kinetic_energy(body);
        account->energies.items[i] = (PsBodyEnergy){
            kinetic + ps_body_potential_energy(body, world->state.settings.gravity), kinetic};
    }
    for (size_t i = 0; i < ps_constraint_slot_count(world); i++)
        if (ps_constraint_in_slot(world, i))
            measure_constraint(world, ps_constraint_in_slot(world, i));
    return PS_OK;
}

PsStatus ps_account_expect_energies(PsWorld *world, double factor)
{
    PsAccount *account = world->state.account;
    PS_TRY(measure(world));
    for (size_t i = 0; i < account->energies.count; i++) {
        PsBookEntry *entry = &account->book.entries.items[i];
        entry->expected += factor * account->energies.items[i].total;
        entry->peak = ps_max(entry->peak, account->energies.items[i].active);
    }
    return PS_OK;
}

static double mass_of(const PsBody *body)
{
    return body->alive && body->type == PS_DYNAMIC ? body->mass : 0;
}

static void add_to_island(const PsWorld *world, uint32_t index, PsIslandAccount *island)
{
    const PsAccount *account = world->state.account;
    const PsBody *bodies = world->state.bodies.states.items;
    const PsBookEntry *entry = &account->book.entries.items[index];
    PsBodyEnergy energy = account->energies.items[index];
    island->numerical += (account->is_changing ? 0 : energy.total) - entry->expected;
    island->flow += entry->flow;
    island->recent += entry->recent;
    island->dissipated += entry->dissipated;
    island->peak += entry->peak;
    island->active += energy.active;
    double mass = mass_of(&bodies[index]);
    if (mass == 0)
        return;
    island->mass += mass;
    island->body_count++;
    if (mass > mass_of(&bodies[island->heaviest]))
        island->heaviest = index;
}

PsStatus ps_account_find_islands(PsWorld *world)
{
    PsAccount *account = world->state.account;
    PS_TRY(measure(world));
    size_t count = account->energies.count;
    PS_TRY(ps_array_resize(&account->island_of, count));
    account->islands.count = 0;
    for (uint32_t body = 0; body < count; body++) {
        uint32_t root = ps_group_of(&account->book.islands, body); /* the lowest */
        if (root == body)
            PS_TRY(ps_array_push(&account->islands, (PsIslandAccount){0}));
        uint32_t island = account->island_of.items[body] =
            root == body ? (uint32_t)account->islands.count - 1 : account->island_of.items[root];
        add_to_island(world, body, &account->islands.items[island]);
    }
    for (size_t i = 0; i < account->islands.count; i++) {
        PsIslandAccount *island = &account->islands.items[i];
        island->peak = ps_max(island->peak, island->active);
    }
    return PS_OK;
}

PsStatus ps_account_share_out(PsWorld *world)
{
    PsAccount *account = world->state.account;
    for (size_t i = 0; i < account->island_of.count; i++) {
        const PsIslandAccount *island = &account->islands.items[account->island_of.items[i]];
        double mass = mass_of(&world->state.bodies.states.items[i]);
        double share = mass > 0 ? mass / island->mass : 0;
        double energy = account->is_changing ? 0 : account->energies.items[i].total;
        account->book.entries.items[i] =
            (PsBookEntry){energy - share * island->numerical, share * island->flow, 0,
                          share * island->dissipated, share * island->peak};
    }
    return ps_groups_reset(&account->book.islands, account->island_of.count);
}
