#include "world/checkpoint/parts.h"
#include "world/rigid/rigid.h"

typedef struct BodyArchive {
    PsWorld *world;
    PsGeometryCatalog *catalog;
    PsArchive *archive;
    PsShapeList shapes; /* of the body in hand */
} BodyArchive;

static void archive_path(PsBodyDef *def, PsArchive *archive)
{
    ps_archive_begin(archive, "path");
    bool has_path = ps_has_path(def);
    ps_archive_flag(archive, "given", &has_path);
    if (has_path) {
        ps_archive_lives(archive, "position", def->path.position.at, 3);
        ps_archive_lives(archive, "axis", def->path.axis.at, 3);
        ps_archive_lives(archive, "angle", &def->path.angle, 1);
    }
    ps_pose_archive(&def->path.space, "space", archive);
    ps_archive_end(archive);
}

static void archive_matrix(PsArchive *archive, const char *name, PsMat3 *matrix)
{
    for (int row = 0; row < 3; row++)
        ps_archive_doubles(archive, name, matrix->rows[row].at, 3);
}

/* The pose and velocities go with the state. */
static void archive_def(BodyArchive *job, PsBodyDef *def)
{
    PsArchive *archive = job->archive;
    ps_archive_begin(archive, "def");
    ps_world_archive_text(job->world, archive, "name", &def->name);
    def->type = ps_archive_integer(archive, "type", def->type, PS_KINEMATIC);
    ps_shapes_archive(&def->shapes, &def->shape_count, &job->shapes, job->catalog, archive);
    ps_archive_doubles(archive, "mass", &def->mass, 1);
    ps_archive_doubles(archive, "center_of_mass", def->center_of_mass.at, 3);
    archive_matrix(archive, "inertia", &def->inertia);
    def->solver = ps_archive_integer(archive, "solver", def->solver, PS_SOLVER_AUTO);
    ps_archive_doubles(archive, "linear_damping", &def->linear_damping, 1);
    ps_archive_doubles(archive, "angular_damping", &def->angular_damping, 1);
    ps_archive_doubles(archive, "gravity_scale", &def->gravity_scale, 1);
    def->lock = ps_archive_integer(archive, "lock", def->lock, PS_LOCK_LINEAR | PS_LOCK_ANGULAR);
    ps_archive_flag(archive, "prevent_takeover", &def->prevent_takeover);
    ps_archive_flag(archive, "maintain_ownership", &def->maintain_ownership);
    archive_path(def, archive);
    ps_archive_doubles(archive, "surface_velocity", def->surface_velocity.at, 3);
    ps_filter_archive(job->world, &def->filter, archive);
    ps_world_archive_text(job->world, archive, "color", &def->color);
    ps_archive_end(archive);
}

static void archive_vector(PsArchive *archive, const char *name, PsVec3 *vector)
{
    ps_archive_doubles(archive, name, vector->at, 3);
    ps_archive_require(archive, ps_is_finite(*vector), name);
}

/* `force` and `torque` are left out: each kick makes them anew. */
static void archive_state(PsBody *body, PsBodyRecord *record, PsArchive *archive)
{
    ps_pose_archive(&body->pose, "pose", archive);
    archive_vector(archive, "velocity", &body->velocity.linear);
    archive_vector(archive, "angular_velocity", &body->velocity.angular);
    archive_matrix(archive, "inverse_inertia", &body->inverse_inertia);
    archive_vector(archive, "travel", &body->travel);
    archive_vector(archive, "turn", &body->turn);
    ps_archive_doubles(archive, "inertia_floor", &body->inertia_floor, 1);
    body->seed = (uint16_t)ps_archive_integer(archive, "seed", body->seed, UINT16_MAX);
    ps_archive_flag(archive, "asleep", &body->asleep);
    ps_archive_flag(archive, "displaced", &body->displaced);
    ps_archive_doubles(archive, "rest_time", &record->rest_time, 1);
    ps_archive_doubles(archive, "acceleration", record->acceleration.at, 3);
    ps_archive_counter(archive, "direct_until", &record->direct_until);
    ps_archive_counter(archive, "strained_until", &record->strained_until);
}

