/* A solver pushes only at the points that touch at the end of a substep. If a load N passes from a
 * point A to a point B after the share s of it, B is thus pushed on while it still closes its gap
 * d, and takes the work N d. Over many facets that is a friction of half the turn in a substep,
 * however fine they are. So B gets the Jacobian along which the impulse truly acts,
 *
 *   J = J_B + w (J_A - J_B)        w = s N h / (N h + m u),
 *
 * where m u is the blow of meeting the new facet at the speed u, which is all B's own. What J then
 * misses of B's motion goes into its drift and bend (see midpoint.c), so it stops where it did. */
#include "collision/contacts/handover.h"

#include "collision/tolerances.h"

typedef struct Spot {
    PsVec3 normal;
    const PsManifoldPoint *point;
    double gap, closing; /* m, now and over the query's duration */
} Spot;

static Spot spot_at(const PsPairQuery *query, const PsManifold *manifold, uint32_t k)
{
    const PsManifoldPoint *point = &manifold->points[k];
    return (Spot){manifold->normal, point, ps_max(point->separation, 0),
                  ps_query_closing(query, manifold->normal, point)};
}

static bool closes(const Spot *spot)
{
    return spot->gap > 0 && spot->closing > spot->gap;
}

/* The squared angle between two points, as the nearer centre of mass that moves sees them. */
static double squared_angle(const PsPairQuery *query, const PsManifoldPoint *a,
                            const PsManifoldPoint *b)
{
    double most = 0;
    for (int side = 0; side < 2; side++)
        if (query->bodies[side]->type == PS_DYNAMIC)
            most = ps_max(most, ps_length_squared(ps_subtract(a->offsets[side], b->offsets[side])) /
                                    ps_length_squared(b->offsets[side]));
    return most;
}

static bool are_alike(PsVec3 normal, PsVec3 other)
{
    return ps_length_squared(ps_subtract(normal, other)) <= PS_GENTLE_CREASE * PS_GENTLE_CREASE;
}

static bool is_beside(const PsPairQuery *query, const PsManifold *manifold,
                      const PsManifoldPoint *point)
{
    for (uint32_t k = 0; k < manifold->point_count; k++)
        if (squared_angle(query, &manifold->points[k], point) <=
            PS_GENTLE_CREASE * PS_GENTLE_CREASE)
            return true;
    return false;
}

/* The point beside `taker` that bears the load now. False if none touches. */
static bool find_giver(const PsPairQuery *query, const PsManifoldArray *all, const Spot *taker,
                       Spot *giver)
{
    double least = INFINITY, touching = ps_min(taker->gap, PS_GIVING_GAP * query->size);
    for (const PsManifold *other = all->items; other < all->items + all->count; other++) {
        if (!are_alike(other->normal, taker->normal))
            continue;
        for (uint32_t k = 0; k < other->point_count; k++) {
            const PsManifoldPoint *point = &other->points[k];
            if (!(point->separation < touching))
                continue;
            double square = squared_angle(query, point, taker->point);
            double rank = point->separation + PS_NEARER_GIVER * query->size * square;
            if (square <= PS_GENTLE_CREASE * PS_GENTLE_CREASE && rank < least) {
                least = rank;
                *giver = spot_at(query, other, k);
            }
        }
    }
    return isfinite(least);
}

/* The share of the duration after which a point takes over from its giver; 0 if it does not. */
static double share_until_handover(const PsPairQuery *query, const PsManifoldArray *all,
                                   const Spot *taker, Spot *giver)
{
    if (!closes(taker) || !find_giver(query, all, taker, giver))
        return 0;
    double lead = taker->gap - giver->gap, gain = taker->closing - giver->closing;
    return gain > lead ? lead / gain : 0;
}

/* kg, of the free bodies, amid the points that close their gaps. One of them at least must. */
static double struck_mass(const PsPairQuery *query, const PsManifold *manifold)
{
    PsVec3 sums[2] = {0}, normal = manifold->normal;
    double count = 0, inverse = 0;
    for (uint32_t k = 0; k < manifold->point_count; k++) {
        Spot spot = spot_at(query, manifold, k);
        if (!closes(&spot))
            continue;
        count++;
        for (int side = 0; side < 2; side++)
            sums[side] = ps_add(sums[side], spot.point->offsets[side]);
    }
    for (int side = 0; side < 2; side++) {
        PsVec3 arm = ps_scale(sums[side], 1 / count);
        PsVelocity response = ps_body_response(query->bodies[side], normal, ps_cross(arm, normal));
        inverse += ps_dot(normal, ps_point_velocity(&response, arm));
    }
    return inverse > 0 ? 1 / inverse : 0;
}

/* N s, of the first handover in the duration; negative if there is none. Where several facets go by
 * in a substep, the blows of the later ones are spread over it as the load is. */
static double first_blow(const PsPairQuery *query, const PsManifoldArray *all)
{
    double first = 1, blow = -1;
    for (const PsManifold *manifold = all->items; manifold < all->items + all->count; manifold++)
        for (uint32_t k = 0; k < manifold->point_count; k++) {
            Spot taker = spot_at(query, manifold, k), giver;
            double share = share_until_handover(query, all, &taker, &giver);
            if (share > 0 && share < first) {
                first = share;
                blow = struck_mass(query, manifold) * (taker.closing - giver.closing) /
                       query->duration;
            }
        }
    return blow;
}

