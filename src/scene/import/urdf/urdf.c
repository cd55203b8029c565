/* A URDF lists links and joints in any order; the joints make the tree. */
#include "scene/import/urdf/urdf.h"

#include <string.h>

#include "base/near_miss.h"

typedef enum JointType {
    REVOLUTE,
    CONTINUOUS,
    PRISMATIC,
    FIXED,
    FLOATING,
    PLANAR,
    SPHERICAL
} JointType;
static const char JOINT_TYPES[] = "revolute continuous prismatic fixed floating planar spherical";

/* A limit beyond this (m or rad, N or N m) is a way of writing that there is none. */
static const double NO_LIMIT = 1e15;

typedef struct Entry {
    const PsXml *link, *joint; /* the joint is the one to its parent */
    struct Entry *parent, *first_child, *last_child, *next;
    uint32_t number; /* in the model */
    bool is_read;
} Entry;

typedef struct Urdf {
    PsModel *model;
    PS_ARRAY(Entry) entries;
    PsNameTable link_names, joint_names; /* the second leads to the entry of the joint's child */
    PsUrdfColors colors;
} Urdf;

static void add_entry(Urdf *urdf, const PsXml *element, const char *name)
{
    PsModel *model = urdf->model;
    uint32_t other = ps_names_find(&urdf->link_names, name);
    if (other != PS_NONE)
        ps_model_fail(model, element, "the link of line %u has this name too",
                      urdf->entries.items[other].link->line);
    if (ps_model_check(model, ps_array_push(&urdf->entries, (Entry){.link = element})))
        ps_model_check(model,
                       ps_names_put(&urdf->link_names, name, (uint32_t)urdf->entries.count - 1));
}

static void list_links(Urdf *urdf, const PsXml *robot)
{
    PsModel *model = urdf->model;
    PS_EACH_CHILD (child, robot) {
        if (ps_xml_is(child, "material"))
            ps_urdf_note_color(model, &urdf->colors, child);
        else if (ps_word_place(child->tag, "loop_joint constraint deformable") >= 0)
            ps_model_refuse(model, child, "this extension of URDF is not supported");
        else if (ps_xml_is(child, "link"))
            add_entry(urdf, child, ps_attribute_required(model, child, "name"));
    }
    if (urdf->entries.count == 0)
        ps_model_fail(model, robot, "it has no <link>");
    for (size_t i = 0; i < urdf->entries.count; i++)
        PS_EACH_CHILD (child, urdf->entries.items[i].link)
            ps_urdf_note_color(model, &urdf->colors, ps_xml_child(child, "material"));
    /* Joints may name the world without a link for it. */
    if (ps_names_find(&urdf->link_names, "world") == PS_NONE)
        add_entry(urdf, NULL, "world");
}

static Entry *find_end(Urdf *urdf, const PsXml *joint, const char *side)
{
    PsModel *model = urdf->model;
    const PsXml *end = ps_xml_child(joint, side);
    if (!end) {
        ps_model_fail(model, joint, "it needs a <%s link=\"...\"/>", side);
        return NULL;
    }
    PsNearMiss miss = {.word = ps_attribute_required(model, end, "link")};
    uint32_t found = ps_names_find(&urdf->link_names, miss.word);
    if (found != PS_NONE)
        return &urdf->entries.items[found];
    for (size_t i = 0; ps_model_ok(model) && i < urdf->entries.count; i++)
        if (urdf->entries.items[i].link)
            ps_near_miss_offer(&miss, ps_xml_attribute(urdf->entries.items[i].link, "name"));
    ps_model_fail(model, end, "no link is named '%.80s'%s", miss.word,
                  miss.best ? ps_model_format(model, "; did you mean '%.80s'?", miss.best) : "");
    return NULL;
}

static Entry *world_entry(const Urdf *urdf)
{
    return &urdf->entries.items[ps_names_find(&urdf->link_names, "world")];
}

static void connect_joint(Urdf *urdf, const PsXml *joint)
{
    PsModel *model = urdf->model;
    const char *name = ps_attribute_required(model, joint, "name");
    Entry *parent = find_end(urdf, joint, "parent"), *child = find_end(urdf, joint, "child");
    if (!parent || !child)
        return;
    uint32_t other = ps_names_find(&urdf->joint_names, name);
    if (other != PS_NONE)
        ps_model_fail(model, joint, "the joint of line %u has this name too",
                      urdf->entries.items[other].joint->line);
    if (child->joint)
        ps_model_fail(model, joint,
                      "its child already hangs from the joint of line %u; a URDF is a tree",
                      child->joint->line);
    if (child == world_entry(urdf))
        ps_model_fail(model, joint, "the world cannot be a child");
    if (!ps_model_check(
            model, ps_names_put(&urdf->joint_names, name, (uint32_t)(child - urdf->entries.items))))
        return;
    child->joint = joint;
    child->parent = parent;
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = child;
    parent->last_child = child;
}

