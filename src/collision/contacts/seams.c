/* Seams between shapes that lie flush, such as the slabs of a floor, or triangles that share no
 * corners.
 *
 * A body that slides on one slab meets the side or the edge of the next before it reaches its top.
 * That contact is false: the next slab lies wholly behind the plane on which the body slides. */
#include "collision/state.h"
#include "collision/tolerances.h"

typedef struct Support {
    double step; /* m: the highest that counts as flush */
    PsContact *contact;
    const PsCollider *fixed, *moving;
    int side;           /* of the fixed shape */
    const PsBody *body; /* the fixed one */
    PsVec3 normal;      /* out of the fixed shape */
    /* A seam is judged where the contact was found, since a forecast may lie off the surface. */
    PsVec3 origin;       /* of the arms, less their lead */
    uint32_t first, end; /* the points for which that is exact */
} Support;

static Support support_of(const PsCollision *collision, const PsBodies *bodies,
                          const PsProxyPair *pair, PsContactPatch *patch)
{
    int side = collision->proxies.items[pair->colliders[0]].flags & PS_PROXY_DYNAMIC ? 1 : 0;
    PsContact *contact = &patch->contact;
    double size = collision->proxies.items[pair->colliders[1 - side]].inner_radius;
    Support support = {.step = ps_min(PS_SEAM_STEP, PS_SEAM_STEP_SHARE * size),
                       .contact = contact,
                       .fixed = &collision->colliders.items[pair->colliders[side]],
                       .moving = &collision->colliders.items[pair->colliders[1 - side]],
                       .side = side,
                       .body = &bodies->states.items[contact->bodies[side]],
                       .normal = contact->normal,
                       .end = contact->point_count};
    support.origin = support.body->pose.position;
    if (contact->is_curving) {
        support.normal = ps_normalize(ps_subtract(support.normal, ps_widened(patch->lead.normal)));
        support.origin = ps_subtract(support.origin, ps_widened(patch->lead.arm));
        support.first = patch->lead.point;
        support.end = support.first + 1;
    }
    support.normal = side == 0 ? support.normal : ps_negate(support.normal);
    return support;
}

static PsVec3 fixed_point(const Support *support, uint32_t k)
{
    return ps_add(support->origin, support->contact->points[k].arms[support->side]);
}

/* The height of a point over the plane of a contact, taken from the contact's nearest point. */
static double height_over(const Support *plane, PsVec3 point)
{
    PsVec3 nearest = ps_subtract(point, fixed_point(plane, 0));
    for (uint32_t k = 1; k < plane->contact->point_count; k++) {
        PsVec3 offset = ps_subtract(point, fixed_point(plane, k));
        if (ps_length_squared(offset) < ps_length_squared(nearest))
            nearest = offset;
    }
    return ps_dot(nearest, plane->normal);
}

/* Of a mesh, only the triangles at the contact count. */
static double rise_of_mesh(const Support *support, PsVec3 up)
{
    PsPlacedShape mesh = ps_collider_placed_now(support->fixed, support->body);
    double least = INFINITY;
    for (uint32_t k = support->first; k < support->end; k++) {
        PsVec3 offset = ps_subtract(fixed_point(support, k), mesh.pose.position);
        double slope = ps_rise_at(&mesh, offset, up, support->step);
        if (isfinite(slope))
            least = ps_min(least, slope);
    }
    return least;
}

/* The steepest slope, along `up`, from the contact to a corner of its fixed shape. Zero or less
 * when the contact is at the shape's top, and infinite for shapes that have no seams. */
