/* The faults of a whole island: numerical energy, residuals, and added inertia. Each is weighed
 * against the energy that moves through that island, so that no other can hide it. */
#include "world/diagnostics/parts.h"

static void survey_body(PsWorld *world, uint32_t index, double gravity)
{
    const PsAccount *account = world->state.account;
    const PsBody *bodies = world->state.bodies.states.items, *body = &bodies[index];
    const PsBodyWatch *watch = &world->diagnostics.audit->bodies.items[index];
    PsIslandSurvey *survey = ps_survey_of(world, index);
    uint32_t heaviest = account->islands.items[account->island_of.items[index]].heaviest;
    PsVec3 arm = ps_subtract(body->pose.position, bodies[heaviest].pose.position);
    survey->weight += body->mass * fabs(body->gravity_scale) * gravity;
    if (body->mass > 0 && (survey->lightest == 0 || body->mass < survey->lightest))
        survey->lightest = body->mass;
    survey->moment = ps_add_scaled(survey->moment, arm, body->mass);
    survey->span = ps_max(survey->span, ps_length(arm));
    survey->second_moment += body->mass * ps_length_squared(arm) + body->moments.z;
    survey->strained_audits = ps_max(survey->strained_audits, watch->strained_audits);
    survey->unbalanced_audits = ps_max(survey->unbalanced_audits, watch->unbalanced_audits);
    survey->ringing_audits = ps_max(survey->ringing_audits, watch->ringing_audits);
    survey->load = ps_max(survey->load, watch->load);
    survey->blames_sweeps |= watch->blames_sweeps != 0;
    survey->is_excused |=
        watch->lapses[PS_LAPSE_SUNK].excused != 0 || watch->lapses[PS_LAPSE_OPEN].excused != 0;
    if (body->is_particle || !(body->inertia_floor > body->moments.x))
        return;
    double hidden = ps_hidden_energy(body);
    survey->hidden_energy += hidden;
    if (hidden > survey->most_hidden) {
        survey->most_hidden = hidden;
        survey->most_steadied = index;
    }
}

double ps_island_radius(const PsIslandAccount *island, const PsIslandSurvey *survey)
{
    double square =
        (survey->second_moment - ps_length_squared(survey->moment) / island->mass) / island->mass;
    return ps_max(sqrt(ps_max(square, 0)), PS_LEAST_ISLAND_RADIUS);
}

static double crawling_energy(const PsIslandAccount *island, const PsIslandSurvey *survey)
{
    double speed = PS_NEGLIGIBLE_RATE * ps_island_radius(island, survey);
    return island->mass * speed * speed;
}

/* N that would stop such a crawl in one substep. */
static double crawling_force(const PsWorld *world, const PsIslandAccount *island,
                             const PsIslandSurvey *survey)
{
    return sqrt(crawling_energy(island, survey) * island->mass) / world->stepper.problem.step;
}

/* J that mean nothing to the island, even at rest: a slight yielding, the fall of one substep, or a
 * crawl. */
static double negligible_energy(const PsWorld *world, const PsIslandAccount *island,
                                const PsIslandSurvey *survey)
{
    double load = ps_max(survey->weight, survey->load),
           fall = survey->weight * world->stepper.problem.step;
    return load * PS_NEGLIGIBLE_YIELD * ps_island_radius(island, survey) +
           fall * fall / island->mass + crawling_energy(island, survey);
}

static PsWarning fault_of(const PsWorld *world, const PsIslandAccount *island, PsWarningCode code)
{
    return (PsWarning){code, world->state.time, .names = {ps_audit_name(world, island->heaviest)}};
}

static const char *company_of(const PsIslandAccount *island)
{
    return island->body_count > 1 ? ", with what it touches," : "";
}

static double moved_energy(const PsIslandAccount *island)
{
    return ps_max(island->peak, island->flow / 2);
}

static bool is_unbalanced(const PsIslandAccount *island, double negligible)
{
    double allowed = PS_NOTABLE_ENERGY_SHARE * moved_energy(island) + negligible;
    if (island->numerical < 0)
        allowed += PS_HURRIED_LOSS_SHARE * island->dissipated;
    return fabs(island->numerical) > allowed;
}

/* Bodies that met in a blow have parted by the audit, and have no work left to tell by. */
static bool has_met_in_sweeps(const PsWorld *world, const PsIslandAccount *island,
                              const PsIslandSurvey *survey)
{
    const PsProblem *problem = &world->stepper.problem;
    bool is_direct = world->state.settings.solver.type == PS_SOLVER_DIRECT ||
                     ps_is_reduced(problem, island->heaviest) ||
                     (island->heaviest < problem->held_directly.count &&
                      problem->held_directly.items[island->heaviest]);
    return island->body_count > 1 && (survey->is_swept || !is_direct);
}

