/* Sensors. One that is not supported changes no motion, so it is left out with a warning. */
#include <string.h>

#include "scene/import/mjcf/mjcf.h"

typedef enum Subject { NOTHING, SITE, FRAME, JOINT, BALL, TENDON, ACTUATOR, SUBTREE } Subject;

static const struct Kind {
    const char *tag, *type;
    Subject subject;
} KINDS[] = {
    {"touch", "touch", SITE},
    {"accelerometer", "accelerometer", SITE},
    {"velocimeter", "velocimeter", SITE},
    {"gyro", "gyro", SITE},
    {"force", "force", SITE},
    {"torque", "torque", SITE},
    {"magnetometer", "magnetometer", SITE},
    {"rangefinder", "rangefinder", SITE},
    {"jointpos", "joint_position", JOINT},
    {"jointvel", "joint_speed", JOINT},
    {"jointactuatorfrc", "joint_effort", JOINT},
    {"tendonpos", "tendon_position", TENDON},
    {"tendonvel", "tendon_speed", TENDON},
    {"actuatorpos", "position", ACTUATOR},
    {"actuatorvel", "speed", ACTUATOR},
    {"actuatorfrc", "force", ACTUATOR},
    {"ballquat", "orientation", BALL},
    {"ballangvel", "angular_velocity", BALL},
    {"framepos", "position", FRAME},
    {"framequat", "orientation", FRAME},
    {"framexaxis", "x_axis", FRAME},
    {"frameyaxis", "y_axis", FRAME},
    {"framezaxis", "z_axis", FRAME},
    {"framelinvel", "velocity", FRAME},
    {"frameangvel", "angular_velocity", FRAME},
    {"framelinacc", "proper_acceleration", FRAME},
    {"frameangacc", "angular_acceleration", FRAME},
    {"subtreecom", "center_of_mass", SUBTREE},
    {"subtreelinvel", "center_of_mass_velocity", SUBTREE},
    {"subtreeangmom", "angular_momentum", SUBTREE},
    {"clock", "time", NOTHING},
};

typedef struct Mount {
    uint32_t link; /* PS_NONE if there is no such frame here */
    PsPose pose;
} Mount;

static void put_mount(PsModel *model, PsNode *map, Mount mount)
{
    ps_put_text(model, map, "body", ps_body_name(model, mount.link));
    ps_put_pose(model, map, ps_pose_in_body(model, mount.link, mount.pose));
}

static Mount find_frame(PsMjcf *mjcf, const PsXml *element, const char *type, const char *name)
{
    enum { INERTIA, BODY, GEOM, OWN_SITE, CAMERA };
    static const PsMjcfKind kinds[] = {PS_MJCF_BODY, PS_MJCF_BODY, PS_MJCF_GEOM, PS_MJCF_SITE,
                                       PS_MJCF_CAMERA};
    PsModel *model = mjcf->model;
    ps_attribute_required(model, element, type);
    int kind = ps_attribute_choice(model, element, type, "body xbody geom site camera", BODY);
    uint32_t place = ps_mjcf_find(mjcf, kinds[kind], element, name);
    if (place >= PS_LEFT_OUT)
        return (Mount){.link = PS_NONE};
    if (kind == BODY)
        return (Mount){place, ps_pose_identity()};
    if (kind == INERTIA)
        return (Mount){
            place, {model->links.items[place].mass.center, model->links.items[place].inertia_axes}};
    if (kind == GEOM)
        return (Mount){model->shapes.items[place].link, model->shapes.items[place].pose};
    const PsSite *site = kind == CAMERA ? &mjcf->cameras.items[place] : &model->sites.items[place];
    return (Mount){site->link, site->pose};
}

/* Each of these fills `map`, and gives null or why it cannot. */

static const char *put_frames(PsMjcf *mjcf, PsNode *map, const PsXml *element)
{
    Mount own = find_frame(mjcf, element, "objtype", "objname");
    bool is_relative = ps_xml_attribute(element, "refname") != NULL;
    Mount other = is_relative ? find_frame(mjcf, element, "reftype", "refname") : own;
    if (own.link == PS_NONE || other.link == PS_NONE)
        return "its geom is left out";
    put_mount(mjcf->model, map, own);
    if (is_relative)
        put_mount(mjcf->model, ps_put_map(mjcf->model, map, "relative_to"), other);
    return NULL;
}

