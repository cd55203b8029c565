/* Persistent manifolds. A pair's patches are made by the narrow phase and inherit the impulses of
 * those before them. While the shapes have barely moved against each other, the old points are
 * moved along instead (an idea from Erin Catto's Box3D). */
#include "collision/contacts/patch_update.h"

#include "collision/contacts/handover.h"
#include "collision/contacts/landings.h"
#include "collision/contacts/tilting.h"
#include "collision/store/faces.h"
#include "math/twins.h"

enum { OLD_AGE = 15 };

static PsPose relative_pose(const PsPairQuery *query)
{
    int smaller = ps_query_smaller_side(query);
    return ps_pose_relative(query->colliders[1 - smaller]->pose, query->colliders[smaller]->pose);
}

/* A sphere costs less to collide than to reuse, and a curved core's points move as it rolls. */
static bool may_be_reused(const PsPairQuery *query)
{
    if (query->motion > query->tolerance / 2)
        return false;
    const PsShapeType *a = ps_collider_type(query->colliders[0]);
    const PsShapeType *b = ps_collider_type(query->colliders[1]);
    if (a->has_curved_core || b->has_curved_core)
        return false;
    return (a->symmetry != PS_SPHERICAL && b->symmetry != PS_SPHERICAL) ||
           a->structure == PS_TRIANGLES || b->structure == PS_TRIANGLES;
}

static bool has_barely_moved(const PsPairQuery *query, const PsContactPatch *patch)
{
    if (patch->age == PS_SPENT_AGE || query->motion > query->tolerance / 2)
        return false;
    PsPose now = relative_pose(query);
    double shift = 0, turn = 0;
    for (int k = 0; k < 3; k++) {
        double change = (float)now.position.at[k] - patch->relative[k];
        shift += change * change;
    }
    for (int k = 0; k < 4; k++) {
        double change = now.orientation.at[k] - patch->relative[3 + k];
        turn += 4 * change * change;
    }
    double radius = query->colliders[ps_query_smaller_side(query)]->radius;
    double limit = (patch->age < OLD_AGE ? PS_REUSED_SHIFT : PS_OLD_REUSED_SHIFT) * query->size;
    limit = ps_min(limit, query->tolerance / 2);
    return 2 * (shift + turn * radius * radius) <= limit * limit;
}

/* Carries the points along with the bodies. A point of a round shape stays under its core. */
static void carry_points(const PsPairQuery *query, PsContact *contact)
{
    int smaller = ps_query_smaller_side(query);
    PsVec3 old_normal = contact->normal;
    PsVec3 normal = ps_rotate(query->colliders[1 - smaller]->turned, old_normal);
    normal = ps_scale(normal, 1.5 - ps_length_squared(normal) / 2);
    contact->normal = normal;
    PsTwinTurn turned = ps_twin_turn(query->colliders[0]->turned, query->colliders[1]->turned);
    PsTwin bulge = {ps_collider_rounding(query->colliders[0]),
                    -ps_collider_rounding(query->colliders[1])};
    PsTwin3 shift = {0};
    if (bulge[0] != bulge[1])
        shift = ps_twin3_subtract(ps_twin3_along(normal, bulge),
                                  ps_twin3_turn(&turned, ps_twin3_along(old_normal, bulge)));
    PsVec3 between = ps_subtract(query->bodies[1]->pose.position, query->bodies[0]->pose.position);
    PsTwin sliding = {smaller, smaller - 1}; /* the larger side's point follows the other */
    for (PsContactPoint *point = contact->points; point < contact->points + contact->point_count;
         point++) {
        PsTwin3 arms =
            ps_twin3_add(ps_twin3_turn(&turned, ps_twin3(point->arms[0], point->arms[1])), shift);
        PsVec3 gap = ps_add(between, ps_twin3_between(arms));
        double separation = ps_dot(gap, normal);
        arms = ps_twin3_add(arms, ps_twin3_along(ps_add_scaled(gap, normal, -separation), sliding));
        point->arms[0] = ps_twin3_get(arms, 0);
        point->arms[1] = ps_twin3_get(arms, 1);
        point->separation = separation;
    }
}

/* Sets what the settings and the bodies' orientations decide. */
static void describe(const PsPairUpdate *update, const PsPairQuery *query, PsContact *contact)
{
    contact->surface_velocity = ps_vec3(0, 0, 0);
    contact->intrudes = false;
    contact->scale = (float)ps_scale_of_size(query->size);
    for (int side = 0; side < 2; side++) {
        const PsProxy *proxy = query->proxies[side];
        contact->bodies[side] = proxy->body;
        contact->intrudes |=
            (proxy->flags & (PS_PROXY_CHANGED | PS_PROXY_DYNAMIC)) == PS_PROXY_CHANGED;
        if (!(proxy->flags & PS_PROXY_CONVEYOR))
            continue;
        PsVec3 belt = ps_rotate(update->bodies->states.items[proxy->body].pose.orientation,
                                update->bodies->records.items[proxy->body].def->surface_velocity);
        belt = ps_add_scaled(belt, contact->normal, -ps_dot(belt, contact->normal));
        contact->surface_velocity = ps_add_scaled(contact->surface_velocity, belt, side ? -1 : 1);
    }
    contact->solver = ps_query_solver(query);
}

