/* Default classes, the attributes of an element under them, and names. */
#include <string.h>

#include "scene/import/mjcf/mjcf.h"

/* One element of a <default>. A class starts with the layers that its parent has so far. */
typedef struct PsMjcfLayer {
    const PsXml *element;
    const struct PsMjcfLayer *before;
    size_t count;
} Layer;

static const char *const KIND_NAMES[] = {"mesh",   "material", "joint",  "geom",         "site",
                                         "pair",   "equality", "tendon", "actuator",     "body",
                                         "camera", "hfield",   "key",    "default class"};

void ps_mjcf_declare(PsMjcf *mjcf, PsMjcfKind kind, const PsXml *element, const char *name,
                     size_t place)
{
    if (!name)
        return;
    if (ps_names_find(&mjcf->names[kind], name) != PS_NONE)
        ps_model_fail(mjcf->model, element, "another %s is named '%.80s'", KIND_NAMES[kind], name);
    ps_model_check(mjcf->model, ps_names_put(&mjcf->names[kind], name, (uint32_t)place));
}

uint32_t ps_mjcf_find(PsMjcf *mjcf, PsMjcfKind kind, const PsXml *element, const char *attribute)
{
    const char *name = ps_attribute_required(mjcf->model, element, attribute);
    uint32_t place = ps_names_find(&mjcf->names[kind], name);
    if (place == PS_NONE)
        ps_model_fail(mjcf->model, element, "no %s is named '%.80s'", KIND_NAMES[kind], name);
    return ps_model_ok(mjcf->model) ? place : PS_NONE;
}

PsLinkJoint *ps_mjcf_find_axis(PsMjcf *mjcf, const PsXml *element, const char *attribute)
{
    uint32_t place = ps_mjcf_find(mjcf, PS_MJCF_JOINT, element, attribute);
    if (place < PS_LEFT_OUT && mjcf->model->joints.items[place].kind <= PS_LINK_SLIDE)
        return &mjcf->model->joints.items[place];
    ps_model_refuse(mjcf->model, element, "on a ball or free joint this is not supported");
    return NULL;
}

const char *ps_mjcf_name(PsMjcf *mjcf, const PsXml *element, const PsMjcfScope *scope)
{
    const char *name = ps_xml_attribute(element, "name");
    if (!name || !*name)
        return NULL;
    return *scope->suffix ? ps_model_format(mjcf->model, "%.200s%s", name, scope->suffix) : name;
}

static void add_layer(PsMjcf *mjcf, uint32_t class, const PsXml *element)
{
    int kind = ps_word_place(element->tag, "mesh material joint geom site pair equality tendon");
    if (ps_word_place(element->tag, "general motor position velocity intvelocity damper cylinder "
                                    "muscle adhesion dcmotor pid orientation") >= 0)
        kind = PS_MJCF_ACTUATOR;
    if (kind < 0) {
        if (ps_word_place(element->tag, "default camera light") < 0)
            ps_model_refuse(mjcf->model, element, "a <default> has no such element");
        return;
    }
    const Layer **last = &mjcf->classes.items[class].last[kind];
    Layer *layer = ps_model_allocate(mjcf->model, 1, sizeof *layer);
    if (*last && (*last)->count == PS_MOST_DEFAULTS) {
        ps_model_fail(mjcf->model, element, "its defaults nest deeper than the limit of %d",
                      PS_MOST_DEFAULTS);
    } else if (layer) {
        *layer = (Layer){element, *last, *last ? (*last)->count + 1 : 1};
        *last = layer;
    }
}

static void read_class(PsMjcf *mjcf, uint32_t class, const PsXml *element)
{
    PS_EACH_CHILD (child, element)
        add_layer(mjcf, class, child);
    PS_EACH_CHILD (child, element) {
        if (!ps_xml_is(child, "default"))
            continue;
        PsMjcfClass inner = mjcf->classes.items[class];
        inner.name = ps_attribute_required(mjcf->model, child, "class");
        ps_mjcf_declare(mjcf, PS_MJCF_CLASS, child, inner.name, mjcf->classes.count);
        if (ps_model_check(mjcf->model, ps_array_push(&mjcf->classes, inner)))
            read_class(mjcf, (uint32_t)mjcf->classes.count - 1, child);
    }
}

