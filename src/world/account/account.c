/* The account through a run: total - total at frame 0 = supplied - dissipated + numerical. The
 * first two are booked as they happen, and `numerical` is what that equation leaves. */
#include "world/account/parts.h"
#include "world/view.h"

static double total_energy(const PsWorld *world)
{
    PsEnergy energy = ps_world_energy(world);
    return energy.kinetic + energy.potential;
}

void ps_account_destroy(PsAccount *account)
{
    if (!account)
        return;
    ps_array_free(&account->book.entries);
    ps_array_free(&account->book.islands);
    ps_array_free(&account->book.driving);
    ps_array_free(&account->book.impacts);
    ps_array_free(&account->slips);
    ps_array_free(&account->islands);
    ps_array_free(&account->island_of);
    ps_array_free(&account->energies);
    ps_array_free(&account->rows);
    ps_array_free(&account->jumped);
    ps_array_free(&account->contacts);
    ps_array_free(&account->damped);
    ps_array_free(&account->last_velocities);
    free(account);
}

PsStatus ps_account_open(PsWorld *world)
{
    PsAccount *account = world->state.account;
    account->opening_total = account->total_before = total_energy(world);
    account->is_changing = true;
    return ps_account_fit(world);
}

PsStatus ps_world_expect_changes(PsWorld *world)
{
    PsAccount *account = world->state.account;
    if (account->is_changing || !world->state.started)
        return PS_OK;
    PS_TRY(ps_account_expect_energies(world, -1));
    account->total_before = total_energy(world);
    account->is_changing = true;
    return PS_OK;
}

PsEnergyAccount ps_world_energy_account(const PsWorld *world, PsEnergy energy)
{
    const PsAccount *account = world->state.account;
    if (!world->state.started)
        return (PsEnergyAccount){0};
    double total = energy.kinetic + energy.potential, dissipated = account->book.dissipated;
    double stepped = account->is_changing ? account->total_before : total;
    return (PsEnergyAccount){account->book.supplied + (total - stepped), dissipated,
                             stepped - account->opening_total - account->book.supplied +
                                 dissipated};
}

static void note_kinematic_velocities(PsWorld *world)
{
    const PsBodies *bodies = &world->state.bodies;
    for (size_t i = 0; i < bodies->kinematic.count; i++) {
        uint32_t body = bodies->kinematic.items[i];
        world->state.account->last_velocities.items[body] = bodies->states.items[body].velocity;
    }
}

PsStatus ps_account_begin_frame(PsWorld *world)
{
    PsAccount *account = world->state.account;
    PS_TRY(ps_account_fit(world));
    note_kinematic_velocities(world);
    account->book.is_jolted = account->is_changing;
    if (account->is_changing) {
        PS_TRY(ps_account_expect_energies(world, 1));
        account->book.supplied += total_energy(world) - account->total_before;
        account->is_changing = false;
    }
    return PS_OK;
}

PsStatus ps_account_prepare(PsWorld *world)
{
    PS_TRY(ps_account_fit(world));
    PS_TRY(ps_account_list_rows(world));
    PS_TRY(ps_account_list_damped(world));
    return ps_account_list_contacts(world);
}

void ps_account_begin_substep(PsWorld *world)
{
    ps_account_begin_rows(world);
    ps_account_begin_damping(world, PS_PHASE_POSITION);
}

void ps_account_before_solving(PsWorld *world, PsPhase phase)
{
    PsAccount *account = world->state.account;
    const PsBodies *bodies = &world->state.bodies;
    for (size_t i = 0; i < bodies->kinematic.count; i++) {
        uint32_t body = bodies->kinematic.items[i];
        PsVelocity *mean = &account->book.driving.items[body];
        *mean = (PsVelocity){0};
        ps_velocity_add(mean, account->last_velocities.items[body], 0.5);
        ps_velocity_add(mean, bodies->states.items[body].velocity, 0.5);
    }
    if (phase == PS_PHASE_POSITION)
        ps_account_begin_contacts(world);
}

void ps_account_after_solving(PsWorld *world, PsPhase phase)
{
    ps_account_book_contacts(world, phase);
    ps_account_book_damping(world);
    if (phase == PS_PHASE_POSITION) {
        ps_account_note_rows(world);
    } else {
        ps_account_book_rows(world);
        world->state.account->book.is_jolted = false;
    }
    note_kinematic_velocities(world);
}

void ps_account_after_drift(PsWorld *world)
{
    ps_account_follow_rows(world);
    ps_account_begin_damping(world, PS_PHASE_VELOCITY);
}

PsStatus ps_account_begin_rupture(PsWorld *world)
{
    world->state.account->total_before = total_energy(world);
    return ps_account_expect_energies(world, -1);
}

PsStatus ps_account_end_rupture(PsWorld *world)
{
    PsAccount *account = world->state.account;
    account->book.dissipated += ps_max(account->total_before - total_energy(world), 0);
    return ps_account_expect_energies(world, 1);
}

void ps_account_archive(PsWorld *world, PsArchive *archive)
{
    PsAccount *account = world->state.account;
    PsEnergyBook *book = &account->book;
    bool is_kept = !ps_archive_is_loading(archive);
    ps_archive_flag(archive, "kept", &is_kept);
    ps_archive_fail(archive, is_kept ? ps_account_fit(world) : ps_account_open(world), NULL);
    if (!is_kept || ps_archive_status(archive) != PS_OK)
        return;
    ps_archive_doubles(archive, "opening_total", &account->opening_total, 1);
    ps_archive_doubles(archive, "supplied", &book->supplied, 1);
    ps_archive_doubles(archive, "dissipated", &book->dissipated, 1);
    ps_archive_flag(archive, "is_changing", &account->is_changing);
    ps_archive_doubles(archive, "total_before", &account->total_before, 1);
    ps_archive_doubles(archive, "entries", (double *)book->entries.items,
                       book->entries.count * sizeof(PsBookEntry) / sizeof(double));
    ps_archive_doubles(archive, "slips", (double *)account->slips.items,
                       account->slips.count * sizeof(PsSlipWork) / sizeof(double));
    ps_archive_indices(archive, "islands", book->islands.items, book->islands.count);
    for (size_t i = 0; i < book->islands.count; i++)
        ps_archive_require(archive, book->islands.items[i] <= i, "islands");
}