static double rise(const Support *support, PsVec3 up)
{
    const PsGeometry *geometry = &support->fixed->shape->geometry;
    if (ps_shape_type(geometry)->structure == PS_TRIANGLES || geometry->solid)
        return rise_of_mesh(support, up);
    PsPose placed = ps_collider_placed_now(support->fixed, support->body).pose;
    PsVec3 local_up = ps_unrotate(placed.orientation, up);
    if (ps_shape_type(geometry)->structure == PS_HALF_SPACE)
        return ps_length(ps_subtract(geometry->normal, local_up));
    if (!ps_shape_type(geometry)->has_flat_faces)
        return INFINITY;
    /* The top of the shape is that of its bounds in a frame whose x is `up`. */
    PsPose pose = {ps_vec3(0, 0, 0), ps_quat_between(local_up, ps_vec3(1, 0, 0))};
    double top = ps_geometry_bounds(geometry, pose).high.x, highest = -INFINITY;
    for (uint32_t k = support->first; k < support->end; k++) {
        PsVec3 offset = ps_subtract(fixed_point(support, k), placed.position);
        highest = ps_max(highest, ps_dot(offset, up));
    }
    return (top - highest) / (2 * support->fixed->radius);
}

static double depth_of(const PsContact *contact, const PsBodies *bodies)
{
    double depth = 0;
    for (uint32_t k = 0; k < contact->point_count; k++)
        depth =
            ps_max(depth, -ps_contact_separation_at(contact, &contact->points[k],
                                                    bodies->states.items, contact->curving.start));
    return depth;
}

/* A convex shape lies wholly on one side of a contact's plane. A ring that hangs on two rods does
 * not, and what it touches behind that plane is no seam. */
static bool reaches_behind(const Support *cover, const Support *hidden, const PsBodies *bodies)
{
    if (!hidden->moving->shape->geometry.solid)
        return false;
    double allowed = depth_of(cover->contact, bodies) + PS_SEAM_SUNK_STEPS * hidden->step;
    for (uint32_t k = hidden->first; k < hidden->end; k++) {
        const PsContact *contact = hidden->contact;
        double gap = ps_contact_separation_at(contact, &contact->points[k], bodies->states.items,
                                              contact->curving.start);
        if (height_over(cover, ps_add_scaled(fixed_point(hidden, k), hidden->normal, gap)) >=
            -allowed)
            return false;
    }
    return true;
}

static bool hides(const Support *cover, const Support *hidden, const PsBodies *bodies)
{
    /* Only triangles have seams among themselves. A solid leaves out its own, and a convex shape
     * has none, though a concave part may touch it with many normals. */
    if (cover->fixed == hidden->fixed && ps_collider_type(hidden->fixed)->structure != PS_TRIANGLES)
        return false;
    double cosine = ps_dot(cover->normal, hidden->normal);
    if (cosine > (hidden->contact->on_triangle ? PS_TRIANGLE_FACING : PS_SEAM_SAME_NORMAL))
        return false;
    for (uint32_t k = hidden->first; k < hidden->end; k++)
        if (height_over(cover, fixed_point(hidden, k)) > hidden->step)
            return false;
    /* A false contact reaches no deeper under the cover than the body has sunk into that. */
    if (cosine * depth_of(hidden->contact, bodies) >
        depth_of(cover->contact, bodies) + PS_SEAM_SUNK_STEPS * hidden->step)
        return false;
    if (reaches_behind(cover, hidden, bodies))
        return false;
    double hidden_rise = rise(hidden, cover->normal);
    return hidden_rise < PS_SEAM_LEAN && hidden_rise < rise(cover, hidden->normal);
}

static void take_normal(Support *hidden, PsVec3 normal, const PsBodies *bodies)
{
    PsContact *contact = hidden->contact;
    int moving = 1 - hidden->side;
    PsVec3 center = bodies->states.items[contact->bodies[moving]].pose.position;
    PsVec3 shift =
        ps_scale(ps_subtract(hidden->normal, normal), ps_collider_rounding(hidden->moving));
    contact->normal = hidden->side == 0 ? normal : ps_negate(normal);
    ps_contact_straighten(contact);
    for (uint32_t k = 0; k < contact->point_count; k++) {
        PsContactPoint *point = &contact->points[k];
        point->arms[moving] = ps_add(point->arms[moving], shift);
        PsVec3 gap = ps_subtract(ps_add(center, point->arms[moving]), fixed_point(hidden, k));
        point->separation = ps_dot(gap, normal);
        ps_contact_rebase(contact, point, bodies->states.items);
    }
}

