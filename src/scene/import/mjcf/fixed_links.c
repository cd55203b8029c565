/* Links that are fixed together become one body, but an <exclude> and a touch sensor mean the geoms
 * of one link. Where that matters, the link stays a body of its own. */
#include "scene/import/mjcf/mjcf.h"

/* Of all the geoms of a link. */
typedef struct Bits {
    uint32_t contype, conaffinity;
    bool collides; /* by those, or in a pair */
} Bits;

/* The links that would be one body make a group, which is known by its first link. */
typedef struct Member {
    Bits bits;
    uint32_t group, next_collider; /* the first link's list has all of the group that collide */
    uint32_t top;                  /* the link in the <worldbody> that it is under */
    bool is_static, is_mocap, stands_alone, has_colliders_below;
} Member;

typedef struct Groups {
    PsMjcf *mjcf;
    Member *members;
    PsNameTable exclusions; /* by pair_key */
} Groups;

static Bits bits_of(const PsModel *model, uint32_t link)
{
    PsLinkParts parts = model->links.items[link].shapes;
    Bits bits = {0};
    for (uint32_t i = parts.first; i < parts.first + parts.count; i++) {
        bits.contype |= model->shapes.items[i].contype;
        bits.conaffinity |= model->shapes.items[i].conaffinity;
        bits.collides |= ps_shape_collides(&model->shapes.items[i]);
    }
    return bits;
}

static bool meet(Bits a, Bits b)
{
    return (a.contype & b.conaffinity) || (b.contype & a.conaffinity);
}

static void find_groups(const PsModel *model, Member *members)
{
    members[PS_WORLD_LINK] = (Member){bits_of(model, PS_WORLD_LINK), .is_static = true};
    for (uint32_t i = 1; i < model->links.count; i++) {
        const PsLink *link = &model->links.items[i];
        const Member *parent = &members[link->parent];
        bool is_top = link->parent == PS_WORLD_LINK, is_fixed = ps_link_is_fixed(link);
        members[i] =
            (Member){bits_of(model, i), .group = is_fixed && !is_top ? parent->group : i,
                     .top = is_top ? i : parent->top, .is_static = is_fixed && parent->is_static,
                     .is_mocap = link->is_kinematic || (is_fixed && parent->is_mocap)};
        Member *first = &members[members[i].group];
        if (members[i].group != i && members[i].bits.collides) {
            members[i].next_collider = first->next_collider;
            first->next_collider = i;
        }
    }
}

static bool shares_its_body(const Member *members, uint32_t link)
{
    uint32_t first = members[link].group;
    if (first == link)
        return members[first].next_collider != 0;
    return members[first].bits.collides || members[first].next_collider != link ||
           members[link].next_collider != 0;
}

/* The base may yet be freed, and a mocap body be moved: what is fixed to those must go along. */
static void single_out(Groups *groups, const PsXml *element, uint32_t link)
{
    PsModel *model = groups->mjcf->model;
    Member *own = &groups->members[link];
    if (!shares_its_body(groups->members, link))
        return;
    if (own->is_mocap || (own->is_static && own->top == model->base))
        ps_model_warn(model, element, "it also applies to the bodies that are fixed to '%.80s'",
                      model->links.items[link].origin.name ? model->links.items[link].origin.name
                                                           : "its own");
    else
        own->stands_alone = true;
}

static const char *pair_key(PsModel *model, uint32_t a, uint32_t b)
{
    return ps_model_format(model, "%u %u", a < b ? a : b, a < b ? b : a);
}

static bool find_excluded(PsMjcf *mjcf, const PsXml *element, uint32_t links[2])
{
    if (!ps_xml_is(element, "exclude"))
        return false;
    links[0] = ps_mjcf_find(mjcf, PS_MJCF_BODY, element, "body1");
    links[1] = ps_mjcf_find(mjcf, PS_MJCF_BODY, element, "body2");
    return ps_model_ok(mjcf->model) &&
           meet(bits_of(mjcf->model, links[0]), bits_of(mjcf->model, links[1]));
}

/* Whether all links of two groups that could meet are excluded. */
static bool is_wholly_excluded(Groups *groups, uint32_t a, uint32_t b)
{
    const Member *members = groups->members;
    uint32_t i = a;
    do {
        uint32_t k = b;
        do {
            if (meet(members[i].bits, members[k].bits) &&
                ps_names_find(&groups->exclusions, pair_key(groups->mjcf->model, i, k)) == PS_NONE)
                return false;
        } while ((k = members[k].next_collider));
    } while ((i = members[i].next_collider));
    return true;
}

/* A body is taken to be clear of all of its parent, be that the fixed base. */
static bool hangs_from(const Groups *groups, uint32_t child, uint32_t parent)
{
    const PsMjcf *mjcf = groups->mjcf;
    const Member *own = &groups->members[parent];
    return groups->members[mjcf->model->links.items[child].parent].group == parent &&
           !(mjcf->option.disabled & PS_NO_PARENT_FILTER) &&
           (!own->is_static || own->top == mjcf->model->base);
}

