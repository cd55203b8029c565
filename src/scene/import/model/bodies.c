/* From links to the scene's bodies: which are one, what they weigh and what they are called. */
#include <string.h>

#include "scene/import/model/model.h"

/* What stands in for a moment of inertia that is not positive, so that the body can be turned: that
 * of this radius of gyration (m), or this share of its largest moment. */
static const double LEAST_RADIUS = 1e-4, LEAST_SHARE = 1e-6;

/* kg: of a link that moves but has no mass, and carries none. */
static const double TOKEN_MASS = 1e-6;

static PsMat3 point_inertia(double mass, PsVec3 offset)
{
    double square = ps_length_squared(offset);
    PsMat3 inertia = ps_mat3_diagonal(ps_vec3(square, square, square));
    for (int k = 0; k < 3; k++)
        inertia.rows[k] = ps_add_scaled(inertia.rows[k], offset, -offset.at[k]);
    return ps_mat3_scale(&inertia, mass);
}

void ps_add_mass(PsMassProperties *total, const PsMassProperties *part, PsPose pose)
{
    PsMat3 turned = ps_mat3_rotate_tensor(pose.orientation, &part->inertia);
    total->inertia = ps_mat3_add(&total->inertia, &turned);
    if (part->mass == 0)
        return;
    double mass = total->mass + part->mass;
    PsVec3 apart = ps_subtract(ps_to_world(pose, part->center), total->center);
    PsMat3 shift = point_inertia(total->mass * part->mass / mass, apart);
    total->inertia = ps_mat3_add(&total->inertia, &shift);
    total->center = ps_add_scaled(total->center, apart, part->mass / mass);
    total->mass = mass;
}

uint32_t ps_parent_body(const PsModel *model, uint32_t link)
{
    return model->links.items[model->links.items[link].parent].body;
}

const char *ps_body_name(const PsModel *model, uint32_t link)
{
    return model->links.items[model->links.items[link].body].origin.scene_name;
}

PsPose ps_pose_in_body(const PsModel *model, uint32_t link, PsPose local)
{
    for (const PsLink *links = model->links.items; links[link].body != link;) {
        local = ps_pose_compose(links[link].local, local);
        link = links[link].parent;
    }
    return local;
}

bool ps_model_excludes(const PsModel *model, uint32_t link, uint32_t other)
{
    const PsLink *links = model->links.items;
    uint32_t a = links[link].body, b = links[other].body;
    const PsIndexArray *ignored = &links[a > b ? a : b].ignored;
    for (size_t i = 0; i < ignored->count; i++)
        if (ignored->items[i] == (a > b ? b : a))
            return true;
    return false;
}

void ps_model_exclude(PsModel *model, uint32_t link, uint32_t other)
{
    PsLink *links = model->links.items;
    uint32_t a = links[link].body, b = links[other].body;
    if (a != b && !ps_model_excludes(model, a, b))
        ps_model_check(model, ps_array_push(&links[a > b ? a : b].ignored, a > b ? b : a));
}

static void mend_inertia(PsModel *model, const PsXml *element, PsMassProperties *total)
{
    PsQuat axes;
    PsVec3 moments = ps_mat3_principal(&total->inertia, &axes);
    double largest = ps_max(moments.x, ps_max(moments.y, moments.z));
    if (ps_min(moments.x, ps_min(moments.y, moments.z)) > 1e-10 * largest && largest > 0)
        return;
    double least = ps_max(total->mass * LEAST_RADIUS * LEAST_RADIUS, LEAST_SHARE * largest);
    ps_model_warn(
        model, element,
        "no body has the principal inertias %g, %g and %g; those below %g are raised to it",
        moments.x, moments.y, moments.z, least);
    PsMat3 mended = ps_mat3_diagonal(ps_greater(moments, ps_vec3(least, least, least)));
    total->inertia = ps_mat3_rotate_tensor(axes, &mended);
}

PsMassProperties ps_summed_mass(const PsModel *model, uint32_t body)
{
    const PsLink *links = model->links.items;
    PsMassProperties total = {0};
    for (uint32_t i = body; i; i = links[i].next_in_body)
        ps_add_mass(&total, &links[i].mass,
                    i == body ? ps_pose_identity()
                              : ps_pose_relative(links[body].pose, links[i].pose));
    return total;
}

