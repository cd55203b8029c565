/* Assembles an impact problem, outwards from its first contact, and applies its impulses. */
#include "constraints/resident.h"
#include "world/impacts/parts.h"
#include "world/tolerances.h"

/* Inside a heap no impact can take in all that holds it, so resting contacts get few rows there. */
enum { ROWS_IN_A_HEAP = 30 };

typedef struct Assembly {
    PsWorld *world;
    PsImpacts *impacts;
    PsImpactProblem *problem;
    double time;
    int resting_rows; /* the rows beyond which resting contacts are left out */
    bool overflowed;
} Assembly;

static bool has_room(const Assembly *assembly, int bodies, int rows)
{
    return assembly->impacts->member_count + bodies <= PS_IMPACT_MOST_BODIES &&
           assembly->problem->row_count + rows <= PS_IMPACT_MOST_ROWS;
}

PS_INLINE void add_row_body(const Assembly *assembly, PsImpactRow *row, uint32_t body,
                            PsJacobian jacobian)
{
    PsImpacts *impacts = assembly->impacts;
    const PsBody *own = &assembly->world->state.bodies.states.items[body];
    if (!ps_body_is_simulated(own)) {
        row->driven_speed -= ps_jacobian_dot(&jacobian, &own->velocity);
        return;
    }
    row->bodies[row->body_count] = body;
    row->jacobians[row->body_count++] = jacobian;
    if (impacts->bodies.items[body].seen_in == impacts->impact_number)
        return;
    PsImpactBody *state = ps_impacts_body(assembly->world, body);
    state->seen_in = impacts->impact_number;
    state->change = (PsVelocity){0};
    impacts->members[impacts->member_count++] = body;
}

/* Rows are large, so each is filled in where it stays. */
static PsImpactRow *add_point_row(const Assembly *assembly, const PsContact *contact,
                                  PsContactPoint *point, PsImpactRowKind kind, PsVec3 direction)
{
    PsImpactRow *row = &assembly->problem->rows[assembly->problem->row_count++];
    row->kind = kind;
    row->rank_tolerance = row->driven_speed = 0;
    row->compliance = 0;
    row->body_count = 0;
    row->point = point;
    row->direction = direction;
    row->constraint = NULL;
    for (int side = 0; side < 2; side++) {
        PsVec3 push = side == 0 ? ps_negate(direction) : direction;
        add_row_body(assembly, row, contact->bodies[side],
                     (PsJacobian){push, ps_cross(point->arms[side], push)});
    }
    return row;
}

static void add_point(const Assembly *assembly, const PsContact *contact, PsContactPoint *point,
                      const PsApproach *approach, bool collides)
{
    /* A resting contact only keeps the impact from closing it further. */
    bool bounces = collides && approach->speed >= ps_impacts_threshold(assembly->world, contact);
    PsImpactRow *row = add_point_row(assembly, contact, point, PS_IMPACT_STOP, contact->normal);
    row->speed = collides ? -approach->speed : ps_max(-approach->speed, 0);
    row->coefficient = bounces ? contact->restitution : 0;
    PsVec3 sliding = ps_subtract(approach->velocity, contact->surface_velocity);
    PsVec3 tangent = ps_perpendicular(contact->normal);
    for (int k = 0; k < 2 && contact->friction > 0; k++) {
        row = add_point_row(assembly, contact, point, PS_IMPACT_FRICTION, tangent);
        row->speed = ps_dot(sliding, tangent);
        row->coefficient = contact->friction;
        row->driven_speed += ps_dot(contact->surface_velocity, tangent);
        tangent = ps_cross(contact->normal, tangent);
    }
}

/* A contact that can bounce but carries nothing stays out: the impact reaches it as a new impact,
 * which is how a bounce travels along a row of balls. */
