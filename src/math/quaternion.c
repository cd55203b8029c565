#include "math/quaternion.h"

PsQuat ps_quat_from_axis_angle(PsVec3 axis, double angle)
{
    PsVec3 vector = ps_scale(axis, ps_sin(angle / 2));
    return ps_quat(vector.x, vector.y, vector.z, ps_cos(angle / 2));
}

PsQuat ps_quat_from_euler(PsVec3 angles)
{
    PsQuat about_x = ps_quat_from_axis_angle(ps_vec3(1, 0, 0), angles.x);
    PsQuat about_y = ps_quat_from_axis_angle(ps_vec3(0, 1, 0), angles.y);
    PsQuat about_z = ps_quat_from_axis_angle(ps_vec3(0, 0, 1), angles.z);
    return ps_quat_multiply(about_z, ps_quat_multiply(about_y, about_x));
}

PsQuat ps_quat_between(PsVec3 from, PsVec3 to)
{
    /* Going through the halfway direction keeps the digits of nearly opposite vectors. */
    PsVec3 sum = ps_add(from, to);
    PsVec3 halfway = ps_length_squared(sum) > 1e-24 ? ps_normalize(sum) : ps_perpendicular(from);
    PsVec3 axis = ps_cross(from, halfway);
    return ps_quat_normalize(ps_quat(axis.x, axis.y, axis.z, ps_dot(from, halfway)));
}

PsVec3 ps_quat_to_rotation(PsQuat q)
{
    PsVec3 vector = ps_scale(ps_quat_vector(q), q.w < 0 ? -1 : 1);
    double sine = ps_length(vector);
    return sine > 0 ? ps_scale(vector, 2 * ps_atan2(sine, fabs(q.w)) / sine) : vector;
}
