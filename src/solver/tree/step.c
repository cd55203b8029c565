/* One substep h of an island, by the midpoint rule in its joints' positions q and speeds v:
 *
 *     q' = q + h v / 2
 *     M(q') dv = h (tau - c(q', v + dv / 2)) + J(q')^T lambda
 *     v+ = v + dv,    q+ = q' + h v+ / 2 + (theta - 1/2) h dv
 *
 * M is the inertia with the armatures, c the bias of gravity and of centripetal and Coriolis
 * forces, and lambda the impulses of the rows. laws.c has tau and theta. The step is symmetric in
 * time, so it is second order and loses no energy steadily. It takes one factorisation and one
 * solve for the rows. The bias needs dv, so passes repeat it: one from the last substep's impulses,
 * one with the rows solved, and more only while its error could show in the energy.
 *
 * Force models and ropes push at both ends of a substep. The first push, doubled, moves the bodies.
 * If the second differs, dv is solved again for their sum, and only the velocities take that. */
#include "bodies/kicks.h"
#include "solver/tree/stages.h"

static const PsRowMakers STEP_ROWS = {ps_forest_add_law, ps_forest_add_contact_rows, false};

/* Adds half a substep of the force models, and the body's damping as a change of velocity. */
static void add_kick(const PsForest *island, PsLink *link, PsSpatial damping)
{
    const PsBody *body = ps_link_body(island, link);
    link->push = ps_spatial_add_scaled(
        ps_spatial_add(link->pending, ps_link_momentum(link, damping)),
        (PsSpatial){ps_wide_of(&body->force), ps_wide_of(&body->torque)}, island->step / 2);
    if (body->is_particle)
        link->push.angular = ps_wide_zero();
}

static void take_first_pushes(PsForest *island)
{
    for (PsLink *link = island->links.items; link < island->links.items + island->link_count;
         link++) {
        if (link->kind == PS_LINK_CARRIER)
            continue;
        const PsBody *body = ps_link_body(island, link);
        add_kick(island, link,
                 (PsSpatial){ps_wide_scale(link->start.linear, body->linear_decay - 1),
                             ps_wide_scale(link->start.angular, body->angular_decay - 1)});
        link->early = link->push;
        link->push = ps_spatial_add(link->push, link->early);
    }
}

/* Gives whether the substep's pushes differ from those that it was solved for. */
static bool take_second_pushes(PsForest *island)
{
    bool any = false;
    for (PsLink *link = island->links.items; link < island->links.items + island->link_count;
         link++) {
        if (link->kind == PS_LINK_CARRIER)
            continue;
        const PsBody *body = ps_link_body(island, link);
        PsVelocity mean = body->velocity;
        PsVelocity damped = {ps_damp(mean.linear, body->start.linear, body->linear_decay),
                             ps_damp(mean.angular, body->start.angular, body->angular_decay)};
        add_kick(island, link, ps_spatial_subtract(ps_spatial_of(&damped), ps_spatial_of(&mean)));
        any |= ps_spatial_differ(link->push, link->early);
        link->push = ps_spatial_add(link->push, link->early);
        link->pending = ps_spatial_zero();
    }
    return any;
}

static bool take_carriers_velocities(PsForest *island)
{
    bool any = false;
    for (size_t i = 1; i < island->links.count; i++) {
        PsLink *link = &island->links.items[i];
        if (link->kind != PS_LINK_CARRIER)
            continue;
        PsSpatial gained =
            ps_spatial_subtract(ps_spatial_of(&ps_link_body(island, link)->velocity), link->start);
        any |= ps_spatial_differ(link->coasting, gained);
        link->coasting = gained;
    }
    return any;
}

static PsPose middle_pose(const PsForest *island, uint32_t index)
{
    const PsBody *body = &island->states[index];
    if (!ps_body_is_simulated(body))
        return ps_body_drifted_pose(body, &body->velocity, island->step / 2);
    const PsLink *link = &island->links.items[island->link_of[index]];
    return (PsPose){ps_wide_vector(ps_wide_add(link->origin, link->middle.center)),
                    ps_wide_quaternion(link->middle.orientation)};
}