/* An error must last, as one that is large beside the first stirrings is soon no matter. */
static void judge_energy(const PsWorld *world, const PsIslandAccount *island,
                         PsIslandSurvey *survey, double negligible, bool is_last)
{
    double moved = moved_energy(island), error = island->numerical;
    PsWarning warning = fault_of(world, island, PS_WARN_ENERGY);
    survey->blames_sweeps |= has_met_in_sweeps(world, island, survey);
    survey->unbalanced_audits =
        is_unbalanced(island, negligible) ? survey->unbalanced_audits + 1 : 0;
    if (survey->unbalanced_audits < (is_last ? 1 : PS_LASTING_AUDITS) ||
        !ps_warning_is_news(&world->host.warnings, warning.code, warning.names[0]))
        return;
    ps_warn_of(
        &world->host.warnings, warning,
        "'%s'%s has %s %.3g J that no physics explains, beside %.3g J that moved through it; %s",
        warning.names[0], company_of(island), error > 0 ? "gained" : "lost", fabs(error), moved,
        survey->blames_sweeps ? ps_solver_advice(world) : "raise solver.substeps");
}

/* A spring or a servo answers the error of the rows in series with it late, and so can feed it, at
 * any ratio of masses. That is judged only while no contact bears a load, whose blows look the
 * same. A torque counts as a force across the island. The swing is estimated as below. */
static bool rings_on_springs(const PsWorld *world, const PsIslandAccount *island,
                             const PsIslandSurvey *survey, double load)
{
    if (survey->load > 0 || survey->sprung_energy == 0)
        return false;
    double step = world->stepper.problem.step;
    double crawl = crawling_force(world, island, survey);
    double twist = survey->joint_torque / (survey->span + ps_island_radius(island, survey));
    return sqrt(survey->sprung_energy * island->mass) / step >
           PS_NOTABLE_SPRUNG_RINGING * ps_max(load, ps_max(twist, crawl));
}

/* A sweep changes a row's impulse by its error in speed e over its mobility w, so the row acts as a
 * spring of stiffness 1 / (w h^2). A mass M that rings on it has forces of e sqrt(M / w) / h. One
 * such sighting may be a blow, and an audit may miss the swing, so two near each other count. */
static bool keeps_ringing(const PsWorld *world, const PsIslandAccount *island,
                          PsIslandSurvey *survey)
{
    double swing = sqrt(survey->residual_energy * island->mass) / world->stepper.problem.step;
    double load = ps_max(survey->weight, ps_max(survey->load, survey->joint_load));
    if (survey->weight == 0) /* else any rounding would be large beside no load at all */
        load = ps_max(load, crawling_force(world, island, survey));
    bool rings = swing > PS_NOTABLE_RINGING * load || rings_on_springs(world, island, survey, load);
    survey->ringing_audits = PS_SIGHTING_MEMORY * survey->ringing_audits + rings;
    return rings && survey->ringing_audits > PS_LASTING_SIGHTINGS;
}

/* W: of its weight at the speed of so long a fall. For a small island that speed would be a rattle,
 * so its size bounds it too. */
static double sinking_power(const PsIslandAccount *island, const PsIslandSurvey *survey,
                            double fall_time)
{
    return survey->weight * ps_min(fall_time * survey->weight / island->mass,
                                   PS_NOTABLE_SINKING_RATE * ps_island_radius(island, survey));
}

/* Where next to nothing has happened and nothing drives it, no blow can be the cause. */
static bool rings_at_rest(const PsIslandAccount *island, const PsIslandSurvey *survey,
                          double interval, double negligible, double allowed)
{
    return island->flow + island->peak < negligible && island->flow <= 2 * island->dissipated &&
           island->recent < PS_CALM_FLOW_SHARE * survey->residual_power * interval &&
           survey->residual_power > allowed + sinking_power(island, survey, PS_RINGING_FALL_TIME);
}

