/* Actuators. Each kind is a shorthand for <general>, and the defaults of all kinds are one. */
#include <string.h>

#include "scene/import/mjcf/mjcf.h"

typedef enum Shorthand {
    GENERAL,
    MOTOR,
    POSITION,
    VELOCITY,
    INTVELOCITY,
    DAMPER,
    CYLINDER
} Shorthand;
static const char SHORTHANDS[] = "general motor position velocity intvelocity damper cylinder";

enum { NO_DYNAMICS, INTEGRATOR, FILTER, EXACT_FILTER, OTHER_DYNAMICS };
enum { PLAIN, AFFINE, OTHER_LAW }; /* a plain gain is fixed, and a plain bias none */

/* force = (gain . (1, length, speed)) x control + bias . (1, length, speed) */
typedef struct Law {
    int dynamics, gain_type, bias_type;
    double time[10], gain[10], bias[10];
    double inherited_share; /* of the joint's range, for that of the control */
} Law;

/* A positive third bias is a damping ratio. */
static void make_servo(PsModel *model, const PsXml *layer, Law *law)
{
    law->gain[0] = ps_attribute_number(model, layer, "kp", law->gain[0]);
    law->bias[1] = -law->gain[0];
    law->bias[2] = ps_attribute_number(model, layer, "dampratio",
                                       -ps_attribute_number(model, layer, "kv", -law->bias[2]));
    law->inherited_share = ps_attribute_number(model, layer, "inheritrange", law->inherited_share);
    if (ps_attribute_numbers(model, layer, "timeconst", law->time, 1, 1))
        law->dynamics = law->time[0] > 0 ? EXACT_FILTER : NO_DYNAMICS;
}

static void read_general(PsModel *model, const PsXml *layer, Law *law)
{
    law->dynamics = ps_attribute_choice(
        model, layer, "dyntype", "none integrator filter filterexact muscle user dcmotor pid",
        law->dynamics);
    law->gain_type = ps_attribute_choice(model, layer, "gaintype",
                                         "fixed affine muscle user dcmotor", law->gain_type);
    law->bias_type = ps_attribute_choice(model, layer, "biastype",
                                         "none affine muscle user dcmotor", law->bias_type);
    ps_attribute_numbers(model, layer, "dynprm", law->time, 1, PS_COUNT_OF(law->time));
    ps_attribute_numbers(model, layer, "gainprm", law->gain, 1, PS_COUNT_OF(law->gain));
    ps_attribute_numbers(model, layer, "biasprm", law->bias, 1, PS_COUNT_OF(law->bias));
}

static void make_cylinder(PsModel *model, const PsXml *layer, Law *law)
{
    double diameter = ps_attribute_number(model, layer, "diameter", -1);
    ps_attribute_numbers(model, layer, "timeconst", law->time, 1, 1);
    ps_attribute_numbers(model, layer, "bias", law->bias, 3, 3);
    law->gain[0] = diameter >= 0 ? PS_PI / 4 * diameter * diameter
                                 : ps_attribute_number(model, layer, "area", law->gain[0]);
    law->dynamics = FILTER;
}

static void apply_layer(PsModel *model, const PsXml *layer, Law *law)
{
    int kind = ps_word_place(layer->tag, SHORTHANDS);
    if (kind == GENERAL) {
        read_general(model, layer, law);
        return;
    }
    law->gain_type = kind < 0 ? OTHER_LAW : kind == DAMPER ? AFFINE : PLAIN;
    law->bias_type = kind == MOTOR || kind == DAMPER ? PLAIN : AFFINE;
    if (kind != POSITION)
        law->dynamics = kind == INTVELOCITY ? INTEGRATOR : NO_DYNAMICS;
    if (kind == MOTOR) {
        law->gain[0] = 1;
    } else if (kind == POSITION || kind == INTVELOCITY) {
        make_servo(model, layer, law);
    } else if (kind == VELOCITY) {
        law->gain[0] = ps_attribute_number(model, layer, "kv", law->gain[0]);
        law->bias[0] = law->bias[1] = 0;
        law->bias[2] = -law->gain[0];
    } else if (kind == DAMPER) {
        law->gain[0] = law->gain[1] = 0;
        law->gain[2] = -ps_attribute_number(model, layer, "kv", -law->gain[2]);
    } else if (kind == CYLINDER) {
        make_cylinder(model, layer, law);
    }
}

