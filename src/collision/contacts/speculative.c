/* Speculative contacts (Paul Firth, "Speculative Contacts - a Continuous Collision Engine
 * Approach", 2011). Shapes that are a distance d apart already get a contact, with which the solver
 * enforces v_n + d / h >= 0 over a step h: they may close the gap, and no more.
 *
 * Such a contact acts as a plane for as long as it serves. The plane between the present nearest
 * points can stand in the way of what is truly a near miss (a ghost collision), and it has the
 * wrong normal for an oblique impact. So when that plane would be met obliquely, the shapes are
 * swept, and the manifold is taken at their time of impact. */
#include "collision/contacts/speculative.h"

#include "collision/contacts/ovals.h"
#include "collision/contacts/tilting.h"
#include "collision/narrow/solid/tolerances.h"
#include "collision/narrow/solid/touch.h"

static PsSweptShape swept_shape(const PsPairQuery *query, int side, double share)
{
    const PsBody *body = query->bodies[side];
    double duration = share * query->duration;
    return (PsSweptShape){ps_collider_placed(query->colliders[side]), body->pose.position,
                          ps_scale(body->velocity.linear, duration),
                          ps_scale(body->velocity.angular, duration)};
}

/* What a margin has beyond the bodies' travel. */
static double unforeseen_reach(const PsPairQuery *query, double margin)
{
    return query->tolerance + query->fall * query->gravity + ps_query_curving(query) +
           ps_max(margin - query->margin, 0);
}

static PsStatus collide_solid(const PsPairQuery *query, const PsPlacedShape shapes[2],
                              const PsVec3 centers[2], double margin, PsNarrowCache *cache,
                              PsManifoldArray *manifolds, PsPassing *passing)
{
    *passing = (PsPassing){.reach = unforeseen_reach(query, margin), .least_gap = INFINITY};
    passing->slope_reach = passing->reach - (1 - PS_SLOPE_TOLERANCE_SHARE) * query->tolerance;
    for (int side = 0; side < 2; side++) {
        passing->shapes[side] = swept_shape(query, side, PS_SWEPT_AHEAD);
        passing->shapes[side].start = shapes[side];
        passing->shapes[side].pivot = centers[side];
    }
    return ps_collide_passing(passing, margin, cache, manifolds);
}

/* What the narrow phase may leave out because it only passes by, and what it tells of that. */
typedef struct Bypass {
    PsPassing pieces; /* of a solid */
    PsSieve whole;    /* two convex shapes */
} Bypass;

static inline void start_bypass(Bypass *bypass, PsSieve sieve)
{
    bypass->pieces.least_gap = INFINITY;
    bypass->whole = sieve;
}

/* Appends the manifolds of shapes whose bodies have their centres of mass at `centers`. */
static PsStatus collide(const PsPairQuery *query, const PsPlacedShape shapes[2],
                        const PsVec3 centers[2], double margin, PsNarrowCache *cache,
                        PsManifoldArray *manifolds, Bypass *bypass)
{
    size_t first = manifolds->count;
    if (bypass && !ps_query_has_parts(query)) {
        PS_TRY(ps_array_reserve(manifolds, first + 1));
        manifolds->count += ps_collide_sifted(&shapes[0], &shapes[1], margin, &bypass->whole, cache,
                                              &manifolds->items[first]);
    } else if (bypass && ps_query_has_pieces(query)) {
        PS_TRY(collide_solid(query, shapes, centers, margin, cache, manifolds, &bypass->pieces));
    } else {
        PS_TRY(ps_collide(&shapes[0], &shapes[1], margin, cache, manifolds));
    }
    for (size_t i = first; i < manifolds->count; i++)
        for (int side = 0; side < 2; side++) {
            PsVec3 origin = ps_subtract(shapes[side].pose.position, centers[side]);
            PsManifoldPoint *points = manifolds->items[i].points;
            for (uint32_t k = 0; k < manifolds->items[i].point_count; k++)
                points[k].offsets[side] = ps_add(points[k].offsets[side], origin);
        }
    return PS_OK;
}

static bool touches(const PsPairQuery *query, const PsManifold *manifold)
{
    return ps_manifold_separation(manifold) <= PS_UNSWEPT_GAP * query->size;
}

/* The share of the duration after which a manifold that is still apart closes; infinite if that is
 * beyond a sweep. */