/* The patches hold the impulses of half a substep. */
static double last_load(const PsProxyPair *pair)
{
    double load = 0;
    for (const PsContactPatch *patch = pair->patches; patch; patch = patch->next)
        for (uint32_t k = 0; k < patch->contact.point_count; k++)
            load += 2 * patch->contact.points[k].normal_impulse;
    return load;
}

void ps_foresee_handover(PsPairQuery *query, PsProxyPair *pair, const PsManifoldArray *manifolds)
{
    if (manifolds->count == 0 || manifolds->items->in_mesh ||
        query->motion <= PS_HANDOVER_LEAST_MOTION * query->size)
        return;
    double load = last_load(pair), blow = load > 0 ? first_blow(query, manifolds) : -1;
    if (blow < 0)
        return;
    pair->flags |= PS_PAIR_FOLLOWED;
    ps_query_look_ahead(query, query->pass->substep);
    query->lasting_share = load / (load + blow);
}

static double parting_speed(const PsPairQuery *query, PsVec3 normal, const PsVec3 arms[2])
{
    return ps_dot(normal, ps_subtract(ps_point_velocity(&query->bodies[1]->velocity, arms[1]),
                                      ps_point_velocity(&query->bodies[0]->velocity, arms[0])));
}

static void start_curving(const PsPairQuery *query, PsContactPatch *patch)
{
    PsContact *contact = &patch->contact;
    if (contact->is_curving)
        return;
    contact->is_curving = true;
    contact->curving.start = (float)query->pass->time;
    contact->curving.end = (float)(query->pass->time + query->duration);
    patch->lead = (PsLead){0};
    for (uint8_t k = 1; k < contact->point_count; k++)
        if (contact->points[k].separation < contact->points[patch->lead.point].separation)
            patch->lead.point = k;
}

static void add_to_lead(const PsPairQuery *query, const PsVec3 normals[2], const PsVec3 shifts[2],
                        PsLead *lead)
{
    int fixed = query->proxies[0]->flags & PS_PROXY_DYNAMIC ? 1 : 0;
    PsVec3 tilt = ps_subtract(normals[1], normals[0]);
    lead->normal = ps_narrowed(ps_add(ps_widened(lead->normal), tilt));
    lead->arm = ps_narrowed(ps_add(ps_widened(lead->arm), shifts[fixed]));
}

/* Moves a point's arms, and keeps the gap and the speed that it has at the end. */
static void move_point(const PsPairQuery *query, const PsVec3 normals[2], const PsVec3 shifts[2],
                       PsContactPoint *point)
{
    double missed = parting_speed(query, normals[0], point->arms);
    for (int side = 0; side < 2; side++)
        point->arms[side] = ps_add(point->arms[side], shifts[side]);
    missed -= parting_speed(query, normals[1], point->arms);
    point->drift += (float)missed;
    point->bend += (float)(2 * missed / query->duration);
    point->separation += missed * query->duration;
}

void ps_take_over_load(const PsPairQuery *query, const PsManifoldArray *all,
                       const PsManifold *manifold, PsContactPatch *patch)
{
    PsVec3 shifts[PS_MOST_CONTACT_POINTS][2] = {0}, tilt = {0};
    double first = 1;
    for (uint32_t k = 0; k < manifold->point_count; k++) {
        Spot taker = spot_at(query, manifold, k), giver;
        double share = share_until_handover(query, all, &taker, &giver);
        double weight = share * query->lasting_share;
        if (share == 0)
            continue;
        for (int side = 0; side < 2; side++)
            shifts[k][side] = ps_scale(
                ps_subtract(giver.point->offsets[side], taker.point->offsets[side]), weight);
        if (share < first)
            tilt = ps_scale(ps_subtract(giver.normal, taker.normal), weight);
        first = ps_min(share, first);
    }
    if (first == 1)
        return;
    PsContact *contact = &patch->contact;
    PsVec3 normals[2] = {contact->normal, ps_normalize(ps_add(contact->normal, tilt))};
    start_curving(query, patch);
    for (uint32_t k = 0; k < contact->point_count; k++)
        move_point(query, normals, shifts[k], &contact->points[k]);
    contact->normal = normals[1];
    add_to_lead(query, normals, shifts[patch->lead.point], &patch->lead);
}

size_t ps_heir_of_load(const PsPairQuery *query, const PsManifoldArray *all, size_t bearer)
{
    const PsManifold *own = &all->items[bearer];
    size_t heir = bearer;
    double least = INFINITY;
    for (size_t i = 0; i < all->count; i++) {
        const PsManifold *other = &all->items[i];
        for (uint32_t k = 0; k < other->point_count && are_alike(own->normal, other->normal); k++) {
            Spot spot = spot_at(query, other, k);
            if (spot.gap - spot.closing < least && is_beside(query, own, spot.point)) {
                least = spot.gap - spot.closing;
                heir = i;
            }
        }
    }
    return heir;
}