static void add_contact(Assembly *assembly, PsContact *contact, bool starts_impact)
{
    if (contact->is_soft && !starts_impact) /* a spring passes on nothing in an instant */
        return;
    PsApproach approaches[PS_MOST_CONTACT_POINTS];
    double threshold = ps_impacts_threshold(assembly->world, contact), nearest_fast = INFINITY;
    for (uint32_t k = 0; k < contact->point_count; k++) {
        approaches[k] =
            ps_impacts_approach(assembly->world, contact, &contact->points[k], assembly->time);
        if (approaches[k].speed >= threshold)
            nearest_fast = ps_min(nearest_fast, approaches[k].gap);
    }
    double reach = PS_SIMULTANEOUS_GAP * contact->scale;
    if (starts_impact && isfinite(nearest_fast))
        reach += ps_max(nearest_fast, 0);
    bool collides = nearest_fast <= reach;
    if (!collides && contact->restitution > 0 &&
        !ps_impacts_contact_is_loaded(assembly->world, contact))
        return;
    if (!has_room(assembly, 2, 3 * (int)contact->point_count) ||
        (!collides && assembly->problem->row_count >= assembly->resting_rows)) {
        assembly->overflowed = true;
        return;
    }
    for (uint32_t k = 0; k < contact->point_count; k++)
        if (approaches[k].gap <= reach)
            add_point(assembly, contact, &contact->points[k], &approaches[k], collides);
}

/* A constraint as it stands at the time of the impact. */
typedef struct Measured {
    double values[PS_MOST_COORDINATES];
    PsJacobian jacobians[PS_MOST_COORDINATES * PS_MOST_JOINT_BODIES];
    double rank_tolerance;
} Measured;

/* Bodies that drift freely open their joints a little, and the redundant rows of a loop then seem
 * to hold what is free to move. The error grows with the turn. */
static double rank_tolerance_of(const Assembly *assembly, const PsConstraint *constraint)
{
    double spin_squared = 0, step = assembly->world->stepper.problem.step;
    for (int k = 0; k < constraint->body_count; k++) {
        uint32_t index = constraint->bodies[k];
        const PsBody *body = &assembly->world->state.bodies.states.items[index];
        if (ps_body_is_simulated(body) &&
            assembly->impacts->bodies.items[index].seen_in != assembly->impacts->impact_number)
            return 0; /* it brings in a new body, so it closes no loop */
        spin_squared = ps_max(spin_squared, ps_length_squared(body->velocity.angular));
    }
    return ps_min(spin_squared * step * step, PS_LARGEST_LOOP_RANK_TOLERANCE);
}

static void measure(const Assembly *assembly, const PsConstraint *constraint, Measured *measured)
{
    PsPose poses[PS_MOST_JOINT_BODIES];
    const PsPose *addresses[PS_MOST_JOINT_BODIES];
    for (int k = 0; k < constraint->body_count; k++) {
        const PsBody *body = &assembly->world->state.bodies.states.items[constraint->bodies[k]];
        const PsVelocity *velocity = ps_body_is_simulated(body) ? &body->start : &body->velocity;
        poses[k] = ps_body_drifted_pose(body, velocity, assembly->time);
        addresses[k] = &poses[k];
    }
    constraint->measure(constraint, addresses, measured->values, measured->jacobians);
    measured->rank_tolerance = rank_tolerance_of(assembly, constraint);
}

/* The same estimate as the contact points' speeds rest on. */
static PsVelocity velocity_at_impact(const Assembly *assembly, uint32_t index)
{
    const PsBody *body = &assembly->world->state.bodies.states.items[index];
    if (!ps_body_is_simulated(body))
        return body->velocity;
    PsVelocity velocity = body->start;
    ps_velocity_add(&velocity, ps_impacts_body(assembly->world, index)->kick,
                    2 * assembly->time / assembly->world->stepper.problem.step);
    return velocity;
}

/* In an instant only rigid rows can act, and of limits only those that have been reached. An
 * armature acts too, as the mass that it is. */
