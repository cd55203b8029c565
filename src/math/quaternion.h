/* Orientations as unit quaternions, and poses. */
#ifndef PS_MATH_QUATERNION_H
#define PS_MATH_QUATERNION_H

#include "math/vector.h"

typedef union PsQuat {
    struct {
        double x, y, z, w;
    };
    double at[4];
} PsQuat;

/* Maps a local point p to position + orientation * p. */
typedef struct PsPose {
    PsVec3 position;
    PsQuat orientation;
} PsPose;

static inline PsQuat ps_quat(double x, double y, double z, double w)
{
    return (PsQuat){{x, y, z, w}};
}
static inline PsQuat ps_quat_identity(void)
{
    return ps_quat(0, 0, 0, 1);
}
static inline PsVec3 ps_quat_vector(PsQuat q)
{
    return ps_vec3(q.x, q.y, q.z);
}
static inline PsQuat ps_quat_inverse(PsQuat q)
{
    return ps_quat(-q.x, -q.y, -q.z, q.w);
}
static inline double ps_quat_dot(PsQuat a, PsQuat b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static inline bool ps_quat_equal(PsQuat a, PsQuat b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w;
}

/* Turns by b, then by a. */
static inline PsQuat ps_quat_multiply(PsQuat a, PsQuat b)
{
    return ps_quat(a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                   a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
                   a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x,
                   a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z);
}

static inline PsQuat ps_quat_normalize(PsQuat q)
{
    double factor = 1 / sqrt(ps_quat_dot(q, q));
    return ps_quat(q.x * factor, q.y * factor, q.z * factor, q.w * factor);
}

/* For a quaternion that only rounding has taken off unit length: one Newton step is exact. */
static inline PsQuat ps_quat_renormalize(PsQuat q)
{
    double factor = 1.5 - 0.5 * ps_quat_dot(q, q);
    return ps_quat(q.x * factor, q.y * factor, q.z * factor, q.w * factor);
}

static inline PsVec3 ps_rotate(PsQuat q, PsVec3 v)
{
    PsVec3 twice = ps_scale(ps_cross(ps_quat_vector(q), v), 2);
    return ps_add(ps_add_scaled(v, twice, q.w), ps_cross(ps_quat_vector(q), twice));
}

static inline PsVec3 ps_unrotate(PsQuat q, PsVec3 v)
{
    return ps_rotate(ps_quat_inverse(q), v);
}

/* `axis` is a unit vector. */
PsQuat ps_quat_from_axis_angle(PsVec3 axis, double angle);

/* About the fixed x, then y, then z axis. */
PsQuat ps_quat_from_euler(PsVec3 angles);

/* The shortest turn that takes one unit vector to another. */
PsQuat ps_quat_between(PsVec3 from, PsVec3 to);

/* The axis times the angle, which is at most pi. */
PsVec3 ps_quat_to_rotation(PsQuat q);

/* The turn about `rotation` by its length. */
static inline PsQuat ps_quat_from_rotation(PsVec3 rotation)
{
    double square = ps_length_squared(rotation) / 4; /* of half the angle */
    if (square > 0.05)
        return ps_quat_from_axis_angle(ps_normalize(rotation), ps_length(rotation));
    /* Taylor series, in pairs of terms; the first terms left out are below the rounding error. */
    double fourth = square * square;
    double sine = (0.5 - square * (1.0 / 12)) +
                  fourth * ((1.0 / 240 - square * (1.0 / 10080)) +
                            fourth * (1.0 / 725760 - square * (1.0 / 79833600)));
    double cosine =
        (1 - square * 0.5) + fourth * ((1.0 / 24 - square * (1.0 / 720)) +
                                       fourth * (1.0 / 40320 - square * (1.0 / 3628800)));
    return ps_quat(rotation.x * sine, rotation.y * sine, rotation.z * sine, cosine);
}

/* Turns `q` further by a rotation vector in world axes. */
static inline PsQuat ps_quat_turn(PsQuat q, PsVec3 rotation)
{
    return ps_quat_renormalize(ps_quat_multiply(ps_quat_from_rotation(rotation), q));
}

static inline PsPose ps_pose_identity(void)
{
    return (PsPose){ps_vec3(0, 0, 0), ps_quat_identity()};
}
static inline PsVec3 ps_to_world(PsPose pose, PsVec3 local)
{
    return ps_add(pose.position, ps_rotate(pose.orientation, local));
}
static inline PsVec3 ps_to_local(PsPose pose, PsVec3 world)
{
    return ps_unrotate(pose.orientation, ps_subtract(world, pose.position));
}

/* The world pose of something that has the pose `local` within `parent`. */
static inline PsPose ps_pose_compose(PsPose parent, PsPose local)
{
    return (PsPose){ps_to_world(parent, local.position),
                    ps_quat_multiply(parent.orientation, local.orientation)};
}

/* The pose within `parent` of something that has the pose `world`. */
static inline PsPose ps_pose_relative(PsPose parent, PsPose world)
{
    return (PsPose){ps_to_local(parent, world.position),
                    ps_quat_multiply(ps_quat_inverse(parent.orientation), world.orientation)};
}

#endif
