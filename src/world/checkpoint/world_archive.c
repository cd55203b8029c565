#include "world/checkpoint/world_archive.h"

#include "world/account/account.h"
#include "world/checkpoint/parts.h"
#include "world/diagnostics/audit.h"
#include "world/state/spare_joints.h"

static void archive_settings(PsWorld *world, PsArchive *archive)
{
    PsWorldSettings settings = world->state.settings;
    ps_archive_begin(archive, "settings");
    if (!ps_archive_verbatim(archive, "all", &settings, sizeof settings))
        ps_settings_archive(&settings, archive);
    ps_archive_end(archive);
    if (ps_archive_is_loading(archive) && ps_archive_status(archive) == PS_OK)
        ps_archive_fail(archive, ps_world_change_settings(world, &settings, NULL), "settings");
}

static void archive_clock(PsWorld *world, PsArchive *archive)
{
    ps_archive_counter(archive, "frame", &world->state.frame);
    ps_archive_doubles(archive, "time", &world->state.time, 1);
    ps_archive_counter(archive, "collision_passes", &world->diagnostics.collision_passes);
    ps_archive_counter(archive, "force_evaluations", &world->diagnostics.force_evaluations);
    ps_archive_flag(archive, "poses_changed", &world->state.poses_changed);
    ps_archive_require(archive, isfinite(world->state.time), "time");
}

static void archive_collision(PsWorld *world, PsArchive *archive)
{
    ps_collision_archive(world->state.collision, &world->state.bodies, archive);
}

/* Each may rely on those before it being loaded and sound. */
static const struct {
    const char *name;
    void (*archive)(PsWorld *world, PsArchive *archive);
} parts_after_bodies[] = {
    {"joints", ps_world_archive_joints}, {"deformables", ps_deformables_archive},
    {"forces", ps_forces_archive},       {"drives", ps_drives_archive},
    {"sensors", ps_sensors_archive},     {"collision", archive_collision},
};

static void destroy_arena(void *arena)
{
    ps_arena_free(arena);
    free(arena);
}

PsStatus ps_world_prepare_copy(PsWorld *world, PsShared **shared)
{
    PS_TRY(ps_spare_joints_open(world));
    if (!world->state.names.newest)
        return PS_OK;
    PsArena *arena = malloc(sizeof *arena);
    if (!arena || ps_shared_add(shared, arena, destroy_arena) != PS_OK) {
        free(arena);
        return PS_NO_MEMORY;
    }
    *arena = world->state.names;
    world->state.names = (PsArena){0};
    return PS_OK;
}

static PsStatus copy_names(PsWorldState *copy, const PsWorldState *original)
{
    ps_names_free(&copy->interned);
    ps_names_free(&copy->items);
    copy->items_version = original->items_version;
    PS_TRY(ps_names_copy(&copy->interned, &original->interned));
    PS_TRY(ps_names_copy(&copy->items, &original->items));
    return ps_array_copy(&copy->name_index.names, &original->name_index.names);
}

void ps_world_archive(PsWorld *world, PsGeometryCatalog *catalog, PsArchive *archive)
{
    const PsWorldState *original = ps_archive_original(archive, "names", &world->state);
    if (original && ps_archive_is_loading(archive))
        ps_archive_fail(archive, copy_names(&world->state, original), NULL);
    archive_settings(world, archive);
    archive_clock(world, archive);
    ps_archive_begin(archive, "bodies");
    ps_world_archive_bodies(world, catalog, archive);
    ps_archive_end(archive);
    ps_nodes_archive(world, catalog, archive);
    for (size_t i = 0; i < PS_COUNT_OF(parts_after_bodies) && !ps_archive_status(archive); i++) {
        ps_archive_begin(archive, parts_after_bodies[i].name);
        parts_after_bodies[i].archive(world, archive);
        ps_archive_end(archive);
    }
    if (ps_archive_is_loading(archive) && ps_archive_status(archive) == PS_OK) {
        ps_remove_particle_bodies(world, archive);
        world->state.started = true;
        ps_archive_fail(archive, ps_world_list_constraints(world), NULL);
        ps_archive_fail(archive, ps_bodies_list_moving(&world->state.bodies), NULL);
    }
    ps_archive_begin(archive, "account");
    if (ps_archive_status(archive) == PS_OK)
        ps_account_archive(world, archive);
    if (ps_archive_status(archive) == PS_OK)
        ps_audit_archive(world, archive);
    ps_archive_end(archive);
}