static void save_body(BodyArchive *job, uint32_t slot)
{
    PsBodies *bodies = &job->world->state.bodies;
    PsBodyDef def = ps_bodies_def(bodies, slot);
    archive_def(job, &def);
    archive_state(&bodies->states.items[slot], &bodies->records.items[slot], job->archive);
}

/* No slot is free yet, so the body takes the next one. */
static PsStatus load_body(BodyArchive *job)
{
    PsWorld *world = job->world;
    PsBodies *bodies = &world->state.bodies;
    PsBodyDef def = ps_default_body_def();
    uint32_t slot;
    archive_def(job, &def);
    PS_TRY(ps_archive_status(job->archive));
    PS_TRY(ps_body_def_check(&def, NULL));
    PS_TRY(ps_bodies_add(bodies, &def, &slot));
    ps_rigid_refresh_damping(world, slot);
    archive_state(&bodies->states.items[slot], &bodies->records.items[slot], job->archive);
    if (def.name)
        ps_world_restore_name(world, def.name, (PsItem){PS_ITEM_BODY, slot}, job->archive);
    PS_TRY(ps_archive_status(job->archive));
    return ps_collision_add_body(world->state.collision, bodies, slot);
}

static PsStatus load_free_slot(PsBodies *bodies)
{
    PsBodyDef placeholder = ps_default_body_def();
    placeholder.type = PS_STATIC;
    uint32_t slot;
    PS_TRY(ps_bodies_add(bodies, &placeholder, &slot));
    ps_bodies_remove(bodies, slot);
    bodies->free_slots.count = 0;
    return PS_OK;
}

static void archive_slot(BodyArchive *job, uint32_t slot)
{
    PsArchive *archive = job->archive;
    PsBodies *bodies = &job->world->state.bodies;
    bool loading = ps_archive_is_loading(archive);
    bool alive = loading || bodies->states.items[slot].alive;
    ps_archive_flag(archive, "alive", &alive);
    if (loading)
        ps_archive_fail(archive, alive ? load_body(job) : load_free_slot(bodies), "body");
    else if (alive)
        save_body(job, slot);
    if (ps_archive_status(archive) == PS_OK)
        ps_archive_indices(archive, "generation", &bodies->records.items[slot].generation, 1);
}

static bool is_free(const PsWorld *world, uint32_t slot)
{
    return !world->state.bodies.states.items[slot].alive;
}

static PsStatus copy_bodies(PsWorld *world, const PsWorld *original)
{
    PsBodies *bodies = &world->state.bodies;
    PS_TRY(ps_bodies_copy(bodies, &original->state.bodies));
    world->stepper.has_damping = original->stepper.has_damping;
    for (uint32_t slot = PS_WORLD_BODY + 1; slot < bodies->states.count; slot++) {
        PsBody *body = &bodies->states.items[slot];
        body->force = body->torque = ps_vec3(0, 0, 0); /* the copy's forces have loaded none yet */
    }
    return PS_OK;
}

void ps_world_archive_bodies(PsWorld *world, PsGeometryCatalog *catalog, PsArchive *archive)
{
    const PsWorld *original = ps_archive_original(archive, "world", world);
    if (original) {
        if (original != world)
            ps_archive_fail(archive, copy_bodies(world, original), NULL);
        return;
    }
    BodyArchive job = {.world = world, .catalog = catalog, .archive = archive};
    size_t count = ps_archive_count(archive, "slot_count", world->state.bodies.states.count);
    for (uint32_t slot = PS_WORLD_BODY + 1; slot < count && !ps_archive_status(archive); slot++) {
        ps_archive_begin(archive, "body");
        archive_slot(&job, slot);
        ps_archive_end(archive);
    }
    ps_world_archive_free_slots(world, &world->state.bodies.free_slots,
                                world->state.bodies.states.count, is_free, archive);
    ps_array_free(&job.shapes);
}
