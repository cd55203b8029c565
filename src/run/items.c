#include "run/items.h"

#include <stdio.h>
#include <string.h>

#include "dynamics/forces.h"
#include "run/deformable_actions.h"
#include "scene/assignment.h"

enum { REPEAT_NAME_SIZE = 256 };

static PsStatus add_body(PsSimulation *simulation, const void *def, PsError *error)
{
    uint32_t index;
    return ps_world_add_body(simulation->world, def, &index, error);
}

static int read_body(const PsSimulation *simulation, uint32_t index, void *def)
{
    PsBodyDef *body = def;
    *body = ps_world_body_def(simulation->world, index);
    return (int)body->type;
}

static bool same_numbers(const double *a, const double *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

static bool same_pose(const PsPose *a, const PsPose *b)
{
    return same_numbers(a->position.at, b->position.at, 3) &&
           same_numbers(a->orientation.at, b->orientation.at, 4);
}

static bool same_form(const PsShapeDef *a, const PsShapeDef *b)
{
    const PsGeometry *first = &a->geometry, *second = &b->geometry;
    return first->type == second->type && first->radius == second->radius &&
           first->length == second->length && same_numbers(first->size.at, second->size.at, 3) &&
           same_numbers(first->normal.at, second->normal.at, 3) && same_pose(&a->pose, &b->pose) &&
           a->sensor == b->sensor;
}

/* Whether a reader of the frames alone would go on drawing the body rightly. */
static bool looks_the_same(const PsBodyDef *a, const PsBodyDef *b)
{
    if (a->type != b->type || a->shape_count != b->shape_count ||
        strcmp(a->color ? a->color : "", b->color ? b->color : "") != 0 ||
        (a->type == PS_STATIC && !same_pose(&a->pose, &b->pose)))
        return false;
    for (size_t i = 0; i < a->shape_count; i++)
        if (a->shapes != b->shapes && !same_form(&a->shapes[i], &b->shapes[i]))
            return false;
    return true;
}

static PsStatus change_body(PsSimulation *simulation, uint32_t index, const void *def,
                            PsError *error)
{
    PsWorld *world = simulation->world;
    PsBodyDef before = ps_world_body_def(world, index);
    bool is_news = !looks_the_same(&before, def);
    PS_TRY(ps_world_change_body(world, index, def, error));
    return is_news ? ps_world_raise(world, PS_EVENT_CHANGED, before.name, NULL) : PS_OK;
}

static PsStatus remove_body(PsSimulation *simulation, uint32_t index)
{
    return ps_world_remove_body(simulation->world, index);
}

static PsStatus add_joint(PsSimulation *simulation, const void *def, PsError *error)
{
    uint32_t index;
    return ps_world_add_joint(simulation->world, def, &index, error);
}

static int read_joint(const PsSimulation *simulation, uint32_t index, void *def)
{
    PsJointDef *joint = def;
    *joint = simulation->world->joints.items[index].def;
    return (int)joint->type;
}

static PsStatus change_joint(PsSimulation *simulation, uint32_t index, const void *def,
                             PsError *error)
{
    return ps_world_change_joint(simulation->world, index, def, error);
}

static PsStatus remove_joint(PsSimulation *simulation, uint32_t index)
{
    return ps_world_remove_joint(simulation->world, index);
}

static PsStatus add_force(PsSimulation *simulation, const void *def, PsError *error)
{
    uint32_t index;
    return ps_world_add_force(simulation->world, def, &index, error);
}

static int read_force(const PsSimulation *simulation, uint32_t index, void *def)
{
    PsForceDef *force = def;
    *force = ps_world_force_def(simulation->world, index);
    return (int)force->type;
}

static PsStatus change_force(PsSimulation *simulation, uint32_t index, const void *def,
                             PsError *error)
{
    return ps_world_change_force(simulation->world, index, def, error);
}

static PsStatus remove_force(PsSimulation *simulation, uint32_t index)
{
    return ps_world_remove_force(simulation->world, index);
}

static const PsItemActions kinds[] = {
    [PS_ITEM_BODY] = {add_body, read_body, change_body, remove_body},
    [PS_ITEM_JOINT] = {add_joint, read_joint, change_joint, remove_joint},
    [PS_ITEM_FORCE] = {add_force, read_force, change_force, remove_force},
    [PS_ITEM_DEFORMABLE] = {ps_add_deformable, ps_read_deformable, ps_change_deformable,
                            ps_remove_deformable},
    [PS_ITEM_PIN] = {ps_add_pin, ps_read_pin, ps_change_pin, ps_remove_tie},
    [PS_ITEM_STITCH] = {ps_add_stitch, ps_read_stitch, ps_change_stitch, ps_remove_tie},
};

const PsItemActions *ps_item_actions(PsItemKind kind)
{
    return &kinds[kind < PS_COUNT_OF(kinds) ? kind : PS_ITEM_NONE];
}

/* The name of the item's `repeat`th further copy. */
static void name_repeat(const PsSceneItem *item, uint32_t repeat, char name[REPEAT_NAME_SIZE])
{
    snprintf(name, REPEAT_NAME_SIZE, "%.*s_%llu", REPEAT_NAME_SIZE - 16, item->name, repeat + 1ULL);
}

/* An entry that fires again adds its unnamed items again, and they need names of their own. */
static PsStatus rename_repeat(PsSimulation *simulation, const PsSceneItem *item, void *def)
{
    size_t index = (size_t)(item - simulation->scene->items.items);
    if (index >= simulation->repeats.count)
        PS_TRY(ps_array_resize(&simulation->repeats, index + 1));
    char text[REPEAT_NAME_SIZE];
    do
        name_repeat(item, ++simulation->repeats.items[index], text);
    while (ps_scene_find(simulation->scene, text));
    const char *name = ps_world_intern(simulation->world, text);
    const PsKeyTable *table = item->section->key.table;
    for (size_t i = 0; i < table->count; i++)
        if (table->keys[i].type == &ps_name_type)
            memcpy((char *)def + table->keys[i].offset, &name, sizeof name);
    return name ? PS_OK : PS_NO_MEMORY;
}

PsStatus ps_item_add(PsSimulation *simulation, const PsSceneItem *item, PsError *error)
{
    const PsItemActions *actions = ps_item_actions(item->kind);
    if (!item->section) /* a part comes with its whole */
        return PS_OK;
    if (!item->added && !item->shares_def && item->late.count == 0)
        return actions->add(simulation, item->def, error);
    void *def = ps_simulation_copy_def(simulation, item->def, item->section->key.table->size);
    if (!def)
        return PS_NO_MEMORY;
    if (item->shares_def) {
        ((PsBodyDef *)def)->name = item->name;
        ((PsBodyDef *)def)->pose = item->pose;
    }
    if (item->added && item->unnamed &&
        ps_world_find(simulation->world, item->name).kind != PS_ITEM_NONE)
        PS_TRY(rename_repeat(simulation, item, def));
    PsLiveScope scope = ps_simulation_scope(simulation, PS_NONE);
    PS_TRY(ps_late_values_apply(item->late, &simulation->world->live, &scope, def, error));
    return actions->add(simulation, def, error);
}

PsStatus ps_item_require(const PsSimulation *simulation, const char *name, PsItem *item,
                         PsError *error)
{
    *item = ps_world_find(simulation->world, name);
    if (item->kind != PS_ITEM_NONE)
        return PS_OK;
    const PsSceneItem *origin = ps_scene_find(simulation->scene, name);
    return ps_fail(error, PS_BAD_INPUT, "'%s' is not in the world: it %s", name,
                   origin && origin->added                   ? "was removed, or is not added yet"
                   : origin && origin->kind == PS_ITEM_JOINT ? "was removed or has broken"
                                                             : "was removed");
}

typedef struct Search {
    const char *pattern;
    PsItemVisit *visit;
    const void *context;
} Search;

static PsStatus visit_if_matching(PsSimulation *simulation, const Search *search,
                                  const PsSceneItem *origin, const char *name, PsError *error)
{
    if (!ps_name_matches(search->pattern, name))
        return PS_OK;
    /* Of several items with one name, the first stands for all. */
    const PsSceneItem *first = ps_scene_find(simulation->scene, name);
    PsItem item = ps_world_find(simulation->world, name);
    if (item.kind == PS_ITEM_NONE || (first && first != origin))
        return PS_OK;
    return search->visit(simulation, origin, item, search->context, error);
}

PsStatus ps_items_visit(PsSimulation *simulation, const char *pattern, PsItemVisit *visit,
                        const void *context, PsError *error)
{
    const PsScene *scene = simulation->scene;
    const PsSceneItem *origin = ps_scene_find(scene, pattern);
    if (origin) {
        PsItem item;
        PS_TRY(ps_item_require(simulation, pattern, &item, error));
        return visit(simulation, origin, item, context, error);
    }
    Search search = {pattern, visit, context};
    for (size_t i = 0; i < scene->items.count; i++) {
        origin = &scene->items.items[i];
        PS_TRY(visit_if_matching(simulation, &search, origin, origin->name, error));
        for (uint32_t k = 0; i < simulation->repeats.count && k < simulation->repeats.items[i];
             k++) {
            char name[REPEAT_NAME_SIZE];
            name_repeat(origin, k + 1, name);
            PS_TRY(visit_if_matching(simulation, &search, origin, name, error));
        }
    }
    return PS_OK;
}