void ps_mjcf_read_defaults(PsMjcf *mjcf)
{
    ps_mjcf_declare(mjcf, PS_MJCF_CLASS, mjcf->root, "main", 0);
    if (!ps_model_check(mjcf->model, ps_array_push(&mjcf->classes, (PsMjcfClass){.name = "main"})))
        return;
    PS_EACH_CHILD (section, mjcf->root) {
        if (!ps_xml_is(section, "default"))
            continue;
        /* Older files give the outermost class a name of their own. */
        const char *name = ps_xml_attribute(section, "class");
        if (name && ps_names_find(&mjcf->names[PS_MJCF_CLASS], name) != 0)
            ps_mjcf_declare(mjcf, PS_MJCF_CLASS, section, name, 0);
        read_class(mjcf, 0, section);
    }
}

uint32_t ps_mjcf_class(PsMjcf *mjcf, const PsXml *element, const char *attribute, uint32_t outer)
{
    if (!ps_xml_attribute(element, attribute))
        return outer;
    uint32_t class = ps_mjcf_find(mjcf, PS_MJCF_CLASS, element, attribute);
    return class == PS_NONE ? outer : class;
}

PsSpec ps_plain_spec(PsMjcf *mjcf, const PsXml *element)
{
    return (PsSpec){mjcf->model, element, "main", {element}, 1};
}

PsSpec ps_spec_of(PsMjcf *mjcf, const PsXml *element, PsMjcfKind kind, uint32_t outer_class)
{
    const PsMjcfClass *class =
        &mjcf->classes.items[ps_mjcf_class(mjcf, element, "class", outer_class)];
    const Layer *layer = class->last[kind];
    PsSpec spec = {mjcf->model, element, class->name, .count = layer ? layer->count + 1 : 1};
    spec.layers[spec.count - 1] = element;
    for (; layer; layer = layer->before)
        spec.layers[layer->count - 1] = layer->element;
    return spec;
}

void ps_spec_check(const PsSpec *spec, const char *known)
{
    for (size_t i = 0; i < spec->count; i++)
        for (const char *const *name = spec->layers[i]->attributes; *name; name += 2)
            if (ps_word_place(*name, known) < 0 &&
                ps_word_place(*name, "name class group user") < 0 && !strchr(*name, ':'))
                ps_model_refuse(spec->model, spec->layers[i],
                                "the attribute '%.40s' is not supported", *name);
}

const PsXml *ps_spec_giver(const PsSpec *spec, const char *name)
{
    for (size_t i = spec->count; i-- > 0;)
        if (ps_xml_attribute(spec->layers[i], name))
            return spec->layers[i];
    return NULL;
}

size_t ps_spec_numbers(const PsSpec *spec, const char *name, double *numbers, size_t least,
                       size_t most)
{
    size_t given = 0;
    for (size_t i = 0; i < spec->count; i++) {
        size_t count =
            ps_attribute_numbers(spec->model, spec->layers[i], name, numbers, least, most);
        given = count ? count : given;
    }
    return given;
}

double ps_spec_number(const PsSpec *spec, const char *name, double absent)
{
    return ps_attribute_number(spec->model, ps_spec_giver(spec, name), name, absent);
}

int ps_spec_integer(const PsSpec *spec, const char *name, int absent)
{
    double number = ps_spec_number(spec, name, absent);
    if (number == floor(number) && fabs(number) <= INT32_MAX)
        return (int)number;
    ps_model_fail(spec->model, ps_spec_giver(spec, name), "%s must be a whole number", name);
    return absent;
}

const char *ps_spec_text(const PsSpec *spec, const char *name)
{
    const char *text = ps_xml_attribute(ps_spec_giver(spec, name), name);
    return text && *text ? text : NULL;
}

int ps_spec_choice(const PsSpec *spec, const char *name, const char *words, int absent)
{
    return ps_attribute_choice(spec->model, ps_spec_giver(spec, name), name, words, absent);
}

bool ps_spec_flag(const PsSpec *spec, const char *name, bool absent)
{
    return ps_spec_choice(spec, name, "false true", absent);
}

void ps_spec_need_zeros(const PsSpec *spec, const char *name, size_t first)
{
    double numbers[10] = {0};
    ps_spec_numbers(spec, name, numbers, 1, PS_COUNT_OF(numbers));
    for (size_t i = first; i < PS_COUNT_OF(numbers); i++)
        if (numbers[i] != 0) {
            ps_model_refuse(spec->model, ps_spec_giver(spec, name), "%s=\"%.60s\" is not supported",
                            name, ps_spec_text(spec, name));
            return;
        }
}

double ps_spec_linear(const PsSpec *spec, const char *name, bool is_disabled)
{
    double coefficients[10] = {0};
    ps_spec_numbers(spec, name, coefficients, 1, PS_COUNT_OF(coefficients));
    ps_spec_need_zeros(spec, name, 1);
    return is_disabled ? 0 : coefficients[0];
}

