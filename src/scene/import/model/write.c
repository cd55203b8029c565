/* A settled model as the sections of a scene. */
#include <limits.h>
#include <string.h>

#include "files/folder.h"
#include "scene/import/model/model.h"

/* Of the largest entry of an inertia: less than this is what rounding left of a zero. */
static const double INERTIA_NOISE = 1e-13;

PsNode *ps_start_item(PsModel *model, const char *section, const PsXml *element, const char *name)
{
    model->place = ps_place_of(element);
    PsNode *item = ps_put_map(model, ps_open_list(model, model->root, section), NULL);
    if (name)
        ps_put_text(model, item, "name", name);
    return item;
}

/* A base that hangs from the world by joints has them unless it is told to be fixed or free. */
static bool is_jointed_base(const PsModel *model, uint32_t link)
{
    return link == model->base && model->links.items[link].joints.count > 0;
}

PsNode *ps_model_write_head(PsModel *model, const PsXml *root, const char *name)
{
    model->place = ps_place_of(root);
    model->root = ps_put_map(model, NULL, NULL);
    if (name && *name && !strstr(name, "$("))
        ps_put_text(model, model->root, "name", name);
    PsNode *parameters = ps_put_map(model, model->root, "params");
    ps_put_text(model, parameters, "base",
                is_jointed_base(model, model->base)       ? "jointed"
                : model->links.items[model->base].is_free ? "free"
                                                          : "fixed");
    PsNode *world = ps_put_map(model, model->root, "world");
    ps_put_text(model, world, "up", "z");
    ps_put_text(model, ps_put_map(model, model->root, "solver"), "type", "direct");
    return world;
}

/* Shapes. */

PsQuat ps_put_form(PsModel *model, PsNode *map, PsLinkShapeKind kind, PsVec3 half)
{
    static const char *const types[] = {"sphere", "capsule",   "cylinder",
                                        "box",    "ellipsoid", "plane"};
    ps_put_text(model, map, "type", types[kind]);
    if (kind == PS_LINK_PLANE)
        ps_put_vector(model, map, "normal", ps_vec3(0, 0, 1));
    else if (kind >= PS_LINK_BOX)
        ps_put_vector(model, map, "size", ps_scale(half, 2));
    else
        ps_put_number(model, map, "radius", half.x);
    if (kind != PS_LINK_CAPSULE && kind != PS_LINK_CYLINDER)
        return ps_quat_identity();
    ps_put_number(model, map, "length", 2 * half.z);
    return ps_quat(sqrt(0.5), 0, 0, sqrt(0.5)); /* a scene has them along y */
}

/* The loader takes a path from the folder of the file that names it. */
static void put_path(PsModel *model, PsNode *map, const char *path)
{
    size_t folder = (size_t)ps_folder_length(model->place.file);
    char whole[PATH_MAX];
    if (strncmp(path, model->place.file, folder) == 0 && path[folder] != '/')
        path += folder;
    else if (realpath(path, whole))
        path = whole;
    ps_put_text(model, map, "file", path);
}

static void put_mesh(PsModel *model, PsNode *map, const PsLinkShape *shape)
{
    const PsLinkMesh *mesh = &shape->mesh;
    ps_put_text(model, map, "type", ps_shape_collides(shape) || !mesh->path ? "convex" : "mesh");
    if (mesh->path)
        put_path(model, map, mesh->path);
    PsNode *points = mesh->path ? NULL : ps_put_list(model, map, "points");
    for (size_t i = 0; i < mesh->vertex_count; i++)
        ps_put_row(model, points, NULL, mesh->vertices + 3 * i, 3);
    if (mesh->scale.x == mesh->scale.y && mesh->scale.x == mesh->scale.z)
        ps_put_unless(model, map, "scale", mesh->scale.x, 1);
    else
        ps_put_row(model, map, "scale", mesh->scale.at, 3);
}

static void put_heights(PsModel *model, PsNode *map, const PsLinkShape *shape)
{
    const PsLinkHeights *heights = &shape->heights;
    ps_put_text(model, map, "type", "heightfield");
    ps_put_row(model, map, "size", ps_scale(shape->half, 2).at, 2);
    PsNode *rows = ps_put_list(model, map, "heights");
    for (size_t i = 0; i < heights->rows && ps_model_ok(model); i++)
        ps_put_row(model, rows, NULL, heights->values + i * heights->columns, heights->columns);
}

