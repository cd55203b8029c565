/* The tree of bodies, with their joints and their mass. */
#include <string.h>

#include "scene/import/mjcf/mjcf.h"

enum { MOST_FREEDOMS = 6 };

/* One of the two walks through a body's elements: first its own parts, then the bodies in it. */
typedef struct Walk {
    PsMjcf *mjcf;
    bool seeks_bodies;
    PsLink *weight; /* gathers the mass of the geoms, if that is wanted */
    const PsXml *inertial;
    PsPose inertial_frame;
    double free_armature;
} Walk;

static void walk_children(Walk *walk, const PsXml *parent, const PsMjcfScope *scope);

static PsLink *link_of(const Walk *walk, const PsMjcfScope *scope)
{
    return &walk->mjcf->model->links.items[scope->link];
}

static void read_free_joint(Walk *walk, const PsSpec *spec, const PsMjcfScope *scope,
                            const PsLinkJoint *joint)
{
    PsModel *model = spec->model;
    PsLink *link = link_of(walk, scope);
    if (link->parent != PS_WORLD_LINK)
        ps_model_fail(model, spec->element, "only a body in the <worldbody> can have a free joint");
    if (joint->stiffness != 0 || joint->friction != 0)
        ps_model_refuse(model, spec->element,
                        "stiffness or frictionloss on a free joint is not supported; <freejoint/> "
                        "takes none from the defaults");
    if (joint->armature != 0)
        ps_model_warn(model, spec->element,
                      "the armature of a free joint is added to the body's inertia, but not to "
                      "its mass");
    enum { AUTO = 2 };
    int align = ps_spec_choice(spec, "align", "false true auto", AUTO);
    link->is_aligned = align == AUTO ? walk->mjcf->compiler.aligns_free_bodies : align;
    link->is_free = true;
    link->linear_damping = link->angular_damping = joint->damping;
    walk->free_armature = joint->armature;
    ps_mjcf_declare(walk->mjcf, PS_MJCF_JOINT, spec->element, joint->origin.name, PS_LEFT_OUT);
}

static void add_joint(PsModel *model, PsLinkJoint joint)
{
    PsLinkParts *joints = &model->links.items[joint.link].joints;
    if (joints->count == MOST_FREEDOMS)
        ps_model_fail(model, joint.origin.element, "a body can have at most %d joints",
                      MOST_FREEDOMS);
    if (ps_model_check(model, ps_array_push(&model->joints, joint)))
        joints->count++;
}

/* For a unit inertia, until the model's is known. */
static void read_limit_softness(const PsMjcf *mjcf, const PsSpec *spec, PsLinkJoint *joint)
{
    ps_mjcf_check_margin(spec, joint->limits);
    if (joint->kind == PS_LINK_BALL) {
        ps_mjcf_check_rigid(mjcf, spec, "solreflimit", "solimplimit", true);
        return;
    }
    PsSoftness softness = ps_mjcf_marked_softness(mjcf, spec, "solreflimit", "solimplimit",
                                                  joint->kind == PS_LINK_HINGE);
    joint->limit_stiffness = softness.stiffness;
    joint->limit_damping = softness.damping;
}

static void read_axis_keys(PsMjcf *mjcf, const PsSpec *spec, PsLinkJoint *joint)
{
    double unit = joint->kind == PS_LINK_SLIDE ? 1 : mjcf->compiler.angle_unit;
    joint->is_limited = ps_spec_range(mjcf, spec, "limited", "range", joint->limits) &&
                        !(mjcf->option.disabled & PS_NO_LIMITS);
    for (int k = 0; k < 2; k++)
        joint->limits[k] *= unit;
    if (joint->is_limited)
        read_limit_softness(mjcf, spec, joint);
    joint->counts_gravcomp = ps_spec_flag(spec, "actuatorgravcomp", false);
    joint->reference = unit * ps_spec_number(spec, "ref", 0);
    joint->rest = unit * ps_spec_number(spec, "springref", 0);
    double range[2], tuning[2] = {0};
    if (ps_spec_range(mjcf, spec, "actuatorfrclimited", "actuatorfrcrange", range)) {
        joint->effort_limit = ps_max(-range[0], range[1]);
        if (range[0] != -range[1])
            ps_model_refuse(mjcf->model, spec->element,
                            "an actuatorfrcrange that is not symmetric is not supported");
    }
    ps_spec_numbers(spec, "springdamper", tuning, 2, 2);
    if (tuning[0] > 0 && tuning[1] > 0)
        ps_model_check(mjcf->model,
                       ps_array_push(&mjcf->spring_dampers,
                                     (PsSpringDamper){(uint32_t)mjcf->model->joints.count,
                                                      tuning[0], tuning[1]}));
}

