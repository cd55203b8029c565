/* The manifolds that two moving shapes need for one pass. */
#ifndef PS_COLLISION_CONTACTS_SPECULATIVE_H
#define PS_COLLISION_CONTACTS_SPECULATIVE_H

#include "collision/state.h"

/* Two colliders, and how they move against each other while their contacts must serve. */
typedef struct PsPairQuery {
    const PsCollisionPass *pass;
    const PsProxy *proxies[2];
    const PsCollider *colliders[2];
    const PsBody *bodies[2];
    bool is_followed;     /* see PS_PAIR_FOLLOWED */
    double gravity;       /* m/s^2 */
    double duration;      /* s */
    double spins[2];      /* m: the most that turning moves each surface */
    double fall;          /* s^2: times gravity, how far the pass may let one drop on the other */
    double motion;        /* m: the most that their velocities bring them closer in the pass */
    double size;          /* m: the smaller inner radius */
    double tolerance;     /* m */
    double margin;        /* m: farther apart than this, they cannot come within the tolerance */
    double lasting_share; /* of the impulse at a handover, beside its blow; 0 without one */
} PsPairQuery;

/* Contact points go with the smaller shape, and the normal with the larger. */
static inline int ps_query_smaller_side(const PsPairQuery *query)
{
    return query->colliders[1]->radius <= query->colliders[0]->radius;
}

static inline bool ps_query_has_parts(const PsPairQuery *query)
{
    return (query->proxies[0]->flags | query->proxies[1]->flags) & PS_PROXY_PARTS;
}

static inline bool ps_query_has_pieces(const PsPairQuery *query)
{
    return ps_query_has_parts(query) && (ps_collider_type(query->colliders[0])->has_pieces ||
                                         ps_collider_type(query->colliders[1])->has_pieces);
}

/* Gives it its size and tolerance, but no motion yet. It is filled in place, since a copy would be
 * read wider than it was written, and stall. */
static inline void ps_query_start(PsPairQuery *query, const PsCollision *collision,
                                  const PsBodies *bodies, const PsCollisionPass *pass,
                                  const PsProxyPair *pair)
{
    query->pass = pass;
    for (int side = 0; side < 2; side++) {
        query->proxies[side] = &collision->proxies.items[pair->colliders[side]];
        query->colliders[side] = &collision->colliders.items[pair->colliders[side]];
        query->bodies[side] = &bodies->states.items[query->proxies[side]->body];
        query->spins[side] = 0;
    }
    query->is_followed = false;
    query->gravity = query->duration = query->fall = query->motion = query->margin = 0;
    query->lasting_share = 0;
    query->size = ps_smaller_size(query->proxies[0], query->proxies[1]);
    query->tolerance = ps_scaled_tolerance(pass->tolerance, ps_scale_of_size(query->size));
}

/* Colliders stay where the last pass placed them. This gives the query copies at the present poses.
 */
static inline void ps_query_place_now(PsPairQuery *query, PsCollider copies[2])
{
    for (int side = 0; side < 2; side++) {
        copies[side] = *query->colliders[side];
        copies[side].pose = ps_collider_placed_now(&copies[side], query->bodies[side]).pose;
        query->colliders[side] = &copies[side];
    }
}

/* A contact is direct only when both shapes ask for it, and iterative when either does. */
static inline PsSolverType ps_query_solver(const PsPairQuery *query)
{
    PsSolverType wanted[2];
    for (int side = 0; side < 2; side++) {
        PsSolverType solver = query->colliders[side]->solver;
        wanted[side] = solver == PS_SOLVER_INHERIT ? query->pass->default_solver : solver;
        if (wanted[side] == PS_SOLVER_ITERATIVE || !query->pass->direct_enabled)
            return PS_SOLVER_ITERATIVE;
    }
    return wanted[0] == wanted[1] ? wanted[0] : PS_SOLVER_AUTO;
}

static inline void ps_query_set_margin(PsPairQuery *query, double travel, double longer_travel)
{
    const PsProxy *a = query->proxies[0], *b = query->proxies[1];
    query->fall =
        ps_max(a->gravity_scale, b->gravity_scale) * query->duration * query->duration / 2;
    query->motion = travel + query->spins[0] + query->spins[1];
    /* Either body may be stopped dead by a third while the other runs on. */
    query->margin = query->tolerance + ps_max(travel, ps_min(longer_travel, query->size)) +
                    query->spins[0] + query->spins[1] + query->fall * query->gravity;
}

/* Sets the motion in a full pass, from the proxies alone. */
static inline void ps_query_measure(PsPairQuery *query)
{
    const PsProxy *a = query->proxies[0], *b = query->proxies[1];
    double square = 0;
    for (int k = 0; k < 3; k++)
        square += (double)(a->travel[k] - b->travel[k]) * (a->travel[k] - b->travel[k]);
    query->duration = query->pass->duration;
    query->spins[0] = a->spin;
    query->spins[1] = b->spin;
    ps_query_set_margin(query, sqrt(square), ps_max(a->distance, b->distance));
}

/* Sets it for any duration, from the bodies' present velocities. */
static inline void ps_query_look_ahead(PsPairQuery *query, double duration)
{
    PsVec3 a = query->bodies[0]->velocity.linear, b = query->bodies[1]->velocity.linear;
    query->duration = duration;
    for (int side = 0; side < 2; side++)
        query->spins[side] =
            ps_collider_spin(query->colliders[side], query->bodies[side], duration);
    ps_query_set_margin(query, ps_distance(a, b) * duration,
                        sqrt(ps_max(ps_length_squared(a), ps_length_squared(b))) * duration);
}

/* m. How much the present velocities shorten the point's separation in the duration. */
static inline double ps_query_closing(const PsPairQuery *query, PsVec3 normal,
                                      const PsManifoldPoint *point)
{
    PsVec3 a = ps_point_velocity(&query->bodies[0]->velocity, point->offsets[0]);
    PsVec3 b = ps_point_velocity(&query->bodies[1]->velocity, point->offsets[1]);
    return ps_dot(normal, ps_subtract(a, b)) * query->duration;
}

/* m. The most that turning can add to that. */
static inline double ps_query_curving(const PsPairQuery *query)
{
    return (ps_length(query->bodies[0]->velocity.angular) * query->spins[0] +
            ps_length(query->bodies[1]->velocity.angular) * query->spins[1]) *
           query->duration / 2;
}

/* Makes `manifolds` those of the shapes where they are, with offsets from the centres of mass. */
PsStatus ps_query_collide(const PsPairQuery *query, double margin, PsNarrowCache *cache,
                          PsManifoldArray *manifolds);

/* Makes `manifolds` those of the pair, with offsets from the centres of mass, and with only the
 * points that can matter. Updates the pair's clearance and cache. If the pair turns out to need
 * following, it is marked so, and the query is cut down to one substep. */
PsStatus ps_find_speculative_contacts(PsPairQuery *query, PsProxyPair *pair,
                                      PsManifoldArray *manifolds);

/* Moves the normal and the arms on to the middle of the query's duration, and sets the curving. It
 * gives false, and leaves them, if the shapes hardly move, or too wildly for a forecast, or if
 * the contact's manifold is that of a coming impact. */
bool ps_move_to_midpoint(const PsPairQuery *query, const PsManifold *manifold, PsContact *contact,
                         PsLead *lead);

#endif