static double read_bound(PsModel *model, const PsXml *limit, const char *name)
{
    double bound = ps_attribute_number(model, limit, name, 0);
    return bound > 0 && bound < NO_LIMIT ? bound : 0;
}

static void read_limits(PsModel *model, const PsXml *limit, bool has_range, PsLinkJoint *joint)
{
    joint->effort_limit = read_bound(model, limit, "effort");
    joint->speed_limit = read_bound(model, limit, "velocity");
    if (!has_range || !(ps_xml_attribute(limit, "lower") || ps_xml_attribute(limit, "upper")))
        return;
    double lower = ps_attribute_number(model, limit, "lower", 0);
    double upper = ps_attribute_number(model, limit, "upper", 0);
    joint->limits[0] = lower < -NO_LIMIT ? -INFINITY : lower;
    joint->limits[1] = upper > NO_LIMIT ? INFINITY : upper;
    joint->is_limited = lower < upper && (isfinite(joint->limits[0]) || isfinite(joint->limits[1]));
    if (lower >= upper)
        ps_model_warn(model, limit,
                      "lower (%g) is not below upper (%g), so the joint has no limits", lower,
                      upper);
}

static void add_joint(PsModel *model, PsLinkJoint joint)
{
    if (ps_model_check(model, ps_array_push(&model->joints, joint)))
        model->links.items[joint.link].joints.count++;
}

/* Two slides across the axis, then a turn about it. */
static void add_planar_joint(PsModel *model, PsLinkJoint joint)
{
    PsQuat turn = ps_quat_between(ps_vec3(0, 0, 1), joint.axis);
    for (int k = 0; k < 2; k++) {
        PsLinkJoint slide = joint;
        slide.kind = PS_LINK_SLIDE;
        slide.axis = ps_rotate(turn, ps_vec3(k == 0, k == 1, 0));
        slide.origin.name = ps_model_format(model, "%s_%c", joint.origin.name, "xy"[k]);
        add_joint(model, slide);
    }
    add_joint(model, joint);
}

static void read_joint(PsModel *model, const PsXml *element, uint32_t link)
{
    ps_urdf_check_children(model, element,
                           "origin parent child axis limit dynamics mimic calibration "
                           "safety_controller joint_properties");
    ps_attribute_required(model, element, "type");
    JointType type = (JointType)ps_attribute_choice(model, element, "type", JOINT_TYPES, FIXED);
    model->links.items[link].is_free = type == FLOATING;
    if (type == FIXED || type == FLOATING)
        return;
    const PsXml *dynamics = ps_xml_child(element, "dynamics"),
                *axis = ps_xml_child(element, "axis");
    PsLinkJoint joint = {.origin = {element, ps_xml_attribute(element, "name")},
                         .kind = type == PRISMATIC   ? PS_LINK_SLIDE
                                 : type == SPHERICAL ? PS_LINK_BALL
                                                     : PS_LINK_HINGE,
                         .link = link,
                         .axis = ps_vec3(1, 0, 0),
                         .damping = ps_attribute_number(model, dynamics, "damping", 0),
                         .friction = ps_attribute_number(model, dynamics, "friction", 0)};
    ps_attribute_numbers(model, axis, "xyz", joint.axis.at, 3, 3);
    joint.axis = ps_normalize(joint.axis);
    if (ps_is_zero(joint.axis) && type != SPHERICAL)
        ps_model_fail(model, axis, "xyz is zero, so the joint has no direction");
    read_limits(model, ps_xml_child(element, "limit"), type == REVOLUTE || type == PRISMATIC,
                &joint);
    (type == PLANAR ? add_planar_joint : add_joint)(model, joint);
}

static void read_entry(Urdf *urdf, Entry *entry)
{
    PsModel *model = urdf->model;
    entry->is_read = true;
    if (entry != world_entry(urdf))
        entry->number = ps_model_add_link(
            model, (PsOrigin){entry->link, ps_xml_attribute(entry->link, "name"), NULL},
            entry->parent ? entry->parent->number : PS_WORLD_LINK,
            ps_urdf_origin(model, entry->joint));
    if (!ps_model_ok(model))
        return;
    if (entry->joint)
        read_joint(model, entry->joint, entry->number);
    if (entry->link)
        ps_urdf_read_link(model, &urdf->colors, entry->link, entry->number);
}

/* Depth first, without recursion: a chain may be very long. */
static void read_tree(Urdf *urdf, Entry *root)
{
    for (Entry *entry = root; entry && ps_model_ok(urdf->model);) {
        read_entry(urdf, entry);
        if (entry->first_child) {
            entry = entry->first_child;
            continue;
        }
        while (entry && !entry->next)
            entry = entry->parent;
        entry = entry ? entry->next : NULL;
    }
}

