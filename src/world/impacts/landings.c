/* A body that lands on a loose one at rest, as a crate on a crate.
 *
 * The sweeps would need several substeps to pass the blow on to the ground, and as each starts from
 * the last one's impulses they would give a quarter of the speed back. So the blow is taken as an
 * impact without restitution, whose impulses the sweeps never see. That needs the impact's own
 * sweeps to converge. Half an answer would still rebound, and too gently for the audit to notice.
 */
#include "world/impacts/parts.h"

/* A blow through n bodies takes sweeps in proportion to n^2 and to the ratio of masses. Up to this
 * product, a column rebounds by under 4% of the speed, or 12% if it is ten bodies high. */
enum { HARDEST_LANDING = 128, MOST_LANDING_BODIES = 12 };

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

static bool converges(const PsWorld *world, const Group *group)
{
    double lightest = INFINITY, heaviest = 0, struck = group->count - 1;
    for (int k = 0; k < group->count; k++) {
        double mass = world->state.bodies.states.items[group->bodies[k]].mass;
        lightest = ps_min(lightest, mass);
        heaviest = ps_max(heaviest, mass);
    }
    return heaviest * struck * struck <= HARDEST_LANDING * lightest;
}

bool ps_impacts_can_land(const PsWorld *world, const PsContact *contact)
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
                    return false;
        }
    }
    return converges(world, &group);
}
