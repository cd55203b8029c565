/* Changes of position and speed that are no part of the motion. Each is the least change in the
 * metric of the island's mass.
 *
 * Settling fits the joints to bodies that something else has moved or pushed, by Gauss-Newton:
 * M dq = sum of J^T m (the body's pose - its link's). Post-stabilization takes back overlaps and
 * broken limits. The rows of loops are closed by Newton's method, with the factors of the middle of
 * the substep. */
#include "solver/tree/stages.h"

static void measure_all(const PsForest *island)
{
    for (size_t i = 0; i < island->measured.count; i++)
        ps_constraint_linearize(island->measured.items[i], island->states);
}

void ps_forest_displace(PsForest *island, double factor)
{
    ps_forest_move(island, 0, factor);
    ps_forest_place_end(island, 0);
    ps_forest_write_poses(island);
    for (size_t i = 1; i < island->link_count; i++) {
        const PsLink *link = &island->links.items[i];
        if (link->kind != PS_LINK_CARRIER)
            ps_wide_add_to(&ps_link_body(island, link)->turn,
                           ps_wide_scale(ps_link_response(island, link).angular, factor));
    }
    measure_all(island);
}

static void take_changes(PsForest *island)
{
    for (size_t j = 1; j < island->freedoms.count; j++)
        island->freedoms.items[j].speed += island->freedoms.items[j].change;
}

/* Solves for the change that the links' `needed` ask for, with no rows. */
static void project(PsForest *island)
{
    ps_forest_factor(island, false);
    ps_forest_clear_rows(island);
    ps_forest_gather(island);
    ps_forest_respond(island);
}

static double size_of(const PsForest *island, PsSpatial motion)
{
    return ps_wide_length(motion.linear) / island->size + ps_wide_length(motion.angular);
}

/* Gives the largest misfit beyond rounding, in rad or in sizes of the island. */
static double find_misplacement(PsForest *island)
{
    double worst = 0;
    for (PsLink *link = island->links.items; link < island->links.items + island->link_count;
         link++) {
        if (link->kind == PS_LINK_CARRIER)
            continue;
        const PsPose *pose = &ps_link_body(island, link)->pose;
        PsVec3 turn = ps_quat_to_rotation(ps_quat_multiply(
            ps_wide_quaternion(link->middle.orientation), ps_quat_inverse(pose->orientation)));
        PsSpatial excess = {
            ps_wide_subtract(link->middle.center,
                             ps_wide_subtract(ps_wide_of(&pose->position), link->origin)),
            ps_wide_of(&turn)};
        link->needed = ps_link_momentum(link, excess);
        worst = ps_max(worst, size_of(island, excess) -
                                  PS_FAR_ROUNDING * ps_wide_length(link->origin) / island->size);
    }
    return worst;
}

/* The share of the present change that turns no joint by more than `most`. */
static double share_within_turn(const PsForest *island, double most)
{
    double turn = 0;
    for (size_t j = 1; j < island->freedoms.count; j++)
        if (!island->freedoms.items[j].is_linear)
            turn = ps_max(turn, fabs(island->freedoms.items[j].change));
    return ps_min(1, most / turn);
}

static void settle_positions(PsForest *island)
{
    for (int pass = 0; pass < PS_MOST_SETTLING_PASSES; pass++) {
        project(island);
        double longest = 0;
        for (size_t j = 1; j < island->freedoms.count; j++) {
            const PsFreedomState *freedom = &island->freedoms.items[j];
            longest =
                ps_max(longest, fabs(freedom->change) / (freedom->is_linear ? island->size : 1));
        }
        ps_forest_move(island, 0, share_within_turn(island, PS_LONGEST_SETTLING_TURN));
        ps_forest_place_middle(island, 0);
        if (!(longest > PS_CLOSED_GAP))
            return;
        find_misplacement(island);
    }
}

/* Gives whether some body's velocity is beyond rounding from its link's. */
static bool find_excess_velocities(PsForest *island)
{
    bool any = false;
    PsLink *links = island->links.items;
    ps_forest_find_velocities(island);
    for (PsLink *link = links + 1; link < links + island->link_count; link++) {
        if (link->kind == PS_LINK_CARRIER)
            continue;
        const PsLink *parent = &links[link->parent];
        PsSpatial excess = ps_spatial_subtract(link->written, link->start);
        link->needed = ps_link_momentum(link, excess);
        any |= size_of(island, excess) >
               PS_CLOSED_GAP * (size_of(island, link->start) + size_of(island, parent->start));
    }
    return any;
}

static void forget_lags(const PsForest *island)
{
    for (size_t j = 1; j < island->freedoms.count; j++)
        if (island->freedoms.items[j].rotor)
            island->freedoms.items[j].rotor->setpoint = (PsSetpoint){0};
}