static double share_until_impact(const PsPairQuery *query, const PsManifold *manifold)
{
    double share = INFINITY;
    if (touches(query, manifold))
        return share;
    for (uint32_t k = 0; k < manifold->point_count; k++) {
        const PsManifoldPoint *point = &manifold->points[k];
        if (point->separation >= PS_SWEPT_AHEAD * query->motion)
            continue;
        double approach = ps_query_closing(query, manifold->normal, point);
        if (PS_SWEPT_AHEAD * approach > point->separation)
            share = ps_min(share, point->separation / approach);
    }
    return share;
}

static double allowed_sideways_travel(const PsPairQuery *query)
{
    bool bounces = (query->proxies[0]->flags | query->proxies[1]->flags) & PS_PROXY_BOUNCY;
    return (bounces ? PS_OBLIQUE_BOUNCE_TRAVEL : PS_OBLIQUE_TRAVEL) * query->size;
}

static bool meet_on_time(const PsPairQuery *query, double share)
{
    PsPlacedShape shapes[2];
    for (int side = 0; side < 2; side++) {
        PsSweptShape swept = swept_shape(query, side, share);
        shapes[side] = ps_swept_shape_at(&swept, 1);
    }
    PsSeparation separation;
    return ps_separation(&shapes[0], &shapes[1], PS_NEAR_MISS * query->size, &separation);
}

static bool is_oblique_impact(const PsPairQuery *query, const PsManifold *manifold)
{
    if (query->motion <= PS_NEAR_MISS * query->size)
        return false;
    double share = share_until_impact(query, manifold);
    if (isinf(share))
        return false;
    PsVec3 velocity =
        ps_subtract(query->bodies[0]->velocity.linear, query->bodies[1]->velocity.linear);
    double sideways = ps_length(ps_cross(velocity, manifold->normal)) * query->duration;
    /* Turning is followed to first order without a sweep, so it counts for less. */
    sideways = share * (sideways + (query->spins[0] + query->spins[1]) / 4);
    if (sideways > allowed_sideways_travel(query))
        return true;
    /* A rounded surface falls away from its tangent plane only to second order. */
    double rounding =
        ps_collider_rounding(query->colliders[0]) + ps_collider_rounding(query->colliders[1]);
    double miss = rounding > 0 ? sideways * sideways / (2 * rounding) : sideways;
    return miss > PS_NEAR_MISS * query->size && !meet_on_time(query, share);
}

/* A wide margin takes in too many triangles or teeth; a sweep finds what lies beyond this one. */
static double usable_margin(const PsPairQuery *query, double margin)
{
    if (!ps_query_has_parts(query))
        return margin;
    double radius = ps_min(query->colliders[0]->radius, query->colliders[1]->radius);
    double widest = 2 * radius;
    if (ps_query_has_pieces(query))
        widest = ps_max(PS_SOLID_MARGIN * query->size, PS_THIN_SOLID_MARGIN * radius) +
                 query->fall * query->gravity;
    return ps_min(margin, query->tolerance + widest);
}

static bool needs_sweep(const PsPairQuery *query, const PsManifoldArray *manifolds)
{
    if (manifolds->count > 0 && manifolds->items[0].in_mesh)
        return false;
    if (usable_margin(query, query->margin) < query->margin)
        return true;
    for (size_t i = 0; i < manifolds->count; i++)
        if (is_oblique_impact(query, &manifolds->items[i]))
            return true;
    return false;
}

/* What the sweep has shown to be a miss must not be felt. */
static void drop_false_obstacles(const PsPairQuery *query, PsManifoldArray *manifolds)
{
    size_t kept = 0;
    for (size_t i = 0; i < manifolds->count; i++)
        if (isinf(share_until_impact(query, &manifolds->items[i])))
            manifolds->items[kept++] = manifolds->items[i];
    manifolds->count = kept;
}

static bool continues_any(const PsManifold *manifold, const PsManifold *present, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (present[i].part == manifold->part ||
            ps_dot(present[i].normal, manifold->normal) > PS_SHARED_NORMAL)
            return true;
    return false;
}

/* Replaces the manifolds that are still apart by those of the impact, after `share` of the
 * duration.
 */
