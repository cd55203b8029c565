/* The order in which a model is read, and its <compiler> and <option>. */
#include "scene/import/mjcf/mjcf.h"

#include <string.h>

static void read_compiler(PsMjcf *mjcf, const PsXml *element)
{
    PsMjcfCompiler *own = &mjcf->compiler;
    PsSpec spec = ps_plain_spec(mjcf, element);
    ps_spec_check(&spec,
                  "angle eulerseq coordinate meshdir assetdir texturedir strippath autolimits "
                  "inertiafromgeom inertiagrouprange boundmass boundinertia balanceinertia "
                  "settotalmass discardvisual fusestatic usethread fitaabb alignfree "
                  "saveinertial convexhull exactmeshinertia conflict");
    if (ps_spec_choice(&spec, "coordinate", "local global", 0))
        ps_model_fail(mjcf->model, element,
                      "global coordinates are not supported; save the model with MuJoCo 2.3.3");
    own->angle_unit =
        ps_spec_choice(&spec, "angle", "radian degree", own->angle_unit != 1) ? PS_PI / 180 : 1;
    const char *sequence = ps_spec_text(&spec, "eulerseq");
    if (sequence && (strlen(sequence) != 3 || strspn(sequence, "xyzXYZ") != 3))
        ps_model_fail(mjcf->model, element, "eulerseq takes three of the letters xyzXYZ");
    else if (sequence)
        own->euler_sequence = sequence;
    const char *folder =
        ps_spec_text(&spec, ps_spec_giver(&spec, "meshdir") ? "meshdir" : "assetdir");
    own->mesh_folder = folder ? folder : own->mesh_folder;
    own->strips_paths = ps_spec_flag(&spec, "strippath", own->strips_paths);
    own->fits_bounds = ps_spec_flag(&spec, "fitaabb", own->fits_bounds);
    own->has_exact_meshes = ps_spec_flag(&spec, "exactmeshinertia", own->has_exact_meshes);
    own->aligns_free_bodies = ps_spec_flag(&spec, "alignfree", own->aligns_free_bodies);
    own->autolimits = ps_spec_flag(&spec, "autolimits", own->autolimits);
    own->balances_inertia = ps_spec_flag(&spec, "balanceinertia", own->balances_inertia);
    own->discards_visuals = ps_spec_flag(&spec, "discardvisual", own->discards_visuals);
    own->inertia_from_geoms =
        ps_spec_choice(&spec, "inertiafromgeom", "false true auto", own->inertia_from_geoms);
    ps_spec_numbers(&spec, "inertiagrouprange", own->inertia_groups, 2, 2);
    own->least_mass = ps_spec_number(&spec, "boundmass", own->least_mass);
    own->least_inertia = ps_spec_number(&spec, "boundinertia", own->least_inertia);
    own->total_mass = ps_spec_number(&spec, "settotalmass", own->total_mass);
}

/* The flags that are not listed steer MuJoCo's own solver. */
static void read_flags(PsMjcf *mjcf, const PsXml *element)
{
    for (const char *const *name = element->attributes; *name; name += 2) {
        int bit = ps_word_place(*name, PS_MJCF_FLAGS);
        bool is_on = ps_attribute_choice(mjcf->model, element, *name, "disable enable", 1);
        if (bit >= 0)
            mjcf->option.disabled = (mjcf->option.disabled & ~(1U << bit)) | (unsigned)!is_on
                                                                                 << bit;
        else if (is_on && strcmp(*name, "override") == 0)
            ps_model_refuse(mjcf->model, element, "override is not supported");
    }
}

static void read_option(PsMjcf *mjcf, const PsXml *element)
{
    PsMjcfOption *own = &mjcf->option;
    PsSpec spec = ps_plain_spec(mjcf, element);
    ps_spec_check(&spec,
                  "collision timestep gravity wind magnetic density viscosity actuatorgroupdisable "
                  "integrator solver cone impratio jacobian iterations tolerance apirate "
                  "ls_iterations ls_tolerance noslip_iterations noslip_tolerance "
                  "ccd_iterations ccd_tolerance mpr_iterations mpr_tolerance sdf_iterations "
                  "sdf_initpoints sleep_tolerance o_margin o_solref o_solimp o_friction");
    own->element = element;
    own->has_only_pairs = ps_spec_choice(&spec, "collision", "all predefined", own->has_only_pairs);
    own->timestep = ps_spec_number(&spec, "timestep", own->timestep);
    own->density = ps_spec_number(&spec, "density", own->density);
    own->viscosity = ps_spec_number(&spec, "viscosity", own->viscosity);
    ps_spec_numbers(&spec, "gravity", own->gravity.at, 3, 3);
    ps_spec_numbers(&spec, "wind", own->wind.at, 3, 3);
    ps_spec_numbers(&spec, "magnetic", own->magnetic.at, 3, 3);
    double groups[31];
    size_t count = ps_spec_numbers(&spec, "actuatorgroupdisable", groups, 0, PS_COUNT_OF(groups));
    for (size_t i = 0; i < count; i++)
        own->disabled_groups |= groups[i] >= 0 && groups[i] < 32 ? 1U << (int)groups[i] : 0;
    PS_EACH_CHILD (child, element)
        read_flags(mjcf, child);
}

