/* Event-driven impacts within a substep. A contact point with the gap g, closing at the speed u and
 * the acceleration a, has its time of impact where g = u t + a t^2 / 2:
 *
 *   t = 2 g / (u + sqrt(u^2 + 2 a g))
 *
 * The earliest in a priority queue is solved as an impact problem (solver/impact/), and the
 * contacts of the bodies that took part are then timed anew. */
#include "world/impacts/parts.h"
#include "world/tolerances.h"

/* Beyond this in one substep, a contact is wedged, and the solvers bring it to rest. */
enum { MOST_IMPACTS_PER_CONTACT = 500 };

PsStatus ps_impacts_create(PsImpacts **impacts)
{
    *impacts = calloc(1, sizeof **impacts);
    return *impacts ? PS_OK : PS_NO_MEMORY;
}

void ps_impacts_destroy(PsImpacts *impacts)
{
    if (!impacts)
        return;
    ps_array_free(&impacts->bouncy);
    ps_array_free(&impacts->stale.list);
    ps_array_free(&impacts->stale.by_body);
    ps_array_free(&impacts->links);
    ps_array_free(&impacts->bodies);
    ps_array_free(&impacts->body_links);
    ps_array_free(&impacts->queue);
    ps_array_free(&impacts->stopped);
    ps_array_free(&impacts->path_checks);
    ps_array_free(&impacts->watched);
    free(impacts->problem);
    free(impacts);
}

/* A soft contact has its own spring, and the direct solver passes a blow on at once. */
static bool is_swept_landing(const PsContact *contact)
{
    return contact->is_landing && !contact->is_soft && contact->solver != PS_SOLVER_DIRECT;
}

PsStatus ps_impacts_prepare(PsWorld *world)
{
    PsImpacts *impacts = world->stepper.impacts;
    impacts->contacts = ps_collision_contacts(world->state.collision);
    impacts->linked = false;
    impacts->stale.list.count = 0;
    PS_TRY(ps_array_reserve(&impacts->stale.list, world->state.bodies.states.count));
    PS_TRY(ps_array_reset(&impacts->stale.by_body, world->state.bodies.states.count));
    impacts->substep = impacts->impact_number = 0;
    impacts->bouncy.count = 0;
    if (!ps_collision_has_impacts(world->state.collision))
        return PS_OK;
    const PsBody *bodies = world->state.bodies.states.items;
    for (uint32_t i = 0; i < impacts->contacts->count; i++) {
        const PsContact *contact = impacts->contacts->items[i];
        if (ps_is_reduced(&world->stepper.problem, contact->bodies[0]) ||
            ps_is_reduced(&world->stepper.problem, contact->bodies[1]))
            continue; /* it bounces in solver/tree/ */
        bool has_impact = contact->restitution > 0 || contact->needs_time_of_impact;
        if (!has_impact && is_swept_landing(contact)) {
            PS_TRY(ps_impacts_link(world));
            has_impact = ps_impacts_can_land(world, contact);
        }
        if (has_impact && (ps_body_is_simulated(&bodies[contact->bodies[0]]) ||
                           ps_body_is_simulated(&bodies[contact->bodies[1]])))
            PS_TRY(ps_array_push(&impacts->bouncy, i));
    }
    return PS_OK;
}

static bool is_earlier(PsImpactEvent a, PsImpactEvent b)
{
    return a.time < b.time || (a.time == b.time && a.contact < b.contact);
}

