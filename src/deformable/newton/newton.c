/* The steps of the implicit solver. A substep is one step, unless Newton's method fails on it or a
 * rope whirls too fast for it: then it is taken in halves, and those in halves again. */
#include "bodies/kicks.h"
#include "deformable/contacts/contacts.h"
#include "deformable/newton/state.h"

enum {
    EAGER_PASSES = 4,
    PATIENT_PASSES = 8, /* after these, friction and bounds need not have settled */
    MOST_PASSES = 20,
    MOST_LAST_PASSES = 60, /* of a step that is not to be halved again */
    MOST_LATE_PASSES = 4,
    MOST_HALVINGS = 6,
    MOST_HALVINGS_UNASKED = 4,
    MOST_FAILURES = 3, /* of the shortest steps in one substep, which is then given up */
};

/* Rigid means this many times the island's mass over the square of the step, so its whole weight
 * stretches a link by a ten-millionth of the distance that it would fall in the step. The second
 * bound, by the lightest particle, leaves five digits for that particle's own inertia. */
static const double RIGIDITY_BY_TOTAL_MASS = 1e7, RIGIDITY_BY_LEAST_MASS = 1e11;

/* After the patient passes, the shape may be this many times its tolerance off; and the second in
 * the shortest step, where contacts that take turns would keep it from settling further. */
static const double PATIENT_MISFIT = 3, LAST_MISFIT = 20;

/* A step that ends this far off has moved links by their own length, and its forces are wild. */
static const double HOPELESS_MISFIT = 1e3;

/* m/s: the least that a rope must change its load's speed by in a substep, for that to be a jerk.
 */
static const double LEAST_JERK = 0.1;

/* rad in a step. Smoothing takes about a fifteenth of this to the fourth from a sling's speed. */
static const double GREATEST_WHIRL = 0.06;

/* A locked axis has this many times the inertia of a free one. */
static const double LOCKED = 1e14;

void ps_newton_destroy(PsNewton *newton)
{
    if (!newton)
        return;
    ps_array_free(&newton->nodes);
    ps_array_free(&newton->links);
    ps_array_free(&newton->springs);
    ps_array_free(&newton->contacts);
    ps_array_free(&newton->movers);
    ps_array_free(&newton->rows);
    ps_array_free(&newton->saved_rows);
    ps_array_free(&newton->saved_tensions);
    ps_node_system_free(&newton->system);
    free(newton);
}

static PsMat3 mass_from(PsMat3 inverse, double typical)
{
    double most = ps_max(inverse.rows[0].x, ps_max(inverse.rows[1].y, inverse.rows[2].z));
    most = most > 0 ? most : 1 / typical;
    inverse = ps_mat3_scale(&inverse, 1 / most);
    for (int k = 0; k < 3; k++)
        inverse.rows[k].at[k] += inverse.rows[k].at[k] == 0 ? 1 / LOCKED : 0;
    PsMat3 mass = ps_mat3_inverse(&inverse);
    return ps_mat3_scale(&mass, 1 / most);
}

static void weigh_movers(PsNewton *newton)
{
    for (size_t i = 0; i < newton->movers.count; i++) {
        PsNewtonMover *mover = &newton->movers.items[i];
        if (mover->node >= newton->unknown_count)
            continue;
        mover->masses[0] = mass_from(ps_mat3_diagonal(mover->body.inverse_mass), mover->body.mass);
        mover->masses[1] = mass_from(mover->body.inverse_inertia, mover->body.mass);
    }
}