/* `keys` hold one moving collider above, and each of its pairs with a fixed shape below. */
static bool find_cover(const PsCollision *collision, const PsBodies *bodies, const Support *hidden,
                       const uint64_t *keys, size_t count, Support *cover)
{
    for (size_t i = 0; i < count; i++) {
        const PsProxyPair *other = &collision->pairs.items[(uint32_t)keys[i]];
        for (PsContactPatch *patch = ps_current_patch(other->patches); patch;
             patch = ps_current_patch(patch->next)) {
            *cover = support_of(collision, bodies, other, patch);
            if (hides(cover, hidden, bodies))
                return true;
        }
    }
    return false;
}

static void smooth_pair(PsCollision *collision, const PsBodies *bodies, PsProxyPair *pair,
                        const uint64_t *keys, size_t count)
{
    bool has_seam = false;
    for (PsContactPatch *patch = ps_current_patch(pair->patches), *next; patch; patch = next) {
        next = ps_current_patch(patch->next);
        Support hidden = support_of(collision, bodies, pair, patch), cover;
        if (!find_cover(collision, bodies, &hidden, keys, count, &cover))
            continue;
        has_seam = true;
        if (ps_dot(cover.normal, hidden.normal) > PS_SEAM_BEARING_NORMAL)
            take_normal(&hidden, cover.normal, bodies);
        else if (ps_contact_has_acted(hidden.contact))
            ps_patch_retire(pair, patch);
        else
            ps_patches_remove(collision, pair, patch);
    }
    if (!has_seam)
        return;
    pair->clearance = 0;
    for (PsContactPatch *patch = ps_current_patch(pair->patches); patch;
         patch = ps_current_patch(patch->next))
        patch->age = PS_SPENT_AGE;
}

static uint32_t moving_collider(const PsCollision *collision, const PsProxyPair *pair)
{
    bool first_moves = collision->proxies.items[pair->colliders[0]].flags & PS_PROXY_DYNAMIC;
    return pair->colliders[first_moves ? 0 : 1];
}

static bool may_have_seams(const PsCollision *collision)
{
    for (size_t i = 0; i < collision->workers.count; i++)
        if (collision->workers.items[i].may_have_seams)
            return true;
    return false;
}

PsStatus ps_seams_smooth(PsCollision *collision, const PsBodies *bodies)
{
    if (!may_have_seams(collision))
        return PS_OK;
    PsKeyArray *keys = &collision->keys;
    keys->count = 0;
    for (size_t i = 0; i < collision->pairs.count; i++) {
        const PsProxyPair *pair = &collision->pairs.items[i];
        if ((pair->flags & (PS_PAIR_ON_FIXED | PS_PAIR_PARTED)) == PS_PAIR_ON_FIXED)
            PS_TRY(ps_array_push(keys, (uint64_t)moving_collider(collision, pair) << 32 | i));
    }
    PS_TRY(ps_collision_sort_keys(collision));
    for (size_t begin = 0, end = 0; begin < keys->count; begin = end) {
        while (end < keys->count && keys->items[end] >> 32 == keys->items[begin] >> 32)
            end++;
        for (size_t i = begin; i < end; i++) {
            PsProxyPair *pair = &collision->pairs.items[(uint32_t)keys->items[i]];
            if (pair->flags & PS_PAIR_REMADE && (end - begin > 1 || pair->flags & PS_PAIR_SEVERAL))
                smooth_pair(collision, bodies, pair, &keys->items[begin], end - begin);
        }
    }
    return PS_OK;
}
