/* Newton's method on the distance of two convex parts, which is convex in time while they move
 * straight: the steps come up to the first touch from below, or show the gap opening again. */
#include "collision/narrow/solid/passing.h"

#include "collision/narrow/face.h"
#include "collision/narrow/solid/cover.h"
#include "collision/narrow/solid/piece_distance.h"
#include "collision/narrow/solid/tolerances.h"

enum { MOST_STEPS = 8, MOST_SEAMS = 12 };

static double breadth_of(const PsGeometry *shape)
{
    return shape->solid ? shape->solid->breadth : ps_geometry_radius(shape);
}

double ps_smaller_breadth(const PsGeometry *a, const PsGeometry *b)
{
    return ps_min(breadth_of(a), breadth_of(b));
}

PsRelativeMotion ps_relative_motion(const PsSweptShape *host, const PsSweptShape *guest,
                                    double size)
{
    PsPose frame = host->start.pose;
    PsVec3 travels[2];
    for (int side = 0; side < 2; side++) {
        const PsSweptShape *shape = side ? guest : host;
        travels[side] =
            ps_add(shape->travel, ps_cross(shape->turn, ps_subtract(frame.position, shape->pivot)));
    }
    return (PsRelativeMotion){
        host,
        guest,
        ps_pose_relative(frame, guest->start.pose),
        ps_unrotate(frame.orientation, ps_subtract(travels[1], travels[0])),
        ps_unrotate(frame.orientation, ps_subtract(guest->turn, host->turn)),
        {ps_unrotate(frame.orientation, ps_scale(guest->travel, 1 / PS_SWEPT_AHEAD)),
         ps_unrotate(frame.orientation, ps_scale(host->travel, -1 / PS_SWEPT_AHEAD))},
        size,
        ps_smaller_breadth(host->start.geometry, guest->start.geometry)};
}

/* Of the guest's nearest point, for a fraction of 1. */
static PsVec3 velocity_at(const PsRelativeMotion *motion, const PsNearest *nearest)
{
    PsVec3 point = ps_add_scaled(nearest->position, nearest->normal, nearest->distance);
    return ps_add(motion->travel, ps_cross(motion->turn, point));
}

PsTreeMotion ps_passing_tree_motion(const PsRelativeMotion *motion, double reach)
{
    static const double end = 1 / PS_SWEPT_AHEAD;
    double alone = ps_max(ps_length(motion->alone[0]), ps_length(motion->alone[1]));
    return (PsTreeMotion){motion->travel, motion->turn, reach + ps_min(alone, motion->size),
                          .end = &end};
}

PsReach ps_reach_near(const PsRelativeMotion *motion, PsVec3 point, double radius, double reach)
{
    PsVec3 travel = ps_add(motion->travel, ps_cross(motion->turn, point));
    return (PsReach){motion, ps_scale(travel, 1 / PS_SWEPT_AHEAD),
                     radius * ps_length(motion->turn) / PS_SWEPT_AHEAD, reach};
}

PsReach ps_reach_of_pieces(const PsRelativeMotion *motion, const PsConvex *host,
                           const PsConvex *guest, double reach)
{
    PsVec3 own = ps_subtract(host->hull->bounds.high, host->hull->bounds.low);
    PsVec3 other = ps_subtract(guest->hull->bounds.high, guest->hull->bounds.low);
    if (ps_length_squared(own) < ps_length_squared(other))
        return ps_reach_near(motion, ps_add_scaled(host->hull->bounds.low, own, 0.5),
                             ps_length(own) / 2, reach);
    PsVec3 center =
        ps_convex_placed_point(guest, ps_add_scaled(guest->hull->bounds.low, other, 0.5));
    return ps_reach_near(motion, center, ps_length(other) / 2, reach);
}

bool ps_parts_keep_apart(const PsRelativeMotion *motion, const PsNearest *nearest, double width,
                         double reach)
{
    if (nearest->distance <= reach)
        return false;
    PsReach near = {motion, ps_scale(velocity_at(motion, nearest), 1 / PS_SWEPT_AHEAD),
                    width * ps_length(ps_cross(motion->turn, nearest->normal)) / PS_SWEPT_AHEAD,
                    reach};
    return nearest->distance > ps_reach_along(&near, nearest->normal);
}

