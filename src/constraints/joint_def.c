#include "constraints/joint_def.h"

static PsAxisDef default_axis(void)
{
    PsLive absent = ps_constant(PS_UNSET);
    PsSpringDef none = {PS_UNSET, PS_UNSET};
    return (PsAxisDef){.limits = {absent, absent},
                       .limit_spring = none,
                       .spring = none,
                       .rest = absent,
                       .friction = PS_UNSET,
                       .motor = {absent, absent, INFINITY, none}};
}

PsJointDef ps_default_joint_def(PsJointType type)
{
    PsVec3 unset = ps_vec3(PS_UNSET, PS_UNSET, PS_UNSET);
    PsJointDef def = {
        .type = type,
        .anchor = unset,
        .anchors = {unset, unset},
        .local_anchors = {unset, unset},
        .axis = unset,
        .cross_axes = {unset, unset},
        .suspension_axis = unset,
        .frame = ps_quat_identity(),
        .ground_anchors = {unset, unset},
        .ratio = 1,
        .swing_limit = PS_UNSET,
        .length = ps_constant(PS_UNSET),
        .config = ps_unset_correction(),
        .enabled = true,
        .break_force = INFINITY,
        .break_torque = INFINITY,
    };
    for (int k = 0; k < PS_MOST_AXES; k++)
        def.axes[k] = default_axis();
    return def;
}

const char *ps_joint_type_name(PsJointType type)
{
    static const char *const names[PS_JOINT_TYPE_COUNT] = {
        "ball",      "hinge",       "slider",       "fixed", "distance", "spring",
        "universal", "cylindrical", "configurable", "wheel", "gear",     "pulley"};
    return names[type];
}

static bool has_motor(const PsAxisDef *axis)
{
    return ps_live_is_set(axis->motor.speed) || ps_live_is_set(axis->motor.position);
}

bool ps_axis_has_keys(const PsAxisDef *axis)
{
    return ps_live_is_set(axis->limits[0]) || ps_live_is_set(axis->limits[1]) ||
           ps_spring_is_set(axis->spring) || ps_is_set(axis->friction) || has_motor(axis);
}

static bool is_bad_spring(PsSpringDef spring)
{
    return spring.stiffness < 0 || spring.damping < 0 || isinf(spring.stiffness) ||
           isinf(spring.damping);
}

static const char *motor_fault(const PsAxisDef *axis)
{
    const PsMotorDef *motor = &axis->motor;
    if (ps_live_is_set(motor->speed) && ps_live_is_set(motor->position))
        return "a motor takes `speed` or `position`, not both";
    if (!has_motor(axis) && (isfinite(motor->max_force) || ps_spring_is_set(motor->servo)))
        return "a motor needs `speed` or `position`";
    if (ps_live_is_set(motor->speed) && ps_is_set(motor->servo.stiffness))
        return "a motor with `speed` takes no stiffness";
    if (isinf(motor->speed.value) || isinf(motor->position.value))
        return "a motor's target must be finite";
    return motor->max_force >= 0 ? NULL : "a motor's max_force must not be negative";
}

static const char *axis_fault(const PsAxisDef *axis)
{
    const PsLive *limits = axis->limits;
    if (!limits[0].program && !limits[1].program && limits[0].value > limits[1].value)
        return "its limits are reversed: the low one comes first";
    if (ps_spring_is_set(axis->limit_spring) && !ps_live_is_set(limits[0]) &&
        !ps_live_is_set(limits[1]))
        return "`limit_spring` needs `limits`";
    if (is_bad_spring(axis->spring) || is_bad_spring(axis->limit_spring) ||
        is_bad_spring(axis->motor.servo))
        return "stiffness and damping must be finite and not negative";
    if (ps_live_is_set(axis->rest) && !ps_spring_is_set(axis->spring))
        return "a spring needs `stiffness` or `damping`";
    if (axis->friction < 0)
        return "its friction must not be negative";
    if (axis->mode == PS_AXIS_LOCKED && ps_axis_has_keys(axis))
        return "a locked axis takes no limits, spring, friction or motor";
    return motor_fault(axis);
}