bool ps_spec_range(const PsMjcf *mjcf, const PsSpec *spec, const char *flag, const char *name,
                   double range[2])
{
    enum { AUTO = 2 };
    range[0] = range[1] = 0;
    ps_spec_numbers(spec, name, range, 2, 2);
    int stated = ps_spec_choice(spec, flag, "false true auto", AUTO);
    bool applies = stated == AUTO ? mjcf->compiler.autolimits && range[0] < range[1] : stated;
    if (applies && !(range[0] < range[1]))
        ps_model_fail(spec->model, spec->element,
                      "%s is true, so it needs a %s whose first number is the lower", flag, name);
    return applies;
}

/* Orientations. */

PsQuat ps_mjcf_aim(PsVec3 direction)
{
    PsVec3 across = ps_vec3(-direction.y, direction.x, 0);
    double sine = ps_length(across);
    return ps_quat_from_axis_angle(sine > 1e-10 * fabs(direction.z) ? ps_scale(across, 1 / sine)
                                                                    : ps_vec3(1, 0, 0),
                                   ps_atan2(sine, direction.z));
}

/* A small letter is an axis that turns along, and a capital a fixed one. */
PsQuat ps_mjcf_from_euler(const PsMjcfCompiler *compiler, const double angles[3])
{
    PsQuat turn = ps_quat_identity();
    for (int k = 0; k < 3; k++) {
        char letter = compiler->euler_sequence[k];
        PsVec3 axis = {0};
        axis.at[(letter | 0x20) - 'x'] = 1;
        PsQuat step = ps_quat_from_axis_angle(axis, angles[k] * compiler->angle_unit);
        turn = letter >= 'x' ? ps_quat_multiply(turn, step) : ps_quat_multiply(step, turn);
    }
    return turn;
}

typedef enum Form { QUAT, AXISANGLE, EULER, XYAXES, ZAXIS, FORM_COUNT } Form;

/* False if the numbers give no orientation. */
static bool make_turn(const PsMjcfCompiler *compiler, Form form, const double *n, PsQuat *turn)
{
    PsVec3 first = ps_normalize(ps_vec3(n[0], n[1], n[2])), second = ps_vec3(n[3], n[4], n[5]);
    if (form == EULER) {
        *turn = ps_mjcf_from_euler(compiler, n);
        return true;
    }
    if (form == QUAT) {
        *turn = ps_quat(n[1], n[2], n[3], n[0]);
        return ps_quat_dot(*turn, *turn) > 1e-30;
    }
    second = ps_normalize(ps_add_scaled(second, first, -ps_dot(first, second)));
    if (ps_is_zero(first) || (form == XYAXES && ps_length(ps_cross(first, second)) < 0.5))
        return false;
    *turn = form == AXISANGLE ? ps_quat_from_axis_angle(first, n[3] * compiler->angle_unit)
            : form == XYAXES  ? ps_quat_from_axes(first, second, ps_cross(first, second))
                              : ps_mjcf_aim(first);
    return true;
}

PsPose ps_spec_pose(const PsMjcf *mjcf, const PsSpec *spec)
{
    static const struct {
        const char *name;
        size_t count;
    } forms[] = {{"quat", 4}, {"axisangle", 4}, {"euler", 3}, {"xyaxes", 6}, {"zaxis", 3}};
    PsPose pose = ps_pose_identity();
    ps_spec_numbers(spec, "pos", pose.position.at, 3, 3);
    /* MuJoCo keeps the other forms apart from `quat`, so one in a default beats a later `quat`. */
    bool has_other_form = false;
    for (size_t i = 0; i < spec->count; i++)
        for (int form = 0, found = 0; form < FORM_COUNT; form++) {
            const PsXml *layer = spec->layers[i];
            double numbers[6] = {0};
            PsQuat turn;
            if (!ps_attribute_numbers(spec->model, layer, forms[form].name, numbers,
                                      forms[form].count, forms[form].count))
                continue;
            if (found++)
                ps_model_fail(spec->model, layer, "it gives its orientation in two ways");
            if (!make_turn(&mjcf->compiler, (Form)form, numbers, &turn))
                ps_model_fail(spec->model, layer, "its %s gives no direction", forms[form].name);
            else if (form != QUAT || !has_other_form)
                pose.orientation = ps_quat_normalize(turn);
            has_other_form = has_other_form || form != QUAT;
        }
    return pose;
}