/* The first guess goes on with the last acceleration, unless that came from a blow. */
static void free_particles(PsNewton *newton, const PsSoftBody *item)
{
    double half = newton->step / 2, decay = ps_exp(-item->def.damping * half);
    PsVec3 gravity = newton->island->gravity;
    for (size_t i = 0; i < item->particles.count; i++) {
        PsNode *node = &newton->nodes.items[item->first_node + i];
        if (newton->is_late) {
            node->free = ps_add_scaled(ps_damp(node->mean, ps_scale(node->start, decay), decay),
                                       gravity, half);
            continue;
        }
        PsVec3 gain =
            ps_scale(ps_add(gravity, ps_widened(item->particles.items[i].acceleration)), half);
        node->free = ps_add_scaled(ps_scale(node->start, decay), gravity, half);
        bool is_smooth = 16 * ps_length_squared(gain) < ps_length_squared(node->start);
        node->y = is_smooth ? ps_add(node->start, gain) : node->start;
    }
}

/* Half a step's kick on the velocity of the mover's own copy of its body. */
static void free_movers(PsNewton *newton, bool is_kicked)
{
    for (size_t i = 0; i < newton->movers.count; i++) {
        PsNewtonMover *mover = &newton->movers.items[i];
        PsNode *nodes = &newton->nodes.items[mover->node];
        PsVelocity free = mover->body.velocity;
        nodes[0].y = free.linear;
        nodes[1].y = free.angular;
        if (!is_kicked)
            ps_velocity_add(&free, newton->island->movers.items[i].acceleration, newton->step / 2);
        nodes[0].free = free.linear;
        nodes[1].free = free.angular;
    }
    weigh_movers(newton);
}

static void begin_step(PsNewton *newton, double from, double to)
{
    const PsSoftIsland *island = newton->island;
    newton->shares[0] = from;
    newton->shares[1] = to;
    newton->step = (to - from) * island->step;
    newton->is_late = false;
    newton->rigidity = ps_min(RIGIDITY_BY_TOTAL_MASS * newton->total_mass,
                              RIGIDITY_BY_LEAST_MASS * newton->least_mass) /
                       (newton->step * newton->step);
    for (size_t i = 0; i < island->items.count; i++)
        free_particles(newton, island->items.items[i]);
    free_movers(newton, false);
    ps_newton_links_begin(newton);
    ps_newton_springs_begin(newton);
    ps_newton_contacts_begin(newton);
}

static void save_guesses(PsNewton *newton)
{
    for (size_t i = 0; i < newton->links.count; i++)
        newton->saved_tensions.items[i] = newton->links.items[i].tension;
    for (size_t i = 0; i < newton->springs.count; i++)
        newton->springs.items[i].saved_force = newton->springs.items[i].force;
    for (size_t i = 0; i < newton->contacts.count; i++)
        newton->contacts.items[i].saved = newton->contacts.items[i].grip;
    for (size_t i = 0; i < newton->rows.count; i++)
        newton->saved_rows.items[i] = newton->rows.items[i];
}

static void restore_guesses(PsNewton *newton)
{
    for (size_t i = 0; i < newton->links.count; i++)
        newton->links.items[i].tension = newton->saved_tensions.items[i];
    for (size_t i = 0; i < newton->springs.count; i++)
        newton->springs.items[i].force = newton->springs.items[i].saved_force;
    for (size_t i = 0; i < newton->contacts.count; i++)
        newton->contacts.items[i].grip = newton->contacts.items[i].saved;
    for (size_t i = 0; i < newton->rows.count; i++)
        newton->rows.items[i] = newton->saved_rows.items[i];
}

/* Friction goes by the last pass's normal forces, which it changes in turn. Round a post that loop
 * may swing for ever, so each later pass moves it less. */
static double friction_gain(int pass)
{
    return pass <= EAGER_PASSES
               ? 1
               : 2.0 / (pass - EAGER_PASSES + 2) * (pass <= PATIENT_PASSES ? 1 : 0.25);
}

static bool is_good_enough(const PsMisfit *misfit, int pass)
{
    if (pass < PATIENT_PASSES)
        return misfit->shape <= 1 && misfit->force <= 1;
    return misfit->shape <= (pass <= MOST_PASSES ? PATIENT_MISFIT : LAST_MISFIT);
}

