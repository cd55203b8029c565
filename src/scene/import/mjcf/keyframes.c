/* Keyframes. Their lists of numbers follow the order of the bodies and the actuators. */
#include "scene/import/mjcf/mjcf.h"

/* m and rad: a body's inertia is this near to its frame where aligning them changes nothing. */
static const double ALIGNED = 1e-6;

/* One of a key's lists, which may be absent. */
typedef struct Numbers {
    const char *name;
    double *items;
    size_t count, used;
} Numbers;

typedef struct Key {
    PsMjcf *mjcf;
    PsNode *map;
    Numbers positions, speeds, controls, activations, mocap_positions, mocap_turns;
} Key;

/* Null if the list has no more. */
static const double *take(Numbers *numbers, size_t count)
{
    numbers->used += count;
    return numbers->used <= numbers->count ? numbers->items + numbers->used - count : NULL;
}

static PsNode *put_entry(Key *key, const char *section, const char *name)
{
    PsModel *model = key->mjcf->model;
    return ps_put_map(model, ps_open_map(model, key->map, section), name);
}

static PsQuat turn_of(const double *n)
{
    PsQuat turn = ps_quat(n[1], n[2], n[3], n[0]);
    return ps_quat_dot(turn, turn) > 1e-30 ? ps_quat_normalize(turn) : ps_quat_identity();
}

static PsVec3 vector_of(const double *n)
{
    return n ? ps_vec3(n[0], n[1], n[2]) : ps_vec3(0, 0, 0);
}

/* A free joint's speeds are the velocity of the body's frame, and its spin in that frame. */
static void put_root(Key *key, uint32_t index, const double *position, const double *turn,
                     const double *speeds)
{
    PsModel *model = key->mjcf->model;
    const PsLink *link = &model->links.items[index];
    if (!position && !turn && !speeds)
        return;
    bool is_plain = ps_length(link->mass.center) < ALIGNED &&
                    ps_length(ps_quat_to_rotation(link->inertia_axes)) < ALIGNED;
    if (link->is_aligned && !is_plain)
        ps_model_warn(model, link->origin.element,
                      "align is passed over, so a key gives the pose and speed of its own frame, "
                      "and not of its inertia's");
    PsNode *start = ps_put_map(model, put_entry(key, "bodies", link->origin.scene_name), "start");
    PsQuat orientation = turn ? turn_of(turn) : link->pose.orientation;
    ps_put_vector(model, start, "position", position ? vector_of(position) : link->pose.position);
    ps_put_row(model, start, "orientation", orientation.at, 4);
    PsVec3 spin = ps_rotate(orientation, vector_of(speeds ? speeds + 3 : NULL));
    if (!ps_is_zero(vector_of(speeds)))
        ps_put_vector(model, start, "velocity", vector_of(speeds));
    if (!ps_is_zero(spin))
        ps_put_vector(model, start, "angular_velocity", spin);
}

static void put_joint(Key *key, const PsLinkJoint *joint)
{
    PsModel *model = key->mjcf->model;
    bool is_ball = joint->kind == PS_LINK_BALL;
    const double *position = take(&key->positions, is_ball ? 4 : 1);
    const double *speed = take(&key->speeds, is_ball ? 3 : 1);
    if (!position && !speed)
        return;
    PsNode *map = put_entry(key, "joints", joint->origin.scene_name);
    if (position && is_ball)
        ps_put_row(model, map, "start_orientation", turn_of(position).at, 4);
    else if (position)
        ps_put_number(model, map, "start", *position);
    if (speed && is_ball && !ps_is_zero(vector_of(speed)))
        ps_put_vector(model, map, "start_spin", vector_of(speed));
    else if (speed && !is_ball)
        ps_put_unless(model, map, "start_speed", *speed, 0);
}

static void put_links(Key *key)
{
    const PsModel *model = key->mjcf->model;
    for (uint32_t i = 1; i < model->links.count; i++) {
        const PsLink *link = &model->links.items[i];
        if (link->is_kinematic)
            put_root(key, i, take(&key->mocap_positions, 3), take(&key->mocap_turns, 4), NULL);
        if (link->is_free) {
            const double *pose = take(&key->positions, 7);
            put_root(key, i, pose, pose ? pose + 3 : NULL, take(&key->speeds, 6));
        }
        for (size_t k = 0; k < link->joints.count; k++)
            if (model->joints.items[link->joints.first + k].kind != PS_LINK_WELD)
                put_joint(key, &model->joints.items[link->joints.first + k]);
    }
}

static void put_actuators(Key *key)
{
    for (size_t i = 0; i < key->mjcf->actuators.count; i++) {
        const PsMjcfActuator *actuator = &key->mjcf->actuators.items[i];
        const double *control = take(&key->controls, 1);
        const double *activation = actuator->has_activation ? take(&key->activations, 1) : NULL;
        if (!actuator->target || (!control && !activation))
            continue;
        PsNode *map = put_entry(key, "actuators", actuator->name);
        if (control)
            ps_put_number(key->mjcf->model, map, "control", *control);
        if (activation)
            ps_put_number(key->mjcf->model, map, "activation", *activation);
    }
}

static void write_key(PsMjcf *mjcf, const PsXml *element, size_t place)
{
    PsModel *model = mjcf->model;
    const char *name = ps_xml_attribute(element, "name");
    PsSpec spec = ps_plain_spec(mjcf, element);
    ps_spec_check(&spec, "time qpos qvel ctrl act mpos mquat");
    ps_mjcf_declare(mjcf, PS_MJCF_KEY, element, name, place);
    model->place = ps_place_of(element);
    Key key = {mjcf,
               ps_put_map(model, ps_open_map(model, model->root, "keyframes"),
                          name && *name ? name : ps_model_format(model, "key%zu", place)),
               {.name = "qpos"},
               {.name = "qvel"},
               {.name = "ctrl"},
               {.name = "act"},
               {.name = "mpos"},
               {.name = "mquat"}};
    Numbers *lists[] = {&key.positions,   &key.speeds,          &key.controls,
                        &key.activations, &key.mocap_positions, &key.mocap_turns};
    for (size_t i = 0; i < PS_COUNT_OF(lists); i++)
        lists[i]->count = ps_attribute_list(model, element, lists[i]->name, &lists[i]->items);
    put_links(&key);
    put_actuators(&key);
    /* A robot's own key is shorter than a model that adds things after it, which keep their pose.
     */
    for (size_t i = 0; i < PS_COUNT_OF(lists); i++)
        if (lists[i]->count > lists[i]->used)
            ps_model_refuse(model, element, "%s has %zu numbers, but the model takes %zu",
                            lists[i]->name, lists[i]->count, lists[i]->used);
}

void ps_mjcf_write_keyframes(PsMjcf *mjcf)
{
    PsModel *model = mjcf->model;
    size_t place = 0;
    PS_EACH_IN_SECTIONS (element, mjcf, "keyframe") {
        if (place == PS_MOST_KEYFRAMES)
            ps_model_fail(model, element, "the model is over the limit of %d keyframes",
                          PS_MOST_KEYFRAMES);
        if (place == 0)
            ps_put_text(model, ps_open_map(model, model->root, "params"), "keyframe", "none");
        write_key(mjcf, element, place++);
    }
}