bool ps_is_a_blow(const PsRelativeMotion *motion, const PsNearest *contact)
{
    double closing = -ps_dot(velocity_at(motion, contact), contact->normal) / PS_SWEPT_AHEAD;
    return contact->distance < PS_BLOW_GAP * motion->size &&
           closing - ps_max(contact->distance, 0) > PS_BLOW_TRAVEL * motion->size;
}

/* The nearest points may have slid on to other pieces by then. */
static void look_at(const PsRelativeMotion *motion, const PsConvex parts[2], double fraction,
                    PsPartsHit *hit)
{
    PsPose later = ps_pose_relative(ps_swept_shape_at(motion->host, fraction).pose,
                                    ps_swept_shape_at(motion->guest, fraction).pose);
    PsPose shift = ps_pose_compose(later, ps_pose_relative(motion->start, ps_pose_identity()));
    PsMat3 rotation = ps_mat3_from_quat(shift.orientation);
    const PsGeometry *shapes[2] = {motion->host->start.geometry, motion->guest->start.geometry};
    PsConvex guest = parts[1];
    ps_convex_move(&guest, &rotation, shift.position);
    guest.index = hit->parts[1].index;
    guest.hull = hit->parts[1].hull;
    hit->parts[1] = guest;
    hit->is_on_seam = true;
    for (int seams = 0; seams < MOST_SEAMS && hit->is_on_seam; seams++) {
        hit->nearest = (PsNearest){0};
        ps_pieces_nearest(&hit->parts[0], &hit->parts[1], INFINITY, NULL,
                          ps_shared_resolution(shapes[0], shapes[1]), &hit->nearest);
        hit->is_on_seam = ps_step_off_seam(shapes, hit->parts, &hit->nearest);
    }
}

/* The fraction at which a point first crosses the plane, after some way along it; 1 if none does.
 */
static double first_crossing(const PsRelativeMotion *motion, const PsPatch *patch)
{
    double first = 1, sideways = 0;
    for (const PsPatchPoint *point = patch->points; point < patch->points + patch->count; point++) {
        PsVec3 velocity =
            velocity_at(motion, &(PsNearest){point->separation, patch->normal, point->position});
        /* A turn bends the path toward the plane, or the plane toward the path. */
        double closing = fabs(ps_dot(ps_cross(motion->turn, velocity), patch->normal)) / 2 -
                         ps_dot(velocity, patch->normal);
        if (closing > 0 && point->separation < first * closing) {
            first = ps_max(point->separation / closing, 0);
            sideways = first * ps_length(ps_cross(velocity, patch->normal));
        }
    }
    return sideways > PS_NEAR_MISS * motion->size ? first : 1;
}

static PsCourse take_hit(const PsRelativeMotion *motion, const PsPatch *patch, double fraction,
                         PsPartsHit *hit)
{
    const PsNearest *nearest = &hit->nearest;
    double closing = -ps_dot(velocity_at(motion, nearest), nearest->normal);
    double gap = nearest->distance + fraction * closing;
    if (!(gap > 0) || ps_dot(nearest->normal, patch->normal) > PS_FORESEEN_HIT)
        return PS_AS_FORESEEN;
    ps_patch_start(&hit->patch, nearest->normal);
    ps_patch_add(&hit->patch, nearest->position, gap, PS_FROM_NEAREST);
    return PS_HITS_ELSEWHERE;
}

PsCourse ps_course_of_parts(const PsRelativeMotion *motion, const PsConvex parts[2],
                            double distance, const PsPatch *patch, PsPartsHit *hit)
{
    hit->parts[0] = parts[0];
    hit->parts[1] = parts[1];
    double touching = PS_NEAR_MISS * motion->size;
    double fraction = distance > touching ? first_crossing(motion, patch) : 1;
    if (fraction == 1)
        return PS_AS_FORESEEN;
    for (int step = 0; step < MOST_STEPS; step++) {
        look_at(motion, parts, fraction, hit);
        if (!(hit->nearest.distance > touching))
            return take_hit(motion, patch, fraction, hit);
        if (fraction == 1)
            return PS_PASSES;
        double closing = -ps_dot(velocity_at(motion, &hit->nearest), hit->nearest.normal);
        /* The end is always looked at, since a turn can bring another corner round. */
        fraction = closing > 0 ? ps_min(fraction + hit->nearest.distance / closing, 1) : 1;
    }
    return PS_AS_FORESEEN;
}