static bool can_act(const PsRow *law, double value)
{
    if (law->role == PS_ROW_ARMATURE)
        return true;
    if (law->role == PS_ROW_SPRING || law->role == PS_ROW_FRICTION || !ps_row_is_rigid(law) ||
        !isinf(law->max_force) || law->slip > 0)
        return false;
    if (law->role == PS_ROW_LOWER_LIMIT)
        return value <= law->setpoint.start + PS_SIMULTANEOUS_GAP;
    return law->role != PS_ROW_UPPER_LIMIT || value >= law->setpoint.start - PS_SIMULTANEOUS_GAP;
}

static void add_law(const Assembly *assembly, PsConstraint *constraint, PsRow *law,
                    const Measured *measured)
{
    const PsJacobian *jacobians = &measured->jacobians[law->coordinate * constraint->body_count];
    bool is_limit = ps_row_is_limit(law);
    PsImpactRow row = {.kind = is_limit ? PS_IMPACT_STOP : PS_IMPACT_LOCK,
                       .rank_tolerance = measured->rank_tolerance,
                       .constraint = constraint,
                       .row = law,
                       .sign = law->role == PS_ROW_UPPER_LIMIT ? -1 : 1};
    double speed = 0;
    for (int k = 0; k < constraint->body_count; k++) {
        PsVelocity velocity = velocity_at_impact(assembly, constraint->bodies[k]);
        PsJacobian jacobian = {ps_scale(jacobians[k].linear, row.sign),
                               ps_scale(jacobians[k].angular, row.sign)};
        speed += ps_jacobian_dot(&jacobian, &velocity);
        add_row_body(assembly, &row, constraint->bodies[k], jacobian);
    }
    if (is_limit)
        row.speed = ps_max(speed, 0);
    else if (law->role == PS_ROW_LOCK)
        row.speed = speed - law->setpoint.end_rate;
    if (law->role == PS_ROW_ARMATURE)
        row.compliance = 1 / constraint->coordinates[law->coordinate].armature;
    else if (!is_limit)
        row.driven_speed += speed - row.speed;
    assembly->problem->rows[assembly->problem->row_count++] = row;
}

static void add_constraint(const Assembly *assembly, PsConstraint *constraint)
{
    if (constraint->row_count == 0 || constraint->body_count > PS_MOST_JOINT_BODIES ||
        !has_room(assembly, constraint->body_count, constraint->row_count))
        return;
    Measured measured;
    measure(assembly, constraint, &measured);
    for (PsRow *law = constraint->rows; law < constraint->rows + constraint->row_count; law++)
        if (can_act(law, measured.values[law->coordinate]))
            add_law(assembly, constraint, law, &measured);
}

static void gather(Assembly *assembly, uint32_t first)
{
    PsImpacts *impacts = assembly->impacts;
    size_t contact_count = impacts->contacts->count;
    impacts->links.items[first].seen_in = ++impacts->impact_number;
    impacts->member_count = assembly->problem->row_count = 0;
    add_contact(assembly, impacts->contacts->items[first], true);
    for (int m = 0; m < impacts->member_count && !assembly->overflowed; m++) {
        const PsImpactBody *body = &impacts->bodies.items[impacts->members[m]];
        for (uint32_t i = body->first_link; i < body[1].first_link && has_room(assembly, 2, 1);
             i++) {
            uint32_t link = impacts->body_links.items[i];
            if (impacts->links.items[link].seen_in == impacts->impact_number)
                continue;
            impacts->links.items[link].seen_in = impacts->impact_number;
            if (link < contact_count)
                add_contact(assembly, impacts->contacts->items[link], false);
            else
                add_constraint(
                    assembly,
                    assembly->world->stepper.problem.constraints.items[link - contact_count]);
        }
    }
}