static PsStatus find_positions(PsNewton *newton, int most_passes, bool *is_found)
{
    *is_found = newton->is_repeated = false;
    newton->force_scale = newton->least_force =
        newton->least_mass * ps_length(newton->island->gravity);
    for (size_t i = 0; i < newton->links.count; i++)
        newton->force_scale = ps_max(newton->force_scale, fabs(newton->links.items[i].tension));
    for (int pass = 1; pass <= most_passes && !*is_found; pass++) {
        newton->friction_gain = friction_gain(pass);
        newton->may_slacken = pass <= PATIENT_PASSES;
        PS_TRY(ps_newton_pass(newton, pass < most_passes));
        *is_found = is_good_enough(&newton->misfit, pass);
        if (!isfinite(newton->misfit.shape))
            break;
    }
    return PS_OK;
}

/* Adds up the forces of the phase just solved. The impulse at the share s of the substep displaces
 * a body as much as 1 - s of it would before the drift. */
static void record_phase(PsNewton *newton)
{
    double half = newton->step / 2, early = half * (1 - newton->shares[newton->is_late]);
    for (size_t i = 0; i < newton->links.count; i++) {
        PsNewtonLink *link = &newton->links.items[i];
        link->impulse += half * link->late_tension;
    }
    for (size_t i = 0; i < newton->springs.count; i++) {
        PsNewtonSpring *spring = &newton->springs.items[i];
        spring->impulse = ps_add_scaled(spring->impulse, spring->late_force, half);
    }
    for (size_t i = 0; i < newton->contacts.count; i++) {
        PsNewtonContact *contact = &newton->contacts.items[i];
        contact->impulse = ps_add_scaled(contact->impulse, contact->total, half);
    }
    for (size_t i = 0; i < newton->movers.count; i++) {
        PsMover *mover = &newton->island->movers.items[i];
        ps_velocity_add(&mover->early, newton->movers.items[i].load, early);
        ps_velocity_add(&mover->late, newton->movers.items[i].load, half - early);
    }
    for (size_t i = 0; i < newton->rows.count; i++)
        newton->rows.items[i].early += early * newton->rows.items[i].force;
}

static void drift(PsNewton *newton)
{
    for (size_t i = 0; i < newton->nodes.count; i++) {
        newton->nodes.items[i].position = ps_end_position(newton, (uint32_t)i);
        newton->nodes.items[i].mean = newton->nodes.items[i].y;
    }
    for (size_t i = 0; i < newton->movers.count; i++) {
        PsNewtonMover *mover = &newton->movers.items[i];
        const PsNode *nodes = &newton->nodes.items[mover->node];
        mover->body.velocity = (PsVelocity){nodes[0].y, nodes[1].y};
        ps_body_drift(&mover->body, newton->step);
    }
    ps_newton_contacts_turn(newton);
    newton->is_late = true;
}

static PsStatus find_velocities(PsNewton *newton, bool is_kicked)
{
    for (size_t i = 0; i < newton->island->items.count; i++)
        free_particles(newton, newton->island->items.items[i]);
    free_movers(newton, is_kicked);
    for (int pass = 0; pass == 0 || (pass < MOST_LATE_PASSES && newton->misfit.force > 1); pass++)
        PS_TRY(ps_newton_pass(newton, false));
    record_phase(newton);
    for (size_t i = 0; i < newton->nodes.count; i++)
        newton->nodes.items[i].start = newton->nodes.items[i].y;
    for (size_t i = 0; i < newton->movers.count; i++) {
        const PsNode *nodes = &newton->nodes.items[newton->movers.items[i].node];
        newton->movers.items[i].body.velocity = (PsVelocity){nodes[0].y, nodes[1].y};
    }
    return PS_OK;
}

/* rad/s at which the item turns as a whole: the mean over its links, each by its tension times its
 * length squared. Shaking cancels in it. */
