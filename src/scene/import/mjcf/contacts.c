/* The materials that stand for MuJoCo's contact parameters. */
#include <string.h>

#include "base/number_text.h"
#include "scene/import/mjcf/mjcf.h"

/* A robot is taken to stand on its soft geoms of one class, up to this many. */
enum { MOST_FEET = 4 };

static const double STANDARD_GRAVITY = 9.81;

typedef struct Contacts {
    PsMjcf *mjcf;
    const PsMjcfSurface *floor;        /* the first of the world's that collides, or null */
    bool has_rolling;                  /* some geom asks for more than sliding friction */
    PsNameTable materials, uses, feet; /* by description, by class, and by class and tree */
    PS_ARRAY(const char *) names;
    uint32_t *tops; /* by link, as are the next two */
    double *tree_masses, *inverse_masses;
} Contacts;

/* Of a contact with the floor: the higher priority's, or else the mean. */
static PsMjcfGive mix_with_floor(const PsMjcfSurface *surface, const PsMjcfSurface *floor)
{
    if (!floor || floor->priority != surface->priority)
        return floor && floor->priority > surface->priority ? floor->give : surface->give;
    PsMjcfGive own = surface->give, other = floor->give;
    bool are_times = own.solref[0] > 0 && other.solref[0] > 0;
    for (int k = 0; k < 2; k++)
        own.solref[k] = are_times ? (own.solref[k] + other.solref[k]) / 2
                                  : ps_min(own.solref[k], other.solref[k]);
    for (int k = 0; k < 5; k++)
        own.solimp[k] = (own.solimp[k] + other.solimp[k]) / 2;
    own.is_stated |= other.is_stated;
    return own;
}

static const char *foot_key(const Contacts *contacts, size_t shape)
{
    const PsMjcf *mjcf = contacts->mjcf;
    return ps_model_format(mjcf->model, "%u %.80s",
                           contacts->tops[mjcf->model->shapes.items[shape].link],
                           mjcf->surfaces.items[shape].class_name);
}

static PsSoftness softness_of(Contacts *contacts, size_t shape)
{
    PsMjcf *mjcf = contacts->mjcf;
    uint32_t link = mjcf->model->shapes.items[shape].link;
    PsMjcfGive mixed = mix_with_floor(&mjcf->surfaces.items[shape], contacts->floor);
    double *inverse_mass = &contacts->inverse_masses[link];
    if (mixed.is_stated && *inverse_mass == 0)
        *inverse_mass = ps_mjcf_inverse_mass(mjcf, link);
    if (!mixed.is_stated || !(*inverse_mass > 0))
        return (PsSoftness){0};
    double feet = ps_min(ps_names_find(&contacts->feet, foot_key(contacts, shape)), MOST_FEET);
    double weight = STANDARD_GRAVITY * contacts->tree_masses[contacts->tops[link]] / feet;
    PsSoftness unit = ps_mjcf_softness(&mixed, mjcf->option.timestep, weight * *inverse_mass);
    return (PsSoftness){unit.stiffness / *inverse_mass, unit.damping / *inverse_mass};
}

/* Materials. */

/* The estimate is no better than three digits, and like links then share a material. */
static double rounded(double number)
{
    char text[PS_NUMBER_TEXT_SIZE];
    if (isfinite(number))
        ps_number_parse(text, ps_number_format(text, number, 3), &number);
    return number;
}

static uint32_t count_use(PsModel *model, PsNameTable *table, const char *key)
{
    uint32_t count = ps_names_find(table, key);
    count = count == PS_NONE ? 1 : count + 1;
    ps_model_check(model, ps_names_put(table, key, count));
    return count;
}

