/* The shapes of all bodies, laid out in one array and placed in the world for each pass. */
#include "collision/state.h"
#include "collision/tolerances.h"
#include "math/quad.h"
#include "math/wide.h"

/* m. Its square is still a float. */
static const double LONGEST_FLOAT = 1e18;

static float to_float(double length)
{
    return (float)ps_min(LONGEST_FLOAT, length);
}

static bool is_endless(const PsShapeDef *shape)
{
    return ps_shape_type(&shape->geometry)->structure == PS_HALF_SPACE;
}

static uint32_t described_flags(const PsBodyDef *def, const PsShapeDef *shape)
{
    bool is_static = def->type == PS_STATIC;
    return (is_static ? PS_PROXY_STATIC : 0) | (def->type == PS_DYNAMIC ? PS_PROXY_DYNAMIC : 0) |
           (shape->sensor ? PS_PROXY_SENSOR : 0) |
           (shape->material.restitution > 0 ? PS_PROXY_BOUNCY : 0) |
           (ps_geometry_has_parts(&shape->geometry) ? PS_PROXY_PARTS : 0) |
           (ps_filter_is_plain(&def->filter) && (shape->contype & shape->conaffinity & 1)
                ? PS_PROXY_PLAIN
                : 0) |
           (is_static && is_endless(shape) ? PS_PROXY_FIXED_PLANE : 0) |
           (ps_is_zero(def->surface_velocity) ? 0 : PS_PROXY_CONVEYOR);
}

static bool is_centered_sphere(const PsCollider *collider)
{
    return ps_collider_type(collider)->symmetry == PS_SPHERICAL &&
           ps_is_zero(collider->local.position);
}

/* rad. A turn that would have had the collider's pairs followed, had it been foreseen. */
static double turn_margin(const PsProxy *proxy, const PsCollider *collider)
{
    if (is_centered_sphere(collider))
        return INFINITY;
    double lever = ps_length(collider->local.position) + collider->radius;
    double thin = proxy->inner_radius > 0 ? PS_FOLLOWED_SHIFT * proxy->inner_radius / lever : 1;
    return ps_min(PS_FOLLOWED_TURN, thin);
}

static bool is_central(const PsProxy *proxy, const PsCollider *collider)
{
    PsVec3 core = ps_to_world(collider->local, ps_geometry_core(&collider->shape->geometry));
    return ps_length(core) < PS_PROBE_RADIUS * proxy->inner_radius;
}

void ps_colliders_describe(PsCollision *collision, const PsBodies *bodies, uint32_t body)
{
    const PsBodyRecord *record = &bodies->records.items[body];
    PsTrackedBody *tracked = &collision->tracked.items[body];
    tracked->ccd_margin = tracked->turn_margin = INFINITY;
    tracked->central = PS_NONE;
    const PsShapeDef *shape = record->def->shapes;
    for (uint32_t k = 0; k < tracked->count; k++, shape++) {
        while (!shape->collides)
            shape++;
        PsCollider *collider = &collision->colliders.items[tracked->first + k];
        collider->shape = shape;
        collider->local = shape->pose;
        collider->local.position = ps_subtract(shape->pose.position, record->center);
        collider->pose = ps_pose_compose(bodies->states.items[body].pose, collider->local);
        collider->turned = ps_quat_identity();
        collider->radius =
            is_endless(shape) ? PS_PLANE_RADIUS : ps_geometry_radius(&shape->geometry);
        collider->type = shape->geometry.type;
        collider->solver = shape->solver == PS_SOLVER_INHERIT ? record->def->solver : shape->solver;

        PsProxy *proxy = &collision->proxies.items[tracked->first + k];
        uint32_t flags = described_flags(record->def, shape);
        if ((flags ^ proxy->flags) & PS_PROXY_STATIC ||
            collider->group != record->def->filter.group)
            collision->trees_stale = true;
        proxy->flags = flags | PS_PROXY_CHANGED | PS_PROXY_SEARCH;
        proxy->body = body;
        collider->group = record->def->filter.group;
        proxy->inner_radius =
            to_float(ps_min(ps_geometry_inner_radius(&shape->geometry), PS_PLANE_RADIUS));
        proxy->gravity_scale =
            record->def->type == PS_DYNAMIC ? to_float(fabs(record->def->gravity_scale)) : 0;
        if (!shape->sensor) {
            tracked->ccd_margin = ps_min(tracked->ccd_margin, proxy->inner_radius / 2);
            tracked->turn_margin = ps_min(tracked->turn_margin, turn_margin(proxy, collider));
            if (tracked->central == PS_NONE && is_central(proxy, collider))
                tracked->central = k;
        }
        collision->has_sensors |= shape->sensor;
        collision->has_restitution |= shape->material.restitution > 0;
        collision->changed = true;
    }
}