static void note_name(PsMjcf *mjcf, PsNameTable *table, const PsXml *element, const char *attribute)
{
    const char *name = ps_xml_attribute(element, attribute);
    if (name)
        ps_model_check(mjcf->model, ps_names_put(table, name, 0));
}

/* All that must be known before the bodies are read. */
static void read_settings(PsMjcf *mjcf)
{
    PS_EACH_CHILD (section, mjcf->root) {
        if (ps_xml_is(section, "compiler"))
            read_compiler(mjcf, section);
        else if (ps_xml_is(section, "option"))
            read_option(mjcf, section);
        else if (ps_word_place(section->tag,
                               "default asset worldbody contact tendon equality actuator "
                               "sensor keyframe size visual statistic custom extension "
                               "deformable") < 0)
            ps_model_refuse(mjcf->model, section, "MJCF has no such section");
    }
    /* Without both springs and dampers, MuJoCo has no fluid forces and no gravcomp either. */
    if ((mjcf->option.disabled & PS_NO_SPRINGS) && (mjcf->option.disabled & PS_NO_DAMPERS))
        mjcf->option.disabled |= PS_NO_PASSIVE_FORCES;
    PS_EACH_IN_SECTIONS (element, mjcf, "deformable")
        if (!ps_xml_is(element, "skin"))
            ps_model_refuse(mjcf->model, element, "this element is not supported");
    PS_EACH_IN_SECTIONS (element, mjcf, "sensor")
        if (ps_xml_is(element, "force") || ps_xml_is(element, "torque"))
            note_name(mjcf, &mjcf->gauged_sites, element, "site");
    PS_EACH_IN_SECTIONS (element, mjcf, "contact") {
        note_name(mjcf, &mjcf->paired_geoms, element, "geom1");
        note_name(mjcf, &mjcf->paired_geoms, element, "geom2");
    }
}

/* `springdamper` gives a time constant and a damping ratio. */
static void tune_springs(PsMjcf *mjcf)
{
    for (size_t i = 0; i < mjcf->spring_dampers.count && ps_model_ok(mjcf->model); i++) {
        PsSpringDamper tuning = mjcf->spring_dampers.items[i];
        PsLinkJoint *joint = &mjcf->model->joints.items[tuning.joint];
        double inertia = ps_mjcf_free_inertia(mjcf, tuning.joint),
               period = tuning.time * tuning.ratio;
        joint->stiffness = mjcf->option.disabled & PS_NO_SPRINGS ? 0 : inertia / (period * period);
        joint->damping = mjcf->option.disabled & PS_NO_DAMPERS ? 0 : 2 * inertia / tuning.time;
    }
}

static void tune_soft_limits(PsMjcf *mjcf)
{
    for (uint32_t i = 0; i < mjcf->model->joints.count && ps_model_ok(mjcf->model); i++) {
        PsLinkJoint *joint = &mjcf->model->joints.items[i];
        double inertia = joint->limit_stiffness > 0 ? ps_mjcf_free_inertia(mjcf, i) : 0;
        joint->limit_stiffness *= inertia;
        joint->limit_damping *= inertia;
    }
}

/* A scene's ball joint rubs about the axes that are the world's as it is made. */
static void check_ball_friction(PsModel *model, const PsLinkJoint *joint)
{
    if (joint->kind != PS_LINK_BALL || joint->friction == 0)
        return;
    PsMat3 axes = ps_mat3_from_quat(model->links.items[joint->link].pose.orientation);
    double sum = 0; /* 3 if each axis lies along one of the world's, and otherwise more */
    for (int k = 0; k < 9; k++)
        sum += fabs(axes.rows[k / 3].at[k % 3]);
    if (sum > 3.05)
        ps_model_warn(model, joint->origin.element,
                      "its frictionloss acts about the axes that are the world's in the file's "
                      "pose, and not about its body's own");
}

