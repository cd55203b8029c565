/* From a joint's geometry in the world to frames in its bodies. */
#include "constraints/joint.h"

static PsVec3 stated_anchor(const PsJointDef *def, const PsPose frames[2], int side)
{
    if (ps_is_set(def->local_anchors[side].x))
        return ps_to_world(frames[side], def->local_anchors[side]);
    if (ps_is_set(def->anchors[side].x))
        return def->anchors[side];
    if (ps_is_set(def->anchor.x))
        return def->anchor;
    return frames[ps_joint_is_length(def) ? side : 1].position;
}

/* The orientation whose x is `axis` and whose y leans toward `other`. */
static PsQuat leaning(PsVec3 axis, PsVec3 other)
{
    PsVec3 x = ps_normalize(axis), z = ps_normalize(ps_cross(x, other));
    return ps_quat_from_axes(x, ps_cross(z, x), z);
}

static PsQuat frame_orientation(const PsJointDef *def, int side)
{
    const PsVec3 wheel_axes[2] = {def->suspension_axis, def->axis};
    if (def->type == PS_WHEEL_JOINT)
        return leaning(wheel_axes[side], wheel_axes[1 - side]);
    if (def->type == PS_UNIVERSAL_JOINT)
        return leaning(def->cross_axes[side], def->cross_axes[1 - side]);
    if (def->type == PS_CONFIGURABLE_JOINT)
        return def->frame;
    if (!ps_is_set(def->axis.x))
        return ps_quat_identity();
    return leaning(def->axis, ps_perpendicular(ps_normalize(def->axis)));
}

static double measure_rest(const PsJointDef *def, const PsPose placed[2])
{
    if (def->type == PS_PULLEY_JOINT)
        return ps_distance(placed[0].position, def->ground_anchors[0]) +
               def->ratio * ps_distance(placed[1].position, def->ground_anchors[1]);
    if (ps_joint_is_length(def))
        return ps_distance(placed[0].position, placed[1].position);
    PsVec3 x = ps_vec3(1, 0, 0);
    return ps_dot(ps_rotate(placed[0].orientation, x), ps_rotate(placed[1].orientation, x));
}

static PsVec3 attach(const PsJoint *joint, const PsBodies *bodies, int side, PsVec3 anchor,
                     const PsWarningSink *warnings)
{
    const PsBody *body = &bodies->states.items[joint->bodies[side]];
    if (!body->is_particle)
        return anchor;
    if (ps_distance(anchor, body->pose.position) > 1e-9)
        ps_warn(warnings,
                "joint '%s' attaches at the centre of '%s', not at its anchor, because that body "
                "is a particle; give it `inertia` or a shape",
                joint->def.name, joint->def.bodies[side]);
    return body->pose.position;
}

PsStatus ps_joint_place(PsJoint *joint, const PsBodies *bodies, const PsWarningSink *warnings,
                        PsError *error)
{
    const PsJointDef *def = &joint->def;
    const PsPose frames[2] = {ps_bodies_frame(bodies, joint->bodies[0]),
                              ps_bodies_frame(bodies, joint->bodies[1])};
    PsPose placed[2];
    for (int side = 0; side < 2; side++) {
        PsVec3 anchor = attach(joint, bodies, side, stated_anchor(def, frames, side), warnings);
        if (!ps_is_finite(anchor))
            return ps_fail(error, PS_BAD_INPUT, "joint '%s': its anchors must be finite",
                           def->name);
        placed[side] = (PsPose){anchor, frame_orientation(def, side)};
        joint->placement.frames[side] = ps_pose_relative(frames[side], placed[side]);
    }
    joint->placement.rest = measure_rest(def, placed);
    double length = ps_is_set(def->length.value) ? def->length.value : joint->placement.rest;
    if (def->type == PS_DISTANCE_JOINT && !ps_axis_has_keys(&def->axes[0]) &&
        !def->length.program && length == 0)
        return ps_fail(error, PS_BAD_INPUT,
                       "joint '%s': a rigid length of 0 has no direction; use a ball joint",
                       def->name);
    return PS_OK;
}