static void book_in_constraint(const Assembly *assembly, const PsImpactRow *row)
{
    PsConstraint *constraint = row->constraint;
    double impulse = row->sign * row->impulse;
    const PsJacobian *jacobian =
        &ps_constraint_jacobian(constraint, row->row->coordinate)[constraint->loaded_slot];
    const PsBody *loaded =
        &assembly->world->state.bodies.states.items[constraint->bodies[constraint->loaded_slot]];
    PsVec3 arm = ps_rotate(loaded->pose.orientation, constraint->arms[1]);
    PsVelocity load = {jacobian->linear,
                       ps_subtract(jacobian->angular, ps_cross(arm, jacobian->linear))};
    row->row->total_impulse += impulse;
    ps_constraint_add_impact(constraint, load, impulse);
}

static void add_response(const Assembly *assembly, const PsImpactRow *row)
{
    for (int k = 0; k < row->body_count; k++) {
        PsVelocity response =
            ps_body_response(&assembly->world->state.bodies.states.items[row->bodies[k]],
                             row->jacobians[k].linear, row->jacobians[k].angular);
        ps_velocity_add(&assembly->impacts->bodies.items[row->bodies[k]].change, response,
                        row->impulse);
    }
}

static void book_impulse(const Assembly *assembly, const PsImpactRow *row)
{
    add_response(assembly, row);
    if (row->point)
        row->point->total_impulse =
            ps_add_scaled(row->point->total_impulse, row->direction, row->impulse);
    else
        book_in_constraint(assembly, row);
}

static void book_work(const Assembly *assembly)
{
    const PsImpacts *impacts = assembly->impacts;
    double supplied = 0, dissipated = 0;
    for (int i = 0; i < assembly->problem->row_count; i++) {
        const PsImpactRow *row = &assembly->problem->rows[i];
        double mean_speed = row->speed + row->compliance * row->impulse / 2;
        for (int k = 0; k < row->body_count; k++)
            mean_speed +=
                ps_jacobian_dot(&row->jacobians[k], &impacts->bodies.items[row->bodies[k]].change) /
                2;
        supplied += row->impulse * row->driven_speed;
        dissipated -= row->impulse * mean_speed;
    }
    PsEnergyBook *book = assembly->world->stepper.problem.book;
    ps_book_work(book, impacts->members[0], supplied, dissipated);
    for (int m = 1; m < impacts->member_count; m++)
        ps_book_join(book, impacts->members[0], impacts->members[m]);
}

/* Turning a body back changes its inertia. The spin follows the angular momentum, at the size that
 * leaves the energy as the impact made it. */
static void turn_back(PsBody *body, PsVelocity change, double time)
{
    PsMat3 inertia = ps_mat3_inverse(&body->inverse_inertia);
    PsVec3 spin = body->velocity.angular, momentum = ps_mat3_apply(&inertia, spin);
    ps_body_displace(body, ps_scale(change.linear, -time), ps_scale(change.angular, -time));
    if (body->lock & PS_LOCK_ANGULAR || body->moments.x == body->moments.z)
        return;
    ps_body_refresh_inertia(body);
    PsVec3 turned = ps_mat3_apply(&body->inverse_inertia, momentum);
    if (!(ps_dot(turned, momentum) > 0))
        return;
    turned = ps_scale(turned, sqrt(ps_dot(spin, momentum) / ps_dot(turned, momentum)));
    body->velocity.angular = turned;
    body->start.angular = ps_add(body->start.angular, ps_subtract(turned, spin));
}

/* Leaves only the joints' locks, as they stand at the start of the substep, each with how far it
 * has been opened in place of a speed. */