static Law read_law(const PsSpec *spec)
{
    Law law = {.time = {1}, .gain = {1}};
    for (size_t i = 0; i < spec->count; i++)
        apply_layer(spec->model, spec->layers[i], &law);
    if (law.gain_type == PLAIN)
        law.gain[1] = law.gain[2] = 0;
    if (law.bias_type == PLAIN)
        memset(law.bias, 0, sizeof law.bias);
    return law;
}

/* What an actuator drives: one of these. */
typedef struct Target {
    const PsLinkJoint *joint;
    const PsMjcfTendon *tendon;
    const PsSite *site;
} Target;

static Target find_target(PsMjcf *mjcf, const PsXml *element)
{
    const char *joint = ps_xml_attribute(element, "jointinparent") ? "jointinparent" : "joint";
    if (ps_xml_attribute(element, joint))
        return (Target){.joint = ps_mjcf_find_axis(mjcf, element, joint)};
    if (ps_xml_attribute(element, "site") && !ps_xml_attribute(element, "refsite")) {
        uint32_t site = ps_mjcf_find(mjcf, PS_MJCF_SITE, element, "site");
        return (Target){.site = site == PS_NONE ? NULL : &mjcf->model->sites.items[site]};
    }
    if (!ps_xml_attribute(element, "tendon")) {
        ps_model_refuse(mjcf->model, element,
                        "only an actuator on a joint, a tendon or a lone site is supported");
        return (Target){0};
    }
    uint32_t place = ps_mjcf_find(mjcf, PS_MJCF_TENDON, element, "tendon");
    if (place != PS_NONE && mjcf->tendons.items[place].node)
        return (Target){.tendon = &mjcf->tendons.items[place]};
    ps_model_refuse(mjcf->model, element, "its tendon is not supported");
    return (Target){0};
}

/* The inertia that a damping ratio refers to, before the gear. */
static double driven_inertia(PsMjcf *mjcf, const PsXml *element, Target target)
{
    const PsLinkJoint *joints = mjcf->model->joints.items;
    if (target.joint)
        return ps_mjcf_locked_inertia(mjcf, (uint32_t)(target.joint - joints));
    double sum = 0;
    if (!ps_xml_is(target.tendon->element, "fixed")) {
        ps_model_refuse(mjcf->model, element, "dampratio on a spatial tendon is not supported");
        return 0;
    }
    PS_EACH_CHILD (term, target.tendon->element) {
        const PsLinkJoint *joint = ps_mjcf_find_axis(mjcf, term, "joint");
        double weight = ps_attribute_number(mjcf->model, term, "coef", 0);
        if (joint && weight != 0)
            sum += ps_mjcf_locked_inertia(mjcf, (uint32_t)(joint - joints)) / (weight * weight);
    }
    return sum;
}

static void put_law(PsModel *model, PsNode *map, const Law *law)
{
    double stiffness = -law->bias[1];
    ps_put_unless(model, map, "stiffness", stiffness, 0);
    ps_put_unless(model, map, "damping", -law->bias[2], 0);
    ps_put_unless(model, map, "gain", law->gain[0], stiffness > 0 ? stiffness : 1);
    ps_put_unless(model, map, "position_gain", law->gain[1], 0);
    ps_put_unless(model, map, "speed_gain", law->gain[2], 0);
    ps_put_unless(model, map, "bias", law->bias[0], 0);
    if (law->dynamics == INTEGRATOR)
        ps_put_text(model, map, "integrates", "true");
    else if (law->dynamics != NO_DYNAMICS)
        ps_put_number(model, map, "time_constant", law->time[0]);
}

