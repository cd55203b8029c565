/* Shapes that have sunk into each other during a run. */
#include "collision/state.h"
#include "collision/tolerances.h"

/* By the solvers' forecast, which is cheap, but may be too deep where a body has turned far. */
static double forecast_depth(const PsProxyPair *pair, const PsBody *bodies)
{
    double depth = 0;
    for (const PsContactPatch *patch = pair->patches; patch; patch = patch->next)
        for (uint32_t k = 0; k < patch->contact.point_count; k++) {
            const PsContactPoint *point = &patch->contact.points[k];
            if (point->separation < 0 || point->normal_impulse > 0)
                depth = ps_max(depth, -ps_contact_separation(&patch->contact, point, bodies));
        }
    return depth;
}

bool ps_collision_has_met_pieces(const PsCollision *collision)
{
    for (size_t i = 0; i < collision->workers.count; i++)
        if (collision->workers.items[i].has_met_pieces)
            return true;
    return false;
}

static bool is_off_course(const PsCollision *collision, const PsBody *bodies, uint32_t body)
{
    const PsTrackedBody *tracked = &collision->tracked.items[body];
    return ps_body_is_simulated(&bodies[body]) &&
           ps_distance(bodies[body].travel, tracked->predicted_travel) >
               PS_OFF_COURSE * tracked->ccd_margin;
}

/* Pieces that move fast, or are struck, can meet where they have no contact. The forecast then
 * knows nothing. */
static bool may_sink_unforeseen(const PsCollision *collision, const PsProxyPair *pair,
                                const PsBody *bodies)
{
    bool has_pieces = false;
    bool is_fast =
        pair->flags & PS_PAIR_FOLLOWED || (pair->patches && pair->patches->age == PS_SPENT_AGE);
    for (int side = 0; side < 2; side++) {
        const PsProxy *proxy = &collision->proxies.items[pair->colliders[side]];
        if (proxy->flags & PS_PROXY_REMOVED)
            return false;
        has_pieces |=
            proxy->flags & PS_PROXY_PARTS &&
            ps_collider_type(&collision->colliders.items[pair->colliders[side]])->has_pieces;
        is_fast |= is_off_course(collision, bodies, proxy->body);
    }
    return has_pieces && is_fast;
}

/* 0 if it is less than `least`. */
static double true_depth(const PsCollision *collision, const PsProxyPair *pair,
                         const PsBody *bodies, double least)
{
    PsPlacedShape shapes[2];
    for (int side = 0; side < 2; side++) {
        uint32_t collider = pair->colliders[side];
        shapes[side] = ps_collider_placed_now(&collision->colliders.items[collider],
                                              &bodies[collision->proxies.items[collider].body]);
    }
    PsSeparation separation;
    return ps_separation(&shapes[0], &shapes[1], -least, &separation) ? -separation.distance : 0;
}

static bool is_watched(const PsBodies *bodies, const PsProxy *a, const PsProxy *b)
{
    return !((a->flags | b->flags) & (PS_PROXY_REMOVED | PS_PROXY_SENSOR)) &&
           bodies->records.items[a->body].name && bodies->records.items[b->body].name &&
           (ps_body_is_simulated(&bodies->states.items[a->body]) ||
            ps_body_is_simulated(&bodies->states.items[b->body]));
}

PsStatus ps_collision_visit_sunk_pairs(const PsCollision *collision, const PsBodies *bodies,
                                       const PsSunkSearch *search)
{
    bool has_pieces = ps_collision_has_met_pieces(collision);
    for (size_t i = 0; i < collision->pairs.count; i++) {
        const PsProxyPair *pair = &collision->pairs.items[i];
        if (i + 16 < collision->pairs.count && pair[16].patches)
            ps_prefetch(pair[16].patches, offsetof(PsContactPatch, contact.points[1]));
        double depth = has_pieces && may_sink_unforeseen(collision, pair, bodies->states.items)
                           ? INFINITY
                           : forecast_depth(pair, bodies->states.items);
        if (depth == 0)
            continue;
        const PsProxy *a = &collision->proxies.items[pair->colliders[0]];
        const PsProxy *b = &collision->proxies.items[pair->colliders[1]];
        double thickness = 2 * ps_smaller_size(a, b);
        double slop = search->slop * (search->slop_is_scaled ? ps_pair_scale(a, b) : 1);
        double least = slop + search->least_share * thickness;
        if (!(depth > least && thickness > 0) || !is_watched(bodies, a, b))
            continue;
        depth = ps_min(depth, true_depth(collision, pair, bodies->states.items, least));
        if (!(depth > least))
            continue;
        const PsContact *contact = pair->patches ? &pair->patches->contact : NULL;
        PS_TRY(search->visit(search->context,
                             &(PsSunkPair){{a->body, b->body},
                                           depth,
                                           depth - slop,
                                           thickness,
                                           contact ? contact->solver : PS_SOLVER_ITERATIVE,
                                           contact && contact->is_soft}));
    }
    return PS_OK;
}
