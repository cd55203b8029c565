/* Equality constraints, as joints that close loops. */
#include "scene/import/mjcf/mjcf.h"

/* m and rad: a weld holds its bodies as they are made, so they must start this near its pose. */
static const double WELD_MISFIT = 1e-4;

typedef struct End {
    uint32_t link;
    PsPose pose; /* in the world */
} End;

static End read_end(PsMjcf *mjcf, const PsXml *element, const char *body, const char *site)
{
    const PsModel *model = mjcf->model;
    bool has_site = ps_xml_attribute(element, "site1") != NULL;
    uint32_t place = has_site ? ps_mjcf_find(mjcf, PS_MJCF_SITE, element, site)
                     : ps_xml_attribute(element, body)
                         ? ps_mjcf_find(mjcf, PS_MJCF_BODY, element, body)
                         : PS_WORLD_LINK;
    if (place == PS_NONE)
        return (End){PS_WORLD_LINK, ps_pose_identity()};
    if (!has_site)
        return (End){place, model->links.items[place].pose};
    const PsSite *own = &model->sites.items[place];
    return (End){own->link, ps_pose_compose(model->links.items[own->link].pose, own->pose)};
}

static PsNode *start_joint(PsMjcf *mjcf, const PsXml *element, const char *type)
{
    PsModel *model = mjcf->model;
    const char *name = ps_xml_attribute(element, "name");
    PsNode *map =
        ps_start_item(model, "joints", element,
                      ps_model_unique_name(model, name && *name ? name : NULL, "equality"));
    ps_put_text(model, map, "type", type);
    return map;
}

static bool fits(PsPose held, PsPose wanted)
{
    PsPose misfit = ps_pose_relative(wanted, held);
    return ps_length(misfit.position) < WELD_MISFIT &&
           ps_length(ps_quat_to_rotation(misfit.orientation)) < WELD_MISFIT;
}

/* A relpose without a quaternion means the pose that the bodies have. */
static bool weld_fits(const PsSpec *spec, const End ends[2], PsVec3 anchor)
{
    double n[7] = {0};
    ps_spec_numbers(spec, "relpose", n, 7, 7);
    PsQuat turn = ps_quat(n[4], n[5], n[6], n[3]);
    PsPose second = {ps_to_world(ends[1].pose, anchor), ends[1].pose.orientation};
    if (ps_spec_text(spec, "site1"))
        return fits(second, ends[0].pose);
    return ps_quat_dot(turn, turn) == 0 ||
           fits(ps_pose_relative(ends[0].pose, second),
                (PsPose){ps_vec3(n[0], n[1], n[2]), ps_quat_normalize(turn)});
}

static PsNode *write_link(PsMjcf *mjcf, const PsSpec *spec)
{
    PsModel *model = mjcf->model;
    const PsXml *element = spec->element;
    bool has_sites = ps_xml_attribute(element, "site1") != NULL;
    if (!has_sites)
        ps_attribute_required(model, element, "body1");
    End ends[2] = {read_end(mjcf, element, "body1", "site1"),
                   read_end(mjcf, element, "body2", "site2")};
    PsVec3 anchor = {0};
    ps_spec_numbers(spec, "anchor", anchor.at, 3, 3);
    bool is_weld = ps_xml_is(element, "weld"), turns = ps_spec_number(spec, "torquescale", 1) == 0;
    if (is_weld && !weld_fits(spec, ends, anchor)) {
        ps_model_refuse(model, element,
                        "a weld whose bodies do not start in its pose is not supported");
        return NULL;
    }
    uint32_t a = model->links.items[ends[0].link].body, b = model->links.items[ends[1].link].body;
    if (a == b)
        return NULL;
    PsNode *map = start_joint(mjcf, element, is_weld && !turns ? "fixed" : "ball");
    ps_put_pair(model, map, "bodies", ps_body_name(model, b), ps_body_name(model, a));
    if (has_sites && !is_weld) {
        PsNode *anchors = ps_put_list(model, map, "anchors");
        ps_put_vector(model, anchors, NULL, ends[1].pose.position);
        ps_put_vector(model, anchors, NULL, ends[0].pose.position);
    } else {
        ps_put_vector(model, map, "anchor", ps_to_world(ends[is_weld].pose, anchor));
    }
    /* A contact could only fight a rigid weld. */
    if (a != PS_WORLD_LINK && b != PS_WORLD_LINK && (!is_weld || turns))
        ps_put_text(model, map, "collide", "true");
    return map;
}