static void read_joint(Walk *walk, const PsXml *element, const PsMjcfScope *scope)
{
    enum { FREE = 3 };
    PsMjcf *mjcf = walk->mjcf;
    bool is_plain = ps_xml_is(element, "freejoint");
    PsSpec spec = is_plain ? ps_plain_spec(mjcf, element)
                           : ps_spec_of(mjcf, element, PS_MJCF_JOINT, scope->class);
    ps_spec_check(&spec, "type pos axis limited range ref springref stiffness damping armature "
                         "frictionloss springdamper actuatorfrclimited actuatorfrcrange align "
                         "actuatorgravcomp margin solreflimit solimplimit solreffriction "
                         "solimpfriction");
    int type = is_plain ? FREE : ps_spec_choice(&spec, "type", "hinge slide ball free", 0);
    unsigned disabled = mjcf->option.disabled;
    PsLinkJoint joint = {{element, ps_mjcf_name(mjcf, element, scope), NULL},
                         (PsLinkJointKind)type,
                         scope->link,
                         .axis = ps_vec3(0, 0, 1),
                         .stiffness = ps_spec_linear(&spec, "stiffness", disabled & PS_NO_SPRINGS),
                         .damping = ps_spec_linear(&spec, "damping", disabled & PS_NO_DAMPERS),
                         .friction =
                             ps_spec_linear(&spec, "frictionloss", disabled & PS_NO_FRICTION_LOSS),
                         .armature = ps_spec_number(&spec, "armature", 0)};
    const PsLink *link = link_of(walk, scope);
    if (scope->link == PS_WORLD_LINK || link->is_kinematic)
        ps_model_fail(mjcf->model, element, "the world and a mocap body cannot have a joint");
    if (link->is_free || (type == FREE && link->joints.count > 0))
        ps_model_fail(mjcf->model, element, "a free joint must be its body's only joint");
    if (type == FREE) {
        read_free_joint(walk, &spec, scope, &joint);
        return;
    }
    ps_spec_numbers(&spec, "pos", joint.anchor.at, 3, 3);
    ps_spec_numbers(&spec, "axis", joint.axis.at, 3, 3);
    joint.anchor = ps_to_world(scope->frame, joint.anchor);
    joint.axis = ps_rotate(scope->frame.orientation, ps_normalize(joint.axis));
    if (ps_is_zero(joint.axis) && type != PS_LINK_BALL)
        ps_model_fail(mjcf->model, element, "its axis is zero, so it has no direction");
    read_axis_keys(mjcf, &spec, &joint);
    ps_mjcf_declare(mjcf, PS_MJCF_JOINT, element, joint.origin.name, mjcf->model->joints.count);
    add_joint(mjcf->model, joint);
}