static const char *write_material(Contacts *contacts, size_t shape, PsSoftness soft)
{
    PsModel *model = contacts->mjcf->model;
    const PsMjcfSurface *surface = &contacts->mjcf->surfaces.items[shape];
    const char *stem = strstr(surface->class_name, "$(") ? "main" : surface->class_name;
    const char *name = stem;
    while (ps_model_ok(model) && ps_names_find(&contacts->uses, name) != PS_NONE)
        name = ps_model_format(model, "%.80s_%u", stem, count_use(model, &contacts->uses, stem));
    count_use(model, &contacts->uses, name);
    model->place = ps_place_of(model->shapes.items[shape].origin.element);
    PsNode *map = ps_put_map(model, ps_open_map(model, model->root, "materials"), name);
    ps_put_number(model, map, "friction", surface->friction[0]);
    if (contacts->has_rolling) {
        ps_put_number(model, map, "spinning_friction", surface->friction[1]);
        ps_put_number(model, map, "rolling_friction", surface->friction[2]);
    }
    ps_put_text(model, map, "friction_combine", "max");
    ps_put_unless(model, map, "condim", surface->condim, contacts->has_rolling ? 0 : 3);
    ps_put_unless(model, map, "priority", surface->priority, 0);
    ps_put_unless(model, map, "stiffness", soft.stiffness, 0);
    ps_put_unless(model, map, "damping", soft.stiffness > 0 ? soft.damping : 0, 0);
    return name;
}

static void give_material(Contacts *contacts, size_t shape)
{
    PsModel *model = contacts->mjcf->model;
    const PsMjcfSurface *own = &contacts->mjcf->surfaces.items[shape];
    PsSoftness soft = softness_of(contacts, shape);
    soft = (PsSoftness){rounded(soft.stiffness), rounded(soft.damping)};
    const char *description =
        ps_model_format(model, "%a %a %a %d %d %a %a", own->friction[0], own->friction[1],
                        own->friction[2], own->condim, own->priority, soft.stiffness, soft.damping);
    uint32_t found = ps_names_find(&contacts->materials, description);
    if (found == PS_NONE) {
        found = (uint32_t)contacts->names.count;
        const char *name = write_material(contacts, shape, soft);
        ps_model_check(model, ps_array_push(&contacts->names, name));
        ps_model_check(model, ps_names_put(&contacts->materials, description, found));
    }
    if (ps_model_ok(model))
        model->shapes.items[shape].material = contacts->names.items[found];
}

static void write_materials(Contacts *contacts)
{
    PsMjcf *mjcf = contacts->mjcf;
    PsModel *model = mjcf->model;
    for (uint32_t i = 1; i < model->links.count; i++) {
        const PsLink *link = &model->links.items[i];
        contacts->tops[i] = link->parent == PS_WORLD_LINK ? i : contacts->tops[link->parent];
        contacts->tree_masses[contacts->tops[i]] += link->is_static ? 0 : link->mass.mass;
    }
    for (size_t i = 0; i < model->shapes.count; i++) {
        PsLinkShape *shape = &model->shapes.items[i];
        shape->is_paired = false;
        if (!ps_shape_collides(shape))
            continue;
        if (!contacts->floor && shape->link == PS_WORLD_LINK)
            contacts->floor = &mjcf->surfaces.items[i];
        contacts->has_rolling |= mjcf->surfaces.items[i].condim > 3;
        if (!shape->is_twin)
            count_use(model, &contacts->feet, foot_key(contacts, i));
    }
    for (size_t i = 0; i < model->shapes.count && ps_model_ok(model); i++)
        if (ps_shape_collides(&model->shapes.items[i]))
            give_material(contacts, i);
}

void ps_mjcf_write_contacts(PsMjcf *mjcf)
{
    PsModel *model = mjcf->model;
    size_t links = model->links.count;
    Contacts contacts = {mjcf, .tops = ps_model_allocate(model, links, sizeof(uint32_t)),
                         .tree_masses = ps_model_allocate(model, links, sizeof(double)),
                         .inverse_masses = ps_model_allocate(model, links, sizeof(double))};
    ps_mjcf_write_exclusions(mjcf);
    ps_mjcf_read_pairs(mjcf);
    if (ps_model_ok(model))
        write_materials(&contacts);
    ps_names_free(&contacts.materials);
    ps_names_free(&contacts.uses);
    ps_names_free(&contacts.feet);
    ps_array_free(&contacts.names);
}