/* The particles of a cloth are far too many to take one by one. */
static bool needs_time_of_impact(const PsPairQuery *query)
{
    return ps_query_is_violent(query) && !query->bodies[0]->is_particle &&
           !query->bodies[1]->is_particle;
}

static void start_age(const PsPairQuery *query, PsContactPatch *patch)
{
    patch->age =
        !query->is_followed && query->pass->time == 0 && may_be_reused(query) ? 0 : PS_SPENT_AGE;
    PsPose relative = patch->age == 0 ? relative_pose(query) : ps_pose_identity();
    for (int k = 0; k < 3; k++)
        patch->relative[k] = (float)relative.position.at[k];
    for (int k = 0; k < 4; k++)
        patch->relative[3 + k] = (float)relative.orientation.at[k];
}

/* After a full pass no body has moved yet. */
static void rebase(const PsPairUpdate *update, PsContact *contact)
{
    for (uint32_t k = 0; update->pass->time > 0 && k < contact->point_count; k++)
        ps_contact_rebase(contact, &contact->points[k], update->bodies->states.items);
}

/* Leaves the materials and all impulses as they are. */
static void take_manifold(const PsPairUpdate *update, const PsPairQuery *query,
                          const PsManifold *manifold, PsContactPatch *patch)
{
    PsContact *contact = &patch->contact;
    patch->part = manifold->part;
    start_age(query, patch);
    contact->is_followed = query->is_followed;
    contact->is_packed = false;
    contact->on_triangle = manifold->on_triangle;
    contact->point_count = manifold->point_count;
    contact->normal = manifold->normal;
    bool is_violent = !manifold->in_mesh && needs_time_of_impact(query);
    bool lands = query->motion > ps_query_least_landing(query) &&
                 ps_is_landing(update->collision, query, manifold);
    contact->needs_time_of_impact = is_violent;
    contact->is_landing = lands;
    if (is_violent || lands)
        update->worker->needs_time_of_impact = true;
    for (uint32_t k = 0; k < manifold->point_count; k++) {
        const PsManifoldPoint *from = &manifold->points[k];
        PsContactPoint *point = &contact->points[k];
        point->arms[0] = from->offsets[0];
        point->arms[1] = from->offsets[1];
        point->separation = from->separation;
        point->feature = from->feature;
    }
    ps_contact_straighten(contact);
    if (ps_move_to_midpoint(query, manifold, contact, &patch->lead))
        patch->age = PS_SPENT_AGE;
    if (query->lasting_share > 0)
        ps_take_over_load(query, &update->worker->manifolds, manifold, patch);
    describe(update, query, contact);
    rebase(update, contact);
}

static void make_patch(const PsPairUpdate *update, const PsPairQuery *query,
                       const PsManifold *manifold, PsContactPatch *patch)
{
    PsContact *contact = &patch->contact;
    PsVec3 zero = ps_vec3(0, 0, 0);
    take_manifold(update, query, manifold, patch);
    ps_combine_materials(&query->colliders[0]->shape->material,
                         &query->colliders[1]->shape->material, contact);
    contact->face_share =
        ps_face_share(query->colliders[0], query->colliders[1], contact->point_count);
    contact->friction_impulse = (PsFloats3){0};
    contact->angular_impulse = zero;
    for (uint32_t k = 0; k < contact->point_count; k++) {
        contact->points[k].normal_impulse = 0;
        contact->points[k].friction_impulse = contact->points[k].total_impulse = zero;
    }
}

static bool has_same_points(const PsContact *contact, const PsManifold *manifold)
{
    bool same = contact->point_count == manifold->point_count &&
                ps_dot(contact->normal, manifold->normal) > PS_CONTINUED_NORMAL;
    for (uint32_t k = 0; same && contact->point_count > 1 && k < contact->point_count; k++)
        same = contact->points[k].feature == manifold->points[k].feature;
    return same;
}

static PsContactPatch *stage(const PsPairUpdate *update, const PsProxyPair *pair)
{
    PsWorker *worker = update->worker;
    if (ps_array_reserve(&worker->staged, worker->staged.count + 1) != PS_OK)
        return NULL;
    PsStagedPatch *staged = &worker->staged.items[worker->staged.count++];
    staged->pair = (size_t)(pair - update->collision->pairs.items);
    return &staged->patch;
}

