/* The work of constraints' rows in a substep. With the impulses p and r of its two phases, and the
 * coordinate's speeds s0 at the start, s over the drift and s1 at the end, a row does
 *
 *     p (s0 + s) / 2 + r (s + s1) / 2.
 *
 * A motor's work is booked as that. A row that can only take energy is booked at the speeds that
 * its law asks for, so that a limit which gives or friction which creeps shows as error. */
#include "world/account/parts.h"
#include "world/tolerances.h"

typedef struct Work {
    double supplied, dissipated;
} Work;

static bool is_driven(const PsWorld *world, const PsConstraint *constraint)
{
    for (int k = 0; world->state.bodies.kinematic.count > 0 && k < constraint->body_count; k++)
        if (world->state.bodies.states.items[constraint->bodies[k]].type == PS_KINEMATIC)
            return true;
    return false;
}

/* A plain lock does no work, unless a change has left its bodies moving against it. */
static bool may_work(const PsRow *row)
{
    return row->role != PS_ROW_LOCK || row->program || !ps_row_is_rigid(row);
}

static PsStatus list_rows(PsWorld *world, const PsConstraint *constraint)
{
    PsAccount *account = world->state.account;
    bool driven = is_driven(world, constraint);
    for (const PsRow *row = constraint->rows; row < constraint->rows + constraint->row_count;
         row++) {
        if (!may_work(row) && !driven && !account->book.is_jolted)
            continue;
        uint32_t body = ps_first_dynamic(world->state.bodies.states.items, constraint->bodies,
                                         constraint->body_count);
        PS_TRY(ps_array_push(&account->rows,
                             (PsWorkingRow){constraint, row, body, .is_driven = driven}));
    }
    return PS_OK;
}

PsStatus ps_account_list_rows(PsWorld *world)
{
    PsAccount *account = world->state.account;
    const PsProblem *problem = &world->stepper.problem;
    bool jolted = account->book.is_jolted;
    if (!jolted && account->rows_version == problem->constraints_version + 1)
        return PS_OK;
    account->rows_version = jolted ? 0 : problem->constraints_version + 1;
    account->rows.count = 0;
    for (size_t i = 0; i < problem->stepped.count; i++)
        PS_TRY(list_rows(world, problem->stepped.items[i]));
    return ps_array_reserve(&account->jumped, account->rows.count + 1);
}

static bool sticks(const PsRow *row, double impulse, double step)
{
    return fabs(impulse) < PS_STICKING_FORCE_SHARE * row->max_force * step / 2;
}

void ps_account_begin_rows(PsWorld *world)
{
    PsAccount *account = world->state.account;
    for (size_t i = 0; i < account->rows.count; i++) {
        PsWorkingRow *working = &account->rows.items[i];
        const PsRow *row = working->row;
        working->last_setpoint = row->setpoint.end;
        working->held =
            !account->book.is_jolted &&
            (row->role == PS_ROW_FRICTION ? sticks(row, row->impulse, world->stepper.problem.step)
                                          : row->role == PS_ROW_LOCK || row->impulse != 0);
    }
}

static double start_speed(const PsWorld *world, const PsWorkingRow *working)
{
    const PsConstraint *constraint = working->constraint;
    const PsJacobian *jacobian = ps_constraint_jacobian(constraint, working->row->coordinate);
    double speed = 0;
    for (int k = 0; k < constraint->body_count; k++) {
        uint32_t index = constraint->bodies[k];
        const PsBody *body = &world->state.bodies.states.items[index];
        if (body->type == PS_DYNAMIC)
            speed += ps_jacobian_dot(&jacobian[k], &body->start);
        else if (body->type == PS_KINEMATIC)
            speed +=
                ps_jacobian_dot(&jacobian[k], &world->state.account->last_velocities.items[index]);
    }
    return speed;
}