static void put_ranges(PsMjcf *mjcf, const PsSpec *spec, PsNode *map, const Law *law, Target target,
                       double gear)
{
    PsModel *model = mjcf->model;
    const double *whole = target.joint    ? target.joint->limits
                          : target.tendon ? target.tendon->range
                                          : (double[2]){0};
    double middle = (whole[0] + whole[1]) / 2,
           half = (whole[1] - whole[0]) / 2 * law->inherited_share;
    double inherited[2] = {middle - half, middle + half}, range[2];
    bool integrates = law->dynamics == INTEGRATOR;
    if (!(mjcf->option.disabled & PS_NO_CONTROL_RANGES)) {
        if (half > 0 && !integrates)
            ps_put_row(model, map, "control_range", inherited, 2);
        else if (ps_spec_range(mjcf, spec, "ctrllimited", "ctrlrange", range))
            ps_put_row(model, map, "control_range", range, 2);
    }
    if (half > 0 && integrates)
        ps_put_row(model, map, "activation_range", inherited, 2);
    else if (law->dynamics && ps_spec_range(mjcf, spec, "actlimited", "actrange", range))
        ps_put_row(model, map, "activation_range", range, 2);
    if (ps_spec_range(mjcf, spec, "forcelimited", "forcerange", range))
        ps_put_row(model, map, "force_range",
                   (double[]){gear * range[gear < 0], gear * range[gear >= 0]}, 2);
}

static void check_actuator(const PsSpec *spec)
{
    /* Defaults of kinds that are not supported may lie under one that is. */
    PsSpec own = {spec->model, spec->element, .count = 0};
    for (size_t i = 0; i < spec->count; i++)
        if (ps_word_place(spec->layers[i]->tag, SHORTHANDS) >= 0)
            own.layers[own.count++] = spec->layers[i];
    ps_spec_check(&own,
                  "joint jointinparent tendon site gear ctrllimited ctrlrange forcelimited "
                  "forcerange actlimited actrange lengthrange dyntype gaintype biastype dynprm "
                  "gainprm biasprm actearly actdim kp kv dampratio timeconst inheritrange "
                  "area diameter bias cranklength armature damping delay nsample interp");
    ps_spec_need_zeros(&own, "armature", 0);
    ps_spec_need_zeros(&own, "damping", 0);
    ps_spec_need_zeros(&own, "delay", 0);
}

/* On a site the six gears are a force and a torque in its axes, as of a propeller. Gives the name
 * of that force. */
static const char *write_thrust(PsModel *model, const PsXml *element, const char *name,
                                const PsSite *site, const double gears[6])
{
    name = ps_model_unique_name(model, name, "force");
    PsPose pose = ps_pose_in_body(model, site->link, site->pose);
    PsNode *map = ps_start_item(model, "forces", element, name);
    ps_put_text(model, map, "body", ps_body_name(model, site->link));
    ps_put_text(model, map, "frame", "body");
    PsVec3 force = ps_vec3(gears[0], gears[1], gears[2]),
           torque = ps_vec3(gears[3], gears[4], gears[5]);
    if (!ps_is_zero(force)) {
        ps_put_vector(model, map, "point", pose.position);
        ps_put_vector(model, map, "force", ps_rotate(pose.orientation, force));
    }
    if (!ps_is_zero(torque))
        ps_put_vector(model, map, "torque", ps_rotate(pose.orientation, torque));
    return name;
}

/* Whether it has one that is supported. A site has no position, so only a speed could act there. */
static bool aim(PsMjcf *mjcf, const PsSpec *spec, Target target, Law *law, PsMjcfActuator *actuator)
{
    double gears[6] = {1};
    ps_spec_numbers(spec, "gear", gears, 1, 6);
    actuator->gear = target.site ? 1 : gears[0];
    if (!target.site) {
        actuator->target_kind = target.joint ? "joint" : "tendon";
        actuator->target = target.joint    ? target.joint->origin.scene_name
                           : target.tendon ? target.tendon->name
                                           : NULL;
    } else if (law->gain[2] != 0 || law->bias[2] != 0 || target.site->link == PS_WORLD_LINK) {
        ps_model_refuse(mjcf->model, spec->element,
                        "on a site, damping is not supported, nor a site of the world");
    } else {
        law->gain[1] = law->bias[1] = 0;
        actuator->target_kind = "scales";
        actuator->target =
            write_thrust(mjcf->model, spec->element, actuator->name, target.site, gears);
    }
    return actuator->target != NULL;
}

