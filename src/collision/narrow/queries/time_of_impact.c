/* The time of impact, by conservative advancement on each pair of parts that may meet. With the
 * distance d and normal n from GJK, no point closes the gap faster than
 *   bound = n.(v_a - v_b) + |w_a x n| r_a + |w_b x n| r_b,
 * where r is a part's reach from its pivot. So t += (d - gap) / bound never passes the impact.
 * Bullet's btContinuousConvexCollision uses the method too, and credits Brian Mirtich's thesis.
 *
 * That bound lets every turn close the gap, and alone it takes dozens of steps. Along a normal that
 * is fixed in one part, the gap is the least over the other's points, which move nearly straight.
 * So it is nearly concave in time, and its chord gives a far closer bound. */
#include "collision/narrow/parts.h"
#include "collision/narrow/solid/cover.h"
#include "collision/narrow/solid/piece_distance.h"
#include "collision/narrow/solid/piece_pairs.h"
#include "collision/narrow/triangle.h"
#include "collision/tolerances.h"
#include "geometry/extent.h"

enum { MOST_STEPS = 256, MOST_SLICES = 64 };

/* A chord is at most this many of the last step long, since a shorter one lies closer. */
enum { STEPS_PER_CHORD = 8 };

typedef struct Sweep {
    PsSweptShape host, guest; /* moved so that the host's pivot starts at the origin */
    bool swapped;
    double gap, tolerance;
    double from, to; /* the slice of the motion whose parts are being searched */
    const PsConvex *guest_part;
    double host_reach, guest_reach; /* of the present parts' cores, from their pivots */
    double resolution;              /* m, of two solids; else 0 */
    PsTreeMotion motion;            /* with a solid */
    PsPose guest_pose;              /* with a solid: at the start, in the host's frame */
    bool found;
    PsSweepHit hit;
} Sweep;

/* How far from the pivot a box in the shape's frame reaches. */
static double reach_from_pivot(const PsSweptShape *shape, PsBounds bounds)
{
    PsVec3 pivot = ps_to_local(shape->start.pose, shape->pivot);
    return ps_length(ps_greater(ps_subtract(bounds.high, pivot), ps_subtract(pivot, bounds.low)));
}

static double farthest_pivots(const PsSweptShape *a, const PsSweptShape *b)
{
    return ps_distance(a->pivot, b->pivot) + ps_distance(a->travel, b->travel);
}

/* Where a box of the mover's goes during the slice, as the observer sees it. A path departs from
 * its chord by at most an eighth of its greatest acceleration times the duration squared. */
static PsBounds swept_bounds(const Sweep *sweep, const PsSweptShape *observer,
                             const PsSweptShape *mover, PsBounds bounds)
{
    PsBounds ends[2];
    for (int k = 0; k < 2; k++) {
        double fraction = k ? sweep->to : sweep->from;
        PsPose pose = ps_pose_relative(ps_swept_shape_at(observer, fraction).pose,
                                       ps_swept_shape_at(mover, fraction).pose);
        PsMat3 rotation = ps_mat3_from_quat(pose.orientation);
        ends[k] = ps_extent_move(bounds, &rotation, pose.position);
    }
    double own = ps_length(observer->turn), both = own + ps_length(mover->turn);
    double duration = sweep->to - sweep->from, sag = duration * duration / 8;
    double of_pivot =
        sag * own *
        (own * farthest_pivots(observer, mover) + 2 * ps_distance(observer->travel, mover->travel));
    /* However fast it spins, the box stays within reach of its pivot. */
    double about_pivot = ps_min(sag * both * both, 2) * reach_from_pivot(mover, bounds);
    return ps_extent_widen(ps_extent_join(ends[0], ends[1]), of_pivot + about_pivot);
}

static double core_reach_from_pivot(const PsSweptShape *shape, const PsConvex *part)
{
    return reach_from_pivot(shape, ps_extent_widen(ps_convex_bounds(part), -part->rounding));
}

/* The most that turning can bring a part forward along a fixed normal, per unit of fraction. */
static double turning_bound(const PsSweptShape *shape, const PsConvex *part, double reach,
                            PsVec3 normal)
{
    if (ps_is_zero(shape->turn))
        return 0;
    if (part->core->is_wheel) {
        /* Spin about its own axis moves nothing; the axis stays at one angle to the turn. */
        PsVec3 axis = ps_rotate(shape->start.pose.orientation, ps_mat3_column(&part->rotation, 1));
        PsVec3 arm = ps_subtract(ps_to_world(shape->start.pose, part->position), shape->pivot);
        return ps_length(ps_cross(shape->turn, arm)) +
               ps_length(ps_cross(shape->turn, axis)) * ps_convex_reach(part);
    }
    return ps_length(ps_cross(shape->turn, normal)) * reach;
}