/* Leaves the constraints with the Jacobians of the middle, and the values of the start. */
static void measure_middle(const PsForest *island)
{
    for (size_t i = 0; i < island->measured.count; i++) {
        PsConstraint *constraint = island->measured.items[i];
        PsPose poses[PS_MOST_CONSTRAINT_BODIES];
        const PsPose *addresses[PS_MOST_CONSTRAINT_BODIES];
        double values[PS_MOST_COORDINATES];
        for (int k = 0; k < constraint->body_count; k++) {
            poses[k] = middle_pose(island, constraint->bodies[k]);
            addresses[k] = &poses[k];
        }
        constraint->measure(constraint, addresses, values, constraint->jacobians);
    }
}

static void renew_bias(PsForest *island)
{
    ps_forest_find_bias(island);
    ps_forest_gather(island);
    ps_forest_refresh_terms(island);
    ps_forest_refresh_touches(island);
}

/* J, roughly: what drives and losses do in the substep, whatever its sign. */
static double exchanged_work(const PsForest *island)
{
    double work = 0;
    for (size_t j = 1; j < island->freedoms.count; j++) {
        const PsFreedomState *freedom = &island->freedoms.items[j];
        double speed = freedom->speed + freedom->change / 2;
        work += freedom->damping * speed * speed + fabs(freedom->drive * speed);
    }
    work *= island->step;
    for (const PsTreeRow *row = island->rows.items; row < island->rows.items + island->rows.count;
         row++) {
        if (row->touch != PS_NONE && row->kind != PS_TREE_TORQUE)
            work += ps_wide_dot(ps_wide_absolute(ps_wide_load(row->impulse)),
                                ps_wide_absolute(ps_wide_apply_transposed(
                                    &row->axes, island->touches.items[row->touch].slip)));
        else if (row->kind == PS_TREE_BOUNDED)
            work += fabs(row->impulse[0] * row->speed[0]);
    }
    return work;
}

/* J. The bias changes by about the spin times the momentum that the last pass changed. */
static double bias_error(const PsForest *island)
{
    PsWide squares = ps_wide_zero();
    for (size_t j = 0; j < island->scaled.count; j += 4) {
        PsWide change = ps_wide_subtract(ps_wide_load(&island->scaled.items[j]),
                                         ps_wide_load(&island->before.items[j]));
        squares = ps_wide_add_product(squares, change, change);
    }
    return island->step * island->fastest_spin *
           sqrt(2 * island->kinetic_energy * ps_wide_sum(squares));
}

static void solve_rows(PsForest *island)
{
    double speed = island->mass > 0 ? sqrt(2 * island->kinetic_energy / island->mass) : 0;
    island->speed_scale = ps_length(island->surroundings->gravity) * island->step +
                          PS_SCALE_SPEED_SHARE * speed + PS_SCALE_RATE * island->size;
    island->tolerance = PS_SWEEP_TOLERANCE * island->speed_scale;
    island->stats.residual = ps_forest_solve_rows(island, &STEP_ROWS);
}

static void solve_changes(PsForest *island)
{
    ps_forest_sum_springs(island);
    ps_forest_factor(island, true);
    ps_forest_clear_rows(island);
    renew_bias(island);
    ps_forest_add_term_rows(island);
    ps_forest_add_loaded_touches(island);
    ps_forest_respond(island);
    ps_forest_add_broken_rows(island, &STEP_ROWS);
    double last_error = INFINITY;
    for (int pass = 1; pass < PS_MOST_BIAS_PASSES; pass++) {
        renew_bias(island);
        solve_rows(island);
        double error = bias_error(island);
        if (!(error < last_error) || error <= PS_BIAS_KINETIC_SHARE * island->kinetic_energy +
                                                  PS_BIAS_WORK_SHARE * exchanged_work(island))
            return;
        last_error = error;
    }
}