/* The rotor of a measured coordinate is not in the matrix, and takes its share in the substep. */
static void add_speeds_to_lags(const PsForest *island, double factor)
{
    for (size_t i = island->first_measured; i < island->terms.count; i++) {
        const PsTerm *term = &island->terms.items[i];
        if (term->row->role == PS_ROW_ARMATURE)
            term->row->setpoint.end +=
                factor *
                ps_constraint_speed(term->constraint, term->row->coordinate, island->states);
    }
}

/* A jolt is an impact on the joints: it loads them, and takes energy. */
static void settle_speeds(PsForest *island)
{
    double before = ps_forest_energy(island), supplied = island->supplied;
    project(island);
    for (size_t i = 0; i < island->terms.count; i++)
        island->terms.items[i].impulse = 0;
    for (size_t i = 0; i < island->links.count; i++)
        island->links.items[i].coasting = ps_spatial_zero();
    ps_forest_record_impulses(island);
    take_changes(island);
    add_speeds_to_lags(island, -1);
    ps_forest_write_velocities(island, true);
    add_speeds_to_lags(island, 1);
    forget_lags(island);
    island->dissipated += before + (island->supplied - supplied) - ps_forest_energy(island);
}

void ps_forest_settle(PsForest *island)
{
    ps_forest_place_middle(island, 0);
    if (find_misplacement(island) > PS_CLOSED_GAP) {
        double before = ps_forest_energy(island);
        settle_positions(island);
        ps_forest_displace(island, 0);
        island->supplied += ps_forest_energy(island) - before;
    }
    for (size_t j = 1; j < island->freedoms.count; j++)
        if (island->freedoms.items[j].rotor)
            island->freedoms.items[j].speed -= island->freedoms.items[j].rotor->setpoint.end;
    if (find_excess_velocities(island)) {
        ps_forest_place_end(island, 0);
        settle_speeds(island);
    }
    forget_lags(island);
    ps_forest_read(island);
}

static double value_of(const PsTerm *term)
{
    return term->coordinate->value;
}

static bool is_unstoppable(const PsRow *row)
{
    return ps_row_is_rigid(row) && !ps_row_is_limit(row) && isinf(row->max_force) && row->slip == 0;
}

/* What is left of an error that the substep began with. One that it made itself is not kept. */
static double kept_error(const PsForest *island, const PsTerm *term)
{
    const PsCorrection *correction = &term->constraint->correction;
    PsMotionKind kind = term->coordinate->kind;
    double error = ps_row_error(term->row, term->value, term->row->setpoint.start);
    if (fabs(error) <= correction->slop[kind])
        return term->row->role == PS_ROW_LOCK ? 0 : error;
    if (correction->method == PS_BAUMGARTE) {
        double now = ps_row_error(term->row, value_of(term), term->row->setpoint.end);
        return fabs(now) < fabs(error) ? now : error;
    }
    if (island->problem->settings->position_iterations == 0)
        return error;
    return copysign(ps_max(fabs(error) - correction->largest[kind], 0), error);
}

/* A motor that nothing can stop is where its law puts it, or at a limit of its own axis. */
static double driven_value(const PsForest *island, const PsTerm *term)
{
    const PsRow *row = term->row;
    double value = row->role == PS_ROW_POSITION_MOTOR
                       ? row->setpoint.end
                       : term->value + island->step * (row->setpoint.start + row->setpoint.end) / 2;
    const PsRow *end = term->constraint->rows + term->constraint->row_count;
    for (const PsRow *limit = row + 1; limit < end; limit++)
        if (limit->coordinate == row->coordinate && ps_row_is_limit(limit) &&
            ps_row_is_rigid(limit))
            value -= ps_row_error(limit, value, limit->setpoint.end);
    return value;
}

static void wake_broken_limits(PsForest *island)
{
    for (uint32_t j = 1; j < island->freedoms.count; j++) {
        PsFreedomState *freedom = &island->freedoms.items[j];
        freedom->reach = island->links.items[freedom->link].position;
        if (freedom->reach < freedom->range[0] || freedom->reach > freedom->range[1])
            ps_forest_wake_limit(island, j, freedom->reach > freedom->range[1]);
    }
}

/* Sets each term's `aim` to the value that it is to reach, less its own. */
static bool aim_terms(PsForest *island, bool *is_driven)
{
    bool any = false;
    wake_broken_limits(island);
    for (PsTerm *term = island->terms.items, *end = term + island->terms.count; term < end;
         term++) {
        const PsRow *row = term->row;
        bool is_limit = ps_row_is_limit(row);
        if (!is_limit && !is_unstoppable(row))
            continue;
        double sign = row->role == PS_ROW_UPPER_LIMIT ? -1 : 1;
        term->aim = ps_row_is_rigid(row) ? row->setpoint.end - value_of(term) : -sign * INFINITY;
        if (is_limit && sign * term->aim <= 0)
            continue;
        if (row->role >= PS_ROW_SPEED_MOTOR)
            term->aim = driven_value(island, term) - value_of(term);
        else
            term->aim += kept_error(island, term);
        PsMotionKind kind = term->coordinate->kind;
        double allowed = is_limit ? term->constraint->correction.slop[kind] / 2
                                  : PS_CLOSED_GAP * (kind == PS_LINEAR ? island->size : 1);
        bool misses = (is_limit ? sign * term->aim : fabs(term->aim)) > allowed;
        *is_driven |= misses && (row->role >= PS_ROW_SPEED_MOTOR || row->program);
        any |= misses;
    }
    return any;
}