/* What the phase's impulse does against kinematic bodies. */
static void book_driven_work(PsWorld *world, const PsWorkingRow *working)
{
    PsEnergyBook *book = &world->state.account->book;
    const PsConstraint *constraint = working->constraint;
    const PsJacobian *jacobian = ps_constraint_jacobian(constraint, working->row->coordinate);
    double speed = 0;
    for (int k = 0; k < constraint->body_count; k++)
        if (world->state.bodies.states.items[constraint->bodies[k]].type == PS_KINEMATIC)
            speed += ps_jacobian_dot(&jacobian[k], &book->driving.items[constraint->bodies[k]]);
    ps_book_work(book, working->body, -working->row->impulse * speed, 0);
}

/* Between two substeps, or within one: by far more than its final speed accounts for. */
static bool has_jumped(const PsWorkingRow *working, double step)
{
    const PsRow *row = working->row;
    if (!row->program || row->role == PS_ROW_SPEED_MOTOR || !ps_row_is_rigid(row) ||
        isfinite(row->max_force))
        return false;
    double change = fabs(row->setpoint.end - working->last_setpoint);
    return change > PS_JUMP_RATIO * fabs(row->setpoint.end_rate) * step +
                        PS_LEAST_JUMP * working->constraint->length_scale;
}

void ps_account_note_rows(PsWorld *world)
{
    PsAccount *account = world->state.account;
    for (size_t i = 0; i < account->rows.count; i++) {
        PsWorkingRow *working = &account->rows.items[i];
        bool acts = (working->impulses[0] = working->row->impulse) != 0;
        working->stuck = sticks(working->row, working->row->impulse, world->stepper.problem.step);
        working->speeds[0] = acts ? start_speed(world, working) : 0;
        if (acts && working->is_driven)
            book_driven_work(world, working);
        if (has_jumped(working, world->stepper.problem.step) &&
            account->jumped.count < account->jumped.capacity)
            account->jumped.items[account->jumped.count++] =
                ps_last_dynamic(world->state.bodies.states.items, working->constraint->bodies,
                                working->constraint->body_count);
    }
}

void ps_account_follow_rows(PsWorld *world)
{
    PsAccount *account = world->state.account;
    for (size_t i = 0; i < account->rows.count; i++) {
        PsWorkingRow *working = &account->rows.items[i];
        working->end_value = working->constraint->coordinates[working->row->coordinate].value;
    }
}

static double work_at(const PsWorkingRow *working, double start, double middle, double end)
{
    return (working->impulses[0] * (start + middle) + working->impulses[1] * (middle + end)) / 2;
}

static double true_work(const PsWorkingRow *working)
{
    return work_at(working, working->speeds[0], working->speeds[1], working->speeds[2]);
}

static Work friction_work(const PsWorkingRow *working, double step)
{
    const double *speeds = working->speeds;
    return (Work){0,
                  -work_at(working, working->held ? 0 : speeds[0], working->stuck ? 0 : speeds[1],
                           sticks(working->row, working->impulses[1], step) ? 0 : speeds[2])};
}

/* A lock or a limit. One that was not holding meets its setpoint in an inelastic impact. */
static Work stop_work(const PsWorkingRow *working, double step)
{
    const PsSetpoint *setpoint = &working->row->setpoint;
    bool moves = setpoint->start != setpoint->end && isfinite(setpoint->end - setpoint->start);
    if (working->held)
        return (Work){moves ? true_work(working) : 0, 0};
    double rate = moves ? (setpoint->end - setpoint->start) / step : 0;
    bool is_open = ps_row_is_limit(working->row) &&
                   ps_row_error(working->row, working->row->start_value, setpoint->start) == 0;
    return (Work){
        work_at(working, rate, rate, rate),
        -work_at(working, working->speeds[0] - rate, is_open ? working->speeds[1] - rate : 0, 0)};
}

static double stored(const PsRow *row, double value, double setpoint)
{
    double stretch = ps_row_error(row, value, setpoint);
    return row->stiffness * stretch * stretch / 2;
}

/* The damper's force is c s. Where the row's impulse changes in the second phase, the change is
 * shared between damper and spring as their resistances are. */
