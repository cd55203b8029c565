/* A <pair> makes two geoms collide, with parameters that are its own. A material belongs to a
 * shape, so one of the geoms gets a twin that has those parameters and meets only the other. */
#include "scene/import/mjcf/mjcf.h"

/* Above any that a file gives its geoms. */
enum { PAIR_PRIORITY = 1000, TWIN_PRIORITY };

typedef struct Pairs {
    PsMjcf *mjcf;
    uint32_t file_bits, used_bits; /* of contype and conaffinity; the second with those of pairs */
    uint32_t *own_bits;            /* by geom: the bit of contype that it got for its pairs */
} Pairs;

/* What a pair does not state comes from MuJoCo's defaults, and not from its geoms. */
static PsMjcfSurface read_parameters(const PsSpec *spec, const char *class_name)
{
    double friction[5] = {1, 1, 0.005, 0.0001, 0.0001};
    if (ps_spec_numbers(spec, "friction", friction, 1, 5) > 1 && friction[0] != friction[1])
        ps_model_refuse(spec->model, spec->element,
                        "friction that differs by direction is not supported");
    return (PsMjcfSurface){class_name,
                           {friction[0], friction[2], friction[3]},
                           ps_mjcf_read_give(spec, "solref", "solimp"),
                           .condim = ps_spec_integer(spec, "condim", 3)};
}

static bool rub_alike(const PsMjcfSurface *a, const PsMjcfSurface *b)
{
    static const int least_condims[] = {3, 4, 6};
    for (int k = 0; k < 3; k++)
        if ((a->condim >= least_condims[k] ? a->friction[k] : 0) !=
            (b->condim >= least_condims[k] ? b->friction[k] : 0))
            return false;
    return true;
}

static bool give_alike(const PsMjcfGive *a, const PsMjcfGive *b)
{
    bool is_same = a->is_stated == b->is_stated;
    for (int k = 0; k < 5; k++)
        is_same = is_same && a->solimp[k] == b->solimp[k] && a->solref[k % 2] == b->solref[k % 2];
    return is_same;
}

/* The frictions of two geoms that have no pair. */
static PsMjcfSurface mix_frictions(PsMjcfSurface a, const PsMjcfSurface *b)
{
    if (a.priority != b->priority)
        return a.priority > b->priority ? a : *b;
    for (int k = 0; k < 3; k++)
        a.friction[k] = ps_max(a.friction[k], b->friction[k]);
    a.condim = a.condim > b->condim ? a.condim : b->condim;
    return a;
}

/* For geoms that collide anyway, where a twin would add a second contact. */
static void impose(PsMjcf *mjcf, const PsXml *element, uint32_t a, uint32_t b, PsMjcfSurface stated)
{
    PsModel *model = mjcf->model;
    PsMjcfSurface *own = &mjcf->surfaces.items[b];
    PsMjcfSurface usual = mix_frictions(*own, &mjcf->surfaces.items[a]);
    bool is_usual = rub_alike(&stated, &usual);
    if (is_usual && !stated.give.is_stated)
        return;
    /* Feet that slide on each other must not lose their grip on the floor. */
    if (stated.condim == 1 && !model->links.items[model->shapes.items[a].link].is_static) {
        if (!is_usual)
            ps_model_warn(model, element,
                          "its geoms also collide by contype, so they keep their own friction");
        return;
    }
    if (!is_usual || !rub_alike(&stated, own))
        ps_model_warn(model, element,
                      "its geoms also collide by contype, so its friction applies to every contact "
                      "of the geom '%.80s'",
                      model->shapes.items[b].origin.name);
    *own = stated;
    own->priority = PAIR_PRIORITY;
}

/* Pairs with the same parameters share one. Null on failure. */
static PsLinkShape *twin_of(PsMjcf *mjcf, uint32_t geom, PsMjcfSurface stated)
{
    PsModel *model = mjcf->model;
    PsLinkShape twin = model->shapes.items[geom];
    for (uint32_t i = twin.twin; i; i = model->shapes.items[i].twin)
        if (rub_alike(&stated, &mjcf->surfaces.items[i]) &&
            give_alike(&stated.give, &mjcf->surfaces.items[i].give))
            return &model->shapes.items[i];
    twin.contype = twin.conaffinity = 0;
    twin.is_twin = twin.is_hidden = true;
    stated.priority = TWIN_PRIORITY;
    uint32_t place = (uint32_t)model->shapes.count;
    if (!ps_model_check(model, ps_array_push(&mjcf->surfaces, stated)) ||
        !ps_model_check(model, ps_array_push(&model->shapes, twin)))
        return NULL;
    model->shapes.items[geom].twin = place;
    return &model->shapes.items[place];
}