/* Which of the staged patches continues `old`; `count` if none does. */
static size_t successor(const PsStagedPatch *staged, size_t count, const PsContactPatch *old)
{
    size_t best = count;
    double best_cosine = PS_CONTINUED_NORMAL;
    for (size_t i = 0; i < count; i++) {
        const PsContactPatch *patch = &staged[i].patch;
        double cosine = ps_dot(patch->contact.normal, old->contact.normal);
        if (cosine > PS_CONTINUED_NORMAL && patch->part == old->part)
            return i;
        if (cosine > best_cosine) {
            best_cosine = cosine;
            best = i;
        }
    }
    return best;
}

/* The patch that the pair's one manifold continues, whatever its normal; null if either is not
 * alone. */
static PsContactPatch *lone_patch(const PsPairUpdate *update, const PsProxyPair *pair)
{
    PsContactPatch *old = ps_current_patch(pair->patches);
    return update->worker->manifolds.count == 1 && old && !ps_current_patch(old->next) ? old : NULL;
}

static PsStatus replace_patches(const PsPairUpdate *update, const PsPairQuery *query,
                                PsProxyPair *pair)
{
    PsWorker *worker = update->worker;
    size_t first = worker->staged.count, count = worker->manifolds.count;
    for (size_t i = 0; i < count; i++) {
        PsContactPatch *patch = stage(update, pair);
        if (!patch)
            return PS_NO_MEMORY;
        make_patch(update, query, &worker->manifolds.items[i], patch);
    }
    const PsContactPatch *lone = lone_patch(update, pair);
    for (const PsContactPatch *old = pair->patches; old; old = old->next) {
        size_t heir =
            old == lone || count == 0 ? 0 : successor(&worker->staged.items[first], count, old);
        if (heir < count) {
            if (query->lasting_share > 0)
                heir = ps_heir_of_load(query, &worker->manifolds, heir);
            ps_patch_inherit(&worker->staged.items[first + heir].patch.contact, old);
        } else if (!update->pass->starts_frame && ps_contact_has_acted(&old->contact)) {
            PsContactPatch *patch = stage(update, pair);
            if (!patch)
                return PS_NO_MEMORY;
            ps_patch_copy(patch, old);
            ps_patch_retire(pair, patch);
        }
    }
    pair->flags |= PS_PAIR_PARTED;
    return PS_OK;
}

/* A mesh has no inside, so its contacts may push a shape that it cuts into either way. */
static void note_impalement(const PsPairQuery *query, PsProxyPair *pair, double separation)
{
    if (separation < -PS_IMPALED_DEPTH * query->size &&
        (query->colliders[0]->shape->geometry.type == PS_MESH ||
         query->colliders[1]->shape->geometry.type == PS_MESH))
        pair->flags |= PS_PAIR_IMPALED;
}

PsStatus ps_patches_remake(const PsPairUpdate *update, PsPairQuery *query, PsProxyPair *pair,
                           bool changed)
{
    PsManifoldArray *manifolds = &update->worker->manifolds;
    PS_TRY(ps_find_speculative_contacts(query, pair, manifolds));
    if (ps_query_has_parts(query))
        ps_foresee_handover(query, pair, manifolds);
    query->is_followed = pair->flags & PS_PAIR_FOLLOWED;
    update->worker->has_followed_pairs |= query->is_followed;
    update->worker->has_met_pieces |= ps_query_has_pieces(query);
    if (manifolds->count == 0 && !ps_current_patch(pair->patches))
        return PS_OK;
    pair->flags |= PS_PAIR_REMADE;
    for (size_t i = 0; i < manifolds->count; i++)
        for (uint32_t k = 0; k < manifolds->items[i].point_count; k++)
            note_impalement(query, pair, manifolds->items[i].points[k].separation);
    update->worker->may_have_seams |=
        !(query->proxies[0]->flags & query->proxies[1]->flags & PS_PROXY_DYNAMIC);
    PsContactPatch *old = lone_patch(update, pair);
    if (!old || changed || manifolds->items->point_count > old->capacity)
        return replace_patches(update, query, pair);

    if (has_same_points(&old->contact, manifolds->items)) {
        take_manifold(update, query, manifolds->items, old);
        return PS_OK;
    }
    PsContactPatch fresh;
    make_patch(update, query, manifolds->items, &fresh);
    ps_patch_inherit(&fresh.contact, old);
    ps_patch_copy(old, &fresh);
    return PS_OK;
}

bool ps_patches_carry(const PsPairUpdate *update, const PsPairQuery *query, PsProxyPair *pair)
{
    PsContactPatch *first = ps_current_patch(pair->patches);
    if (!has_barely_moved(query, first))
        return false;
    for (PsContactPatch *patch = first; patch; patch = ps_current_patch(patch->next)) {
        patch->age += patch->age < OLD_AGE;
        patch->contact.needs_time_of_impact = patch->contact.is_landing = false;
        carry_points(query, &patch->contact);
        for (uint32_t k = 0; k < patch->contact.point_count; k++)
            note_impalement(query, pair, patch->contact.points[k].separation);
        describe(update, query, &patch->contact);
    }
    return true;
}