static double closing_bound(const Sweep *sweep, const PsConvex *host_part, PsVec3 normal)
{
    const PsSweptShape *host = &sweep->host, *guest = &sweep->guest;
    double bound = ps_dot(normal, ps_subtract(host->travel, guest->travel)) +
                   turning_bound(guest, sweep->guest_part, sweep->guest_reach, normal);
    if (host_part->core != &ps_half_space_core)
        return bound + turning_bound(host, host_part, sweep->host_reach, normal);
    return bound + ps_length(host->turn) * (farthest_pivots(host, guest) + sweep->guest_reach);
}

static PsVec3 point_velocity(const PsSweptShape *shape, double fraction, PsVec3 point)
{
    PsVec3 arm = ps_subtract(point, ps_add_scaled(shape->pivot, shape->travel, fraction));
    return ps_add(shape->travel, ps_cross(shape->turn, arm));
}

/* The two at one fraction, and their nearest points in the host's frame. */
typedef struct Moment {
    double fraction;
    PsPose host, guest, relative;
    PsNearest nearest;
} Moment;

static void move_to(const Sweep *sweep, double fraction, Moment *moment)
{
    moment->fraction = fraction;
    moment->host = ps_swept_shape_at(&sweep->host, fraction).pose;
    moment->guest = ps_swept_shape_at(&sweep->guest, fraction).pose;
    moment->relative = ps_pose_relative(moment->host, moment->guest);
}

/* False for two pieces that cannot meet in what is left of the sweep. */
static bool measure_pieces_at_start(const Sweep *sweep, const PsConvex *host_part, Moment *moment)
{
    *moment =
        (Moment){0, sweep->host.start.pose, sweep->guest.start.pose, .relative = sweep->guest_pose};
    PsConvex guest_part = *sweep->guest_part;
    guest_part.rotation = ps_mat3_from_quat(sweep->guest_pose.orientation);
    guest_part.position = sweep->guest_pose.position;
    const PsTreeMotion *motion = &sweep->motion;
    double end = sweep->hit.fraction;
    PsRelativeMotion relative = {.travel = ps_scale(motion->travel, end * PS_SWEPT_AHEAD),
                                 .turn = ps_scale(motion->turn, end * PS_SWEPT_AHEAD)};
    PsReach reach = ps_reach_of_pieces(&relative, host_part, &guest_part,
                                       motion->reach + motion->bend * end * end);
    return ps_pieces_nearest(host_part, &guest_part, INFINITY, &reach, sweep->resolution,
                             &moment->nearest);
}

static bool measure(const Sweep *sweep, const PsConvex *host_part, double fraction, Moment *moment)
{
    if (fraction == 0 && sweep->resolution > 0)
        return measure_pieces_at_start(sweep, host_part, moment);
    move_to(sweep, fraction, moment);
    PsMat3 rotation = ps_mat3_from_quat(moment->relative.orientation);
    PsConvex guest_part = *sweep->guest_part;
    ps_convex_move(&guest_part, &rotation, moment->relative.position);
    return ps_pieces_nearest(host_part, &guest_part, INFINITY, NULL, sweep->resolution,
                             &moment->nearest);
}

/* How far a part at `pose` lies beyond the plane through `point`. */
static double height_over_plane(const PsConvex *part, PsPose pose, PsVec3 point, PsVec3 normal)
{
    PsVec3 lowest = ps_convex_support(part, ps_unrotate(pose.orientation, ps_negate(normal)));
    return ps_dot(normal, ps_subtract(ps_to_world(pose, lowest), point)) - part->rounding;
}

/* The most that the mover's points accelerate as the observer sees them. */
static double greatest_acceleration(const PsSweptShape *observer, const PsSweptShape *mover,
                                    double reach)
{
    double own = ps_length(observer->turn), both = own + ps_length(mover->turn);
    return own * (own * farthest_pivots(observer, mover) +
                  2 * ps_distance(observer->travel, mover->travel)) +
           both * both * reach;
}

/* The normal goes with the larger part, whose far corners would else swing through its plane. */
typedef struct Chords {
    bool host_observes;
    double acceleration;
} Chords;

static Chords plan_chords(const Sweep *sweep, const PsConvex *host_part)
{
    if (host_part->core == &ps_half_space_core ||
        ps_convex_reach(host_part) >= ps_convex_reach(sweep->guest_part))
        return (Chords){true,
                        greatest_acceleration(&sweep->host, &sweep->guest, sweep->guest_reach)};
    return (Chords){false, greatest_acceleration(&sweep->guest, &sweep->host, sweep->host_reach)};
}