static void check_shared_bound(PsModel *model, const PsXml *element, const PsLinkJoint *joint)
{
    if (joint->is_driven && joint->effort_limit > 0)
        ps_model_warn(
            model, element,
            "its joint's actuatorfrcrange bounds each of its actuators, and not their sum");
    model->joints.items[joint - model->joints.items].is_driven = true;
}

static void note_drive(PsMjcf *mjcf, const PsSpec *spec, Target target, double gear)
{
    double range[2];
    if (target.joint)
        check_shared_bound(mjcf->model, spec->element, target.joint);
    else if (target.site)
        ps_mjcf_note_site_drive(mjcf, target.site);
    else if (target.tendon)
        ps_mjcf_note_tendon_drive(mjcf, target.tendon->element,
                                  ps_spec_range(mjcf, spec, "forcelimited", "forcerange", range)
                                      ? fabs(gear) * ps_max(-range[0], range[1])
                                      : INFINITY);
}

static void write_actuator(PsMjcf *mjcf, const PsXml *element, PsMjcfActuator *actuator)
{
    PsModel *model = mjcf->model;
    PsSpec spec = ps_spec_of(mjcf, element, PS_MJCF_ACTUATOR, 0);
    Law law = read_law(&spec);
    actuator->has_activation = law.dynamics != NO_DYNAMICS || ps_xml_is(element, "muscle");
    if (law.dynamics >= OTHER_DYNAMICS || law.gain_type >= OTHER_LAW ||
        law.bias_type >= OTHER_LAW) {
        ps_model_refuse(model, element, "this kind of actuator is not supported");
        return;
    }
    Target target = find_target(mjcf, element);
    if (!aim(mjcf, &spec, target, &law, actuator))
        return;
    check_actuator(&spec);
    double gear = actuator->gear;
    note_drive(mjcf, &spec, target, gear);
    if (law.bias[2] > 0 && law.gain[0] == -law.bias[1] && law.gain[0] >= 0 && gear != 0)
        law.bias[2] *= -2 * sqrt(law.gain[0] * driven_inertia(mjcf, element, target)) / fabs(gear);
    PsNode *map = ps_start_item(model, "actuators", element, actuator->name);
    ps_put_text(model, map, actuator->target_kind, actuator->target);
    ps_put_unless(model, map, "gear", gear, 1);
    put_law(model, map, &law);
    put_ranges(mjcf, &spec, map, &law, target, gear);
    int group = ps_spec_integer(&spec, "group", 0);
    if ((mjcf->option.disabled & PS_NO_ACTUATION) ||
        (group >= 0 && group < 32 && (mjcf->option.disabled_groups >> group & 1)))
        ps_put_text(model, map, "enabled", "false");
}

void ps_mjcf_write_actuators(PsMjcf *mjcf)
{
    PS_EACH_IN_SECTIONS (element, mjcf, "actuator") {
        const char *name = ps_xml_attribute(element, "name");
        size_t place = mjcf->actuators.count;
        name = name && *name ? name : NULL;
        ps_mjcf_declare(mjcf, PS_MJCF_ACTUATOR, element, name, place);
        PsMjcfActuator actuator = {
            .name = name ? name : ps_model_format(mjcf->model, "actuator%zu", place)};
        write_actuator(mjcf, element, &actuator);
        ps_model_check(mjcf->model, ps_array_push(&mjcf->actuators, actuator));
    }
    ps_mjcf_check_joint_efforts(mjcf);
}
