#include "simulation/simulation.h"

#include "simulation/changes/items.h"
#include "simulation/changes/settings.h"
#include "simulation/item_order.h"
#include "world/checkpoint/world_archive.h"
#include "world/nodes/nodes.h"
#include "world/view.h"

static PsStatus check_massless_links(const PsSimulation *simulation, PsError *error)
{
    uint32_t body;
    PsStatus status = ps_world_check_massless_links(simulation->world, &body, error);
    if (status != PS_BAD_INPUT)
        return status;
    const PsSceneItem *item =
        ps_scene_find(simulation->scene, ps_world_body_record(simulation->world, body)->name);
    return item ? ps_scene_locate(simulation->scene, item->place, status, error) : status;
}

static PsStatus populate(PsSimulation *simulation, bool may_be_edited, PsError *error)
{
    const PsScene *scene = simulation->scene;
    PsWorld *world = simulation->world;
    PS_TRY(ps_timeline_check(scene, &simulation->timeline, may_be_edited, ps_world_warnings(world),
                             error));
    PsIndexArray order = {0};
    PsNudge nudge = scene->world.settings.nudge;
    PsStatus status = nudge.shuffles ? ps_shuffle_items(scene, nudge.seed, &order) : PS_OK;
    for (size_t i = 0; i < scene->initial_count && status == PS_OK; i++) {
        const PsSceneItem *item = &scene->items.items[nudge.shuffles ? order.items[i] : i];
        status = ps_scene_locate(scene, item->place, ps_item_add(simulation, item, error), error);
    }
    ps_array_free(&order);
    PS_TRY(status);
    PS_TRY(ps_world_start(world, error));
    return check_massless_links(simulation, error);
}

static PsStatus build(PsSimulation *simulation, const PsSimulationOptions *options, PsError *error)
{
    const PsScene *scene = simulation->scene;
    PsWorldSettings settings = ps_simulation_adapt_settings(simulation, scene->world.settings);
    PS_TRY(ps_world_create(&settings, &simulation->world));
    ps_world_set_pool(simulation->world, options->pool);
    ps_world_set_warnings(simulation->world, options->warnings);
    PS_TRY(
        ps_live_world_create(scene, options->is_copy, simulation->world, &simulation->live, error));
    PS_TRY(ps_timeline_create(scene, &simulation->timeline));
    simulation->timeline.client = options->client;
    return options->empty ? PS_OK : populate(simulation, options->may_be_edited, error);
}

PsStatus ps_simulation_create(const PsScene *scene, const PsSimulationOptions *options,
                              PsSimulation **simulation, PsError *error)
{
    static const PsSimulationOptions plain;
    options = options ? options : &plain;
    *simulation = calloc(1, sizeof **simulation);
    if (!*simulation)
        return PS_NO_MEMORY;
    **simulation = (PsSimulation){
        .scene = scene, .warnings = options->warnings, .portable = options->portable};
    PsStatus status = build(*simulation, options, error);
    if (status != PS_OK) {
        ps_simulation_destroy(*simulation);
        *simulation = NULL;
    }
    return status;
}

void ps_simulation_destroy(PsSimulation *simulation)
{
    if (!simulation)
        return;
    ps_timeline_free(&simulation->timeline);
    ps_live_world_destroy(simulation->live);
    ps_world_destroy(simulation->world);
    ps_scene_destroy(simulation->extension);
    ps_rereadings_free(&simulation->rereadings);
    ps_array_free(&simulation->repeats);
    ps_scratch_free(&simulation->def_copy);
    ps_shared_release(simulation->shared);
    free(simulation);
}

static void destroy_extension(void *extension)
{
    ps_scene_destroy(extension);
}

PsStatus ps_simulation_prepare_copy(PsSimulation *original, PsWarningSink warnings,
                                    PsSimulation **copy, PsError *error)
{
    PS_TRY(ps_world_prepare_copy(original->world, &original->shared));
    if (original->extension)
        PS_TRY(ps_shared_add(&original->shared, original->extension, destroy_extension));
    original->extension = NULL; /* the next edit of either extends it again */
    PsSimulationOptions options = {.warnings = warnings,
                                   .portable = original->portable,
                                   .empty = true,
                                   .is_copy = true,
                                   .client = original->timeline.client};
    PS_TRY(ps_simulation_create(original->scene, &options, copy, error));
    (*copy)->shared = ps_shared_hold(original->shared);
    return PS_OK;
}