static PsStatus take_impact(const PsPairQuery *query, double share, PsProxyPair *pair,
                            PsManifoldArray *manifolds)
{
    size_t present = 0;
    for (size_t i = 0; i < manifolds->count; i++)
        if (touches(query, &manifolds->items[i]))
            manifolds->items[present++] = manifolds->items[i];
    manifolds->count = present;
    PsPlacedShape shapes[2];
    PsVec3 centers[2];
    for (int side = 0; side < 2; side++) {
        PsSweptShape swept = swept_shape(query, side, share);
        shapes[side] = ps_swept_shape_at(&swept, 1);
        centers[side] = ps_add(swept.pivot, swept.travel);
    }
    Bypass bypass;
    start_bypass(&bypass, (PsSieve){.least_gap = INFINITY});
    PS_TRY(collide(query, shapes, centers, usable_margin(query, query->margin), &pair->cache,
                   manifolds, &bypass));
    if (isfinite(bypass.pieces.least_gap))
        pair->flags |= PS_PAIR_FOLLOWED;
    size_t kept = present;
    for (size_t i = present; i < manifolds->count; i++) {
        PsManifold manifold = manifolds->items[i];
        if (continues_any(&manifold, manifolds->items, present))
            continue;
        manifold.is_ahead = true;
        for (uint32_t k = 0; k < manifold.point_count; k++)
            manifold.points[k].separation +=
                share * ps_query_closing(query, manifold.normal, &manifold.points[k]);
        manifolds->items[kept++] = manifold;
    }
    manifolds->count = kept;
    return PS_OK;
}

static PsStatus sweep(const PsPairQuery *query, PsProxyPair *pair, PsManifoldArray *manifolds)
{
    PsSweptShape a = swept_shape(query, 0, PS_SWEPT_AHEAD),
                 b = swept_shape(query, 1, PS_SWEPT_AHEAD);
    PsSweepHit hit;
    bool hits =
        ps_sweep(&a, &b, 0, PS_OBLIQUE_SWEEP_TOLERANCE * allowed_sideways_travel(query), &hit);
    if (usable_margin(query, query->margin) < query->margin && (hits || manifolds->count > 0))
        pair->flags |= PS_PAIR_PARTIAL;
    if (hits)
        return hit.fraction > 0 ? take_impact(query, hit.fraction * PS_SWEPT_AHEAD, pair, manifolds)
                                : PS_OK;
    /* The miss holds only for as long as the velocities do. */
    pair->flags |= PS_PAIR_FOLLOWED;
    drop_false_obstacles(query, manifolds);
    return PS_OK;
}

/* The separation below which a point matters even if the velocities do not close it. */
static double standing_reach(const PsPairQuery *query, PsVec3 normal, double *alone)
{
    const PsCollisionPass *pass = query->pass;
    const PsVelocity *a = &query->bodies[0]->velocity, *b = &query->bodies[1]->velocity;
    double speed = ps_max(ps_dot(a->linear, normal), -ps_dot(b->linear, normal));
    *alone = ps_clamp(speed * query->duration, 0, query->size);
    return query->tolerance + fabs(ps_dot(pass->gravity, normal)) * query->fall +
           ps_query_curving(query);
}

/* Whether every point that far apart along the normal would be idle, and call for no sweep. */
static bool stays_open(const void *context, PsVec3 normal, double gap)
{
    const PsPairQuery *query = context;
    PsVec3 velocity =
        ps_subtract(query->bodies[0]->velocity.linear, query->bodies[1]->velocity.linear);
    double closing = ps_dot(normal, velocity) * query->duration + query->spins[0] + query->spins[1];
    if (!(gap > PS_SWEPT_AHEAD * closing))
        return false;
    double alone, reach = standing_reach(query, normal, &alone);
    return gap > reach + ps_max(closing, alone);
}

static void drop_idle_points(const PsPairQuery *query, PsManifold *manifold)
{
    double reach = -1, alone = 0;
    uint32_t kept = 0;
    for (uint32_t k = 0; k < manifold->point_count; k++) {
        const PsManifoldPoint *point = &manifold->points[k];
        if (!(point->separation <= query->tolerance)) {
            if (reach < 0)
                reach = standing_reach(query, manifold->normal, &alone);
            double approach = ps_max(ps_query_closing(query, manifold->normal, point), alone);
            if (!(point->separation <= reach + approach))
                continue;
        }
        if (kept != k)
            manifold->points[kept] = *point;
        kept++;
    }
    manifold->point_count = kept;
}

/* Diagonal neighbours in a stack of boxes meet along an edge at most, and can carry nothing. They
 * are known by two shared axes along which they neither overlap nor are about to. */