static void put_shape(PsModel *model, PsNode *body, const PsLinkShape *shape, PsPose pose,
                      bool is_hidden)
{
    if (is_hidden && !ps_shape_collides(shape))
        return;
    /* It collides as its hull, but is to be seen as it is. */
    if (!shape->is_hidden && shape->mesh.path && ps_shape_collides(shape)) {
        PsLinkShape look = *shape;
        look.contype = look.conaffinity = 0;
        put_shape(model, body, &look, pose, false);
        is_hidden = true;
    }
    PsNode *list = ps_open_list(model, body, "shapes");
    model->place = ps_place_of(shape->origin.element);
    PsNode *map = ps_put_map(model, list, NULL);
    if (shape->kind == PS_LINK_MESH)
        put_mesh(model, map, shape);
    else if (shape->kind == PS_LINK_HEIGHTS)
        put_heights(model, map, shape);
    else
        pose.orientation =
            ps_quat_multiply(pose.orientation, ps_put_form(model, map, shape->kind, shape->half));
    ps_put_pose(model, map, pose);
    if (ps_shape_collides(shape)) {
        if (shape->material)
            ps_put_text(model, map, "material", shape->material);
        ps_put_unless(model, map, "contype", shape->contype, 1);
        ps_put_unless(model, map, "conaffinity", shape->conaffinity, 1);
    } else {
        ps_put_text(model, map, "collision", "false");
    }
    if (is_hidden)
        ps_put_text(model, map, "visible", "false");
    else if (shape->color)
        ps_put_text(model, map, "color", shape->color);
}

static void put_shapes(PsModel *model, PsNode *map, uint32_t body)
{
    const PsLink *links = model->links.items;
    for (uint32_t i = body; i; i = links[i].next_in_body) {
        PsLinkParts parts = links[i].shapes;
        bool has_visible = false;
        for (size_t k = 0; k < parts.count; k++)
            has_visible = has_visible || !model->shapes.items[parts.first + k].is_hidden;
        for (size_t k = 0; k < parts.count; k++) {
            const PsLinkShape *shape = &model->shapes.items[parts.first + k];
            PsPose pose = ps_pose_in_body(model, i, shape->pose);
            put_shape(model, map, shape, pose,
                      shape->is_hidden && (has_visible || !ps_shape_collides(shape)));
            for (uint32_t twin = shape->twin; twin; twin = model->shapes.items[twin].twin)
                put_shape(model, map, &model->shapes.items[twin], pose, true);
        }
    }
}

/* Each shape of the world is a body, so that a floor can be named. */
static void put_scenery(PsModel *model)
{
    PsLinkParts parts = model->links.items[PS_WORLD_LINK].shapes;
    for (size_t k = 0; k < parts.count; k++) {
        const PsLinkShape *shape = &model->shapes.items[parts.first + k];
        if (shape->is_hidden && !ps_shape_collides(shape))
            continue;
        PsNode *map =
            ps_start_item(model, "bodies", shape->origin.element, shape->origin.scene_name);
        ps_put_text(model, map, "type", "static");
        ps_put_pose(model, map, shape->pose);
        put_shape(model, map, shape, ps_pose_identity(), false);
    }
}

/* Bodies. */

static void put_inertia(PsModel *model, PsNode *map, PsMat3 inertia)
{
    PsVec3 diagonal = ps_vec3(inertia.rows[0].x, inertia.rows[1].y, inertia.rows[2].z);
    double noise = INERTIA_NOISE * ps_length(diagonal);
    bool is_diagonal = true;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < row; column++) {
            double entry = inertia.rows[row].at[column];
            entry = fabs(entry) < noise ? 0 : entry;
            inertia.rows[row].at[column] = inertia.rows[column].at[row] = entry;
            is_diagonal = is_diagonal && entry == 0;
        }
    if (is_diagonal) {
        ps_put_row(model, map, "inertia", diagonal.at, 3);
        return;
    }
    PsNode *rows = ps_put_list(model, map, "inertia");
    for (int row = 0; row < 3; row++)
        ps_put_row(model, rows, NULL, inertia.rows[row].at, 3);
}