static double damper_loss(const PsWorkingRow *working, double step)
{
    const PsRow *row = working->row;
    if (row->damping == 0)
        return 0;
    const double *speeds = working->speeds;
    double share = row->damping / (row->damping + row->stiffness * step);
    double first = -row->damping * speeds[1] * step / 2;
    double second = first + share * (working->impulses[1] - working->impulses[0]);
    return -(first * (speeds[0] + speeds[1]) + second * (speeds[1] + speeds[2])) / 2;
}

/* Moving a spring's rest works on it. Where a damper's force is c s throughout, its loss is known
 * apart from the spring's error; elsewhere it is the work that the spring did not store. */
static Work spring_work(const PsWorkingRow *working, double step)
{
    const PsRow *row = working->row;
    double from = row->start_value, to = working->end_value;
    double start = row->setpoint.start, end = row->setpoint.end;
    Work work = {0, 0};
    if (start != end || start != working->last_setpoint)
        work.supplied = (stored(row, from, start) + stored(row, from, end) + stored(row, to, end) -
                         stored(row, to, start)) /
                            2 -
                        stored(row, from, working->last_setpoint);
    if (isfinite(row->damping) && !ps_row_is_limit(row))
        work.dissipated = damper_loss(working, step);
    else if (row->damping > 0)
        work.dissipated = work.supplied - true_work(working) - stored(row, to, end) +
                          stored(row, from, working->last_setpoint);
    return work;
}

static Work work_of(const PsWorkingRow *working, double step)
{
    const PsRow *row = working->row;
    if (row->role == PS_ROW_FRICTION)
        return friction_work(working, step);
    if (row->role == PS_ROW_ARMATURE) /* a rotor is taken along inelastically after an impulse */
        return (Work){0, working->held ? 0 : -working->impulses[0] * row->setpoint.start / 2};
    if (row->role > PS_ROW_FRICTION)
        return (Work){true_work(working), 0};
    return ps_row_is_rigid(row) ? stop_work(working, step) : spring_work(working, step);
}

static bool has_motor(const PsConstraint *constraint)
{
    for (int i = constraint->lock_count; i < constraint->row_count; i++)
        if (constraint->rows[i].role > PS_ROW_ARMATURE)
            return true;
    return false;
}

static void note_slip(PsWorld *world, const PsWorkingRow *working, double dissipated)
{
    const PsConstraint *constraint = working->constraint;
    if (has_motor(constraint))
        return;
    PsSlipWork *slip = &world->state.account->slips.items[ps_last_dynamic(
        world->state.bodies.states.items, constraint->bodies, constraint->body_count)];
    slip->done += dissipated;
    if (working->held && !sticks(working->row, working->impulses[1], world->stepper.problem.step))
        slip->forgone += fabs(working->impulses[1] * working->speeds[2]);
}

void ps_account_book_rows(PsWorld *world)
{
    PsAccount *account = world->state.account;
    double step = world->stepper.problem.step;
    for (size_t i = 0; i < account->rows.count; i++) {
        PsWorkingRow *working = &account->rows.items[i];
        const PsRow *row = working->row;
        working->impulses[1] = row->impulse;
        if (working->impulses[0] == 0 && row->impulse == 0)
            continue;
        if (working->is_driven)
            book_driven_work(world, working);
        working->speeds[1] = (working->end_value - row->start_value) / step;
        working->speeds[2] = ps_constraint_speed(working->constraint, row->coordinate,
                                                 world->state.bodies.states.items);
        Work work = work_of(working, step);
        if (row->role == PS_ROW_FRICTION)
            note_slip(world, working, work.dissipated);
        bool is_impact = account->book.is_jolted && ps_row_has_gap(row);
        ps_book_work(&account->book, working->body, work.supplied, is_impact ? 0 : work.dissipated);
        if (is_impact)
            ps_book_impact(&account->book, working->body, work.dissipated);
    }
}