void ps_colliders_drop_removed_pairs(PsCollision *collision)
{
    if (!collision->has_removed_pairs)
        return;
    const PsProxy *proxies = collision->proxies.items;
    size_t kept = 0;
    for (size_t i = 0; i < collision->pairs.count; i++) {
        PsProxyPair *pair = &collision->pairs.items[i];
        if ((proxies[pair->colliders[0]].flags | proxies[pair->colliders[1]].flags) &
            PS_PROXY_REMOVED)
            ps_patches_release(collision, pair);
        else
            collision->pairs.items[kept++] = *pair;
    }
    collision->pairs.count = kept;
    collision->has_removed_pairs = false;
    (void)ps_patches_list_contacts(collision); /* a list that shrinks cannot fail */
}

/* Every collider that stays keeps its rank, so the pairs stay sorted. */
static void renumber_pairs(PsCollision *collision, const uint32_t *new_index)
{
    for (size_t i = 0; i < collision->pairs.count; i++)
        for (int side = 0; side < 2; side++) {
            uint32_t *index = &collision->pairs.items[i].colliders[side];
            *index = new_index[*index];
        }
}

static void move_collider(PsCollision *collision, size_t from, size_t to)
{
    if (from == to)
        return;
    collision->proxies.items[to] = collision->proxies.items[from];
    collision->colliders.items[to] = collision->colliders.items[from];
}

/* Colliders that move down go first to last, and those that move up last to first. */
static void move_colliders(PsCollision *collision, const uint32_t *new_index, size_t old_count)
{
    for (size_t i = 0; i < old_count; i++)
        if (new_index[i] != PS_NONE && new_index[i] < i)
            move_collider(collision, i, new_index[i]);
    for (size_t i = old_count; i-- > 0;)
        if (new_index[i] != PS_NONE && new_index[i] > i)
            move_collider(collision, i, new_index[i]);
}

/* Bodies that have no colliders yet get theirs, at the places left for them. */
static void add_colliders(PsCollision *collision, const PsBodies *bodies)
{
    for (uint32_t body = 0; body < bodies->states.count; body++) {
        PsTrackedBody *tracked = &collision->tracked.items[body];
        if (tracked->count > 0)
            continue;
        tracked->count = ps_wanted_colliders(bodies, body);
        for (uint32_t k = 0; k < tracked->count; k++) {
            collision->proxies.items[tracked->first + k] = (PsProxy){0};
            collision->colliders.items[tracked->first + k] = (PsCollider){0};
        }
        ps_colliders_describe(collision, bodies, body);
    }
}

PsStatus ps_colliders_lay_out(PsCollision *collision, const PsBodies *bodies)
{
    if (!collision->layout_stale)
        return PS_OK;
    ps_colliders_drop_removed_pairs(collision);
    size_t old_count = collision->colliders.count, count = 0;
    for (size_t body = 0; body < bodies->states.count; body++)
        count += ps_wanted_colliders(bodies, body);
    PS_TRY(ps_array_resize(&collision->tracked, bodies->states.count));
    PS_TRY(ps_array_reserve(&collision->proxies, count));
    PS_TRY(ps_array_reserve(&collision->colliders, count));
    PS_TRY(ps_array_resize(&collision->searching, old_count));

    uint32_t *new_index = collision->searching.items, next = 0;
    for (size_t i = 0; i < old_count; i++)
        new_index[i] = PS_NONE;
    for (size_t body = 0; body < bodies->states.count; body++) {
        PsTrackedBody *tracked = &collision->tracked.items[body];
        for (uint32_t k = 0; k < tracked->count; k++)
            new_index[tracked->first + k] = next + k;
        tracked->first = next;
        next += ps_wanted_colliders(bodies, body);
    }
    move_colliders(collision, new_index, old_count);
    renumber_pairs(collision, new_index);
    collision->proxies.count = collision->colliders.count = count;
    add_colliders(collision, bodies);
    collision->layout_stale = false;
    collision->trees_stale = true;
    return PS_OK;
}

/* The shape's own y axis, in the world. */
PS_INLINE PsVec3 axis_of(PsQuat orientation)
{
    PsMat3 axes = ps_mat3_from_quat(orientation);
    return ps_mat3_column(&axes, 1);
}

