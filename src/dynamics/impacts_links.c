/* What each body is linked to, and how it moves within the substep. */
#include "dynamics/impacts_state.h"

/* m/s: with no threshold at all, the noise of a resting contact would bounce. */
#define SLOWEST_BOUNCE 1e-3

/* A contact is loaded when it carries this share of the lighter body's weight. */
#define LOADED_SHARE 0.05

double ps_impacts_threshold(const PsWorld *world)
{
    return ps_max(world->settings.solver.restitution_threshold, SLOWEST_BOUNCE);
}

static int link_bodies(const PsWorld *world, size_t link, const uint32_t **bodies)
{
    const PsContactList *contacts = world->impacts->contacts;
    if (link < contacts->count) {
        *bodies = contacts->items[link]->bodies;
        return 2;
    }
    const PsConstraint *constraint = world->problem.constraints.items[link - contacts->count];
    *bodies = constraint->bodies;
    return constraint->body_count;
}

PsStatus ps_impacts_link(PsWorld *world)
{
    PsImpacts *impacts = world->impacts;
    if (impacts->linked)
        return PS_OK;
    if (!impacts->blow)
        impacts->blow = malloc(sizeof *impacts->blow);
    if (!impacts->blow)
        return PS_NO_MEMORY;
    size_t link_count = impacts->contacts->count + world->problem.constraints.count;
    PS_TRY(ps_array_reset(&impacts->links, link_count));
    PS_TRY(ps_array_reset(&impacts->bodies, world->bodies.states.count + 1));
    PsImpactBody *bodies = impacts->bodies.items;
    const uint32_t *members;
    for (size_t link = 0; link < link_count; link++)
        for (int k = link_bodies(world, link, &members); k-- > 0;)
            bodies[members[k]].first_link++;
    for (size_t i = 1; i < impacts->bodies.count; i++)
        bodies[i].first_link += bodies[i - 1].first_link;
    PS_TRY(ps_array_resize(&impacts->body_links, bodies[impacts->bodies.count - 1].first_link));
    /* Constraints come first in each body's run, so a full blow leaves out contacts instead. */
    for (size_t link = 0; link < link_count; link++)
        for (int k = link_bodies(world, link, &members); k-- > 0;)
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
        const PsBody *body = &world->bodies.states.items[contact->bodies[side]];
        if (body->type == PS_DYNAMIC)
            mass = ps_min(mass, body->mass);
    }
    double gravity = ps_max(ps_length(world->settings.gravity), 1);
    return impulse > LOADED_SHARE * mass * gravity * world->problem.step / 2;
}

static bool holds(const PsWorld *world, uint32_t link)
{
    const PsContactList *contacts = world->impacts->contacts;
    if (link < contacts->count)
        return ps_impacts_contact_is_loaded(world, contacts->items[link]);
    const PsConstraint *constraint = world->problem.constraints.items[link - contacts->count];
    for (const PsRow *row = constraint->rows; row < constraint->rows + constraint->row_count; row++)
        if (row->role == PS_ROW_LOCK || row->impulse != 0)
            return true;
    return false;
}

PsImpactBody *ps_impacts_body(const PsWorld *world, uint32_t body)
{
    PsImpacts *impacts = world->impacts;
    PsImpactBody *state = &impacts->bodies.items[body];
    if (state->substep == impacts->substep)
        return state;
    state->substep = impacts->substep;
    state->struck_at = 0;
    state->stops_at = INFINITY;
    state->held = false;
    for (uint32_t i = state->first_link; i < state[1].first_link && !state->held; i++)
        state->held = holds(world, impacts->body_links.items[i]);
    return state;
}

PsApproach ps_impacts_approach(const PsWorld *world, const PsContact *contact,
                               const PsContactPoint *point, double time)
{
    PsVec3 velocity = ps_vec3(0, 0, 0), acceleration = velocity;
    for (int side = 0; side < 2; side++) {
        const PsBody *body = &world->bodies.states.items[contact->bodies[side]];
        double sign = side == 0 ? -1 : 1;
        PsVec3 kicked = ps_point_velocity(&body->velocity, point->arms[side]), start = kicked;
        if (ps_body_is_simulated(body)) {
            start = ps_point_velocity(&body->start, point->arms[side]);
            if (!ps_impacts_body(world, contact->bodies[side])->held)
                acceleration = ps_add_scaled(acceleration, ps_subtract(kicked, start),
                                             2 * sign / world->problem.step);
        }
        velocity = ps_add_scaled(velocity, start, sign);
    }
    PsVec3 moved = ps_scale(ps_add_scaled(velocity, acceleration, time / 2), time);
    velocity = ps_add_scaled(velocity, acceleration, time);
    double gap = ps_contact_separation(contact, point, world->bodies.states.items);
    return (PsApproach){gap + ps_dot(contact->normal, moved), -ps_dot(contact->normal, velocity),
                        -ps_dot(contact->normal, acceleration), velocity};
}