static void write_head(PsMjcf *mjcf)
{
    PsModel *model = mjcf->model;
    const PsMjcfOption *option = &mjcf->option;
    PsNode *world = ps_model_write_head(model, mjcf->root, ps_xml_attribute(mjcf->root, "model"));
    model->place = ps_place_of(option->element);
    ps_put_vector(model, world, "gravity",
                  option->disabled & PS_NO_GRAVITY ? ps_vec3(0, 0, 0) : option->gravity);
    ps_put_number(model, world, "timestep", option->timestep);
    ps_put_number(model, ps_open_map(model, model->root, "solver"), "substeps", 1);
}

/* Each link feels the fluid as a box of its own inertia, also where several make one body. */
static void write_fluid(PsMjcf *mjcf, uint32_t index)
{
    PsModel *model = mjcf->model;
    const PsMjcfOption *option = &mjcf->option;
    const PsLink *link = &model->links.items[index], *body = &model->links.items[link->body];
    if (!(link->mass.mass > 0) || body->is_static || body->is_kinematic)
        return;
    PsNode *map = ps_start_item(model, "forces", option->element, NULL);
    ps_put_text(model, map, "type", "fluid");
    ps_put_text(model, map, "body", body->origin.scene_name);
    ps_put_number(model, map, "density", option->density);
    ps_put_unless(model, map, "viscosity", option->viscosity, 0);
    if (!ps_is_zero(option->wind))
        ps_put_vector(model, map, "wind", option->wind);
    PsMat3 own = ps_mat3_rotate_tensor(ps_quat_inverse(link->inertia_axes), &link->mass.inertia);
    PsNode *box = ps_put_map(model, map, "box");
    ps_put_vector(
        model, box, "size",
        ps_inertia_box(link->mass.mass, ps_vec3(own.rows[0].x, own.rows[1].y, own.rows[2].z)));
    ps_put_pose(model, box,
                ps_pose_in_body(model, index, (PsPose){link->mass.center, link->inertia_axes}));
}

static void write_scene(PsMjcf *mjcf)
{
    PsModel *model = mjcf->model;
    const PsMjcfOption *option = &mjcf->option;
    model->static_parents_collide = true;
    model->all_parents_collide = option->disabled & PS_NO_PARENT_FILTER;
    tune_springs(mjcf);
    tune_soft_limits(mjcf);
    for (size_t i = 0; i < model->joints.count; i++)
        check_ball_friction(model, &model->joints.items[i]);
    write_head(mjcf);
    ps_mjcf_write_contacts(mjcf);
    ps_mjcf_write_free_damping(mjcf);
    ps_model_write_items(model);
    ps_mjcf_write_tendons(mjcf);
    ps_mjcf_write_equalities(mjcf);
    bool has_fluid = (option->density > 0 || option->viscosity > 0) &&
                     !(option->disabled & PS_NO_PASSIVE_FORCES);
    for (uint32_t i = 1; has_fluid && i < model->links.count; i++)
        write_fluid(mjcf, i);
    ps_mjcf_write_actuators(mjcf);
    ps_mjcf_write_sensors(mjcf);
    ps_mjcf_write_keyframes(mjcf);
}

static void free_mjcf(PsMjcf *mjcf)
{
    for (size_t i = 0; i < PS_MJCF_KIND_COUNT; i++)
        ps_names_free(&mjcf->names[i]);
    ps_names_free(&mjcf->gauged_sites);
    ps_names_free(&mjcf->paired_geoms);
    ps_array_free(&mjcf->classes);
    ps_array_free(&mjcf->meshes);
    ps_array_free(&mjcf->hfields);
    ps_array_free(&mjcf->colors);
    ps_array_free(&mjcf->surfaces);
    ps_array_free(&mjcf->cameras);
    ps_array_free(&mjcf->tendons);
    ps_array_free(&mjcf->actuators);
    ps_array_free(&mjcf->spring_dampers);
}

void ps_read_mjcf(PsModel *model, PsXml *root)
{
    PsMjcf mjcf = {
        model, root,
        .compiler = {PS_PI / 180, "xyz", "", .autolimits = true, .inertia_from_geoms = 2,
                     .inertia_groups = {0, 5}},
        .option = {root, 0.002, .gravity = ps_vec3(0, 0, -9.81), .magnetic = ps_vec3(0, -0.5, 0)}};
    ps_mjcf_expand_includes(model, root);
    read_settings(&mjcf);
    ps_mjcf_read_defaults(&mjcf);
    ps_mjcf_read_assets(&mjcf);
    ps_mjcf_read_bodies(&mjcf);
    ps_mjcf_part_fixed_links(&mjcf);
    ps_model_settle(model);
    if (ps_model_ok(model))
        write_scene(&mjcf);
    free_mjcf(&mjcf);
}