/* The most that each of two turns about the shape's origin moves its surface. Turning a round shape
 * about its own axis moves nothing. */
PS_INLINE PsTwin surface_motions(const PsCollider *collider, PsVec3 axis, PsTwin3 turns)
{
    const PsShapeType *type = ps_collider_type(collider);
    if (type->symmetry == PS_SPHERICAL)
        return (PsTwin){0, 0};
    if (type->symmetry == PS_NO_SYMMETRY)
        return ps_twin3_lengths(turns) * collider->radius;
    double lever = type->is_rounded ? collider->shape->geometry.length / 2 : collider->radius;
    return ps_twin3_lengths(ps_twin3_cross(turns, ps_twin3(axis, axis))) * lever;
}

double ps_collider_arc(const PsCollider *collider, PsVec3 turn)
{
    double arc =
        surface_motions(collider, axis_of(collider->pose.orientation), ps_twin3(turn, turn))[0];
    if (ps_is_zero(collider->local.position))
        return arc;
    PsQuat body =
        ps_quat_multiply(collider->pose.orientation, ps_quat_inverse(collider->local.orientation));
    return arc + ps_length(ps_cross(turn, ps_rotate(body, collider->local.position)));
}

/* However far it turns, the surface stays within a sphere about the centre of mass. */
PS_INLINE double chord_of(const PsCollider *collider, double arc)
{
    if (arc > collider->radius)
        return ps_min(arc, 2 * (ps_length(collider->local.position) + collider->radius));
    return arc;
}

double ps_collider_spin(const PsCollider *collider, const PsBody *body, double duration)
{
    if (body->type == PS_STATIC)
        return 0;
    return chord_of(collider,
                    ps_collider_arc(collider, ps_scale(body->velocity.angular, duration)));
}

typedef struct Span {
    PsWide low, high;
} Span;

PS_INLINE Span widen(Span span, double margin, PsWide travel)
{
    return (Span){ps_wide_add(ps_wide_subtract(span.low, ps_wide_all(margin)),
                              ps_wide_min(travel, ps_wide_zero())),
                  ps_wide_add(ps_wide_add(span.high, ps_wide_all(margin)),
                              ps_wide_max(travel, ps_wide_zero()))};
}

PS_INLINE PsQuad narrowed(PsWide a)
{
    return ps_quad(ps_wide_vector(a));
}