static void judge_residuals(const PsWorld *world, const PsIslandAccount *island,
                            PsIslandSurvey *survey, double interval, double negligible)
{
    double moving = island->recent / 2 + island->peak + crawling_energy(island, survey);
    double allowed = PS_NOTABLE_RESIDUAL_SHARE * moving / interval +
                     sinking_power(island, survey, PS_NOTABLE_FALL_TIME);
    survey->strained_audits = survey->residual_power > allowed ? survey->strained_audits + 1 : 0;
    PsWarning warning = fault_of(world, island, PS_WARN_UNCONVERGED);
    bool rings = keeps_ringing(world, island, survey) ||
                 rings_at_rest(island, survey, interval, negligible, allowed);
    if ((survey->strained_audits < PS_LASTING_AUDITS && !rings) ||
        !ps_warning_is_news(&world->host.warnings, warning.code, warning.names[0]))
        return;
    const char *ends[2];
    for (int side = 0; side < 2; side++) {
        ends[side] = ps_audit_name(world, survey->worst_bodies[side]);
        ps_warning_add_name(&warning, ends[side]);
    }
    ps_warn_of(&world->host.warnings, warning,
               "the iterative solver cannot hold '%s'%s so its loads are off or ring: between '%s' "
               "and '%s' "
               "it misses by %.3g (m/s or rad/s); %s",
               warning.names[0], island->body_count > 1 ? " and what it touches," : ",",
               ends[0] ? ends[0] : "world", ends[1] ? ends[1] : "world", survey->worst_speed,
               ps_solver_advice(world));
}

static void judge_inertia(const PsWorld *world, const PsIslandAccount *island,
                          const PsIslandSurvey *survey, double negligible)
{
    if (!survey->is_swept ||
        !(survey->hidden_energy > PS_NOTABLE_ENERGY_SHARE * island->peak + negligible))
        return;
    const char *name = ps_audit_name(world, survey->most_steadied);
    ps_warn_of(&world->host.warnings,
               (PsWarning){PS_WARN_SOFTENED, world->state.time, .names = {name}},
               "'%s' turns under a pull that the substep cannot follow. Added inertia keeps it "
               "stable, but holds %.3g J and changes its motion; raise solver.substeps",
               name, survey->hidden_energy);
}

static void judge(const PsWorld *world, PsIslandAccount *island, PsIslandSurvey *survey,
                  double interval)
{
    if (island->body_count == 0)
        return;
    double negligible = negligible_energy(world, island, survey);
    if (survey->is_excused) {
        island->numerical = 0;
        return;
    }
    judge_energy(world, island, survey, negligible, interval == 0);
    if (interval == 0)
        return;
    judge_residuals(world, island, survey, interval, negligible);
    judge_inertia(world, island, survey, negligible);
}

/* A stop that takes n substeps is short by about 1 / n. It counts where that friction is what stops
 * the island. */
static void judge_slips(PsWorld *world, uint32_t body)
{
    const PsAccount *account = world->state.account;
    PsSlipWork *slip = &account->slips.items[body];
    if (slip->forgone == 0)
        return;
    const PsIslandAccount *island = &account->islands.items[account->island_of.items[body]];
    if (island->body_count == 0) { /* it is gone, and its index may be used again */
        *slip = (PsSlipWork){0};
        return;
    }
    double share = slip->forgone / (slip->done + slip->forgone);
    double *audits = &world->diagnostics.audit->bodies.items[body].short_slip_audits;
    bool is_short =
        share > PS_NOTABLE_SLIP_LOSS &&
        slip->forgone >
            PS_LEAST_SLIP_LOSS *
                (island->dissipated + negligible_energy(world, island, ps_survey_of(world, body)));
    *audits = is_short ? *audits + 1 : 0;
    if (*audits < PS_SHORT_SLIP_AUDITS)
        return;
    const char *name = ps_audit_name(world, body);
    ps_warn_of(
        &world->host.warnings, (PsWarning){PS_WARN_UNCONVERGED, world->state.time, .names = {name}},
        "a joint's friction stops '%s' within a few substeps of a blow, so its slip is off by "
        "about %.0f%% or more; raise solver.substeps",
        name, 100 * share);
}

static PsStatus survey_islands(PsWorld *world)
{
    PsAudit *audit = world->diagnostics.audit;
    PsAccount *account = world->state.account;
    PS_TRY(ps_account_find_islands(world));
    PS_TRY(ps_array_reset(&audit->islands, account->islands.count));
    double gravity = ps_length(world->state.settings.gravity);
    for (uint32_t i = 0; i < account->island_of.count; i++)
        if (world->state.bodies.states.items[i].alive &&
            world->state.bodies.states.items[i].type == PS_DYNAMIC)
            survey_body(world, i, gravity);
    return PS_OK;
}

/* Whether a force of several weights has changed its velocity by much in this frame. */
static bool is_being_stopped(const PsWorld *world, uint32_t index)
{
    const PsWorldSettings *settings = &world->state.settings;
    PsVec3 acceleration = world->state.bodies.records.items[index].acceleration;
    PsVec3 velocity = world->state.bodies.states.items[index].velocity.linear;
    return ps_distance(acceleration, settings->gravity) >
               PS_BLOW_WEIGHTS * ps_length(settings->gravity) &&
           ps_length(acceleration) * settings->timestep > PS_BLOW_SPEED_SHARE * ps_length(velocity);
}