static bool are_flush_corners(const PsPairQuery *query)
{
    const PsCollider *a = query->colliders[0], *b = query->colliders[1];
    if (a->type != PS_BOX || b->type != PS_BOX)
        return false;
    double sliver = PS_FLUSH_CORNER_OVERLAP * query->size - query->motion;
    if (sliver < 0)
        return false;
    PsPose relative = ps_pose_relative(a->pose, b->pose);
    PsMat3 axes = ps_mat3_from_quat(relative.orientation);
    int flush_axes = 0;
    for (int k = 0; k < 3; k++) {
        PsVec3 cosines = ps_absolute(axes.rows[k]);
        double both = a->shape->geometry.size.at[k] + ps_dot(cosines, b->shape->geometry.size);
        flush_axes += cosines.x + cosines.y + cosines.z < 1 + PS_FLUSH_CORNER_OVERLAP &&
                      both / 2 - fabs(relative.position.at[k]) < sliver;
    }
    return flush_axes >= 2;
}

/* A cylinder stands on four points of its rim, the first of them on its x axis. On a slope its
 * weight goes to the lowest point of the rim, so that axis is turned there. It is the same solid.
 */
static void face_downhill(PsPlacedShape *cylinder, PsVec3 gravity)
{
    PsVec3 pull = ps_unrotate(cylinder->pose.orientation, gravity);
    double across = sqrt(pull.x * pull.x + pull.z * pull.z);
    if (!(across > PS_GENTLEST_SLOPE * fabs(pull.y)))
        return;
    /* Half the angle, by the bisector. The other form serves where that one vanishes. */
    double cosine = pull.x > 0 ? across + pull.x : -pull.z;
    double sine = pull.x > 0 ? -pull.z : across - pull.x;
    double scale = 1 / sqrt(cosine * cosine + sine * sine);
    PsQuat turn = ps_quat(0, sine * scale, 0, cosine * scale);
    cylinder->pose.orientation = ps_quat_multiply(cylinder->pose.orientation, turn);
}

static PsStatus collide_now(const PsPairQuery *query, double margin, PsNarrowCache *cache,
                            PsManifoldArray *manifolds, Bypass *bypass)
{
    PsPlacedShape shapes[2] = {ps_collider_placed(query->colliders[0]),
                               ps_collider_placed(query->colliders[1])};
    PsVec3 centers[2] = {query->bodies[0]->pose.position, query->bodies[1]->pose.position};
    for (int side = 0; side < 2; side++)
        if (ps_collider_type(query->colliders[side])->has_rims)
            face_downhill(&shapes[side], query->pass->gravity);
    manifolds->count = 0;
    return collide(query, shapes, centers, margin, cache, manifolds, bypass);
}

PsStatus ps_query_collide(const PsPairQuery *query, double margin, PsNarrowCache *cache,
                          PsManifoldArray *manifolds)
{
    return collide_now(query, margin, cache, manifolds, NULL);
}

static void drop_idle_manifolds(const PsPairQuery *query, PsManifoldArray *manifolds)
{
    size_t kept = 0;
    for (size_t i = 0; i < manifolds->count; i++) {
        drop_idle_points(query, &manifolds->items[i]);
        if (manifolds->items[i].point_count > 0 && kept++ != i)
            manifolds->items[kept - 1] = manifolds->items[i];
    }
    manifolds->count = kept;
}

static bool turns_fast(const PsPairQuery *query, int side)
{
    const PsCollider *collider = query->colliders[side];
    PsVec3 turn = ps_scale(query->bodies[side]->velocity.angular, query->duration);
    double square = ps_length_squared(turn);
    if (square <= PS_FOLLOWED_TURN * PS_FOLLOWED_TURN)
        return square > PS_OVAL_TURN * PS_OVAL_TURN && ps_is_oval(ps_collider_type(collider));
    if (ps_collider_type(collider)->symmetry == PS_SPHERICAL)
        return query->spins[side] > 0;
    return square > PS_FOLLOWED_ROLL * PS_FOLLOWED_ROLL ||
           query->spins[side] > PS_FOLLOWED_TURN * collider->radius;
}

/* Whether the smaller shape moves so far, as the larger sees it, that other corners and faces may
 * come to touch. A plane is the same all over. */