PsMassProperties ps_body_mass(PsModel *model, uint32_t body)
{
    const PsLink *links = model->links.items;
    PsMassProperties total = ps_summed_mass(model, body);
    if (total.mass == 0 && !links[body].carries_mass && !links[body].is_static) {
        ps_model_warn(model, links[body].origin.element,
                      "it can move, but has no mass and carries none; it is given %g kg",
                      TOKEN_MASS);
        double moment = TOKEN_MASS * 1e-3;
        return (PsMassProperties){TOKEN_MASS,
                                  .inertia = ps_mat3_diagonal(ps_vec3(moment, moment, moment))};
    }
    if (total.mass > 0)
        mend_inertia(model, links[body].origin.element, &total);
    return total;
}

static bool is_taken(const PsModel *model, const char *name)
{
    return ps_names_find(&model->scene_names, name) != PS_NONE;
}

const char *ps_model_unique_name(PsModel *model, const char *wanted, const char *kind)
{
    const char *stem = !wanted                   ? kind
                       : is_taken(model, wanted) ? ps_model_format(model, "%s_%s", wanted, kind)
                                                 : wanted;
    const char *name = stem;
    if (!wanted || is_taken(model, stem)) {
        /* Counting on from the last number of this stem keeps many such names linear. */
        uint32_t number = ps_names_find(&model->stems, stem);
        number = number != PS_NONE ? number : wanted ? 2 : 0;
        do
            name = ps_model_format(model, "%s%u", stem, number++);
        while (ps_model_ok(model) && is_taken(model, name));
        ps_model_check(model, ps_names_put(&model->stems, stem, number));
    }
    ps_model_check(model, ps_names_put(&model->scene_names, name, 0));
    return name;
}

static void name_part(PsModel *model, PsOrigin *origin, const char *kind, bool named_ones)
{
    if ((origin->name != NULL) != named_ones)
        return;
    if (origin->name && strstr(origin->name, "$("))
        ps_model_fail(model, origin->element, "expand the file's macros with xacro first");
    origin->scene_name = ps_model_unique_name(model, origin->name, kind);
}

/* Names from the file go before made-up ones, and bodies before the rest. */
static void name_items(PsModel *model)
{
    ps_model_check(model, ps_names_put(&model->scene_names, "world", 0));
    const PsLinkParts *scenery = &model->links.items[PS_WORLD_LINK].shapes;
    for (int named = 1; named >= 0; named--) {
        for (size_t i = 1; i < model->links.count; i++)
            name_part(model, &model->links.items[i].origin, "link", named);
        for (size_t i = 0; i < model->joints.count; i++)
            name_part(model, &model->joints.items[i].origin, "joint", named);
        for (size_t i = 0; i < scenery->count; i++)
            name_part(model, &model->shapes.items[scenery->first + i].origin, "geom", named);
        for (size_t i = 0; named && i < model->sites.count; i++)
            name_part(model, &model->sites.items[i].origin, "site", named);
    }
    for (size_t i = 0; i + 1 < model->joints.count; i++) {
        PsLinkJoint *joint = &model->joints.items[i];
        if (joint[1].link == joint->link)
            joint->carrier = ps_model_unique_name(model, joint->origin.scene_name, "link");
    }
}

static void settle_link(PsModel *model, uint32_t index)
{
    PsLink *links = model->links.items, *link = &links[index], *parent = &links[link->parent];
    bool is_fixed = ps_link_is_fixed(link);
    link->pose = ps_pose_compose(parent->pose, link->local);
    link->pose.orientation = ps_quat_normalize(link->pose.orientation);
    link->body =
        is_fixed && link->parent != PS_WORLD_LINK && !link->stays_apart ? parent->body : index;
    link->is_static = is_fixed && parent->is_static;
}

void ps_model_settle(PsModel *model)
{
    if (!ps_model_ok(model))
        return;
    PsLink *links = model->links.items;
    links[PS_WORLD_LINK].pose = ps_pose_identity();
    links[PS_WORLD_LINK].is_static = true;
    for (uint32_t i = 1; i < model->links.count; i++)
        settle_link(model, i);
    for (uint32_t i = (uint32_t)model->links.count; i-- > 1;) {
        PsLink *link = &links[i], *body = &links[link->body];
        if (!link->is_free)
            links[link->parent].carries_mass |= link->carries_mass || link->mass.mass > 0;
        if (link != body) {
            link->next_in_body = body->next_in_body;
            body->next_in_body = i;
        }
    }
    name_items(model);
}
