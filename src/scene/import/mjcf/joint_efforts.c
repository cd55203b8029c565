/* MuJoCo sums on each joint all that actuators exert there, also through tendons and sites, and
 * gravcomp if the joint asks for it. A scene's joint knows only its own actuators. This finds the
 * joints for which that differs. */
#include "scene/import/mjcf/mjcf.h"

/* The joints between two links. */
static void mark_between(PsModel *model, uint32_t a, uint32_t b)
{
    while (a != b) {
        uint32_t *deeper = a > b ? &a : &b;
        const PsLink *link = &model->links.items[*deeper];
        for (uint32_t k = 0; k < link->joints.count; k++)
            model->joints.items[link->joints.first + k].indirect_effort = INFINITY;
        *deeper = link->parent;
    }
}

void ps_mjcf_note_site_drive(PsMjcf *mjcf, const PsSite *site)
{
    mark_between(mjcf->model, site->link, PS_WORLD_LINK);
}

void ps_mjcf_note_tendon_drive(PsMjcf *mjcf, const PsXml *tendon, double most_force)
{
    PsModel *model = mjcf->model;
    uint32_t last = PS_NONE;
    PS_EACH_CHILD (element, tendon) {
        if (ps_xml_is(tendon, "fixed")) {
            PsLinkJoint *joint = ps_mjcf_find_axis(mjcf, element, "joint");
            double weight = fabs(ps_attribute_number(model, element, "coef", 0));
            if (joint && weight > 0)
                joint->indirect_effort += weight * most_force;
            continue;
        }
        uint32_t site = ps_xml_is(element, "pulley")
                            ? PS_NONE
                            : ps_mjcf_find(mjcf, PS_MJCF_SITE, element, "site");
        if (site != PS_NONE && last != PS_NONE)
            mark_between(model, model->sites.items[last].link, model->sites.items[site].link);
        last = site;
    }
}

void ps_mjcf_check_joint_efforts(PsMjcf *mjcf)
{
    PsModel *model = mjcf->model;
    bool *is_lifted = ps_model_allocate(model, model->links.count, sizeof *is_lifted);
    if (!ps_model_ok(model))
        return;
    for (size_t i = model->links.count; i-- > 1;) {
        const PsLink *link = &model->links.items[i];
        is_lifted[i] |= link->gravity_scale != 1 && link->mass.mass > 0;
        is_lifted[link->parent] |= is_lifted[i];
    }
    for (size_t i = 0; i < model->joints.count; i++) {
        PsLinkJoint *joint = &model->joints.items[i];
        if (joint->counts_gravcomp && is_lifted[joint->link])
            joint->indirect_effort = INFINITY;
        double room = joint->is_driven ? 0 : joint->effort_limit;
        if (joint->effort_limit > 0 && joint->indirect_effort > room)
            ps_model_warn(model, joint->origin.element,
                          "its actuatorfrcrange does not bound gravcomp, nor actuators on tendons "
                          "and sites");
    }
}