static double gravity_scale_of(PsModel *model, uint32_t body)
{
    const PsLink *links = model->links.items;
    double weight = 0, mass = 0;
    for (uint32_t i = body; i; i = links[i].next_in_body) {
        if (mass > 0 && links[i].mass.mass > 0 &&
            fabs(weight / mass - links[i].gravity_scale) > 1e-9)
            ps_model_refuse(
                model, links[i].origin.element,
                "a gravcomp other than that of the body it is fixed to is not supported");
        weight += links[i].gravity_scale * links[i].mass.mass;
        mass += links[i].mass.mass;
    }
    return mass > 0 ? weight / mass : 1;
}

static void put_mass(PsModel *model, PsNode *map, uint32_t body)
{
    const PsLink *link = &model->links.items[body];
    PsMassProperties mass = ps_body_mass(model, body);
    ps_put_number(model, map, "mass", mass.mass);
    if (mass.mass == 0)
        return;
    ps_put_vector(model, map, "center_of_mass", mass.center);
    put_inertia(model, map, mass.inertia);
    if (link->is_static)
        return;
    double moment = (mass.inertia.rows[0].x + mass.inertia.rows[1].y + mass.inertia.rows[2].z) / 3;
    ps_put_unless(model, map, "gravity_scale", gravity_scale_of(model, body), 1);
    ps_put_unless(model, map, "linear_damping", link->linear_damping / mass.mass, 0);
    ps_put_unless(model, map, "angular_damping", link->angular_damping / moment, 0);
}

static void put_ignored(PsModel *model, PsNode *map, const PsLink *link)
{
    if (link->ignored.count == 0 || !ps_node_find(map, "shapes"))
        return;
    PsNode *list = ps_put_list(model, ps_open_map(model, map, "collision"), "ignore");
    PsLinkParts scenery = model->links.items[PS_WORLD_LINK].shapes;
    for (size_t i = 0; i < link->ignored.count; i++) {
        uint32_t other = link->ignored.items[i];
        if (other != PS_WORLD_LINK)
            ps_put_text(model, list, NULL, ps_body_name(model, other));
        for (size_t k = 0; other == PS_WORLD_LINK && k < scenery.count; k++)
            if (ps_shape_collides(&model->shapes.items[scenery.first + k]))
                ps_put_text(model, list, NULL,
                            model->shapes.items[scenery.first + k].origin.scene_name);
    }
}

static bool collides_with_parent(const PsModel *model, uint32_t body)
{
    return model->all_parents_collide ||
           (model->static_parents_collide &&
            model->links.items[ps_parent_body(model, body)].is_static);
}

static void put_condition(PsModel *model, PsNode *map, uint32_t body)
{
    if (is_jointed_base(model, body))
        ps_put_text(model, map, "if", "base == \"jointed\"");
}

/* The massless bodies between the joints of one link. */
static void put_carriers(PsModel *model, uint32_t body)
{
    const PsLink *link = &model->links.items[body];
    for (size_t k = 0; k + 1 < link->joints.count; k++) {
        const PsLinkJoint *joint = &model->joints.items[link->joints.first + k];
        PsNode *map = ps_start_item(model, "bodies", joint->origin.element, joint->carrier);
        put_condition(model, map, body);
        ps_put_pose(model, map,
                    (PsPose){ps_to_world(link->pose, joint->anchor), link->pose.orientation});
        ps_put_number(model, map, "mass", 0);
    }
    if (link->joints.count > 1 && ps_parent_body(model, body) != PS_WORLD_LINK &&
        !collides_with_parent(model, body))
        ps_model_exclude(model, body, link->parent);
}

static void put_body(PsModel *model, uint32_t body)
{
    const PsLink *link = &model->links.items[body];
    put_carriers(model, body);
    PsNode *map = ps_start_item(model, "bodies", link->origin.element, link->origin.scene_name);
    if (is_jointed_base(model, body))
        ps_put_text(model, map, "type", "$(if(base == \"jointed\", \"dynamic\", base))");
    else if (body == model->base)
        ps_put_text(model, map, "type", "$(base)");
    else if (link->is_static || link->is_kinematic)
        ps_put_text(model, map, "type", link->is_static ? "static" : "kinematic");
    ps_put_pose(model, map, link->pose);
    if (body == model->base || !(link->is_static || link->is_kinematic))
        put_mass(model, map, body);
    put_shapes(model, map, body);
    model->place = ps_place_of(link->origin.element);
    if (model->collision_group && ps_node_find(map, "shapes"))
        ps_put_text(model, ps_open_map(model, map, "collision"), "group", model->collision_group);
    put_ignored(model, map, link);
}

