/* What each body is linked to, and how it moves within the substep. */
#include "constraints/resident.h"
#include "world/impacts/parts.h"
#include "world/tolerances.h"

double ps_impacts_threshold(const PsWorld *world, const PsContact *contact)
{
    double threshold = world->state.settings.solver.restitution_threshold;
    if (contact->is_landing && contact->restitution == 0)
        threshold = ps_min(threshold, PS_LANDING_FALL * ps_length(world->state.settings.gravity) *
                                          world->stepper.problem.step);
    return ps_max(threshold, PS_SLOWEST_BOUNCE * contact->scale);
}

int ps_impacts_link_bodies(const PsWorld *world, size_t link, const uint32_t **bodies)
{
    const PsContactList *contacts = world->stepper.impacts->contacts;
    if (link < contacts->count) {
        *bodies = contacts->items[link]->bodies;
        return 2;
    }
    const PsConstraint *constraint =
        world->stepper.problem.constraints.items[link - contacts->count];
    *bodies = constraint->bodies;
    return constraint->body_count;
}

PsStatus ps_impacts_link(PsWorld *world)
{
    PsImpacts *impacts = world->stepper.impacts;
    if (impacts->linked)
        return PS_OK;
    if (!impacts->problem)
        impacts->problem = malloc(sizeof *impacts->problem);
    if (!impacts->problem)
        return PS_NO_MEMORY;
    size_t link_count = impacts->contacts->count + world->stepper.problem.constraints.count;
    PS_TRY(ps_array_reset(&impacts->links, link_count));
    PS_TRY(ps_array_reset(&impacts->bodies, world->state.bodies.states.count + 1));
    PsImpactBody *bodies = impacts->bodies.items;
    const uint32_t *members;
    for (size_t link = 0; link < link_count; link++)
        for (int k = ps_impacts_link_bodies(world, link, &members); k-- > 0;)
            bodies[members[k]].first_link++;
    for (size_t i = 1; i < impacts->bodies.count; i++)
        bodies[i].first_link += bodies[i - 1].first_link;
    PS_TRY(ps_array_resize(&impacts->body_links, bodies[impacts->bodies.count - 1].first_link));
    /* Constraints come first in each body's run, so a full problem leaves out contacts instead. */
    for (size_t link = 0; link < link_count; link++)
        for (int k = ps_impacts_link_bodies(world, link, &members); k-- > 0;)
            impacts->body_links.items[--bodies[members[k]].first_link] = (uint32_t)link;
    impacts->linked = true;
    return PS_OK;
}

bool ps_impacts_contact_is_loaded(const PsWorld *world, const PsContact *contact)
{
    double impulse = 0, mass = INFINITY;
    for (uint32_t k = 0; k < contact->point_count; k++)
        impulse += contact->points[k].normal_impulse;
    for (int side = 0; side < 2; side++) {
        const PsBody *body = &world->state.bodies.states.items[contact->bodies[side]];
        if (body->type == PS_DYNAMIC)
            mass = ps_min(mass, body->mass);
    }
    double gravity =
        ps_max(ps_length(world->state.settings.gravity), PS_LEAST_WEIGHT * contact->scale);
    return impulse > PS_LOADED_CONTACT_SHARE * mass * gravity * world->stepper.problem.step / 2;
}

/* Adds what the constraint did to the body in the last half substep. */
static bool add_support(PsConstraint *constraint, uint32_t index, const PsBody *bodies,
                        PsVelocity *support)
{
    /* Once an impact has moved one of its bodies, it keeps the values from before that. */
    if (!ps_constraint_is_displaced(constraint, bodies))
        ps_constraint_catch_up(constraint, bodies);
    int slot = 0;
    while (constraint->bodies[slot] != index)
        slot++;
    PsVelocity impulse = {0};
    bool holds = false;
    for (const PsRow *row = constraint->rows; row < constraint->rows + constraint->row_count;
         row++) {
        holds |= row->role == PS_ROW_LOCK || row->impulse != 0;
        ps_velocity_add(&impulse, ps_constraint_jacobian(constraint, row->coordinate)[slot],
                        row->impulse);
    }
    ps_velocity_add(support, ps_body_response(&bodies[index], impulse.linear, impulse.angular), 1);
    return holds;
}

/* Joints are taken to pull as they last did, unless that was a jolt; a body that rests on a
 * contact is taken to keep its velocity. */
static void estimate_kick(const PsWorld *world, uint32_t index, PsImpactBody *state)
{
    const PsImpacts *impacts = world->stepper.impacts;
    const PsBody *body = &world->state.bodies.states.items[index];
    PsVelocity support = {0};
    bool rests = false, jointed = false;
    for (uint32_t i = state->first_link; i < state[1].first_link && !rests; i++) {
        size_t link = impacts->body_links.items[i], contact_count = impacts->contacts->count;
        if (link < contact_count)
            rests = ps_impacts_contact_is_loaded(world, impacts->contacts->items[link]);
        else
            jointed |= add_support(world->stepper.problem.constraints.items[link - contact_count],
                                   index, world->state.bodies.states.items, &support);
    }
    state->held = rests || jointed;
    state->kick = body->velocity;
    ps_velocity_add(&state->kick, body->start, -1);
    double steady =
        2 * ps_length(state->kick.linear) + PS_JOLT_SHARE * ps_length(body->start.linear);
    ps_velocity_add(&state->kick, support, 1);
    if (rests || ps_length(support.linear) > steady)
        state->kick = (PsVelocity){0};
}

PsImpactBody *ps_impacts_body(const PsWorld *world, uint32_t body)
{
    PsImpacts *impacts = world->stepper.impacts;
    PsImpactBody *state = &impacts->bodies.items[body];
    if (state->substep == impacts->substep)
        return state;
    state->substep = impacts->substep;
    state->last_impact_at = 0;
    state->came_from = (PsWaypoint){world->state.bodies.states.items[body].pose.position, 0};
    state->stops_at = INFINITY;
    if (ps_body_is_simulated(&world->state.bodies.states.items[body]))
        estimate_kick(world, body, state);
    return state;
}

PsApproach ps_impacts_approach(const PsWorld *world, const PsContact *contact,
                               const PsContactPoint *point, double time)
{
    PsVec3 velocity = ps_vec3(0, 0, 0), acceleration = velocity;
    for (int side = 0; side < 2; side++) {
        const PsBody *body = &world->state.bodies.states.items[contact->bodies[side]];
        double sign = side == 0 ? -1 : 1;
        const PsVelocity *start = &body->velocity;
        if (ps_body_is_simulated(body)) {
            start = &body->start;
            const PsVelocity *kick = &ps_impacts_body(world, contact->bodies[side])->kick;
            acceleration = ps_add_scaled(acceleration, ps_point_velocity(kick, point->arms[side]),
                                         2 * sign / world->stepper.problem.step);
        }
        velocity = ps_add_scaled(velocity, ps_point_velocity(start, point->arms[side]), sign);
    }
    PsVec3 moved = ps_scale(ps_add_scaled(velocity, acceleration, time / 2), time);
    velocity = ps_add_scaled(velocity, acceleration, time);
    double gap = ps_impacts_gap(world, contact, point);
    return (PsApproach){gap + ps_dot(contact->normal, moved), -ps_dot(contact->normal, velocity),
                        -ps_dot(contact->normal, acceleration), velocity};
}