/* ps_box_around, for all three axes at once. */
PS_INLINE PsBox box_around(Span span)
{
    PsWide most = ps_wide_all(FLT_MAX), least = ps_wide_all(-FLT_MAX);
    PsQuad low = narrowed(ps_wide_min(
        ps_wide_max(ps_wide_add_scaled(span.low, ps_wide_absolute(span.low), -FLT_EPSILON), least),
        most));
    PsQuad high = narrowed(ps_wide_max(
        ps_wide_min(ps_wide_add_scaled(span.high, ps_wide_absolute(span.high), FLT_EPSILON), most),
        least));
    return (PsBox){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
}

PS_INLINE PsQuad corner(const float at[3])
{
    return (PsQuad){at[0], at[1], at[2], 0};
}

/* Whether the padded box holds the reach, and exceeds it nowhere by more than `slack`. */
PS_INLINE bool padding_serves(const PsBox *padded, const PsBox *reach, float slack)
{
    PsQuad below = corner(reach->low) - corner(padded->low),
           above = corner(padded->high) - corner(reach->high);
    return !ps_quad_signs(
        ps_quad_min(ps_quad_min(below, above), slack - ps_quad_max(below, above)));
}

/* What a pass foresees for a body, and so for all its colliders. */
typedef struct Course {
    PsWide travel, fall;
    PsVec3 turn;
    float distance, short_travel[3];
    double padding, padded_passes; /* see PS_BOX_PADDING */
} Course;

PS_INLINE Course course_of(const PsBody *body, const PsCollisionPass *pass, double lavishness)
{
    double duration = pass->duration;
    double fall = ps_body_is_simulated(body) ? body->gravity_scale * duration * duration / 2 : 0;
    PsWide travel = ps_wide_scale(ps_wide_of(&body->velocity.linear), duration);
    PsQuad own = narrowed(
        ps_wide_min(ps_wide_all(LONGEST_FLOAT), ps_wide_max(ps_wide_all(-LONGEST_FLOAT), travel)));
    return (Course){travel,
                    ps_wide_scale(ps_wide_of(&pass->gravity), fall),
                    ps_scale(body->velocity.angular, duration),
                    to_float(ps_length(body->velocity.linear) * duration),
                    {own[0], own[1], own[2]},
                    PS_BOX_PADDING * lavishness,
                    PS_PADDED_PASSES * lavishness};
}

PS_INLINE void set_boxes(PsProxy *proxy, PsCollider *collider, Span span, const Course *course,
                         const PsCollisionPass *pass)
{
    double tolerance = ps_scaled_tolerance(pass->tolerance, ps_scale_of_size(proxy->inner_radius));
    span = widen(widen(span, tolerance / 2 + proxy->spin, course->travel), 0, course->fall);
    PsBox reach = box_around(span);
    /* Between full passes a reach only grows, since the contacts of others rely on it. */
    if (pass->time != 0)
        reach = ps_box_union(reach, &proxy->reach);
    proxy->reach = reach;

    double padding = proxy->flags & PS_PROXY_STATIC ? 0 : course->padding * proxy->inner_radius;
    padding += course->padded_passes * proxy->spin;
    double slack = 3 * (padding + (course->padded_passes + 1) * proxy->distance + proxy->spin);
    if (padding_serves(&collider->padded, &reach, (float)ps_min(slack, PS_PLANE_RADIUS)))
        return;
    span = widen(span, padding, ps_wide_scale(course->travel, course->padded_passes));
    PsBox padded = ps_box_union(box_around(span), &reach);
    /* So does a padded box within a frame, so that no pair is lost with its impulses. */
    collider->padded = pass->starts_frame ? padded : ps_box_union(padded, &collider->padded);
    proxy->flags |= PS_PROXY_SEARCH;
}

PS_INLINE Span span_around(PsVec3 center, PsVec3 half)
{
    PsWide middle = ps_wide_make(center.x, center.y, center.z, 0),
           more = ps_wide_make(half.x, half.y, half.z, 0);
    return (Span){ps_wide_subtract(middle, more), ps_wide_add(middle, more)};
}

/* A sphere about the centre of mass, such as a particle, need not turn at all. */
PS_INLINE Span place_centered_sphere(PsProxy *proxy, PsCollider *collider, const PsBody *body)
{
    double radius = collider->shape->geometry.radius;
    proxy->moved = to_float(ps_distance(collider->pose.position, body->pose.position));
    proxy->spin = 0;
    collider->pose.position = body->pose.position;
    return span_around(body->pose.position, ps_vec3(radius, radius, radius));
}

/* A capsule's bounds follow from its axis, which is at hand. */
PS_INLINE Span span_of(const PsCollider *collider, PsPose pose, PsVec3 axis)
{
    const PsGeometry *geometry = &collider->shape->geometry;
    if (collider->type == PS_CAPSULE) {
        PsVec3 ball = ps_vec3(geometry->radius, geometry->radius, geometry->radius);
        return span_around(pose.position,
                           ps_add_scaled(ball, ps_absolute(axis), geometry->length / 2));
    }
    PsBounds bounds = ps_collider_type(collider)->bounds(geometry, pose);
    return (Span){ps_wide_make(bounds.low.x, bounds.low.y, bounds.low.z, 0),
                  ps_wide_make(bounds.high.x, bounds.high.y, bounds.high.z, 0)};
}

PS_INLINE Span place_any(PsProxy *proxy, PsCollider *collider, const PsBody *body, PsVec3 turn)
{
    PsVec3 offset = ps_rotate(body->pose.orientation, collider->local.position);
    PsPose pose = {ps_add(body->pose.position, offset),
                   ps_quat_multiply(body->pose.orientation, collider->local.orientation)};
    PsQuat turned = ps_quat_multiply(pose.orientation, ps_quat_inverse(collider->pose.orientation));
    PsVec3 axis = axis_of(pose.orientation);
    /* Since the last pass, and in this one. */
    PsTwin motions =
        ps_twin3_lengths(
            ps_twin3(ps_subtract(pose.position, collider->pose.position), ps_cross(turn, offset))) +
        surface_motions(collider, axis, ps_twin3(ps_scale(ps_quat_vector(turned), 2), turn));
    proxy->moved = to_float(motions[0]);
    proxy->spin = to_float(chord_of(collider, motions[1]));
    collider->pose = pose;
    collider->turned = turned;
    return span_of(collider, pose, axis);
}

PS_INLINE void place(PsProxy *proxy, PsCollider *collider, const PsBody *body, const Course *course,
                     const PsCollisionPass *pass)
{
    Span span = is_centered_sphere(collider) ? place_centered_sphere(proxy, collider, body)
                                             : place_any(proxy, collider, body, course->turn);
    proxy->distance = course->distance;
    for (int k = 0; k < 3; k++)
        proxy->travel[k] = course->short_travel[k];
    set_boxes(proxy, collider, span, course, pass);
}

/* Those of the colliders from `begin` to `end` that have all of `flags`. */
static void place_colliders(PsCollision *collision, const PsBodies *bodies,
                            const PsCollisionPass *pass, size_t begin, size_t end, uint32_t flags)
{
    const PsBody *body = NULL;
    Course course = {0};
    double lavishness = collision->proxies.count <= PS_FEW_COLLIDERS ? PS_LAVISH_PADDING : 1;
    for (size_t i = begin; i < end; i++) {
        PsProxy *proxy = &collision->proxies.items[i];
        if ((proxy->flags & flags) != flags)
            continue;
        if (!body || body != &bodies->states.items[proxy->body]) {
            body = &bodies->states.items[proxy->body];
            course = course_of(body, pass, lavishness);
        }
        place(proxy, &collision->colliders.items[i], body, &course, pass);
    }
}

typedef struct Placing {
    PsCollision *collision;
    PsBodies *bodies;
    const PsCollisionPass *pass;
} Placing;

static void forget_motion(PsBody *body)
{
    body->travel = body->turn = ps_vec3(0, 0, 0);
}

static void predict(PsTrackedBody *tracked, PsBody *body, double duration)
{
    forget_motion(body);
    tracked->path_may_be_blocked = tracked->is_impaled = false;
    tracked->predicted_travel = ps_scale(body->velocity.linear, duration);
    tracked->predicted_spin = body->velocity.angular;
}

void ps_colliders_place_body(PsCollision *collision, PsBodies *bodies, const PsCollisionPass *pass,
                             uint32_t body)
{
    PsBody *state = &bodies->states.items[body];
    PsTrackedBody *tracked = &collision->tracked.items[body];
    predict(tracked, state, pass->duration);
    place_colliders(collision, bodies, pass, tracked->first, tracked->first + tracked->count, 0);
}

static void predict_range(void *context, size_t begin, size_t end, int worker)
{
    (void)worker;
    const Placing *placing = context;
    PsProxy *proxies = placing->collision->proxies.items;
    for (size_t i = begin; i < end; i++) {
        uint32_t index = placing->bodies->moving.items[i];
        PsBody *body = &placing->bodies->states.items[index];
        PsTrackedBody *tracked = &placing->collision->tracked.items[index];
        predict(tracked, body, placing->pass->duration);
        for (uint32_t k = 0; k < tracked->count; k++)
            proxies[tracked->first + k].flags |= PS_PROXY_MOVING | PS_PROXY_ACTIVE;
    }
}

static void place_range(void *context, size_t begin, size_t end, int worker)
{
    (void)worker;
    const Placing *placing = context;
    place_colliders(placing->collision, placing->bodies, placing->pass, begin, end,
                    PS_PROXY_ACTIVE);
}

/* A body that has just fallen asleep is active once more, to take in its last motion. */
static void settle_flags(PsCollision *collision)
{
    for (size_t i = 0; i < collision->proxies.count; i++) {
        PsProxy *proxy = &collision->proxies.items[i];
        if (proxy->flags & (PS_PROXY_MOVING | PS_PROXY_CHANGED)) {
            proxy->flags = (proxy->flags & ~PS_PROXY_MOVING) | PS_PROXY_ACTIVE;
        } else if (proxy->flags & PS_PROXY_ACTIVE) {
            collision->colliders.items[i].turned = ps_quat_identity();
            proxy->moved = 0;
            proxy->flags &= ~PS_PROXY_ACTIVE;
        }
    }
}

void ps_colliders_place(PsCollision *collision, PsBodies *bodies, const PsCollisionPass *pass)
{
    settle_flags(collision);
    Placing placing = {collision, bodies, pass};
    ps_pool_for(pass->pool, bodies->moving.count, 1024, predict_range, &placing);
    ps_pool_for(pass->pool, collision->proxies.count, 256, place_range, &placing);
    for (size_t i = 0; i < collision->proxies.count; i++) {
        const PsProxy *proxy = &collision->proxies.items[i];
        if ((proxy->flags & (PS_PROXY_ACTIVE | PS_PROXY_MOVING)) == PS_PROXY_ACTIVE)
            forget_motion(&bodies->states.items[proxy->body]);
    }
}