/* The first geom gets a bit of contype that is its alone, and the second's twin the same of
 * conaffinity. */
static void join(Pairs *pairs, const PsXml *element, uint32_t a, uint32_t b, PsMjcfSurface stated)
{
    PsModel *model = pairs->mjcf->model;
    uint32_t spare = ~pairs->used_bits & (pairs->used_bits + 1) & INT32_MAX;
    uint32_t bit = pairs->own_bits[a] ? pairs->own_bits[a] : spare;
    if (!bit) {
        ps_model_refuse(model, element, "the pairs need more than the 31 bits of contype");
        return;
    }
    pairs->used_bits |= pairs->own_bits[a] = bit;
    model->shapes.items[a].contype |= bit;
    for (uint32_t i = model->shapes.items[b].twin; i; i = model->shapes.items[i].twin)
        if (model->shapes.items[i].conaffinity & bit)
            return;
    PsLinkShape *twin = twin_of(pairs->mjcf, b, stated);
    if (twin)
        twin->conaffinity |= bit;
}

static void check_bodies(PsModel *model, const PsXml *element, uint32_t a, uint32_t b)
{
    const PsLink *links = model->links.items;
    uint32_t first = links[a].body, second = links[b].body;
    if (!links[first].is_static &&
        (ps_parent_body(model, first) == second || ps_parent_body(model, second) == first))
        ps_model_refuse(model, element, "a pair on a body and its parent is not supported");
    else if (ps_model_excludes(model, a, b))
        ps_model_refuse(model, element,
                        "a pair on bodies that exclude each other is not supported");
}

static void read_pair(Pairs *pairs, const PsXml *element)
{
    PsMjcf *mjcf = pairs->mjcf;
    PsModel *model = mjcf->model;
    PsSpec spec = ps_spec_of(mjcf, element, PS_MJCF_PAIR, 0);
    ps_spec_check(&spec, "geom1 geom2 condim friction solref solimp solreffriction margin gap");
    uint32_t a = ps_mjcf_find(mjcf, PS_MJCF_GEOM, element, "geom1");
    uint32_t b = ps_mjcf_find(mjcf, PS_MJCF_GEOM, element, "geom2");
    if (a >= PS_LEFT_OUT || b >= PS_LEFT_OUT || (mjcf->option.disabled & PS_NO_CONTACTS))
        return;
    const PsLinkShape *shapes = model->shapes.items;
    const PsLink *links = model->links.items;
    if (shapes[b].link == PS_WORLD_LINK ||
        (!links[shapes[a].link].is_static &&
         (links[shapes[b].link].is_static || pairs->own_bits[b]))) {
        uint32_t first = b;
        b = a;
        a = first;
    }
    if (links[shapes[a].link].body == links[shapes[b].link].body)
        return;
    check_bodies(model, element, shapes[a].link, shapes[b].link);
    PsMjcfSurface stated = read_parameters(&spec, mjcf->surfaces.items[b].class_name);
    uint32_t shared =
        (shapes[a].contype & shapes[b].conaffinity) | (shapes[b].contype & shapes[a].conaffinity);
    if (shared & pairs->file_bits)
        impose(mjcf, element, a, b, stated);
    else
        join(pairs, element, a, b, stated);
}

/* A geom that meets nothing else can do its twin's work. */
static void absorb_twin(PsMjcf *mjcf, size_t geom)
{
    PsLinkShape *shapes = mjcf->model->shapes.items, *own = &shapes[geom];
    if (!own->twin || own->contype || own->conaffinity)
        return;
    PsLinkShape *twin = &shapes[own->twin];
    mjcf->surfaces.items[geom] = mjcf->surfaces.items[own->twin];
    own->conaffinity = twin->conaffinity;
    own->twin = twin->twin;
    twin->conaffinity = 0;
}

void ps_mjcf_read_pairs(PsMjcf *mjcf)
{
    PsModel *model = mjcf->model;
    size_t geoms = model->shapes.count;
    Pairs pairs = {mjcf, .file_bits = 1,
                   .own_bits = ps_model_allocate(model, geoms, sizeof(uint32_t))};
    for (size_t i = 0; i < geoms; i++)
        pairs.file_bits |= model->shapes.items[i].contype | model->shapes.items[i].conaffinity;
    pairs.used_bits = pairs.file_bits;
    PS_EACH_IN_SECTIONS (element, mjcf, "contact") {
        if (ps_xml_is(element, "pair"))
            read_pair(&pairs, element);
        else if (!ps_xml_is(element, "exclude"))
            ps_model_refuse(model, element, "this element is not supported");
    }
    for (size_t i = 0; i < geoms; i++)
        absorb_twin(mjcf, i);
}