/* The same for the contact points. Only the first pass takes back what was there before. */
static bool aim_touches(PsForest *island, bool is_first)
{
    const PsProblem *problem = island->problem;
    const PsCorrection *correction = &problem->contact_correction;
    double most = correction->method == PS_BAUMGARTE || problem->settings->position_iterations == 0
                      ? 0
                      : ps_min(correction->largest[PS_LINEAR],
                               problem->settings->max_depenetration_speed * island->step);
    bool any = false;
    for (size_t i = 0; i < island->touches.count; i++) {
        PsTouchPoint *touch = &island->touches.items[i];
        touch->bound = -INFINITY;
        if (isfinite(touch->stiffness))
            continue;
        double gap = ps_touch_separation(island, touch);
        double slop = ps_contact_slop(problem, touch->contact);
        double deepest = ps_min(touch->separation + most, -PS_CORRECTED_SLOP_SHARE * slop);
        touch->bound = -ps_max(gap, 0);
        if (is_first && gap < deepest) {
            touch->bound = deepest - gap;
            any |= gap < -slop - PS_CLOSED_GAP * island->size &&
                   touch->bound > (1 - PS_CORRECTED_SLOP_SHARE) * slop / 2;
        }
    }
    return any;
}

static void add_term_row(PsForest *island, PsTerm *term)
{
    PsTreeRow *row = ps_forest_add_term_row(island, term);
    row->target[0] = term->aim;
    if (term->row->role == PS_ROW_LOWER_LIMIT)
        row->lower = 0;
    if (term->row->role == PS_ROW_UPPER_LIMIT)
        row->upper = 0;
    ps_forest_open_row(island, row);
}

static void add_woken_limit(PsForest *island, PsTerm *term)
{
    if (!ps_row_is_rigid(term->row))
        return;
    term->aim = term->row->setpoint.end - value_of(term);
    add_term_row(island, term);
}

static void add_touch_row(PsForest *island, PsTouchPoint *touch)
{
    PsTreeRow *row = ps_forest_add_touch_row(island, touch, PS_TREE_BOUNDED);
    row->target[0] = touch->bound;
    row->compliance[0] = ps_least_parting_mobility(island, touch->bound);
    ps_forest_open_row(island, row);
}

static void solve_displacement(PsForest *island)
{
    static const PsRowMakers makers = {add_woken_limit, add_touch_row, true};
    ps_forest_clear_rows(island);
    for (size_t i = 0; i < island->terms.count; i++) {
        PsTerm *term = &island->terms.items[i];
        if (is_unstoppable(term->row) || (ps_row_is_limit(term->row) && isfinite(term->aim)))
            add_term_row(island, term);
    }
    island->tolerance = PS_CORRECTION_TOLERANCE * island->size;
    ps_forest_solve_rows(island, &makers);
}

/* Leaves each lock of a loop with the speed that its law asked for. */
static void close_speeds(PsForest *island)
{
    static const PsRowMakers none = {0};
    ps_forest_clear_rows(island);
    for (size_t i = 0; i < island->terms.count; i++) {
        PsTerm *term = &island->terms.items[i];
        if (!is_unstoppable(term->row))
            continue;
        term->aim =
            term->freedom != PS_GROUND
                ? 0
                : term->end_speed -
                      ps_constraint_speed(term->constraint, term->row->coordinate, island->states);
        add_term_row(island, term);
    }
    ps_forest_solve_rows(island, &none);
    take_changes(island);
    ps_forest_write_velocities(island, false);
}

/* What a motor or a moving setpoint does to the energy in this way is its work. */
void ps_forest_correct(PsForest *island)
{
    for (int pass = 0; pass < PS_MOST_CLOSING_PASSES; pass++) {
        bool is_driven = false, misses = aim_terms(island, &is_driven);
        bool overlaps = aim_touches(island, pass == 0);
        if (!overlaps && !misses)
            break;
        double before = is_driven ? ps_forest_energy(island) : 0;
        solve_displacement(island);
        ps_forest_displace(island,
                           overlaps ? share_within_turn(island, PS_LONGEST_PARTING_TURN) : 1);
        ps_forest_write_velocities(island, false);
        if (is_driven)
            island->supplied += ps_forest_energy(island) - before;
        if (island->measured.count == 0)
            break;
    }
    if (island->has_loops)
        close_speeds(island);
}