static const char *put_site(PsMjcf *mjcf, PsNode *map, const PsXml *element)
{
    PsModel *model = mjcf->model;
    uint32_t place = ps_mjcf_find(mjcf, PS_MJCF_SITE, element, "site");
    if (place == PS_NONE)
        return "it has no site";
    const PsSite *site = &model->sites.items[place];
    const PsLink *link = &model->links.items[site->link];
    PsPose pose = site->pose;
    if (ps_xml_is(element, "touch")) {
        if (site->link == PS_WORLD_LINK)
            return "its site is the world's; put it in a <body> with the geoms that it is to feel";
        /* The body that it is merged into may have geoms. */
        if (!ps_mjcf_link_collides(model, site->link))
            ps_put_number(model, map, "scale", 0);
        pose.orientation =
            ps_quat_multiply(pose.orientation, ps_put_form(model, ps_put_map(model, map, "zone"),
                                                           site->kind, site->half));
    } else if (ps_xml_is(element, "magnetometer")) {
        ps_put_row(model, map, "field", mjcf->option.magnetic.at, 3);
    } else if (ps_xml_is(element, "force") || ps_xml_is(element, "torque")) {
        if (link->joints.count == 0)
            return "its body hangs from no joint";
        uint32_t last = link->joints.first + link->joints.count - 1;
        ps_put_text(model, map, "joint", model->joints.items[last].origin.scene_name);
    }
    put_mount(model, map, (Mount){site->link, pose});
    return NULL;
}

static const char *put_joint(PsMjcf *mjcf, PsNode *map, const PsXml *element, Subject subject)
{
    PsModel *model = mjcf->model;
    uint32_t place = ps_mjcf_find(mjcf, PS_MJCF_JOINT, element, "joint");
    const PsLinkJoint *joint = place < PS_LEFT_OUT ? &model->joints.items[place] : NULL;
    if (!joint || (joint->kind == PS_LINK_BALL) != (subject == BALL))
        return "its joint is of another type";
    if (ps_xml_is(element, "jointactuatorfrc") && joint->indirect_effort > 0)
        ps_model_warn(model, element,
                      "it does not count gravcomp, nor actuators on tendons and sites");
    if (subject == JOINT) {
        ps_put_text(model, map, "joint", joint->origin.scene_name);
        return NULL;
    }
    const PsLink *link = &model->links.items[joint->link];
    if (link->joints.count > 1)
        return "its body has other joints too";
    /* The spin is given in the child's axes: it is the opposite of the parent's, seen from there.
     */
    Mount ends[2] = {{joint->link, ps_pose_identity()}, {link->parent, link->local}};
    bool is_spin = ps_xml_is(element, "ballangvel");
    put_mount(model, map, ends[is_spin]);
    put_mount(model, ps_put_map(model, map, "relative_to"), ends[!is_spin]);
    ps_put_unless(model, map, "scale", is_spin ? -1 : 1, 1);
    return NULL;
}

static const char *put_tendon(PsMjcf *mjcf, PsNode *map, const PsXml *element)
{
    uint32_t place = ps_mjcf_find(mjcf, PS_MJCF_TENDON, element, "tendon");
    if (place == PS_NONE || !mjcf->tendons.items[place].node)
        return "its tendon is left out";
    ps_put_text(mjcf->model, map, "tendon", mjcf->tendons.items[place].name);
    return NULL;
}