static void read_inertial(PsMjcf *mjcf, const PsXml *element, PsPose frame, PsLink *link)
{
    PsModel *model = mjcf->model;
    PsSpec spec = ps_plain_spec(mjcf, element);
    ps_spec_check(&spec, PS_POSE_ATTRIBUTES "mass diaginertia fullinertia");
    ps_attribute_required(model, element, "mass");
    PsPose pose = ps_pose_compose(frame, ps_spec_pose(mjcf, &spec));
    double n[6] = {0};
    ps_spec_numbers(&spec, "diaginertia", n, 3, 3);
    bool is_full = ps_spec_numbers(&spec, "fullinertia", n, 6, 6) > 0;
    PsMat3 own =
        ps_mat3(ps_vec3(n[0], n[3], n[4]), ps_vec3(n[3], n[1], n[5]), ps_vec3(n[4], n[5], n[2]));
    link->mass = (PsMassProperties){ps_spec_number(&spec, "mass", 0), pose.position,
                                    ps_mat3_rotate_tensor(pose.orientation, &own)};
    link->inertia_axes = pose.orientation;
    if (is_full)
        ps_mat3_principal(&link->mass.inertia, &link->inertia_axes);
    if (link->mass.mass < 0)
        ps_model_fail(model, element, "a mass cannot be negative");
}

/* boundmass, boundinertia and balanceinertia. */
static void bound_mass(const PsMjcfCompiler *compiler, PsLink *link, double more_inertia)
{
    link->mass.mass = ps_max(link->mass.mass, compiler->least_mass);
    if (compiler->least_inertia <= 0 && !compiler->balances_inertia && more_inertia == 0)
        return;
    PsMat3 own = ps_mat3_rotate_tensor(ps_quat_inverse(link->inertia_axes), &link->mass.inertia);
    PsVec3 moments;
    for (int k = 0; k < 3; k++)
        moments.at[k] = ps_max(own.rows[k].at[k], compiler->least_inertia);
    double sum = moments.x + moments.y + moments.z;
    if (compiler->balances_inertia && 2 * ps_max(moments.x, ps_max(moments.y, moments.z)) > sum)
        moments = ps_vec3(sum / 3, sum / 3, sum / 3);
    own = ps_mat3_diagonal(ps_add(moments, ps_vec3(more_inertia, more_inertia, more_inertia)));
    link->mass.inertia = ps_mat3_rotate_tensor(link->inertia_axes, &own);
}

static bool has_gauged_site(const PsMjcf *mjcf, size_t first)
{
    for (size_t i = first; i < mjcf->model->sites.count; i++) {
        const char *name = mjcf->model->sites.items[i].origin.name;
        if (name && ps_names_find(&mjcf->gauged_sites, name) != PS_NONE)
            return true;
    }
    return false;
}

/* A force sensor reads the load of a joint, so a link that has one is not merged into its parent.
 */
static void keep_apart(PsModel *model, uint32_t index)
{
    const PsLink *links = model->links.items, *link = &links[index], *mover = link;
    while (mover != links && mover->joints.count == 0 && !mover->is_free)
        mover = &links[mover->parent];
    if (mover != links && mover != link)
        add_joint(model, (PsLinkJoint){{link->origin.element, link->origin.name, NULL},
                                       PS_LINK_WELD,
                                       .link = index});
}

static void read_parts(PsMjcf *mjcf, const PsXml *element, const PsMjcfScope *scope)
{
    enum { NEVER, ALWAYS, AUTO };
    PsModel *model = mjcf->model;
    int rule = mjcf->compiler.inertia_from_geoms;
    PsLink weight = {.inertia_axes = ps_quat_identity()};
    bool weighs = rule == ALWAYS || (rule == AUTO && !ps_xml_child(element, "inertial"));
    size_t first_site = model->sites.count;
    Walk walk = {mjcf, .weight = weighs ? &weight : NULL};
    walk_children(&walk, element, scope);
    PsLink *link = link_of(&walk, scope);
    if (walk.inertial && (rule != ALWAYS || weight.mass.mass == 0)) {
        read_inertial(mjcf, walk.inertial, walk.inertial_frame, link);
    } else {
        link->mass = weight.mass;
        link->inertia_axes = weight.inertia_axes;
        /* MuJoCo gives an empty body's inertia the body's own offset again. */
        if (weight.mass.mass == 0 && mjcf->compiler.least_mass > 0)
            link->mass.center = link->local.position;
    }
    bound_mass(&mjcf->compiler, link, walk.free_armature);
    if (has_gauged_site(mjcf, first_site))
        keep_apart(model, scope->link);
}