/* For the `span` after `now`, the gap stays above a line that falls at this rate. */
static double chord_bound(const Sweep *sweep, const PsConvex *host_part, Chords chords,
                          const Moment *now, double span)
{
    const PsNearest *nearest = &now->nearest;
    Moment later;
    move_to(sweep, now->fraction + span, &later);
    double gap = 0;
    if (chords.host_observes) {
        gap = height_over_plane(sweep->guest_part, later.relative, nearest->position,
                                nearest->normal);
    } else {
        PsVec3 point = ps_add_scaled(nearest->position, nearest->normal, nearest->distance);
        gap = height_over_plane(host_part, ps_pose_relative(later.guest, later.host),
                                ps_to_local(now->relative, point),
                                ps_unrotate(now->relative.orientation, ps_negate(nearest->normal)));
    }
    return (nearest->distance - gap) / span + chords.acceleration * span / 2;
}

static bool is_between_pieces(const Sweep *sweep, const PsConvex *host_part, const Moment *moment)
{
    const PsGeometry *shapes[2] = {sweep->host.start.geometry, sweep->guest.start.geometry};
    if (!ps_has_pieces(shapes[0], shapes[1]) || host_part->core == &ps_half_space_core)
        return false;
    PsMat3 rotation = ps_mat3_from_quat(moment->relative.orientation);
    PsConvex guest_part = *sweep->guest_part;
    ps_convex_move(&guest_part, &rotation, moment->relative.position);
    return ps_step_off_seam(shapes, (PsConvex[]){*host_part, guest_part}, &moment->nearest);
}

/* A seam is never the first thing hit, since the triangle beside it is at least as near; nor is a
 * triangle that the guest only slides onto. */
static bool counts_as_hit(const Sweep *sweep, const PsConvex *host_part, const Moment *moment,
                          PsVec3 normal)
{
    const PsNearest *nearest = &moment->nearest;
    double fraction = moment->fraction;
    if (host_part->core != &ps_triangle_core) {
        if (fraction > 0 && !ps_has_pieces(sweep->host.start.geometry, sweep->guest.start.geometry))
            return true;
    } else if (ps_is_seam_normal(sweep->host.start.geometry->mesh, host_part, nearest->normal)) {
        return false;
    }
    PsVec3 point = ps_to_world(moment->host, nearest->position);
    PsVec3 closing = ps_subtract(point_velocity(&sweep->host, fraction, point),
                                 point_velocity(&sweep->guest, fraction, point));
    return ps_dot(normal, closing) > sweep->tolerance &&
           !is_between_pieces(sweep, host_part, moment);
}

/* For how long a gap of `room` that closes at `rate` stays open; infinite if beyond `span`. */
static double safe_step(const Sweep *sweep, double room, double rate, double span)
{
    return room < rate * span ? (room - sweep->tolerance / 2) / rate : INFINITY;
}

static void advance_parts(void *context, const PsConvex *host_part)
{
    Sweep *sweep = context;
    Moment now;
    Chords chords = {0};
    double fraction = 0, stride = 1;
    for (int step = 1; measure(sweep, host_part, fraction, &now); step++) {
        PsVec3 normal = ps_rotate(now.host.orientation, now.nearest.normal);
        double room = now.nearest.distance - sweep->gap;
        if (room <= sweep->tolerance || step == MOST_STEPS) {
            if (counts_as_hit(sweep, host_part, &now, normal)) {
                PsPairFrame frame = ps_pair_frame(now.host, now.guest, sweep->swapped);
                sweep->found = true;
                sweep->hit = (PsSweepHit){fraction, ps_pair_separation(&frame, &now.nearest)};
            }
            /* An approach can graze a seam within the tolerance, and still meet the face. */
            if (sweep->hit.fraction == fraction || fraction == 0 || room <= 0 || step == MOST_STEPS)
                return;
            room = sweep->tolerance;
        }
        if (step == 1) {
            sweep->host_reach = core_reach_from_pivot(&sweep->host, host_part);
            sweep->guest_reach = core_reach_from_pivot(&sweep->guest, sweep->guest_part);
        }
        double left = sweep->hit.fraction - fraction, span = ps_min(left, STEPS_PER_CHORD * stride);
        stride = safe_step(sweep, room, closing_bound(sweep, host_part, normal), left);
        if (stride < span) {
            chords = step == 1 ? plan_chords(sweep, host_part) : chords;
            double rate = chord_bound(sweep, host_part, chords, &now, span);
            stride = ps_max(stride, ps_min(safe_step(sweep, room, rate, span), span));
        }
        if (!(stride < left))
            return;
        fraction += stride;
    }
}