static double whirl(const PsNewton *newton, const PsSoftBody *item)
{
    PsVec3 sum = ps_vec3(0, 0, 0);
    double weight = 0;
    for (size_t i = 0; i < item->links.count; i++) {
        const PsNewtonLink *link = &newton->links.items[item->first_link + i];
        if (link->term.is_idle || !(link->tension > 0))
            continue;
        sum = ps_add_scaled(sum, ps_cross(link->span, PS_TERM_SUM(newton, &link->term, y)),
                            link->tension);
        weight += link->tension * link->start_length * link->start_length;
    }
    return weight > 0 ? ps_length(sum) / weight : 0;
}

static bool whirls_too_far(const PsNewton *newton)
{
    for (size_t i = 0; i < newton->island->items.count; i++)
        if (whirl(newton, newton->island->items.items[i]) * newton->step > GREATEST_WHIRL)
            return true;
    return false;
}

/* The velocity phase of the last step is left for ps_newton_finish. */
static PsStatus advance(PsNewton *newton, double from, double to, int halvings)
{
    bool is_found;
    if (newton->island->outcome.is_lost)
        return PS_OK;
    save_guesses(newton);
    begin_step(newton, from, to);
    PS_TRY(find_positions(newton, halvings < MOST_HALVINGS ? MOST_PASSES : MOST_LAST_PASSES,
                          &is_found));
    if (!is_found && newton->island->is_taken_over && halvings == MOST_HALVINGS_UNASKED) {
        newton->island->outcome.is_lost = true;
        return PS_OK;
    }
    if (is_found ? halvings < MOST_HALVINGS_UNASKED && whirls_too_far(newton)
                 : halvings < MOST_HALVINGS) {
        restore_guesses(newton);
        PS_TRY(advance(newton, from, (from + to) / 2, halvings + 1));
        return advance(newton, (from + to) / 2, to, halvings + 1);
    }
    newton->failures += !is_found;
    newton->island->outcome.is_unconverged = newton->failures > 0;
    newton->island->outcome.is_lost =
        newton->failures >= MOST_FAILURES || !(newton->misfit.shape < HOPELESS_MISFIT);
    newton->island->outcome.corrected += ps_newton_links_unfolding_work(newton);
    record_phase(newton);
    drift(newton);
    return to < 1 ? find_velocities(newton, false) : PS_OK;
}

PsStatus ps_newton_solve(PsNewton **made, PsSoftIsland *island)
{
    if (!*made && !(*made = calloc(1, sizeof **made)))
        return PS_NO_MEMORY;
    PsNewton *newton = *made;
    newton->island = island;
    island->outcome = (PsIslandOutcome){0};
    newton->failures = 0;
    PS_TRY(ps_newton_set_up(newton));
    PS_TRY(advance(newton, 0, 1, 0));
    if (island->outcome.is_lost)
        return PS_OK;
    for (size_t i = 0; i < newton->rows.count; i++)
        island->rows.items[i].force = 2 * newton->rows.items[i].early / island->step;
    for (size_t i = 0; i < island->items.count; i++) {
        PsSoftBody *item = island->items.items[i];
        for (size_t k = 0; k < item->particles.count; k++) {
            PsParticleState *state = &item->particles.items[k];
            PsVec3 shift =
                ps_subtract(newton->nodes.items[item->first_node + k].position, state->position);
            island->outcome.has_strayed |=
                ps_particle_strays(state, shift, island->step, item->def.radius);
        }
    }
    return PS_OK;
}

void ps_newton_commit(const PsNewton *newton)
{
    for (size_t i = 0; i < newton->island->items.count; i++) {
        PsSoftBody *item = newton->island->items.items[i];
        for (size_t k = 0; k < item->particles.count; k++)
            item->particles.items[k].position = newton->nodes.items[item->first_node + k].position;
    }
}