static void read_body(PsMjcf *mjcf, const PsXml *element, const PsMjcfScope *outer)
{
    PsModel *model = mjcf->model;
    PsSpec spec = ps_plain_spec(mjcf, element);
    ps_spec_check(&spec, PS_POSE_ATTRIBUTES "childclass mocap gravcomp sleep simple");
    PsOrigin origin = {element, ps_mjcf_name(mjcf, element, outer), NULL};
    PsMjcfScope scope = {
        ps_model_add_link(model, origin, outer->link,
                          ps_pose_compose(outer->frame, ps_spec_pose(mjcf, &spec))),
        ps_mjcf_class(mjcf, element, "childclass", outer->class), ps_pose_identity(),
        outer->suffix};
    ps_mjcf_declare(mjcf, PS_MJCF_BODY, element, origin.name, scope.link);
    if (!ps_model_ok(model))
        return;
    PsLink *link = &model->links.items[scope.link];
    model->links.items[outer->link].is_aligned = false; /* only a body without children is */
    link->is_kinematic = ps_spec_flag(&spec, "mocap", false);
    double lift = ps_spec_number(&spec, "gravcomp", 0);
    link->gravity_scale = mjcf->option.disabled & PS_NO_PASSIVE_FORCES ? 1 : 1 - lift;
    if (link->is_kinematic && outer->link != PS_WORLD_LINK)
        ps_model_fail(model, element, "only a body in the <worldbody> can be a mocap body");
    read_parts(mjcf, element, &scope);
    walk_children(&(Walk){mjcf, .seeks_bodies = true}, element, &scope);
}

static void walk_frame(Walk *walk, const PsXml *element, PsMjcfScope scope)
{
    PsSpec spec = ps_plain_spec(walk->mjcf, element);
    ps_spec_check(&spec, PS_POSE_ATTRIBUTES "childclass");
    scope.frame = ps_pose_compose(scope.frame, ps_spec_pose(walk->mjcf, &spec));
    scope.class = ps_mjcf_class(walk->mjcf, element, "childclass", scope.class);
    walk_children(walk, element, &scope);
}

/* Each copy is moved by `offset` in the frame of the last. Its Euler angles are a multiple of the
 * stated ones, which about several axes is not the same turn repeated. */
static void walk_copies(Walk *walk, const PsXml *element, PsMjcfScope scope)
{
    PsModel *model = walk->mjcf->model;
    PsSpec spec = ps_plain_spec(walk->mjcf, element);
    ps_spec_check(&spec, "count offset euler sep childclass");
    ps_attribute_required(model, element, "count");
    int count = ps_spec_integer(&spec, "count", 0), digits = 1;
    for (int rest = count; rest >= 10; rest /= 10)
        digits++;
    PsVec3 offset = {0}, angles = {0};
    ps_spec_numbers(&spec, "offset", offset.at, 3, 3);
    ps_spec_numbers(&spec, "euler", angles.at, 3, 3);
    PsPose first = scope.frame, copy = ps_pose_identity();
    const char *separator = ps_spec_text(&spec, "sep"), *outer = scope.suffix;
    scope.class = ps_mjcf_class(walk->mjcf, element, "childclass", scope.class);
    for (int i = 0; i < count && ps_model_ok(model) && element->children; i++) {
        scope.suffix =
            ps_model_format(model, "%.20s%0*d%.100s", separator ? separator : "", digits, i, outer);
        walk_children(walk, element, &scope);
        copy = (PsPose){ps_to_world(copy, offset),
                        ps_mjcf_from_euler(&walk->mjcf->compiler, ps_scale(angles, i + 1).at)};
        scope.frame = ps_pose_compose(first, copy);
    }
}

static void read_camera(PsMjcf *mjcf, const PsXml *element, const PsMjcfScope *scope)
{
    PsSpec spec = ps_plain_spec(mjcf, element);
    PsSite camera = {{element, ps_mjcf_name(mjcf, element, scope), NULL},
                     scope->link,
                     .pose = ps_pose_compose(scope->frame, ps_spec_pose(mjcf, &spec))};
    ps_mjcf_declare(mjcf, PS_MJCF_CAMERA, element, camera.origin.name, mjcf->cameras.count);
    ps_model_check(mjcf->model, ps_array_push(&mjcf->cameras, camera));
}

