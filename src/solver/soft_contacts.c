#include "solver/soft_contacts.h"

/* (omega h)^2 of one contact up to which its spring is explicit. Verlet is stable up to 4, which
 * leaves room for a body that is pressed from a dozen sides. */
static const double FOLLOWED_RINGING = 0.25;

/* Substeps over which a very stiff spring gives up an overlap that the sweeps have let in. At once,
 * it would throw the bodies apart. Its sinking under a steady load is the same either way. */
static const double SWEPT_RECOVERY = 15;

/* A row needs a finite compliance. This is the share of its speed that that takes in a substep. */
static const double LEAST_DAMPING = 1e-7;

/* Sweeps for each of `velocity_iterations`: friction here is by the point, and converges slower. */
enum { SWEEPS_PER_ITERATION = 2 };

/* Of the second body's motion over the first's, along a direction at a point or about an axis. */
typedef struct Row {
    PsVec3 direction, levers[2];
    double mobility, target, impulse;
} Row;

typedef struct Point {
    Row normal, tangents[2];
    double friction;
    PsContactPoint *source;
} Point;

typedef struct PsSoftBlock {
    PsContact *contact;
    PsBody *bodies[2];
    double compliance;
    Point points[PS_MOST_CONTACT_POINTS];
    int point_count;
    Row spin, rolls[2]; /* if it resists turning */
} Block;

static double mobility_of(PsBody *const bodies[2], const Row *row)
{
    double sum = 0;
    for (int side = 0; side < 2; side++) {
        if (!ps_body_is_simulated(bodies[side]))
            continue;
        PsVelocity response = ps_body_response(bodies[side], row->direction, row->levers[side]);
        sum +=
            ps_dot(response.linear, row->direction) + ps_dot(response.angular, row->levers[side]);
    }
    return sum;
}

static Row point_row(PsBody *const bodies[2], const PsVec3 arms[2], PsVec3 direction)
{
    Row row = {
        direction, {ps_cross(arms[0], direction), ps_cross(arms[1], direction)}, .target = 0};
    row.mobility = mobility_of(bodies, &row);
    return row;
}

static Row turning_row(const Block *block, PsVec3 axis)
{
    Row row = {.levers = {axis, axis}, .impulse = ps_dot(block->contact->angular_impulse, axis)};
    row.mobility = mobility_of(block->bodies, &row);
    return row;
}

/* The sum of the points' mobilities bounds the contact's fastest mode. */
PsSoftLaw ps_soft_law(const PsProblem *problem, const PsContact *contact)
{
    PsBody *states = problem->bodies->states.items;
    PsBody *bodies[2] = {&states[contact->bodies[0]], &states[contact->bodies[1]]};
    double mobility = 0, step = problem->step;
    for (uint32_t k = 0; k < contact->point_count; k++)
        mobility += point_row(bodies, contact->points[k].arms, contact->normal).mobility;
    double ringing = contact->stiffness * mobility * step * step;
    double lateness = ringing > FOLLOWED_RINGING ? 1 - FOLLOWED_RINGING / ringing : 0;
    if (lateness > 0 && contact->solver != PS_SOLVER_DIRECT)
        lateness *= 1 + SWEPT_RECOVERY * ringing / (ringing + SWEPT_RECOVERY);
    double resistance = ps_max(lateness * contact->stiffness * step + contact->damping,
                               mobility > 0 ? LEAST_DAMPING / (mobility * step) : 1);
    return (PsSoftLaw){2 / (step * resistance), contact->stiffness / resistance, lateness,
                       sqrt(ringing / FOLLOWED_RINGING)};
}

static double speed_at(const Row *row, const PsVelocity *first, const PsVelocity *second)
{
    return ps_dot(row->direction, ps_subtract(second->linear, first->linear)) +
           ps_dot(row->levers[1], second->angular) - ps_dot(row->levers[0], first->angular);
}

static double speed_of(const Block *block, const Row *row)
{
    return speed_at(row, &block->bodies[0]->velocity, &block->bodies[1]->velocity);
}