static void search_host(void *context, const PsConvex *guest_part)
{
    Sweep *sweep = context;
    sweep->guest_part = guest_part;
    PsPartSearch search = {.reach = &sweep->gap, .visit = advance_parts, .context = sweep};
    if (ps_geometry_has_parts(sweep->host.start.geometry))
        search.bounds =
            swept_bounds(sweep, &sweep->host, &sweep->guest, ps_convex_bounds(guest_part));
    ps_visit_parts(sweep->host.start.geometry, &search);
}

static void advance_pair(void *context, const PsConvex *host_part, const PsConvex *guest_part)
{
    ((Sweep *)context)->guest_part = guest_part;
    advance_parts(context, host_part);
}

static void search_pieces(Sweep *sweep)
{
    const PsSweptShape *shapes[2] = {&sweep->host, &sweep->guest};
    sweep->motion = ps_swept_tree_motion(shapes, sweep->gap, &sweep->hit.fraction);
    sweep->guest_pose = ps_pose_relative(sweep->host.start.pose, sweep->guest.start.pose);
    sweep->resolution =
        ps_shared_resolution(sweep->host.start.geometry, sweep->guest.start.geometry);
    PsBounds swept[2] = {0};
    for (int side = 0; side < 2; side++) {
        const PsGeometry *own = shapes[side]->start.geometry,
                         *other = shapes[!side]->start.geometry;
        if (!own->solid && ps_geometry_has_parts(own))
            swept[side] = swept_bounds(sweep, shapes[side], shapes[!side],
                                       ps_geometry_bounds(other, ps_pose_identity()));
    }
    ps_visit_piece_pairs(&(PsPiecePairs){sweep->host.start.geometry, sweep->guest.start.geometry,
                                         sweep->guest_pose, &sweep->gap, &sweep->motion, swept,
                                         .visit = advance_pair, .context = sweep});
}

static void search_slice(Sweep *sweep)
{
    const PsGeometry *host = sweep->host.start.geometry, *guest = sweep->guest.start.geometry;
    if (ps_has_pieces(host, guest)) {
        search_pieces(sweep);
        return;
    }
    PsPartSearch search = {.reach = &sweep->gap, .visit = search_host, .context = sweep};
    if (ps_geometry_has_parts(guest)) {
        search.bounds = ps_geometry_bounds(host, ps_pose_identity());
        if (ps_shape_type(host)->structure != PS_HALF_SPACE)
            search.bounds = swept_bounds(sweep, &sweep->guest, &sweep->host, search.bounds);
    }
    ps_visit_parts(guest, &search);
}

/* The bounds of a long, slanting path would hold far more of a mesh than the path comes near. */
static int slice_count(const Sweep *sweep)
{
    if (ps_shape_type(sweep->host.start.geometry)->structure != PS_TRIANGLES)
        return 1;
    double travel = ps_distance(sweep->host.travel, sweep->guest.travel);
    double sizes = travel / (8 * ps_geometry_radius(sweep->guest.start.geometry));
    return sizes < MOST_SLICES ? 1 + (int)sizes : MOST_SLICES;
}

static PsSweptShape seen_from(const PsSweptShape *shape, PsVec3 origin)
{
    PsSweptShape moved = *shape;
    moved.start.pose.position = ps_subtract(shape->start.pose.position, origin);
    moved.pivot = ps_subtract(shape->pivot, origin);
    if (ps_shape_type(shape->start.geometry)->symmetry == PS_SPHERICAL &&
        ps_is_zero(ps_subtract(moved.pivot, moved.start.pose.position)))
        moved.turn = ps_vec3(0, 0, 0); /* it changes nothing */
    return moved;
}

bool ps_sweep(const PsSweptShape *a, const PsSweptShape *b, double gap, double tolerance,
              PsSweepHit *hit)
{
    PsPair pair;
    if (!ps_pair_up(&a->start, &b->start, &pair))
        return false;
    const PsSweptShape *host = pair.frame.swapped ? b : a, *guest = pair.frame.swapped ? a : b;
    Sweep sweep = {.host = seen_from(host, host->pivot),
                   .guest = seen_from(guest, host->pivot),
                   .swapped = pair.frame.swapped,
                   .gap = gap,
                   .tolerance = tolerance,
                   .hit.fraction = 1};
    for (int slice = 0, count = slice_count(&sweep); slice < count && sweep.to < sweep.hit.fraction;
         slice++) {
        sweep.from = sweep.to;
        sweep.to = (slice + 1.0) / count;
        search_slice(&sweep);
    }
    if (sweep.found)
        *hit = sweep.hit;
    return sweep.found;
}
