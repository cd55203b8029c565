/* A fast rotor's path curves so much within a substep that a few sweeps do not close its joints.
 * Position correction closes them, but turns its angular momentum L without any torque, and at no
 * cost in energy: a top that should precess climbs or falls, and no other audit sees it. A top on
 * its tip sinks likewise in any solver, since a contact foresees only free rotation.
 *
 * That matters where the rotor steers its island, of inertia I, radius r and weight W, as a fast
 * top does: where L^2 / I is not small beside W r. A car's wheels are far from that. */
#include "world/diagnostics/parts.h"

static bool steers_its_island(const PsWorld *world, uint32_t index)
{
    const PsAccount *account = world->state.account;
    const PsIslandAccount *island = &account->islands.items[account->island_of.items[index]];
    const PsIslandSurvey *survey = ps_survey_of(world, index);
    const PsBody *body = &world->state.bodies.states.items[index];
    PsQuat axes = ps_quat_multiply(body->pose.orientation, body->principal_axes);
    PsVec3 momentum = ps_multiply(body->moments, ps_unrotate(axes, body->velocity.angular));
    double radius = ps_island_radius(island, survey);
    return ps_length_squared(momentum) / (island->mass * radius * radius) >
           PS_STEERING_SHARE * survey->weight * radius;
}

static bool turns_by(const PsWorld *world, const PsBody *body, double angle)
{
    double step = world->stepper.problem.step;
    return ps_length_squared(body->velocity.angular) * step * step > angle * angle &&
           body->type == PS_DYNAMIC;
}

/* Counts a sighting of a fast body. Gives whether it has lasted, and its axis has turned. */
static bool precesses(const PsWorld *world, uint32_t index)
{
    PsRotor *rotor = &world->diagnostics.audit->bodies.items[index].rotor;
    double frame = (double)world->state.frame;
    if (rotor->frame == frame || !steers_its_island(world, index))
        return false;
    PsVec3 axis = ps_normalize(world->state.bodies.states.items[index].velocity.angular);
    if (rotor->audits == 0)
        rotor->axis = axis;
    rotor->frame = frame;
    return ++rotor->audits >= PS_LASTING_AUDITS &&
           ps_length(ps_cross(axis, rotor->axis)) > PS_NOTABLE_PRECESSION;
}

static void watch_jointed(const PsWorld *world, uint32_t index)
{
    const PsBody *body = &world->state.bodies.states.items[index];
    if (!turns_by(world, body, PS_FAST_ROTOR_TURN) || !precesses(world, index))
        return;
    const char *name = ps_audit_name(world, index);
    ps_warn_of(&world->host.warnings,
               (PsWarning){PS_WARN_UNCONVERGED, world->state.time, .names = {name}},
               "'%s' spins at %.0f rad/s while its axis turns, too fast for the iterative solver "
               "to follow it as a gyroscope; set solver.type: direct",
               name, ps_length(body->velocity.angular));
}

static bool is_fast_top(const PsWorld *world, const PsBody *body)
{
    return turns_by(world, body, PS_FAST_TOP_TURN) &&
           body->moments.z > PS_UNEVEN_MOMENTS * body->moments.x;
}

static void watch_tip(const PsWorld *world, const PsContact *contact, int side)
{
    uint32_t index = contact->bodies[side];
    const PsBody *body = &world->state.bodies.states.items[index];
    if (!is_fast_top(world, body) || !ps_contact_has_acted(contact))
        return;
    PsVec3 arm = contact->points[0].arms[side], spin = body->velocity.angular;
    if (!(ps_length(ps_cross(arm, spin)) < PS_TIP_SINE * ps_length(arm) * ps_length(spin)) ||
        !precesses(world, index))
        return;
    const char *name = ps_audit_name(world, index);
    ps_warn_of(&world->host.warnings,
               (PsWarning){PS_WARN_UNCONVERGED, world->state.time, .names = {name}},
               "'%s' spins on its tip at %.0f rad/s, too fast for the substep, and may lean over "
               "for no cause; raise solver.substeps to %.0f",
               name, ps_length(spin),
               ceil(ps_length(spin) * world->state.settings.timestep / PS_FAST_ROTOR_TURN));
}

static void watch_tips(const PsWorld *world)
{
    const PsIndexArray *moving = &world->state.bodies.moving;
    bool any = false;
    for (size_t i = 0; i < moving->count && !any; i++)
        any = is_fast_top(world, &world->state.bodies.states.items[moving->items[i]]);
    const PsContactList *contacts = ps_collision_contacts(world->state.collision);
    for (size_t i = 0; any && i < contacts->count; i++)
        for (int side = 0; side < 2; side++)
            watch_tip(world, contacts->items[i], side);
}

void ps_audit_gyroscopes(PsWorld *world)
{
    const PsConstraintList *swept = &world->stepper.problem.iterative.constraints;
    PsAudit *audit = world->diagnostics.audit;
    for (size_t i = 0; i < swept->count; i++)
        for (int k = 0; k < swept->items[i]->body_count; k++)
            watch_jointed(world, swept->items[i]->bodies[k]);
    watch_tips(world);
    for (size_t i = 0; i < audit->bodies.count; i++)
        if (audit->bodies.items[i].rotor.frame != (double)world->state.frame)
            audit->bodies.items[i].rotor.audits = 0;
}
