/* A body that lands on a loose one at rest, as a crate on a crate.
 *
 * The sweeps would need several substeps to pass the blow on to the ground, and as each starts from
 * the last one's impulses they would give a quarter of the speed back. So the blow is taken as an
 * impact without restitution, whose impulses the sweeps never see. That needs all that holds the
 * struck body, so it is not done in a heap. */
#include "world/impacts/parts.h"

enum { MOST_LANDING_BODIES = 12 };

typedef struct Group {
    uint32_t bodies[MOST_LANDING_BODIES];
    int count;
} Group;

/* False if there is no room for it. */
static bool take_in(const PsWorld *world, Group *group, uint32_t body)
{
    if (!ps_body_is_simulated(&world->state.bodies.states.items[body]))
        return true;
    for (int k = 0; k < group->count; k++)
        if (group->bodies[k] == body)
            return true;
    if (group->count == MOST_LANDING_BODIES)
        return false;
    group->bodies[group->count++] = body;
    return true;
}

bool ps_impacts_is_in_heap(const PsWorld *world, const PsContact *contact)
{
    const PsImpacts *impacts = world->stepper.impacts;
    Group group = {{contact->bodies[0]}, 1};
    for (int k = 0; k < group.count; k++) {
        const PsImpactBody *body = &impacts->bodies.items[group.bodies[k]];
        for (uint32_t i = body->first_link; i < body[1].first_link; i++) {
            const uint32_t *members;
            for (int m = ps_impacts_link_bodies(world, impacts->body_links.items[i], &members);
                 m-- > 0;)
                if (!take_in(world, &group, members[m]))
                    return true;
        }
    }
    return false;
}