static void keep_opened_locks(const Assembly *assembly)
{
    Assembly at_start = *assembly;
    at_start.time = 0;
    PsImpactProblem *problem = assembly->problem;
    const PsConstraint *last = NULL;
    Measured measured;
    int kept = 0;
    for (int i = 0; i < problem->row_count; i++) {
        PsImpactRow row = problem->rows[i];
        if (!row.constraint || row.row->role != PS_ROW_LOCK)
            continue;
        if (row.constraint != last)
            measure(&at_start, row.constraint, &measured);
        last = row.constraint;
        uint32_t coordinate = row.row->coordinate;
        row.speed = measured.values[coordinate] - last->coordinates[coordinate].value;
        for (int k = 0, slot = 0; k < last->body_count; k++)
            if (ps_body_is_simulated(&assembly->world->state.bodies.states.items[last->bodies[k]]))
                row.jacobians[slot++] = measured.jacobians[coordinate * last->body_count + k];
        problem->rows[kept++] = row;
    }
    problem->row_count = kept;
}

/* Turning bodies back along straight lines opens their joints to second order, which is enough to
 * make a redundant loop bind. One Newton step closes them. */
static void close_joints(const Assembly *assembly)
{
    PsImpacts *impacts = assembly->impacts;
    PsBody *bodies = assembly->world->state.bodies.states.items;
    keep_opened_locks(assembly);
    if (assembly->problem->row_count == 0)
        return;
    ps_impact_solve_locks(assembly->problem, bodies);
    for (int m = 0; m < impacts->member_count; m++)
        impacts->bodies.items[impacts->members[m]].change = (PsVelocity){0};
    for (int i = 0; i < assembly->problem->row_count; i++)
        add_response(assembly, &assembly->problem->rows[i]);
    for (int m = 0; m < impacts->member_count; m++)
        if (!(ps_length(impacts->bodies.items[impacts->members[m]].change.angular) <
              PS_LARGEST_CLOSING_TURN))
            return;
    for (int m = 0; m < impacts->member_count; m++) {
        PsVelocity shift = impacts->bodies.items[impacts->members[m]].change;
        ps_body_displace(&bodies[impacts->members[m]], shift.linear, shift.angular);
    }
}

/* The other members of an impact within a heap are only jostled, as they are by the solvers. They
 * get new contacts as any body does, once they leave their predicted path. */
static bool is_party(const PsImpacts *impacts, uint32_t contact, uint32_t body)
{
    const uint32_t *pair = impacts->contacts->items[contact]->bodies;
    return body == pair[0] || body == pair[1];
}

bool ps_impacts_apply(PsWorld *world, uint32_t contact, double time)
{
    PsImpacts *impacts = world->stepper.impacts;
    Assembly assembly = {world, impacts, impacts->problem, time, PS_IMPACT_MOST_ROWS * 2 / 3,
                         false};
    gather(&assembly, contact);
    if (assembly.overflowed) {
        assembly.resting_rows = ROWS_IN_A_HEAP;
        assembly.overflowed = false;
        gather(&assembly, contact);
    }
    impacts->problem->is_rough = assembly.overflowed;
    ps_impact_solve(impacts->problem, world->state.bodies.states.items);
    bool acted = false;
    for (int i = 0; i < impacts->problem->row_count; i++) {
        acted |= impacts->problem->rows[i].impulse != 0;
        book_impulse(&assembly, &impacts->problem->rows[i]);
    }
    if (acted)
        book_work(&assembly);
    for (int m = 0; acted && m < impacts->member_count; m++) {
        PsBody *body = &world->state.bodies.states.items[impacts->members[m]];
        PsImpactBody *state = &impacts->bodies.items[impacts->members[m]];
        ps_impacts_note_corner(world, impacts->members[m], time);
        ps_velocity_add(&body->velocity, state->change, 1);
        ps_velocity_add(&body->start, state->change, 1);
        turn_back(body, state->change, time);
        if (!assembly.overflowed || is_party(impacts, contact, impacts->members[m]))
            ps_impacts_mark_stale(impacts, impacts->members[m]);
        state->last_impact_at = ps_max(state->last_impact_at, time);
    }
    if (acted && time > 0)
        close_joints(&assembly);
    return acted;
}