static void read_trees(Urdf *urdf)
{
    PsModel *model = urdf->model;
    read_tree(urdf, world_entry(urdf));
    for (size_t i = 0; i < urdf->entries.count; i++) {
        Entry *entry = &urdf->entries.items[i];
        if (entry->parent || entry->is_read)
            continue;
        if (model->links.count > 1)
            ps_model_warn(model, entry->link,
                          "no joint ties it to the rest, so it is fixed at the origin");
        read_tree(urdf, entry);
    }
    for (size_t i = 0; i < urdf->entries.count && ps_model_ok(model); i++)
        if (!urdf->entries.items[i].is_read)
            ps_model_fail(model, urdf->entries.items[i].joint,
                          "the joints above it go in a circle; a URDF is a tree");
    model->base = model->links.count > 1;
}

static bool body_collides(const PsModel *model, uint32_t body)
{
    const PsLink *links = model->links.items;
    for (uint32_t i = body; i; i = links[i].next_in_body)
        for (size_t k = 0; k < links[i].shapes.count; k++)
            if (ps_shape_collides(&model->shapes.items[links[i].shapes.first + k]))
                return true;
    return false;
}

/* Links with only bare links between them, as in a wrist of three joints, are neighbours too. */
static void exclude_neighbours(PsModel *model)
{
    const PsLink *links = model->links.items;
    uint32_t *nearest = ps_model_allocate(model, model->links.count, sizeof *nearest);
    for (uint32_t i = 1; nearest && i < model->links.count; i++) {
        if (links[i].body != i)
            continue;
        uint32_t parent = ps_parent_body(model, i), above = links[i].is_free ? 0 : nearest[parent];
        nearest[i] = body_collides(model, i) ? i : above;
        if (nearest[i] == i && above && above != parent)
            ps_model_exclude(model, i, above);
    }
}

static const PsLinkJoint *single_joint(const Urdf *urdf, uint32_t entry)
{
    const PsModel *model = urdf->model;
    PsLinkParts joints = model->links.items[urdf->entries.items[entry].number].joints;
    const PsLinkJoint *joint = joints.count == 1 ? &model->joints.items[joints.first] : NULL;
    return joint && joint->kind != PS_LINK_BALL ? joint : NULL;
}

static void write_mimic(Urdf *urdf, const PsLinkJoint *follower, const PsXml *mimic)
{
    PsModel *model = urdf->model;
    const char *name = ps_attribute_required(model, mimic, "joint");
    uint32_t entry = ps_names_find(&urdf->joint_names, name);
    const PsLinkJoint *leader = entry == PS_NONE ? NULL : single_joint(urdf, entry);
    if (!leader || leader == follower) {
        ps_model_refuse(model, mimic, "no other revolute or prismatic joint is named '%.80s'",
                        name);
        return;
    }
    const char *own = follower->origin.scene_name;
    PsNode *gear = ps_start_item(model, "joints", mimic, ps_model_unique_name(model, own, "mimic"));
    ps_put_text(model, gear, "type", "gear");
    ps_put_pair(model, gear, "joints", leader->origin.scene_name, own);
    ps_put_number(model, gear, "ratio", ps_attribute_number(model, mimic, "multiplier", 1));
    double offset = ps_attribute_number(model, mimic, "offset", 0);
    ps_put_unless(model, gear, "offset", offset, 0);
    ps_put_text(model, gear, "solver_type", "direct");
}

/* The hulls of real links often overlap at rest. The group is named for the base, so that two
 * robots in one scene still meet. */
static void offer_self_collision(PsModel *model)
{
    if (!model->base)
        return;
    const char *base = ps_body_name(model, model->base);
    ps_put_text(model, ps_open_map(model, model->root, "params"), "self_collision", "true");
    model->collision_group =
        ps_model_format(model, "$(if(self_collision, \"none\", \"%.*s_links\"))",
                        (int)strcspn(base, "\"\\()"), base);
}

static void write_scene(Urdf *urdf, const PsXml *robot)
{
    PsModel *model = urdf->model;
    exclude_neighbours(model);
    ps_model_write_head(model, robot, ps_xml_attribute(robot, "name"));
    if (ps_model_ok(model))
        offer_self_collision(model);
    ps_model_write_items(model);
    for (uint32_t i = 0; i < urdf->entries.count && ps_model_ok(model); i++) {
        const PsXml *mimic = ps_xml_child(urdf->entries.items[i].joint, "mimic");
        if (mimic && single_joint(urdf, i))
            write_mimic(urdf, single_joint(urdf, i), mimic);
    }
}

void ps_read_urdf(PsModel *model, const PsXml *robot)
{
    Urdf urdf = {.model = model};
    list_links(&urdf, robot);
    PS_EACH_CHILD (child, robot)
        if (ps_model_ok(model) && ps_xml_is(child, "joint"))
            connect_joint(&urdf, child);
    if (ps_model_ok(model))
        read_trees(&urdf);
    ps_model_settle(model);
    if (ps_model_ok(model))
        write_scene(&urdf, robot);
    ps_array_free(&urdf.entries);
    ps_array_free(&urdf.colors.palette);
    ps_names_free(&urdf.colors.names);
    ps_names_free(&urdf.link_names);
    ps_names_free(&urdf.joint_names);
}
