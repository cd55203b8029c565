/* The contacts that the shapes have where they now stand, for those who read a frame. */
#include "collision/contacts/speculative.h"
#include "collision/tolerances.h"

typedef struct Survey {
    PsManifoldArray manifolds;
    PS_ARRAY(PsContact) contacts; /* of one pair */
    PsContactVisitor *visit;
    void *context;
} Survey;

static bool has_acted(const PsProxyPair *pair)
{
    for (const PsContactPatch *patch = pair->patches; patch; patch = patch->next)
        if (ps_contact_has_acted(&patch->contact))
            return true;
    return false;
}

/* Shapes that have pushed and parted again are reported at their nearest points. */
static PsStatus add_nearest_points(const PsPairQuery *query, PsManifoldArray *manifolds)
{
    PsPlacedShape shapes[2] = {ps_collider_placed(query->colliders[0]),
                               ps_collider_placed(query->colliders[1])};
    PsSeparation nearest;
    if (!ps_separation(&shapes[0], &shapes[1], INFINITY, &nearest))
        return PS_OK;
    PsManifold manifold = {.normal = nearest.normal, .point_count = 1};
    manifold.points[0].separation = nearest.distance;
    for (int side = 0; side < 2; side++)
        manifold.points[0].offsets[side] =
            ps_add(nearest.offsets[side],
                   ps_subtract(shapes[side].pose.position, query->bodies[side]->pose.position));
    return ps_array_push(manifolds, manifold);
}

/* For `auto`, the one that was chosen. */
static PsSolverType solver_of(const PsPairQuery *query, const PsProxyPair *pair)
{
    PsSolverType solver = ps_query_solver(query);
    if (solver != PS_SOLVER_AUTO)
        return solver;
    bool is_direct = pair->patches && pair->patches->contact.solver == PS_SOLVER_DIRECT;
    return is_direct ? PS_SOLVER_DIRECT : PS_SOLVER_ITERATIVE;
}

static PsContact contact_of(const PsPairQuery *query, const PsProxyPair *pair,
                            const PsManifold *manifold)
{
    PsContact contact = {.bodies = {query->proxies[0]->body, query->proxies[1]->body},
                         .point_count = (uint8_t)manifold->point_count,
                         .solver = solver_of(query, pair),
                         .scale = (float)ps_scale_of_size(query->size),
                         .normal = manifold->normal};
    for (uint32_t k = 0; k < manifold->point_count; k++) {
        const PsManifoldPoint *point = &manifold->points[k];
        contact.points[k] = (PsContactPoint){.arms = {point->offsets[0], point->offsets[1]},
                                             .separation = point->separation};
    }
    return contact;
}

/* A normal that is a radian off counts as much as a point that is the smaller shape's radius off.
 */
static PsContactPoint *nearest_point(const Survey *survey, const PsPairQuery *query, PsVec3 normal,
                                     const PsContactPoint *old)
{
    int side = ps_query_smaller_side(query);
    PsContactPoint *nearest = survey->contacts.items[0].points;
    double least = INFINITY;
    for (size_t i = 0; i < survey->contacts.count; i++) {
        PsContact *contact = &survey->contacts.items[i];
        double slant = ps_distance(contact->normal, normal) * query->colliders[side]->radius;
        for (uint32_t k = 0; k < contact->point_count; k++) {
            double distance = slant + ps_distance(contact->points[k].arms[side], old->arms[side]);
            if (distance < least) {
                least = distance;
                nearest = &contact->points[k];
            }
        }
    }
    return nearest;
}

static void hand_over_impulses(const Survey *survey, const PsPairQuery *query, const PsContact *old)
{
    for (uint32_t k = 0; k < old->point_count; k++) {
        PsContactPoint *point = nearest_point(survey, query, old->normal, &old->points[k]);
        point->total_impulse = ps_add(point->total_impulse, old->points[k].total_impulse);
    }
}

static PsStatus survey_pair(Survey *survey, const PsPairQuery *query, const PsProxyPair *pair)
{
    /* A pair for which the solvers saw no need counts only if it truly overlaps. */
    double margin =
        pair->patches ? query->tolerance : -PS_TOUCH_EVENT_GAP * ps_scale_of_size(query->size);
    PsNarrowCache cache = pair->cache;
    PS_TRY(ps_query_collide(query, ps_max(margin, 0), &cache, &survey->manifolds));
    if (survey->manifolds.count == 0 && has_acted(pair))
        PS_TRY(add_nearest_points(query, &survey->manifolds));
    PS_TRY(ps_array_resize(&survey->contacts, survey->manifolds.count));
    if (survey->contacts.count == 0)
        return PS_OK;
    for (size_t i = 0; i < survey->contacts.count; i++)
        survey->contacts.items[i] = contact_of(query, pair, &survey->manifolds.items[i]);
    for (const PsContactPatch *patch = pair->patches; patch; patch = patch->next)
        hand_over_impulses(survey, query, &patch->contact);
    for (size_t i = 0; i < survey->contacts.count; i++) {
        PsContact *contact = &survey->contacts.items[i];
        uint8_t kept = 0;
        for (uint32_t k = 0; k < contact->point_count; k++)
            if (contact->points[k].separation <= margin ||
                !ps_is_zero(contact->points[k].total_impulse))
                contact->points[kept++] = contact->points[k];
        contact->point_count = kept;
        if (kept > 0)
            survey->visit(survey->context, contact);
    }
    return PS_OK;
}

PsStatus ps_collision_visit_true_contacts(PsCollision *collision, const PsBodies *bodies,
                                          const PsCollisionPass *pass, PsContactVisitor *visit,
                                          void *context)
{
    ps_colliders_drop_removed_pairs(collision);
    Survey survey = {.visit = visit, .context = context};
    PsStatus status = PS_OK;
    for (size_t i = 0; i < collision->pairs.count && status == PS_OK; i++) {
        const PsProxyPair *pair = &collision->pairs.items[i];
        if (!(pair->flags & PS_PAIR_NEAR))
            continue;
        PsCollider placed[2];
        PsPairQuery query;
        ps_query_start(&query, collision, bodies, pass, pair);
        if ((query.proxies[0]->flags | query.proxies[1]->flags) & PS_PROXY_SENSOR)
            continue;
        ps_query_place_now(&query, placed);
        status = survey_pair(&survey, &query, pair);
    }
    ps_array_free(&survey.manifolds);
    ps_array_free(&survey.contacts);
    return status;
}