/* MuJoCo measures an actuator before its gear, and a scene after it. */
static const char *put_actuator(PsMjcf *mjcf, PsNode *map, const PsXml *element, const char *what)
{
    PsModel *model = mjcf->model;
    uint32_t place = ps_mjcf_find(mjcf, PS_MJCF_ACTUATOR, element, "actuator");
    const PsMjcfActuator *actuator = place == PS_NONE ? NULL : &mjcf->actuators.items[place];
    if (!actuator || !actuator->target || actuator->gear == 0)
        return "its actuator is left out, or has a gear of 0";
    bool is_force = strcmp(what, "force") == 0;
    if (!is_force && strcmp(actuator->target_kind, "scales") == 0)
        return "its actuator is on a site";
    const char *kind = is_force ? "actuator" : actuator->target_kind;
    ps_put_text(model, map, "type", ps_model_format(model, "%s_%s", kind, what));
    ps_put_text(model, map, kind, is_force ? actuator->name : actuator->target);
    ps_put_unless(model, map, "scale", is_force ? 1 / actuator->gear : actuator->gear, 1);
    return NULL;
}

static const char *put_subtree(PsMjcf *mjcf, PsNode *map, const PsXml *element)
{
    PsModel *model = mjcf->model;
    const PsLink *links = model->links.items;
    uint32_t top = ps_mjcf_find(mjcf, PS_MJCF_BODY, element, "body");
    if (top == PS_NONE || links[top].body != top)
        return "its body is fixed to another";
    PsNode *list = ps_put_list(model, map, "bodies");
    /* Links are in depth-first order, so those under one follow it. */
    double held = 0;
    for (uint32_t i = top; i < model->links.count && (i == top || links[i].parent >= top); i++) {
        const PsLink *body = &links[links[i].body];
        held += body->is_static || body->is_kinematic ? links[i].mass.mass : 0;
        if (i != PS_WORLD_LINK && links[i].body == i)
            ps_put_text(model, list, NULL, links[i].origin.scene_name);
    }
    if (held > 0)
        ps_model_warn(model, element, "it leaves out the %g kg of fixed and mocap bodies", held);
    return list && list->count ? NULL : "there is no body under it";
}

static const char *put_subject(PsMjcf *mjcf, PsNode *map, const PsXml *element,
                               const struct Kind *kind)
{
    if (kind->subject == ACTUATOR)
        return put_actuator(mjcf, map, element, kind->type);
    ps_put_text(mjcf->model, map, "type", kind->type);
    switch (kind->subject) {
    case SITE:
        return put_site(mjcf, map, element);
    case FRAME:
        return put_frames(mjcf, map, element);
    case JOINT:
    case BALL:
        return put_joint(mjcf, map, element, kind->subject);
    case TENDON:
        return put_tendon(mjcf, map, element);
    case SUBTREE:
        return put_subtree(mjcf, map, element);
    default:
        return NULL;
    }
}

static void write_sensor(PsMjcf *mjcf, const PsXml *element, size_t place)
{
    PsModel *model = mjcf->model;
    const struct Kind *kind = NULL;
    for (size_t i = 0; i < PS_COUNT_OF(KINDS); i++)
        kind = ps_xml_is(element, KINDS[i].tag) ? &KINDS[i] : kind;
    const char *name = ps_xml_attribute(element, "name");
    model->place = ps_place_of(element);
    PsNode *map = ps_put_map(model, NULL, NULL);
    ps_put_text(model, map, "name",
                name && *name ? name : ps_model_format(model, "sensor%zu", place));
    const char *fault = kind ? put_subject(mjcf, map, element, kind) : "its kind is not supported";
    if (ps_attribute_number(model, element, "delay", 0) != 0 ||
        ps_xml_attribute(element, "interval"))
        fault = "delay and interval are not supported";
    if (fault) {
        ps_model_warn(model, element, "the sensor is left out: %s", fault);
        return;
    }
    ps_put_unless(model, map, "cutoff", ps_attribute_number(model, element, "cutoff", 0), 0);
    PsNode *item = ps_start_item(model, "sensors", element, NULL);
    if (item && map)
        *item = *map;
}

void ps_mjcf_write_sensors(PsMjcf *mjcf)
{
    size_t place = 0;
    PS_EACH_IN_SECTIONS (element, mjcf, "sensor")
        if (!(mjcf->option.disabled & PS_NO_SENSORS))
            write_sensor(mjcf, element, place++);
}