static void put_node(PsModel *model, const PsOrigin *origin, uint32_t link, PsPose local)
{
    PsNode *map = ps_start_item(model, "nodes", origin->element, origin->scene_name);
    if (link != PS_WORLD_LINK)
        ps_put_text(model, map, "parent", ps_body_name(model, link));
    ps_put_pose(model, map, ps_pose_in_body(model, link, local));
}

/* Joints. */

static void put_axis_keys(PsModel *model, PsNode *map, const PsLinkJoint *joint)
{
    if (joint->is_limited)
        ps_put_row(model, map, "limits", joint->limits, 2);
    if (joint->limit_stiffness > 0) {
        PsNode *spring = ps_put_map(model, map, "limit_spring");
        ps_put_number(model, spring, "stiffness", joint->limit_stiffness);
        ps_put_number(model, spring, "damping", joint->limit_damping);
    }
    if (joint->stiffness != 0 || joint->damping != 0) {
        PsNode *spring = ps_put_map(model, map, "spring");
        ps_put_unless(model, spring, "stiffness", joint->stiffness, 0);
        ps_put_unless(model, spring, "damping", joint->damping, 0);
        ps_put_unless(model, spring, "rest", joint->stiffness != 0 ? joint->rest : 0, 0);
    }
    ps_put_unless(model, map, "friction", joint->friction, 0);
    ps_put_unless(model, map, "armature", joint->armature, 0);
}

static void put_ball_keys(PsModel *model, PsNode *map, const PsLinkJoint *joint)
{
    if (joint->is_limited && joint->limits[1] < PS_PI)
        ps_put_number(model, map, "turn_limit", joint->limits[1]);
    ps_put_unless(model, map, "stiffness", joint->stiffness, 0);
    ps_put_unless(model, map, "damping", joint->damping, 0);
    ps_put_unless(model, map, "friction", joint->friction, 0);
    ps_put_unless(model, map, "armature", joint->armature, 0);
}

static void put_joint(PsModel *model, PsLinkJoint *joint)
{
    static const char *const types[] = {"hinge", "slider", "ball", "fixed"};
    const PsLink *link = &model->links.items[joint->link];
    bool is_first = joint == &model->joints.items[link->joints.first];
    PsNode *map = ps_start_item(model, "joints", joint->origin.element, joint->origin.scene_name);
    joint->node = map;
    put_condition(model, map, joint->link);
    ps_put_text(model, map, "type", types[joint->kind]);
    ps_put_pair(model, map, "bodies",
                is_first ? ps_body_name(model, link->parent) : joint[-1].carrier,
                joint->carrier ? joint->carrier : link->origin.scene_name);
    ps_put_vector(model, map, "anchor", ps_to_world(link->pose, joint->anchor));
    if (joint->kind == PS_LINK_BALL) {
        put_ball_keys(model, map, joint);
    } else if (joint->kind != PS_LINK_WELD) {
        ps_put_vector(model, map, "axis", ps_rotate(link->pose.orientation, joint->axis));
        ps_put_unless(model, map, "initial_position", joint->reference, 0);
        put_axis_keys(model, map, joint);
        ps_put_unless(model, map, "effort_limit", joint->effort_limit, 0);
        ps_put_unless(model, map, "speed_limit", joint->speed_limit, 0);
    }
    uint32_t parent = ps_parent_body(model, joint->link);
    if (link->joints.count == 1 && parent != PS_WORLD_LINK &&
        collides_with_parent(model, joint->link))
        ps_put_text(model, map, "collide",
                    parent == model->base && !model->all_parents_collide ? "base != \"free\""
                                                                         : "true");
    ps_put_text(model, map, "solver_type", "direct");
}

void ps_model_write_items(PsModel *model)
{
    if (!ps_model_ok(model))
        return;
    const PsLink *links = model->links.items;
    put_scenery(model);
    for (uint32_t i = 1; i < model->links.count; i++)
        if (links[i].body == i)
            put_body(model, i);
    for (uint32_t i = 1; i < model->links.count; i++)
        if (links[i].body != i)
            put_node(model, &links[i].origin, i, ps_pose_identity());
    for (size_t i = 0; i < model->sites.count; i++) {
        const PsSite *site = &model->sites.items[i];
        if (site->origin.scene_name)
            put_node(model, &site->origin, site->link, site->pose);
    }
    for (size_t i = 0; i < model->joints.count; i++)
        put_joint(model, &model->joints.items[i]);
}