static bool shifts_fast(const PsPairQuery *query)
{
    double limit = PS_FOLLOWED_SHIFT * query->size;
    if (query->motion <= limit)
        return false;
    int smaller = ps_query_smaller_side(query);
    const PsBody *guest = query->bodies[smaller], *host = query->bodies[1 - smaller];
    PsVec3 turn = ps_subtract(guest->velocity.angular, host->velocity.angular);
    double shift = ps_collider_arc(query->colliders[smaller], ps_scale(turn, query->duration));
    if (ps_collider_type(query->colliders[1 - smaller])->structure == PS_HALF_SPACE)
        return shift > limit;
    PsVec3 carried =
        ps_point_velocity(&host->velocity, ps_subtract(guest->pose.position, host->pose.position));
    return shift + ps_distance(guest->velocity.linear, carried) * query->duration > limit;
}

static bool is_too_fast(const PsPairQuery *query, const PsProxyPair *pair)
{
    return !(pair->flags & PS_PAIR_FOLLOWED) &&
           (turns_fast(query, 0) || turns_fast(query, 1) || shifts_fast(query));
}

static void follow(PsPairQuery *query, PsProxyPair *pair)
{
    pair->flags |= PS_PAIR_FOLLOWED;
    ps_query_look_ahead(query, query->pass->substep);
}

/* Cuts the query down to one substep if the pair is near enough to matter, and too fast for a
 * longer forecast. */
static void decide_following(PsPairQuery *query, PsProxyPair *pair, PsManifoldArray *manifolds)
{
    if (!is_too_fast(query, pair))
        return;
    drop_idle_manifolds(query, manifolds);
    if (manifolds->count == 0 && usable_margin(query, query->margin) == query->margin)
        return;
    follow(query, pair);
}

/* `auto` chooses solvers only after a full pass, and foresees a blow by its contacts. So there a
 * heavy body keeps those that it will need on a light one, even if the pair is followed. */
static bool foretells_blow(const PsPairQuery *query)
{
    const PsBody *a = query->bodies[0], *b = query->bodies[1];
    return query->duration < query->pass->duration && query->pass->time == 0 &&
           ps_query_solver(query) == PS_SOLVER_AUTO && a->type == PS_DYNAMIC &&
           b->type == PS_DYNAMIC &&
           ps_max(a->mass, b->mass) > PS_BLOW_MASS_RATIO * ps_min(a->mass, b->mass);
}

PsStatus ps_find_speculative_contacts(PsPairQuery *query, PsProxyPair *pair,
                                      PsManifoldArray *manifolds)
{
    if (are_flush_corners(query)) {
        manifolds->count = 0;
        pair->clearance = 0;
        return PS_OK;
    }
    /* A whole pass's margin would take in many pieces. */
    if (ps_query_has_pieces(query) && is_too_fast(query, pair))
        follow(query, pair);
    double ahead = ps_current_patch(pair->patches) ? 0 : PS_CLEARANCE_LOOK_AHEAD * query->size;
    double clearance = usable_margin(query, query->margin + ahead);
    Bypass bypass;
    start_bypass(&bypass, (PsSieve){query->tolerance, stays_open, query, 0});
    PS_TRY(collide_now(query, clearance, &pair->cache, manifolds, &bypass));
    if (bypass.whole.gap > 0)
        clearance = bypass.whole.gap;
    if (ps_query_has_pieces(query))
        clearance = ps_min(ps_min(clearance, bypass.pieces.least_gap), bypass.pieces.reach);
    for (size_t i = 0; i < manifolds->count; i++)
        clearance = ps_min(clearance, ps_manifold_separation(&manifolds->items[i]));
    pair->clearance = (float)ps_clamp(clearance, 0, 1e30);

    decide_following(query, pair, manifolds);
    if (ps_query_has_pieces(query) && bypass.pieces.is_running)
        follow(query, pair);
    /* Pieces pass only for as long as the velocities hold, and may hide one that is hit. */
    if (isfinite(bypass.pieces.least_gap))
        pair->flags |= PS_PAIR_FOLLOWED;
    if (isfinite(bypass.pieces.least_gap) || needs_sweep(query, manifolds))
        PS_TRY(sweep(query, pair, manifolds));
    /* A pair without contacts is collided in every pass, which for a solid at rest costs far more
     * than to keep idle ones for reuse. */
    if (ps_query_has_pieces(query)
            ? query->motion > query->tolerance / 2 || pair->clearance > query->margin
            : !foretells_blow(query))
        drop_idle_manifolds(query, manifolds);
    return ps_query_may_tilt(query) ? ps_add_tilting_corners(query, manifolds) : PS_OK;
}