static void read_part(Walk *walk, const PsXml *element, const PsMjcfScope *scope)
{
    if (ps_xml_is(element, "geom")) {
        ps_mjcf_read_geom(walk->mjcf, element, scope, walk->weight);
    } else if (ps_xml_is(element, "joint") || ps_xml_is(element, "freejoint")) {
        read_joint(walk, element, scope);
    } else if (ps_xml_is(element, "site")) {
        ps_mjcf_read_site(walk->mjcf, element, scope);
    } else if (ps_xml_is(element, "camera")) {
        read_camera(walk->mjcf, element, scope);
    } else if (ps_xml_is(element, "inertial")) {
        walk->inertial = element;
        walk->inertial_frame = scope->frame;
    } else if (!ps_xml_is(element, "body") && !ps_xml_is(element, "light")) {
        ps_model_refuse(walk->mjcf->model, element, "this element is not supported");
    }
}

static void walk_children(Walk *walk, const PsXml *parent, const PsMjcfScope *scope)
{
    PsMjcf *mjcf = walk->mjcf;
    PS_EACH_CHILD (element, parent) {
        if (++mjcf->visits > (size_t)2 * PS_MOST_XML_ELEMENTS)
            ps_model_fail(mjcf->model, element,
                          "with its copies the model is over the limit of %d elements",
                          PS_MOST_XML_ELEMENTS);
        if (!ps_model_ok(mjcf->model))
            return;
        if (ps_xml_is(element, "frame"))
            walk_frame(walk, element, *scope);
        else if (ps_xml_is(element, "replicate"))
            walk_copies(walk, element, *scope);
        else if (!walk->seeks_bodies)
            read_part(walk, element, scope);
        else if (ps_xml_is(element, "body"))
            read_body(mjcf, element, scope);
    }
}

static void scale_to_total_mass(PsMjcf *mjcf)
{
    PsModel *model = mjcf->model;
    double total = 0, wanted = mjcf->compiler.total_mass;
    for (size_t i = 1; i < model->links.count; i++)
        total += model->links.items[i].mass.mass;
    for (size_t i = 1; wanted > 0 && total > 0 && i < model->links.count; i++) {
        PsMassProperties *mass = &model->links.items[i].mass;
        mass->mass *= wanted / total;
        mass->inertia = ps_mat3_scale(&mass->inertia, wanted / total);
    }
}

/* The robot's root, and not a table or a ball beside it: the top body with the most joints under
 * it. Of equals, a free one comes first. */
static uint32_t find_base(const PsModel *model)
{
    uint32_t best = 0, top = 0;
    size_t most = 0, score = 0;
    for (uint32_t i = 1; i < model->links.count; i++) {
        const PsLink *link = &model->links.items[i];
        if (link->parent == PS_WORLD_LINK) {
            top = i;
            score = 1 + link->is_free;
        }
        score += 2 * (size_t)link->joints.count;
        if (score > most && !model->links.items[top].is_kinematic) {
            most = score;
            best = top;
        }
    }
    return best;
}

void ps_mjcf_read_bodies(PsMjcf *mjcf)
{
    PsMjcfScope world = {.frame = ps_pose_identity(), .suffix = ""};
    ps_mjcf_declare(mjcf, PS_MJCF_BODY, mjcf->root, "world", PS_WORLD_LINK);
    for (int seeks_bodies = 0; seeks_bodies < 2; seeks_bodies++)
        PS_EACH_CHILD (section, mjcf->root)
            if (ps_xml_is(section, "worldbody"))
                walk_children(&(Walk){mjcf, .seeks_bodies = seeks_bodies}, section, &world);
    scale_to_total_mass(mjcf);
    mjcf->model->base = find_base(mjcf->model);
}
