/* A pose with a scale: the space that a chain of nodes leads to. */
#ifndef PS_MATH_TRANSFORM_H
#define PS_MATH_TRANSFORM_H

#include "math/matrix.h"

/* An uneven scale above a turn shears, so `linear` says more than the orientation can. */
typedef struct PsTransform {
    PsPose pose;   /* the origin, and the product of the turns */
    PsMat3 linear; /* turns and scales */
} PsTransform;

/* Scales first, then turns, then moves. */
static inline PsTransform ps_transform(PsPose pose, PsVec3 scale)
{
    PsMat3 turn = ps_mat3_from_quat(pose.orientation), stretch = ps_mat3_diagonal(scale);
    return (PsTransform){pose, ps_mat3_multiply(&turn, &stretch)};
}

static inline PsTransform ps_rigid_transform(PsPose pose)
{
    return (PsTransform){pose, ps_mat3_from_quat(pose.orientation)};
}

static inline PsPose ps_transform_pose(const PsTransform *space, PsPose local)
{
    return (PsPose){ps_add(space->pose.position, ps_mat3_apply(&space->linear, local.position)),
                    ps_quat_multiply(space->pose.orientation, local.orientation)};
}

/* No scale of `space` may be zero. */
static inline PsPose ps_transform_pose_back(const PsTransform *space, PsPose outer)
{
    PsMat3 inverse = ps_mat3_inverse(&space->linear);
    return (PsPose){ps_mat3_apply(&inverse, ps_subtract(outer.position, space->pose.position)),
                    ps_quat_multiply(ps_quat_inverse(space->pose.orientation), outer.orientation)};
}

static inline PsTransform ps_transform_compose(const PsTransform *parent, const PsTransform *local)
{
    return (PsTransform){ps_transform_pose(parent, local->pose),
                         ps_mat3_multiply(&parent->linear, &local->linear)};
}

#endif