/* Sweeps that find no answer show a wedge that no overlap has told of. */
static bool finds_wedge(PsForest *island)
{
    if (island->is_wedged || island->touches.count == 0 ||
        !(island->stats.residual > PS_WEDGED_MISS * island->tolerance))
        return false;
    return island->is_wedged = true;
}

static void solve_substep(PsForest *island)
{
    ps_forest_begin_terms(island);
    ps_forest_move(island, island->step / 2, 0);
    ps_forest_place_middle(island, island->step / 2);
    ps_forest_begin_touches(island);
    measure_middle(island);
    if (island->is_pushed)
        take_first_pushes(island);
    do
        solve_changes(island);
    while (finds_wedge(island) || !ps_forest_close_terms(island));
}

/* Until the second phase a body shows its mean velocity, as it does in RATTLE. */
static void drift(PsForest *island)
{
    for (PsLink *link = island->links.items, *end = link + island->link_count; ++link < end;) {
        if (link->kind == PS_LINK_CARRIER)
            continue;
        PsBody *body = ps_link_body(island, link);
        PsSpatial mean = ps_spatial_add_scaled(
            link->start, ps_spatial_add(link->coasting, ps_link_response(island, link)), 0.5);
        ps_wide_add_to(&body->turn, ps_wide_scale(mean.angular, island->step));
        ps_spatial_put(&body->velocity, mean);
        ps_spatial_put(&body->start,
                       (PsSpatial){ps_wide_scale(link->start.linear, body->linear_decay),
                                   ps_wide_scale(link->start.angular, body->angular_decay)});
        link->pending = ps_spatial_zero();
    }
    ps_forest_move_on(island);
    ps_forest_place_end(island, island->step);
    ps_forest_write_poses(island);
}

static void advance(PsForest *island)
{
    island->bounce_time = 0;
    island->has_drifted = false;
    if (island->is_pushed && !island->surroundings->may_push)
        for (size_t i = 0; i < island->link_count; i++)
            island->links.items[i].push = ps_spatial_zero();
    island->is_pushed = island->surroundings->may_push;
    if (ps_forest_read(island) || island->is_new)
        ps_forest_settle(island);
    island->is_new = false;
    for (int bounces = 0;; bounces++) {
        island->may_bounce = bounces < PS_MOST_BOUNCES;
        solve_substep(island);
        if (!island->awaits_bounce || !ps_forest_bounce(island))
            break;
        ps_forest_read(island);
    }
    drift(island);
    island->has_drifted = true;
}

static void measure_end(const PsForest *island)
{
    const PsBody *bodies = island->states;
    for (size_t i = island->first_measured; i < island->first_limit; i++) {
        const PsTerm *term = &island->terms.items[i];
        term->coordinate->expected =
            term->value + island->step * (term->speed + term->end_speed) / 2;
    }
    for (size_t i = 0; i < island->measured.count; i++)
        ps_constraint_linearize(island->measured.items[i], bodies);
}

static void finish(PsForest *island)
{
    bool is_pushed = island->is_pushed && take_second_pushes(island);
    is_pushed |= ps_forest_revise_forces(island);
    if ((island->is_carried && take_carriers_velocities(island)) || is_pushed) {
        renew_bias(island);
        solve_rows(island);
        (void)ps_forest_close_terms(island);
    }
    ps_forest_record_step(island);
    for (size_t j = 1; j < island->freedoms.count; j++)
        island->freedoms.items[j].speed += island->freedoms.items[j].change;
    ps_forest_write_velocities(island, false);
    measure_end(island);
    ps_forest_book_terms(island);
    ps_forest_correct(island);
}

static void find_idle_link(PsForest *island)
{
    ps_forest_read(island);
    ps_forest_place_middle(island, 0);
    ps_forest_factor(island, false);
}

const PsForestKernels PS_KERNEL(ps_forest_kernels) = {advance, finish, find_idle_link};