static double start_speed_of(const Block *block, const Row *row)
{
    const PsVelocity *velocities[2];
    for (int side = 0; side < 2; side++) {
        const PsBody *body = block->bodies[side];
        velocities[side] = ps_body_is_simulated(body) ? &body->start : &body->velocity;
    }
    return speed_at(row, velocities[0], velocities[1]);
}

static void push(const Block *block, const Row *row, double impulse)
{
    for (int side = 0; side < 2 && impulse != 0; side++)
        if (ps_body_is_simulated(block->bodies[side]))
            ps_velocity_add(
                &block->bodies[side]->velocity,
                ps_body_response(block->bodies[side], row->direction, row->levers[side]),
                side == 0 ? -impulse : impulse);
}

static void set_impulse(const Block *block, Row *row, double impulse)
{
    push(block, row, impulse - row->impulse);
    row->impulse = impulse;
}

static void add_friction(Block *block, Point *point, const PsProblem *problem, double duration)
{
    const PsContact *contact = block->contact;
    const PsContactPoint *source = point->source;
    PsVec3 stuck =
        ps_subtract(contact->surface_velocity,
                    ps_curving_slip_at(contact, source->arms[0], problem->time, duration));
    PsVec3 tangent = ps_perpendicular(contact->normal);
    double slip_squared = 0;
    for (Row *row = point->tangents; row < point->tangents + 2; row++) {
        *row = point_row(block->bodies, source->arms, tangent);
        row->target = ps_dot(stuck, tangent);
        row->impulse = ps_dot(source->friction_impulse, tangent);
        double slip = start_speed_of(block, row) - row->target;
        slip_squared += slip * slip;
        tangent = ps_cross(contact->normal, tangent);
    }
    bool sticks = sqrt(slip_squared) < ps_sticking_speed(problem, contact);
    point->friction = sticks ? contact->static_friction : contact->friction;
}

static void add_point(Block *block, PsContactPoint *source, const PsSoftLaw *law,
                      const PsProblem *problem, PsPhase phase)
{
    const PsContact *contact = block->contact;
    double separation =
        ps_contact_separation_at(contact, source, problem->bodies->states.items, problem->time);
    if (separation > 0 && phase == PS_PHASE_VELOCITY)
        return;
    Point *point = &block->points[block->point_count++];
    point->source = source;
    Row *normal = &point->normal;
    double duration = ps_phase_duration(problem, phase);
    *normal = point_row(block->bodies, source->arms, contact->normal);
    normal->target =
        ps_soft_recovery(law, separation) - ps_max(separation, 0) / problem->step -
        ps_curving_speed(&contact->curving, source->drift, source->bend, problem->time, duration);
    /* The force of a spring that the substep follows is nearly known before the solve. */
    bool is_known = law->compliance > normal->mobility / FOLLOWED_RINGING;
    normal->impulse =
        is_known ? ps_max(0, normal->target - start_speed_of(block, normal)) / law->compliance
                 : source->normal_impulse;
    add_friction(block, point, problem, duration);
}

static void start_block(Block *block, PsContact *contact, const PsProblem *problem, PsPhase phase)
{
    PsBody *states = problem->bodies->states.items;
    PsSoftLaw law = ps_soft_law(problem, contact);
    block->contact = contact;
    block->compliance = law.compliance;
    block->point_count = 0;
    for (int side = 0; side < 2; side++)
        block->bodies[side] = &states[contact->bodies[side]];
    for (uint32_t k = 0; k < contact->point_count; k++) {
        PsContactPoint *source = &contact->points[k];
        add_point(block, source, &law, problem, phase);
        source->normal_impulse = 0;
        source->friction_impulse = ps_vec3(0, 0, 0);
    }
    for (const Point *point = block->points; point < block->points + block->point_count; point++) {
        push(block, &point->normal, point->normal.impulse);
        for (int t = 0; t < 2; t++)
            push(block, &point->tangents[t], point->tangents[t].impulse);
    }
    if (block->point_count > 0 && ps_turn_resistance(contact) > 0) {
        block->spin = turning_row(block, contact->normal);
        push(block, &block->spin, block->spin.impulse);
        for (int t = 0; t < 2; t++) {
            block->rolls[t] = turning_row(block, block->points[0].tangents[t].direction);
            push(block, &block->rolls[t], block->rolls[t].impulse);
        }
    }
    contact->angular_impulse = ps_vec3(0, 0, 0);
    contact->friction_impulse = (PsFloats3){0};
}