PsStatus ps_simulation_step(PsSimulation *simulation, PsError *error)
{
    PS_TRY(ps_live_world_begin_step(simulation->live));
    PS_TRY(ps_world_step(simulation->world, error));
    PS_TRY(ps_live_world_record(simulation->live));
    /* A client's world takes in what others have done between any two steps. */
    const PsNetworkSettings *network = &simulation->scene->network;
    bool follows_others = network->enabled && network->mode != PS_MODE_LOCKSTEP;
    return follows_others ? ps_world_expect_changes(simulation->world) : PS_OK;
}

PsStatus ps_simulation_advance(PsSimulation *simulation, bool *stops, PsError *error)
{
    PS_TRY(ps_timeline_test(simulation, stops, error));
    if (*stops)
        return PS_OK;
    PS_TRY(ps_timeline_fire(simulation, error));
    return ps_simulation_step(simulation, error);
}

/* A `set` of a body's whole `shape` brings geometry that no item has. */
static PsStatus list_assigned_geometry(const PsAssignment *assignment, PsGeometryCatalog *catalog)
{
    if (assignment->target != PS_ASSIGN_ITEMS || assignment->section->item_kind != PS_ITEM_BODY ||
        assignment->in_shapes)
        return PS_OK;
    for (size_t i = 0; i < assignment->write_count; i++) {
        const PsList *shapes = assignment->writes[i].bytes;
        if (assignment->writes[i].offset == offsetof(PsBodyDef, shapes))
            PS_TRY(ps_catalog_add_shapes(catalog, shapes->items, shapes->count));
    }
    return PS_OK;
}

static PsStatus list_entry_geometry(const PsTimelineEntry *entry, PsGeometryCatalog *catalog)
{
    for (size_t i = 0; entry->set && i < entry->set->count; i++)
        PS_TRY(list_assigned_geometry(&entry->set->items[i], catalog));
    return PS_OK;
}

static PsStatus list_geometry(const PsSimulation *simulation, PsGeometryCatalog *catalog)
{
    const PsScene *scene = simulation->scene;
    for (size_t i = 0; i < scene->items.count; i++) {
        const PsBodyDef *body = scene->items.items[i].def;
        const PsNodeDef *node = scene->items.items[i].def;
        if (scene->items.items[i].kind == PS_ITEM_NODE)
            PS_TRY(ps_catalog_add_shapes(catalog, node->shapes, node->shape_count));
        if (scene->items.items[i].kind == PS_ITEM_BODY)
            PS_TRY(ps_catalog_add_shapes(catalog, body->shapes, body->shape_count));
    }
    const PsTimelineEntry *entries = scene->timeline.items;
    for (size_t i = 0; i < scene->timeline.count; i++)
        PS_TRY(list_entry_geometry(&entries[i], catalog));
    for (size_t i = 0; i < simulation->rereadings.all.count; i++)
        PS_TRY(list_entry_geometry(simulation->rereadings.all.items[i].entry, catalog));
    return PS_OK;
}

void ps_simulation_archive(PsSimulation *simulation, PsArchive *archive)
{
    ps_rereadings_archive(simulation, archive);
    PsGeometryCatalog catalog = {0};
    if (!ps_archive_is_copying(archive))
        ps_archive_fail(archive, list_geometry(simulation, &catalog), NULL);
    ps_archive_begin(archive, "world");
    ps_world_archive(simulation->world, &catalog, archive);
    ps_archive_end(archive);
    ps_catalog_free(&catalog);
    ps_archive_begin(archive, "live");
    ps_live_world_archive(simulation->live, archive);
    ps_archive_end(archive);
    ps_archive_begin(archive, "timeline");
    ps_timeline_archive(&simulation->timeline, archive);
    ps_archive_index_array(archive, "repeats", &simulation->repeats);
    ps_archive_end(archive);
}