static bool is_direction(PsVec3 vector)
{
    return isnormal(ps_length_squared(vector));
}

static const char *crossing_fault(PsVec3 first, PsVec3 second, const char *missing)
{
    if (!is_direction(first) || !is_direction(second))
        return missing;
    return ps_length(ps_cross(ps_normalize(first), ps_normalize(second))) > 1e-6
               ? NULL
               : "its two axes must not be parallel";
}

static const char *distance_fault(const PsJointDef *def)
{
    const PsAxisDef *axis = &def->axes[0];
    if (def->length.value < 0 || isinf(def->length.value))
        return "its length must be finite and not negative";
    if (!axis->limits[1].program && axis->limits[1].value < 0)
        return "its limits are lengths, so the high one must not be negative";
    if (def->type == PS_SPRING_JOINT && !ps_spring_is_set(axis->spring))
        return "a spring needs `stiffness` or `damping`";
    if (ps_live_is_set(def->length) && ps_live_is_set(axis->rest))
        return "`length` and the spring's `rest` say the same thing; give one";
    if (ps_live_is_set(def->length) && ps_axis_has_keys(axis) && !ps_spring_is_set(axis->spring))
        return "`length` has no effect beside limits, friction or a motor";
    return NULL;
}

static const char *type_fault(const PsJointDef *def)
{
    const char *needs_axis = is_direction(def->axis) ? NULL : "it needs an `axis` that is not zero";
    switch (def->type) {
    case PS_BALL_JOINT:
        if (def->swing_limit < 0 || def->swing_limit > PS_PI)
            return "its swing_limit must lie between 0 and 180 deg";
        return ps_is_set(def->swing_limit) || ps_axis_has_keys(&def->axes[0]) ||
                       ps_is_set(def->axis.x)
                   ? needs_axis
                   : NULL;
    case PS_HINGE_JOINT:
    case PS_SLIDER_JOINT:
    case PS_CYLINDRICAL_JOINT:
        return needs_axis;
    case PS_DISTANCE_JOINT:
    case PS_SPRING_JOINT:
        return distance_fault(def);
    case PS_UNIVERSAL_JOINT:
        return crossing_fault(def->cross_axes[0], def->cross_axes[1],
                              "it needs two `axes`, and no zero axis");
    case PS_WHEEL_JOINT:
        return crossing_fault(def->suspension_axis, def->axis,
                              "it needs an `axis` and a `suspension_axis` that are not zero");
    case PS_GEAR_JOINT:
        return isfinite(def->ratio) ? NULL : "its ratio must be finite";
    case PS_PULLEY_JOINT:
        if (!ps_is_finite(def->ground_anchors[0]) || !ps_is_finite(def->ground_anchors[1]))
            return "it needs two `ground_anchors`";
        return def->ratio > 0 && isfinite(def->ratio) ? NULL : "its ratio must be above 0";
    default:
        return NULL;
    }
}

static const char *joint_fault(const PsJointDef *def)
{
    if (!def->bodies[0] || !def->bodies[1])
        return def->type == PS_GEAR_JOINT ? "it needs two `joints`" : "it needs two `bodies`";
    if (ps_is_set(def->anchor.x) + ps_is_set(def->anchors[0].x) +
            ps_is_set(def->local_anchors[0].x) >
        1)
        return "give only one of `anchor`, `anchors` and `local_anchors`";
    if (def->initial_position != 0 && def->type != PS_HINGE_JOINT && def->type != PS_SLIDER_JOINT)
        return "only a hinge or a slider takes `initial_position`";
    if (!(def->break_force >= 0 && def->break_torque >= 0))
        return "break_force and break_torque must not be negative";
    const char *fault = type_fault(def);
    for (int k = 0; k < PS_MOST_AXES && !fault; k++)
        fault = axis_fault(&def->axes[k]);
    return fault;
}

PsStatus ps_joint_def_check(const PsJointDef *def, PsError *error)
{
    const char *fault = joint_fault(def);
    return fault ? ps_fail(error, PS_BAD_INPUT, "joint '%s': %s", def->name, fault) : PS_OK;
}