PsStatus ps_soft_sweeps_start(PsSoftSweeps *sweeps, const PsProblem *problem, PsPhase phase)
{
    sweeps->blocks.count = 0;
    PS_TRY(ps_array_reserve(&sweeps->blocks, problem->soft.count));
    for (size_t i = 0; i < problem->soft.count; i++) {
        Block *block = &sweeps->blocks.items[sweeps->blocks.count];
        start_block(block, problem->soft.items[i], problem, phase);
        sweeps->blocks.count += block->point_count > 0;
    }
    return PS_OK;
}

/* Dry friction on one row, or on two within a disc. These take one step length, so that the
 * friction ends opposed to the sliding. */
static void relax_friction(const Block *block, Row rows[], int count, double most)
{
    double mobility = ps_max(rows[0].mobility, rows[count - 1].mobility), wanted[2], square = 0;
    for (int i = 0; i < count; i++) {
        double shortfall = rows[i].target - speed_of(block, &rows[i]);
        wanted[i] = mobility > 0 ? rows[i].impulse + shortfall / mobility : 0;
        square += wanted[i] * wanted[i];
    }
    double factor = square > most * most ? most / sqrt(square) : 1;
    for (int i = 0; i < count; i++)
        set_impulse(block, &rows[i], factor * wanted[i]);
}

static void relax(Block *block, bool backward)
{
    double load = 0;
    for (int k = 0; k < block->point_count; k++) {
        Row *row = &block->points[backward ? block->point_count - 1 - k : k].normal;
        double shortfall = row->target - speed_of(block, row) - block->compliance * row->impulse;
        set_impulse(block, row,
                    ps_max(0, row->impulse + shortfall / (row->mobility + block->compliance)));
        load += row->impulse;
    }
    if (ps_turn_resistance(block->contact) > 0) {
        relax_friction(block, &block->spin, 1, ps_spin_resistance(block->contact) * load);
        relax_friction(block, block->rolls, 2, block->contact->rolling_friction * load);
    }
    for (int k = 0; k < block->point_count; k++) {
        Point *point = &block->points[backward ? block->point_count - 1 - k : k];
        relax_friction(block, point->tangents, 2, point->friction * point->normal.impulse);
    }
}

static void hand_back(const Block *block)
{
    PsContact *contact = block->contact;
    for (const Point *point = block->points; point < block->points + block->point_count; point++) {
        PsContactPoint *source = point->source;
        source->normal_impulse = point->normal.impulse;
        for (const Row *row = point->tangents; row < point->tangents + 2; row++)
            source->friction_impulse =
                ps_add_scaled(source->friction_impulse, row->direction, row->impulse);
        source->total_impulse =
            ps_add(source->total_impulse, ps_add_scaled(source->friction_impulse, contact->normal,
                                                        source->normal_impulse));
    }
    if (ps_turn_resistance(contact) == 0)
        return;
    contact->angular_impulse = ps_scale(contact->normal, block->spin.impulse);
    for (const Row *row = block->rolls; row < block->rolls + 2; row++)
        contact->angular_impulse =
            ps_add_scaled(contact->angular_impulse, row->levers[0], row->impulse);
}

void ps_soft_sweeps_solve(PsSoftSweeps *sweeps, const PsProblem *problem)
{
    size_t count = sweeps->blocks.count;
    int64_t passes =
        count > 0 ? (int64_t)SWEEPS_PER_ITERATION * problem->settings->velocity_iterations : 0;
    for (int64_t pass = 0; pass < passes; pass++)
        for (size_t i = 0; i < count; i++)
            relax(&sweeps->blocks.items[pass % 2 ? count - 1 - i : i], pass % 2);
    for (size_t i = 0; i < count; i++)
        hand_back(&sweeps->blocks.items[i]);
}

void ps_soft_sweeps_free(PsSoftSweeps *sweeps)
{
    ps_array_free(&sweeps->blocks);
}
