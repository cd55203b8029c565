/* A smooth shape touches where it reaches farthest toward the other, so its support function tells
 * how a contact runs over it. The radius of curvature is that point's travel per radian. */
#include "collision/contacts/ovals.h"

#include "geometry/convex.h"

static const double PROBING_TILT = 1e-4; /* rad */

/* Mean radii. The rounds converge if it is over half of the larger principal radius, and they end
 * on the same normal whatever it is. */
static const double CENTER_DEPTH = 1.2;

static PsConvex turned_by(const PsCollider *collider, PsQuat turn)
{
    PsPose pose = {ps_vec3(0, 0, 0), ps_quat_multiply(turn, collider->pose.orientation)};
    return ps_convex_of(&collider->shape->geometry, pose);
}

PsVec3 ps_oval_end_arm(const PsCollider *oval, const PsBody *body, PsQuat turn, PsVec3 arm,
                       PsVec3 outward, PsVec3 end_outward)
{
    PsConvex start = turned_by(oval, ps_quat_identity()), end = turned_by(oval, turn);
    PsVec3 origin = ps_oval_origin(oval, body);
    PsVec3 from = ps_add(origin, ps_convex_support(&start, outward));
    PsVec3 to = ps_add(ps_rotate(turn, origin), ps_convex_support(&end, end_outward));
    return ps_add(arm, ps_subtract(to, from));
}

static double mean_radius(const PsCollider *collider, PsQuat turn, PsVec3 outward)
{
    PsConvex oval = turned_by(collider, turn);
    PsVec3 point = ps_convex_support(&oval, outward), across = ps_perpendicular(outward);
    double travel = 0;
    for (int k = 0; k < 2; k++) {
        PsVec3 tilted = ps_convex_support(&oval, ps_add_scaled(outward, across, PROBING_TILT));
        travel += ps_dot(ps_subtract(tilted, point), across);
        across = ps_cross(outward, across);
    }
    return travel / (2 * PROBING_TILT);
}

PsVec3 ps_oval_end_center(const PsCollider *oval, const PsBody *body, PsQuat turn, PsVec3 arm,
                          PsVec3 outward, PsVec3 end_outward)
{
    return ps_add_scaled(ps_oval_end_arm(oval, body, turn, arm, outward, end_outward), end_outward,
                         -CENTER_DEPTH * mean_radius(oval, turn, end_outward));
}
