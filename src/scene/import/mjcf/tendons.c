/* <fixed> and <spatial> tendons. */
#include "scene/import/mjcf/mjcf.h"

/* Where a site is with every joint at its spring's rest, or else as the file draws it. */
static PsVec3 site_position(const PsModel *model, const PsSite *site, bool at_rest)
{
    PsVec3 point = site->pose.position;
    for (uint32_t i = site->link; i != PS_WORLD_LINK; i = model->links.items[i].parent) {
        const PsLink *link = &model->links.items[i];
        for (uint32_t k = link->joints.count; at_rest && k-- > 0;) {
            const PsLinkJoint *joint = &model->joints.items[link->joints.first + k];
            PsVec3 move = ps_scale(joint->axis, joint->rest - joint->reference);
            if (joint->kind == PS_LINK_SLIDE)
                point = ps_add(point, move);
            else if (joint->kind == PS_LINK_HINGE)
                point = ps_to_world((PsPose){joint->anchor, ps_quat_from_rotation(move)},
                                    ps_subtract(point, joint->anchor));
        }
        point = ps_to_world(link->local, point);
    }
    return point;
}

/* The two lengths are those in the file's pose and at the springs' rest. */
static void put_path(PsMjcf *mjcf, PsNode *list, const PsXml *spatial, double factor,
                     double lengths[2])
{
    PsModel *model = mjcf->model;
    const PsSite *last = NULL;
    double weight = factor;
    PS_EACH_CHILD (element, spatial) {
        if (ps_xml_is(element, "pulley")) {
            double divisor = ps_attribute_number(model, element, "divisor", 0);
            if (!(divisor > 0))
                ps_model_fail(model, element, "it needs a divisor above 0");
            weight = factor / divisor;
            last = NULL;
            continue;
        }
        uint32_t place = ps_mjcf_find(mjcf, PS_MJCF_SITE, element, "site");
        if (place == PS_NONE)
            return;
        const PsSite *site = &model->sites.items[place];
        PsNode *map = ps_put_map(model, list, NULL);
        ps_put_text(model, map, "body", ps_body_name(model, site->link));
        ps_put_vector(model, map, "point", ps_pose_in_body(model, site->link, site->pose).position);
        if (list && list->count > 1)
            ps_put_unless(model, map, "weight", last ? weight : 0, 1);
        for (int k = 0; last && k < 2; k++)
            lengths[k] +=
                weight * ps_distance(site_position(model, last, k), site_position(model, site, k));
        last = site;
    }
}

static void put_terms(PsMjcf *mjcf, PsNode *list, const PsXml *fixed, double factor,
                      double lengths[2])
{
    PsModel *model = mjcf->model;
    PS_EACH_CHILD (element, fixed) {
        const PsLinkJoint *joint = ps_mjcf_find_axis(mjcf, element, "joint");
        ps_attribute_required(model, element, "coef");
        double weight = factor * ps_attribute_number(model, element, "coef", 0);
        if (!joint)
            continue;
        PsNode *map = ps_put_map(model, list, NULL);
        ps_put_text(model, map, "joint", joint->origin.scene_name);
        ps_put_number(model, map, "weight", weight);
        lengths[0] += weight * joint->reference;
        lengths[1] += weight * joint->rest;
    }
}

void ps_mjcf_put_course(PsMjcf *mjcf, PsNode *map, const PsXml *tendon, double factor,
                        double lengths[2])
{
    if (ps_xml_is(tendon, "fixed"))
        put_terms(mjcf, ps_open_list(mjcf->model, map, "joints"), tendon, factor, lengths);
    else
        put_path(mjcf, ps_open_list(mjcf->model, map, "path"), tendon, factor, lengths);
}