static void weigh_exclusion(Groups *groups, const PsXml *element, const uint32_t links[2])
{
    PsModel *model = groups->mjcf->model;
    uint32_t a = groups->members[links[0]].group, b = groups->members[links[1]].group;
    if (a == b || hangs_from(groups, a, b) || hangs_from(groups, b, a))
        return;
    /* Many exclusions may be between the same two groups. */
    const char *key = ps_model_format(model, "groups %s", pair_key(model, a, b));
    uint32_t is_whole = ps_names_find(&groups->exclusions, key);
    if (is_whole == PS_NONE) {
        is_whole = is_wholly_excluded(groups, a, b);
        ps_model_check(model, ps_names_put(&groups->exclusions, key, is_whole));
    }
    for (int k = 0; k < 2 && !is_whole; k++)
        single_out(groups, element, links[k]);
}

static void weigh_exclusions(Groups *groups)
{
    PsMjcf *mjcf = groups->mjcf;
    uint32_t links[2];
    PS_EACH_IN_SECTIONS (element, mjcf, "contact")
        if (find_excluded(mjcf, element, links))
            ps_model_check(mjcf->model, ps_names_put(&groups->exclusions,
                                                     pair_key(mjcf->model, links[0], links[1]), 0));
    PS_EACH_IN_SECTIONS (element, mjcf, "contact")
        if (find_excluded(mjcf, element, links))
            weigh_exclusion(groups, element, links);
}

static void weigh_touch_sensors(Groups *groups)
{
    PsMjcf *mjcf = groups->mjcf;
    PS_EACH_IN_SECTIONS (element, mjcf, "sensor") {
        if (!ps_xml_is(element, "touch") || (mjcf->option.disabled & PS_NO_SENSORS))
            continue;
        uint32_t site = ps_mjcf_find(mjcf, PS_MJCF_SITE, element, "site");
        uint32_t link = site == PS_NONE ? PS_WORLD_LINK : mjcf->model->sites.items[site].link;
        if (groups->members[link].bits.collides)
            single_out(groups, element, link);
    }
}

static void part_from_parent(PsModel *model, uint32_t index, bool is_static)
{
    PsLink *link = &model->links.items[index];
    PsLinkJoint weld = {
        {link->origin.element, link->origin.name, NULL}, PS_LINK_WELD, .link = index};
    link->stays_apart = true;
    if (!is_static && ps_model_check(model, ps_array_push(&model->joints, weld)))
        link->joints = (PsLinkParts){(uint32_t)model->joints.count - 1, 1};
}

/* A link that stands alone is parted from its parent, and from the children that bring geoms. */
static void part_links(PsModel *model, Member *members)
{
    for (uint32_t i = (uint32_t)model->links.count; i-- > 1;) {
        Member *own = &members[i], *parent = &members[model->links.items[i].parent];
        if (own->group == i)
            continue;
        bool brings_geoms = own->bits.collides || own->has_colliders_below;
        if (own->stands_alone || (parent->stands_alone && brings_geoms))
            part_from_parent(model, i, own->is_static);
        else
            parent->has_colliders_below |= brings_geoms;
    }
}

void ps_mjcf_part_fixed_links(PsMjcf *mjcf)
{
    PsModel *model = mjcf->model;
    Groups groups = {mjcf, .members = ps_model_allocate(model, model->links.count, sizeof(Member))};
    if (!ps_model_ok(model))
        return;
    find_groups(model, groups.members);
    weigh_exclusions(&groups);
    weigh_touch_sensors(&groups);
    part_links(model, groups.members);
    ps_names_free(&groups.exclusions);
}

bool ps_mjcf_link_collides(const PsModel *model, uint32_t link)
{
    return bits_of(model, link).collides;
}

/* Once settled. */

static bool is_welded(const PsModel *model, uint32_t body)
{
    PsLinkParts joints = model->links.items[body].joints;
    return joints.count == 1 && model->joints.items[joints.first].kind == PS_LINK_WELD;
}

/* The body that MuJoCo would have merged this one into. */
static uint32_t weld_root(const PsModel *model, uint32_t body)
{
    while (is_welded(model, body))
        body = ps_parent_body(model, body);
    return body;
}

/* A link that is kept apart has the neighbours of the body that it is welded to. */
static void exclude_around_weld(PsModel *model, uint32_t welded)
{
    uint32_t root = weld_root(model, welded), above = weld_root(model, ps_parent_body(model, root));
    bool skips_parents = !model->all_parents_collide;
    for (uint32_t i = 1; i < model->links.count; i++) {
        if (model->links.items[i].body != i || model->links.items[i].is_static)
            continue;
        uint32_t own = weld_root(model, i);
        bool is_child = skips_parents && weld_root(model, ps_parent_body(model, own)) == root;
        if (own == root || (skips_parents && own == above) || is_child)
            ps_model_exclude(model, welded, i);
        if (is_child)
            ps_model_exclude(model, root, i);
    }
}

void ps_mjcf_write_exclusions(PsMjcf *mjcf)
{
    PsModel *model = mjcf->model;
    uint32_t links[2];
    PS_EACH_IN_SECTIONS (element, mjcf, "contact")
        if (find_excluded(mjcf, element, links))
            ps_model_exclude(model, links[0], links[1]);
    for (uint32_t i = 1; i < model->links.count && ps_model_ok(model); i++)
        if (is_welded(model, i))
            exclude_around_weld(model, i);
}