static PsStatus push_event(PsImpacts *impacts, PsImpactEvent event)
{
    PS_TRY(ps_array_push(&impacts->queue, event));
    PsImpactEvent *heap = impacts->queue.items;
    size_t at = impacts->queue.count - 1;
    for (; at > 0 && is_earlier(event, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = event;
    return PS_OK;
}

static PsImpactEvent pop_event(PsImpacts *impacts)
{
    PsImpactEvent *heap = impacts->queue.items, first = heap[0];
    size_t count = --impacts->queue.count, at = 0;
    PsImpactEvent last = heap[count];
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && is_earlier(heap[child + 1], heap[child]);
        if (!is_earlier(heap[child], last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

/* The closing speed that one body's velocity gives a contact's point: n . v + arm . (n x w). */
typedef struct Closing {
    double linear;
    PsVec3 by_arm;
} Closing;

/* For each side: before the kick, and what the kick added. */
typedef struct Closings {
    Closing starts[2], kicks[2];
} Closings;

static inline Closings closings_of(const PsWorld *world, const PsContact *contact)
{
    Closings closings;
    for (int side = 0; side < 2; side++) {
        const PsBody *body = &world->state.bodies.states.items[contact->bodies[side]];
        const PsVelocity *start = ps_body_is_simulated(body) ? &body->start : &body->velocity;
        PsVec3 normal = contact->normal;
        closings.starts[side] =
            (Closing){ps_dot(normal, start->linear), ps_cross(normal, start->angular)};
        closings.kicks[side] =
            (Closing){ps_dot(normal, ps_subtract(body->velocity.linear, start->linear)),
                      ps_cross(normal, ps_subtract(body->velocity.angular, start->angular))};
    }
    return closings;
}

static inline double closing_at(const Closing *closing, PsVec3 arm)
{
    return closing->linear + ps_dot(closing->by_arm, arm);
}

/* The closing speed of a point before the kick, and how much the kick can have changed it. */
static inline double start_speed(const Closings *closings, const PsContactPoint *point,
                                 double *kick)
{
    *kick = fabs(closing_at(&closings->kicks[0], point->arms[0])) +
            fabs(closing_at(&closings->kicks[1], point->arms[1]));
    return closing_at(&closings->starts[0], point->arms[0]) -
           closing_at(&closings->starts[1], point->arms[1]);
}

/* A quick test that errs towards yes, and needs no links. */
static bool may_bounce(const PsWorld *world, const PsContact *contact)
{
    Closings closings = closings_of(world, contact);
    double threshold = ps_impacts_threshold(world, contact);
    for (uint32_t k = 0; k < contact->point_count; k++) {
        const PsContactPoint *point = &contact->points[k];
        double kick, speed = start_speed(&closings, point, &kick);
        speed += 2 * kick;
        if (speed >= threshold &&
            ps_impacts_gap(world, contact, point) <=
                (1 + PS_LATE_IMPACT_SHARE) * speed * world->stepper.problem.step +
                    PS_LATE_IMPACT_GAP * contact->scale)
            return true;
    }
    return false;
}

static double slack_of(const PsWorld *world, const PsContact *contact, const PsContactPoint *point)
{
    for (int side = 0; side < 2; side++) {
        uint32_t body = contact->bodies[side];
        if (!ps_body_is_simulated(&world->state.bodies.states.items[body]) ||
            !ps_impacts_body(world, body)->held)
            continue;
        Closings closings = closings_of(world, contact);
        double kick, speed = start_speed(&closings, point, &kick);
        return PS_LATE_IMPACT_GAP * contact->scale +
               (PS_LATE_IMPACT_SHARE * fabs(speed) + kick) * world->stepper.problem.step;
    }
    return PS_LATE_IMPACT_GAP * contact->scale;
}

/* When, from `now` to the end of the substep, the point arrives fast enough to count. */
static double time_of_impact(const PsWorld *world, const PsContact *contact,
                             const PsContactPoint *point, double now)
{
    PsApproach approach = ps_impacts_approach(world, contact, point, now);
    double gap = ps_max(approach.gap, 0), left = world->stepper.problem.step - now, wait = INFINITY;
    double square = approach.speed * approach.speed + 2 * approach.acceleration * gap;
    if (square >= 0 && approach.speed + sqrt(square) > 0)
        wait = 2 * gap / (approach.speed + sqrt(square));
    if (wait > left) {
        double end_gap = gap - (approach.speed + approach.acceleration * left / 2) * left;
        if (end_gap > slack_of(world, contact, point))
            return INFINITY;
        wait = left;
    }
    double speed = approach.speed + approach.acceleration * wait;
    /* What one substep's fall can account for is no impact: else the last bounces never end. */
    double slowest = ps_max(ps_impacts_threshold(world, contact),
                            approach.acceleration * world->stepper.problem.step);
    return speed >= slowest ? now + wait : INFINITY;
}

static PsStatus schedule(PsWorld *world, uint32_t index, double now)
{
    PsImpacts *impacts = world->stepper.impacts;
    PsImpactLink *link = &impacts->links.items[index];
    const PsContact *contact = impacts->contacts->items[index];
    if (link->substep != impacts->substep)
        *link = (PsImpactLink){.substep = impacts->substep};
    link->time = INFINITY;
    for (uint32_t k = 0; k < contact->point_count && link->impacts < MOST_IMPACTS_PER_CONTACT; k++)
        link->time = ps_min(link->time, time_of_impact(world, contact, &contact->points[k], now));
    return isfinite(link->time) ? push_event(impacts, (PsImpactEvent){link->time, index}) : PS_OK;
}

/* From here on even the contacts that do not bounce are events: the solvers see only the straight
 * line to the body's end, and not the corner in its true path. */
static PsStatus reschedule_members(PsWorld *world, double now)
{
    PsImpacts *impacts = world->stepper.impacts;
    for (int m = 0; m < impacts->member_count; m++) {
        const PsImpactBody *body = &impacts->bodies.items[impacts->members[m]];
        for (uint32_t i = body->first_link; i < body[1].first_link; i++)
            if (impacts->body_links.items[i] < impacts->contacts->count)
                PS_TRY(schedule(world, impacts->body_links.items[i], now));
    }
    return PS_OK;
}

PsStatus ps_impacts_resolve(PsWorld *world)
{
    PsImpacts *impacts = world->stepper.impacts;
    impacts->substep++;
    world->stepper.problem.bodies_bounced = false;
    impacts->queue.count = 0;
    for (size_t i = 0; i < impacts->bouncy.count; i++) {
        uint32_t index = impacts->bouncy.items[i];
        if (i + 8 < impacts->bouncy.count)
            ps_prefetch(impacts->contacts->items[impacts->bouncy.items[i + 8]],
                        offsetof(PsContact, points[1]));
        if (may_bounce(world, impacts->contacts->items[index])) {
            PS_TRY(ps_impacts_link(world));
            PS_TRY(schedule(world, index, 0));
        }
    }
    while (impacts->queue.count > 0) {
        PsImpactEvent event = pop_event(impacts);
        PsImpactLink *link = &impacts->links.items[event.contact];
        if (link->time != event.time)
            continue;
        link->time = INFINITY;
        link->impacts++;
        const uint32_t *pair = impacts->contacts->items[event.contact]->bodies;
        if (!ps_impacts_arrives(world, pair[0], event.time) ||
            !ps_impacts_arrives(world, pair[1], event.time) ||
            !ps_impacts_apply(world, event.contact, event.time))
            continue;
        world->stepper.problem.bodies_bounced = true;
        PS_TRY(reschedule_members(world, event.time));
    }
    return PS_OK;
}