static void put_axis_keys(PsMjcf *mjcf, const PsSpec *spec, PsMjcfTendon *tendon, double rest)
{
    PsModel *model = mjcf->model;
    PsNode *map = tendon->node;
    unsigned disabled = mjcf->option.disabled;
    double stiffness = ps_spec_linear(spec, "stiffness", disabled & PS_NO_SPRINGS);
    double damping = ps_spec_linear(spec, "damping", disabled & PS_NO_DAMPERS);
    double slack[2] = {-1, -1}, unused[2];
    if (ps_spec_numbers(spec, "springlength", slack, 1, 2) == 1)
        slack[1] = slack[0];
    bool is_limited =
        ps_spec_range(mjcf, spec, "limited", "range", tendon->range) && !(disabled & PS_NO_LIMITS);
    if (is_limited) {
        ps_put_row(model, map, "limits", tendon->range, 2);
        ps_mjcf_check_margin(spec, tendon->range);
        ps_mjcf_check_rigid(mjcf, spec, "solreflimit", "solimplimit",
                            ps_xml_is(spec->element, "fixed"));
    }
    if (stiffness != 0 && slack[0] < slack[1] && is_limited) {
        ps_model_refuse(model, spec->element, "a range with two springlengths is not supported");
    } else if (stiffness != 0 && slack[0] < slack[1]) {
        ps_put_row(model, map, "limits", slack, 2);
        ps_put_number(model, ps_put_map(model, map, "limit_spring"), "stiffness", stiffness);
    } else if (stiffness != 0) {
        ps_put_number(model, ps_open_map(model, map, "spring"), "stiffness", stiffness);
        ps_put_number(model, ps_open_map(model, map, "spring"), "rest",
                      slack[0] == -1 ? rest : slack[0]);
    }
    if (damping != 0)
        ps_put_number(model, ps_open_map(model, map, "spring"), "damping", damping);
    ps_put_unless(model, map, "friction",
                  ps_spec_linear(spec, "frictionloss", disabled & PS_NO_FRICTION_LOSS), 0);
    ps_put_unless(model, map, "armature", ps_spec_number(spec, "armature", 0), 0);
    if (ps_spec_range(mjcf, spec, "actuatorfrclimited", "actuatorfrcrange", unused))
        ps_model_refuse(model, spec->element, "actuatorfrcrange on a tendon is not supported");
}

static void write_tendon(PsMjcf *mjcf, PsMjcfTendon *tendon)
{
    PsModel *model = mjcf->model;
    const PsXml *element = tendon->element, *wrap = ps_xml_child(element, "geom");
    if (ps_word_place(element->tag, "fixed spatial") < 0 || wrap) {
        ps_model_refuse(model, wrap ? wrap : element, "%s is not supported",
                        wrap ? "a tendon that wraps around a geom" : "this element");
        return;
    }
    PsSpec spec = ps_spec_of(mjcf, element, PS_MJCF_TENDON, 0);
    ps_spec_check(&spec,
                  "limited range stiffness damping springlength frictionloss armature margin "
                  "actuatorfrclimited actuatorfrcrange solreflimit solimplimit "
                  "solreffriction solimpfriction width material rgba");
    double lengths[2] = {0};
    tendon->node = ps_start_item(model, "tendons", element, tendon->name);
    ps_mjcf_put_course(mjcf, tendon->node, element, 1, lengths);
    tendon->length = lengths[0];
    put_axis_keys(mjcf, &spec, tendon, lengths[1]);
    ps_put_text(model, tendon->node, "solver_type", "direct");
}

void ps_mjcf_write_tendons(PsMjcf *mjcf)
{
    PS_EACH_IN_SECTIONS (element, mjcf, "tendon") {
        const char *name = ps_xml_attribute(element, "name");
        ps_mjcf_declare(mjcf, PS_MJCF_TENDON, element, name, mjcf->tendons.count);
        PsMjcfTendon tendon = {
            element,
            .name = name ? name : ps_model_format(mjcf->model, "tendon%zu", mjcf->tendons.count)};
        write_tendon(mjcf, &tendon);
        ps_model_check(mjcf->model, ps_array_push(&mjcf->tendons, tendon));
    }
}