/* A quick test that errs towards yes, and needs no islands. */
static bool may_have_blow(const PsWorld *world)
{
    const PsWork *swept = &world->stepper.problem.iterative;
    if (swept->contacts.count + swept->constraints.count == 0)
        return false;
    const PsBody *bodies = world->state.bodies.states.items;
    const PsIndexArray *moving = &world->state.bodies.moving;
    double lightest = INFINITY, heaviest = 0;
    for (size_t i = 0; i < moving->count; i++) {
        double mass = bodies[moving->items[i]].mass;
        lightest = mass > 0 ? ps_min(lightest, mass) : lightest;
        heaviest = ps_max(heaviest, mass);
    }
    for (size_t i = 0; heaviest > PS_HEAVY_STRIKER * lightest && i < moving->count; i++)
        if (bodies[moving->items[i]].mass > PS_HEAVY_STRIKER * lightest &&
            is_being_stopped(world, moving->items[i]))
            return true;
    return false;
}

/* Sweeps stop a body that outweighs all in its way as if on a spring, which throws it back. That
 * leaves the account in balance, so it shows only during the blow, as energy that is missing. The
 * load of the blow itself excuses nothing. */
static bool is_sprung(const PsWorld *world, const PsIslandAccount *island, PsIslandSurvey *survey)
{
    double heaviest = world->state.bodies.states.items[island->heaviest].mass;
    if (!(2 * heaviest > island->mass) || survey->is_excused ||
        !(heaviest > PS_HEAVY_STRIKER * survey->lightest) ||
        !is_being_stopped(world, island->heaviest))
        return false;
    survey->load = 0;
    return is_unbalanced(island, negligible_energy(world, island, survey)) && island->numerical < 0;
}

PsStatus ps_audit_blows(PsWorld *world)
{
    if (!may_have_blow(world))
        return PS_OK;
    PS_TRY(survey_islands(world));
    bool has_residuals = false;
    for (size_t i = 0; i < world->state.account->islands.count; i++) {
        const PsIslandAccount *island = &world->state.account->islands.items[i];
        PsIslandSurvey *survey = &world->diagnostics.audit->islands.items[i];
        if (!is_sprung(world, island, survey))
            continue;
        if (!has_residuals)
            ps_audit_survey_residuals(world);
        has_residuals = true;
        PsWarning warning = fault_of(world, island, PS_WARN_UNCONVERGED);
        if (survey->residual_power > 0 &&
            ps_warning_is_news(&world->host.warnings, warning.code, warning.names[0]))
            ps_warn_of(&world->host.warnings, warning,
                       "the iterative solver stops '%s' as if on a spring, which holds %.3g J and "
                       "may throw it back; %s",
                       warning.names[0], -island->numerical, ps_solver_advice(world));
    }
    return PS_OK;
}

PsStatus ps_audit_islands(PsWorld *world, double interval)
{
    PsAudit *audit = world->diagnostics.audit;
    PsAccount *account = world->state.account;
    PS_TRY(survey_islands(world));
    for (size_t i = 0; interval > 0 && i < audit->islands.count; i++) {
        audit->islands.items[i].load = 0;
        audit->islands.items[i].blames_sweeps &= audit->islands.items[i].unbalanced_audits > 0;
    }
    if (interval > 0)
        ps_audit_survey_residuals(world);
    for (size_t i = 0; i < account->islands.count; i++)
        judge(world, &account->islands.items[i], &audit->islands.items[i], interval);
    for (uint32_t i = 0; interval > 0 && i < account->island_of.count; i++)
        judge_slips(world, i);
    if (interval > 0) {
        PS_TRY(ps_audit_swings(world, interval));
        ps_audit_gyroscopes(world);
    }
    for (uint32_t i = 0; i < account->island_of.count; i++) {
        audit->bodies.items[i].strained_audits = ps_survey_of(world, i)->strained_audits;
        audit->bodies.items[i].unbalanced_audits = ps_survey_of(world, i)->unbalanced_audits;
        audit->bodies.items[i].ringing_audits = ps_survey_of(world, i)->ringing_audits;
        audit->bodies.items[i].blames_sweeps = ps_survey_of(world, i)->blames_sweeps;
        audit->bodies.items[i].load = ps_survey_of(world, i)->load;
    }
    return ps_account_share_out(world);
}