/* A sum of joints, held at one length. */
static PsNode *start_held_tendon(PsMjcf *mjcf, const PsXml *element, double length)
{
    PsModel *model = mjcf->model;
    const char *name = ps_xml_attribute(element, "name");
    if (name && ps_names_find(&mjcf->names[PS_MJCF_TENDON], name) != PS_NONE)
        name = ps_model_format(model, "%s_equality", name);
    PsNode *map = ps_start_item(model, "tendons", element,
                                name ? name : ps_model_unique_name(model, NULL, "equality"));
    ps_put_row(model, map, "limits", (double[]){length, length}, 2);
    return map;
}

/* y - y0 is a polynomial in x - x0, and a gear's is one in x. */
static PsNode *write_coupling(PsMjcf *mjcf, const PsSpec *spec, double terms[5])
{
    static const char *const keys[] = {"offset", "ratio", "quadratic", "cubic", "quartic"};
    PsModel *model = mjcf->model;
    const PsLinkJoint *y = ps_mjcf_find_axis(mjcf, spec->element, "joint1");
    if (y && !ps_spec_text(spec, "joint2")) {
        PsNode *map = start_held_tendon(mjcf, spec->element, y->reference + terms[0]);
        PsNode *term = ps_put_map(model, ps_put_list(model, map, "joints"), NULL);
        ps_put_text(model, term, "joint", y->origin.scene_name);
        ps_put_number(model, term, "weight", 1);
        return map;
    }
    const PsLinkJoint *x = y ? ps_mjcf_find_axis(mjcf, spec->element, "joint2") : NULL;
    if (!x)
        return NULL;
    for (int pass = 0; pass < 4; pass++)
        for (int k = 3; k >= pass; k--)
            terms[k] -= x->reference * terms[k + 1];
    terms[0] += y->reference;
    PsNode *map = start_joint(mjcf, spec->element, "gear");
    ps_put_pair(model, map, "joints", x->origin.scene_name, y->origin.scene_name);
    for (int k = 0; k < 5; k++)
        ps_put_unless(model, map, keys[k], terms[k], k == 1 ? NAN : 0);
    return map;
}

static PsNode *write_tendon_coupling(PsMjcf *mjcf, const PsSpec *spec, const double terms[5])
{
    PsModel *model = mjcf->model;
    bool is_alone = !ps_spec_text(spec, "tendon2");
    uint32_t first = ps_mjcf_find(mjcf, PS_MJCF_TENDON, spec->element, "tendon1");
    uint32_t second =
        is_alone ? first : ps_mjcf_find(mjcf, PS_MJCF_TENDON, spec->element, "tendon2");
    if (!ps_model_ok(model))
        return NULL;
    const PsMjcfTendon *y = &mjcf->tendons.items[first], *x = &mjcf->tendons.items[second];
    bool is_linear = is_alone || (terms[2] == 0 && terms[3] == 0 && terms[4] == 0);
    if (!y->node || !x->node || !is_linear || !ps_xml_is(y->element, x->element->tag)) {
        ps_model_refuse(model, spec->element,
                        "only a linear equality of two fixed or two spatial tendons is supported");
        return NULL;
    }
    double factor = is_alone ? 0 : -terms[1];
    PsNode *map = start_held_tendon(mjcf, spec->element, y->length + terms[0] + factor * x->length);
    ps_mjcf_put_course(mjcf, map, y->element, 1, (double[2]){0});
    if (factor != 0)
        ps_mjcf_put_course(mjcf, map, x->element, factor, (double[2]){0});
    return map;
}

static void write_equality(PsMjcf *mjcf, const PsXml *element)
{
    enum { CONNECT, WELD, JOINT, TENDON };
    int kind = ps_word_place(element->tag, "connect weld joint tendon");
    if (kind < 0) {
        ps_model_refuse(mjcf->model, element, "this kind of equality is not supported");
        return;
    }
    PsSpec spec = ps_spec_of(mjcf, element, PS_MJCF_EQUALITY, 0);
    ps_spec_check(&spec, "active solref solimp body1 body2 site1 site2 anchor relpose torquescale "
                         "joint1 joint2 tendon1 tendon2 polycoef");
    double terms[5] = {0, 1};
    ps_spec_numbers(&spec, "polycoef", terms, 1, 5);
    PsNode *map = kind == JOINT    ? write_coupling(mjcf, &spec, terms)
                  : kind == TENDON ? write_tendon_coupling(mjcf, &spec, terms)
                                   : write_link(mjcf, &spec);
    if (!map)
        return;
    ps_mjcf_check_rigid(mjcf, &spec, "solref", "solimp", kind >= JOINT);
    ps_put_text(mjcf->model, map, "solver_type", "direct");
    if (!ps_spec_flag(&spec, "active", true) || (mjcf->option.disabled & PS_NO_EQUALITIES))
        ps_put_text(mjcf->model, map, "enabled", "false");
}

void ps_mjcf_write_equalities(PsMjcf *mjcf)
{
    PS_EACH_IN_SECTIONS (element, mjcf, "equality")
        write_equality(mjcf, element);
}