/* The whole rope is taken for one spring, and the whole island for its load. */
static void note_jerk(const PsNewton *newton, const PsSoftBody *item)
{
    if (item->def.type != PS_ROPE || isinf(item->def.stretch_stiffness) ||
        newton->unknown_count == newton->particle_count)
        return;
    PsSoftIsland *island = newton->island;
    double length = 0, rise = 0; /* the latter in N s m */
    for (size_t i = 0; i < item->links.count; i++) {
        const PsNewtonLink *link = &newton->links.items[item->first_link + i];
        if (link->term.is_idle)
            continue;
        length += link->rests[1];
        rise += link->rests[1] * (link->impulse - island->step * item->links.items[i].tension);
    }
    double least = LEAST_JERK + 2 * island->step * ps_length(island->gravity);
    if (!(rise > least * newton->total_mass * length))
        return;
    double angle = island->step * sqrt(item->def.stretch_stiffness / (length * newton->total_mass));
    if (angle > island->outcome.jerk_angle) {
        island->outcome.jerk_angle = angle;
        island->outcome.jerked = item->index;
    }
}

static void hand_back_item(const PsNewton *newton, PsSoftBody *item)
{
    double per_step = 1 / newton->island->step;
    note_jerk(newton, item);
    for (size_t i = 0; i < item->particles.count; i++) {
        PsParticleState *state = &item->particles.items[i];
        PsVec3 velocity = newton->nodes.items[item->first_node + i].y;
        state->acceleration = ps_narrowed(ps_subtract(
            ps_scale(ps_subtract(velocity, state->velocity), per_step), newton->island->gravity));
        state->velocity = velocity;
    }
    for (size_t i = 0; i < item->links.count; i++) {
        const PsNewtonLink *link = &newton->links.items[item->first_link + i];
        item->links.items[i].tension = (float)(link->impulse * per_step);
        if (link->term.is_idle || !link->is_rigid)
            continue;
        if (i < item->gaps.count && item->gaps.items[i] < 0 && ps_link_can_be_slack(item, i))
            item->gaps.items[i] = 0;
        ps_note_strain(&newton->island->outcome, item,
                       fabs(link->tension) / (newton->rigidity * link->rests[1]));
    }
    item->links_yield = false;
    item->steps.taken = 0;
}

static void hand_back_contact(const PsNewton *newton, const PsNewtonContact *own)
{
    PsContactMemory *memory = &own->contact->memory;
    double allowance = ps_allowance_left(newton->island, memory->allowance);
    own->contact->gap = own->gap - allowance;
    newton->island->outcome.corrected += own->grip.force * (memory->allowance - allowance);
    memory->allowance = (float)allowance;
    memory->force = (float)own->grip.force;
    memory->sticks = own->grip.sticks;
    memory->offset = ps_narrowed(own->grip.offset);
    memory->impulse = ps_narrowed(ps_add(ps_widened(memory->impulse), own->impulse));
}

PsStatus ps_newton_finish(PsNewton *newton, PsSoftIsland *island)
{
    newton->island = island;
    for (size_t i = 0; i < newton->movers.count; i++) {
        PsMover *mover = &island->movers.items[i];
        PsBody *body = &newton->movers.items[i].body;
        *body = mover->body;
        if (mover->is_free)
            ps_velocity_add(&body->velocity,
                            ps_body_response(body, mover->late.linear, mover->late.angular), 1);
    }
    PS_TRY(ps_newton_lay_out(newton));
    PS_TRY(find_velocities(newton, true));
    for (size_t i = 0; i < newton->rows.count; i++)
        island->rows.items[i].force = newton->rows.items[i].force;
    for (size_t i = 0; i < island->items.count; i++)
        hand_back_item(newton, island->items.items[i]);
    for (size_t i = 0; i < newton->springs.count; i++)
        if (newton->springs.items[i].hold)
            newton->springs.items[i].hold->force =
                ps_scale(newton->springs.items[i].impulse, 1 / island->step);
    for (size_t i = 0; i < newton->contacts.count; i++)
        hand_back_contact(newton, &newton->contacts.items[i]);
    return PS_OK;
}
