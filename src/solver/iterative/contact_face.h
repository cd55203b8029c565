/* The friction of a contact with several points. Sliding and twisting draw on one supply, which is
 * the ellipsoid of the face's limit surface:
 *
 *     |F|^2 + (T / lever)^2 <= (friction x load)^2,
 *
 * with the force F and the torque T at the centre of the points. So a spinning face slides easily,
 * and a sliding one turns easily.
 *
 * F truly acts at the centre of pressure. But where joints or other contacts hold a body level too,
 * the sweeps leave that anywhere on the face. So F may act at any place between the two centres,
 * which adds a range of torques that costs nothing.
 *
 * Private to solver/iterative/. */
#ifndef PS_SOLVER_ITERATIVE_CONTACT_FACE_H
#define PS_SOLVER_ITERATIVE_CONTACT_FACE_H

#include "solver/iterative/contact_ends.h"

typedef struct PsFaceLanes {
    PsLanes across[2];        /* of the centre of pressure, as in PsOffsetLanes */
    PsLanes lever, per_lever; /* both 0 where the load is on a lone point */
} PsFaceLanes;

/* lever x load */
PS_INLINE PsLanes ps_face_moment(const PsContactBatch *batch, int count)
{
    PsLanes sum = batch->points[0].impulse * ps_point_offset(batch, count, 0)->radius;
    PS_EACH_POINT (k, 1, count)
        sum += batch->points[k].impulse * ps_point_offset(batch, count, k)->radius;
    return ps_spread_lanes(batch, count)->face_share * sum;
}

PS_INLINE PsFaceLanes ps_face_under(const PsContactBatch *batch, int count, PsLanes load)
{
    PsLanes sums[2];
    PS_EACH_POINT (k, 0, count) {
        const PsOffsetLanes *offset = ps_point_offset(batch, count, k);
        PsLanes impulse = batch->points[k].impulse;
        sums[0] = k == 0 ? impulse * offset->across[0] : sums[0] + impulse * offset->across[0];
        sums[1] = k == 0 ? impulse * offset->across[1] : sums[1] + impulse * offset->across[1];
    }
    PsLanes per_load = ps_lanes_inverse(load);
    PsLanes lever = ps_face_moment(batch, count) * per_load;
    return (PsFaceLanes){{sums[0] * per_load, sums[1] * per_load}, lever, ps_lanes_inverse(lever)};
}

/* The torque nearest to `twist` that the force gives by where it acts. */
PS_INLINE PsLanes ps_free_torque(const PsFaceLanes *face, const PsLanes sliding[2], PsLanes twist)
{
    PsLanes most = face->across[0] * sliding[0] + face->across[1] * sliding[1];
    return ps_lanes_clamp(twist, ps_lanes_min(most, ps_lanes(0)), ps_lanes_max(most, ps_lanes(0)));
}

/* The left side of the law. */
PS_INLINE PsLanes ps_friction_squared(const PsFaceLanes *face, const PsLanes sliding[2],
                                      PsLanes twist)
{
    PsLanes twisting = (twist - ps_free_torque(face, sliding, twist)) * face->per_lever;
    return sliding[0] * sliding[0] + sliding[1] * sliding[1] + twisting * twisting;
}

/* The speed that goes with the ellipsoid, from those at the centre of the points. */
PS_INLINE PsLanes ps_face_slip_squared(const PsFaceLanes *face, const PsLanes slips[2],
                                       PsLanes twist)
{
    PsLanes first = slips[0] + face->across[0] * twist, second = slips[1] + face->across[1] * twist;
    return first * first + second * second + face->lever * twist * face->lever * twist;
}

#endif
