/* Ropes, cloths, pins and stitches in a checkpoint.
 *
 * The first layout kept each particle as a nameless body. Such a file is read too, and those bodies
 * are removed once the rest of the world is in. */
#include "world/checkpoint/parts.h"
#include "world/deformables/parts.h"
#include "world/forces/force_set.h"
#include "world/rigid/rigid.h"

enum { PARTICLES_AS_BODIES = 1, PRESENT_LAYOUT = 2 };

static bool is_sound(const PsArchive *archive)
{
    return ps_archive_status(archive) == PS_OK;
}

/* For a length or a ratio of lengths that is divided by. */
static bool is_moderate(double value)
{
    return value > 1e-30 && value < 1e30;
}

static void archive_def(PsWorld *world, PsDeformableDef *def, PsArchive *archive)
{
    PsDeformableType type = ps_archive_integer(archive, "type", def->type, PS_CLOTH);
    if (ps_archive_is_loading(archive))
        *def = ps_default_deformable_def(type);
    ps_world_archive_text(world, archive, "name", &def->name);
    ps_archive_lives(archive, "length", &def->length, 1);
    ps_archive_doubles(archive, "mass", &def->mass, 1);
    ps_archive_doubles(archive, "radius", &def->radius, 1);
    ps_archive_doubles(archive, "stretch_stiffness", &def->stretch_stiffness, 1);
    ps_archive_doubles(archive, "stretch_damping", &def->stretch_damping, 1);
    ps_archive_doubles(archive, "membrane_stiffness", &def->membrane_stiffness, 1);
    ps_archive_doubles(archive, "pressure", &def->pressure, 1);
    ps_archive_doubles(archive, "bend_stiffness", &def->bend_stiffness, 1);
    ps_archive_doubles(archive, "damping", &def->damping, 1);
    ps_archive_doubles(archive, "tear_force", &def->tear_force, 1);
    ps_archive_flag(archive, "self_collision", &def->self_collision);
    ps_archive_doubles(archive, "drag", &def->aerodynamics.drag, 1);
    ps_archive_doubles(archive, "lift", &def->aerodynamics.lift, 1);
    ps_archive_doubles(archive, "air_density", &def->aerodynamics.air_density, 1);
    ps_archive_lives(archive, "wind", def->aerodynamics.wind.at, 3);
    ps_material_archive(&def->material, archive);
    def->solver = ps_archive_integer(archive, "solver", def->solver, PS_SOLVER_AUTO);
    ps_filter_archive(world, &def->filter, archive);
    ps_world_archive_text(world, archive, "color", &def->color);
    ps_archive_require(archive, def->name && ps_deformable_def_check(def, NULL) == PS_OK,
                       "rope or cloth");
}

typedef struct Job {
    PsWorld *world;
    PsArchive *archive;
    bool loading, has_particle_bodies;
    PsIndexArray particle_of; /* in the first layout, by body: the particle that it is, plus 1 */
} Job;

static bool is_body(const PsWorld *world, uint32_t body)
{
    return body < world->state.bodies.states.count && world->state.bodies.states.items[body].alive;
}

static bool is_particle_body(const PsWorld *world, uint32_t body)
{
    return body != PS_WORLD_BODY && is_body(world, body) &&
           !world->state.bodies.records.items[body].name;
}

static void archive_vector(PsArchive *archive, const char *name, PsVec3 *vector)
{
    ps_archive_doubles(archive, name, vector->at, 3);
    ps_archive_require(archive, ps_is_finite(*vector), name);
}

static void archive_floats(PsArchive *archive, const char *name, float *values, size_t count)
{
    ps_archive_floats(archive, name, values, count);
    for (size_t i = 0; i < count; i++)
        ps_archive_require(archive, isfinite(values[i]), name);
}

static void archive_floats3(PsArchive *archive, const char *name, PsFloats3 *vector)
{
    float values[] = {vector->x, vector->y, vector->z};
    archive_floats(archive, name, values, 3);
    *vector = (PsFloats3){values[0], values[1], values[2]};
}

static void load_particle_body(Job *job, uint32_t particle, PsParticleState *state)
{
    uint32_t index = PS_NONE;
    ps_archive_indices(job->archive, "body", &index, 1);
    if (!ps_archive_require(job->archive,
                            is_particle_body(job->world, index) && !job->particle_of.items[index],
                            "particle"))
        return;
    const PsBody *body = &job->world->state.bodies.states.items[index];
    *state = (PsParticleState){body->pose.position, body->velocity.linear, .mass = body->mass};
    job->particle_of.items[index] = particle + 1;
}

static void archive_particles(Job *job, PsSoftBody *soft)
{
    PsArchive *archive = job->archive;
    size_t count = ps_archive_count(archive, "particle_count", soft->particles.count);
    for (uint32_t i = 0; i < count && is_sound(archive); i++) {
        PsVec3 rest = job->loading ? ps_vec3(0, 0, 0) : soft->fabric.particles.items[i].rest;
        PsParticleState state = job->loading ? (PsParticleState){0} : soft->particles.items[i];
        archive_vector(archive, "rest", &rest);
        if (job->has_particle_bodies) {
            load_particle_body(job, i, &state);
        } else {
            archive_vector(archive, "position", &state.position);
            archive_vector(archive, "velocity", &state.velocity);
            ps_archive_doubles(archive, "mass", &state.mass, 1);
            archive_floats3(archive, "acceleration", &state.acceleration);
        }
        if (!job->loading || !ps_archive_require(archive, is_moderate(state.mass), "mass"))
            continue;
        ps_archive_fail(archive, ps_fabric_add_particle(&soft->fabric, rest), NULL);
        ps_archive_fail(archive, ps_array_push(&soft->particles, state), NULL);
        job->world->state.deformables->particle_count++;
    }
    size_t created = ps_archive_count(archive, "created_count", soft->fabric.created_count);
    soft->fabric.created_count = created;
    ps_archive_require(archive, created >= 2 && created <= count, "count");
}

static PsStatus load_edge(PsSoftBody *soft, const PsEdge *edge, bool is_added)
{
    PsFabric *fabric = &soft->fabric;
    if (!ps_edge_exists(edge))
        PS_TRY(ps_fabric_add_removed_edge(fabric, edge->length, is_added));
    else if (edge->ends[0] >= fabric->particles.count || edge->ends[1] >= fabric->particles.count ||
             !(edge->length > 0 && isfinite(edge->length)))
        return PS_BAD_INPUT;
    else
        PS_TRY(ps_fabric_add_edge(fabric, edge->ends[0], edge->ends[1], edge->length, is_added));
    return ps_array_resize(&soft->links, fabric->edges.count);
}

static void archive_links(Job *job, PsSoftBody *soft)
{
    PsArchive *archive = job->archive;
    size_t count = ps_archive_count(archive, "link_count", soft->links.count);
    for (size_t i = 0; i < count && is_sound(archive); i++) {
        PsEdge edge = job->loading ? (PsEdge){0} : soft->fabric.edges.items[i];
        bool is_added = !job->loading && soft->fabric.kinds.items[i].is_added;
        ps_archive_indices(archive, "ends", edge.ends, 2);
        ps_archive_doubles(archive, "link_length", &edge.length, 1);
        ps_archive_flag(archive, "is_added", &is_added);
        if (job->loading && is_sound(archive))
            ps_archive_fail(archive, load_edge(soft, &edge, is_added), "link");
        if (is_sound(archive) && !job->has_particle_bodies)
            archive_floats(archive, "tension", &soft->links.items[i].tension, 1);
    }
    ps_archive_require(archive, count > 0, "count");
}

static PsStatus load_triangle(PsFabric *fabric, PsTriangle triangle)
{
    if (!ps_triangle_exists(&triangle))
        return ps_array_push(&fabric->triangles, triangle);
    for (int k = 0; k < 3; k++)
        if (triangle.corners[k] >= fabric->particles.count)
            return PS_BAD_INPUT;
    return ps_fabric_add_triangle(fabric, triangle);
}

static void archive_triangles(PsFabric *fabric, PsArchive *archive)
{
    bool loading = ps_archive_is_loading(archive);
    size_t count = ps_archive_count(archive, "triangle_count", fabric->triangles.count);
    for (size_t i = 0; i < count && is_sound(archive); i++) {
        PsTriangle triangle = loading ? (PsTriangle){0} : fabric->triangles.items[i];
        ps_archive_indices(archive, "corners", triangle.corners, 3);
        if (loading && is_sound(archive))
            ps_archive_fail(archive, load_triangle(fabric, triangle), "triangle");
    }
}

static void archive_cell(PsFabric *fabric, PsArchive *archive)
{
    ps_archive_doubles(archive, "cell_u", fabric->cell[0].at, 3);
    ps_archive_doubles(archive, "cell_v", fabric->cell[1].at, 3);
    ps_archive_require(archive, ps_is_finite(fabric->cell[0]) && ps_is_finite(fabric->cell[1]),
                       "cell");
}

static void archive_memory(PsContactMemory *memory, PsArchive *archive)
{
    ps_archive_counter(archive, "key", &memory->key);
    ps_archive_indices(archive, "other", &memory->other, 1);
    ps_archive_indices(archive, "particle", &memory->particle, 1);
    ps_archive_flag(archive, "is_soft", &memory->is_soft);
    ps_archive_flag(archive, "sticks", &memory->sticks);
    archive_floats(archive, "force", &memory->force, 1);
    archive_floats(archive, "allowance", &memory->allowance, 1);
    archive_floats(archive, "depth", &memory->depth, 1);
    archive_floats3(archive, "normal", &memory->normal);
    archive_floats3(archive, "offset", &memory->offset);
    archive_floats3(archive, "impulse", &memory->impulse);
    archive_floats3(archive, "point", &memory->point);
}

/* What the first layout lacks. */
static void archive_solver_state(Job *job, PsDeformable *item)
{
    PsArchive *archive = job->archive;
    PsSoftBody *soft = &item->soft;
    ps_archive_doubles(archive, "scale_rate", &soft->scale.end_rate, 1);
    ps_archive_doubles(archive, "step_count", &soft->steps.count, 1);
    ps_archive_require(archive, soft->steps.count >= 0 && soft->steps.count < 1e6, "step_count");
    ps_archive_doubles(archive, "steps_taken", &soft->steps.taken, 1);
    ps_archive_require(archive, soft->steps.taken >= 0 && soft->steps.taken < 1e6, "steps_taken");
    ps_archive_doubles(archive, "swept_until", &soft->swept_until, 1);
    ps_archive_flag(archive, "is_settling", &soft->is_settling);
    ps_archive_doubles(archive, "calm_time", &soft->steps.calm_time, 1);
    ps_archive_doubles(archive, "calm_excess", &soft->steps.calm_excess, 1);
    ps_archive_flag(archive, "links_yield", &soft->links_yield);
    ps_archive_doubles(archive, "fluid_checksum", &item->fluid_checksum, 1);
    ps_archive_flag(archive, "asleep", &item->is_asleep);
    ps_archive_doubles(archive, "rest_time", &item->rest_time, 1);
    ps_archive_doubles(archive, "gap_kept", &soft->gap_kept, 1); /* the stored energy reads it */
    ps_archive_require(archive, soft->gap_kept >= 0 && soft->gap_kept <= 1, "gap_kept");
    size_t count = ps_archive_count(archive, "gap_count", soft->gaps.count);
    if (ps_archive_require(archive, count <= soft->links.count, "gap_count"))
        ps_archive_fail(archive, ps_array_resize(&soft->gaps, count), NULL);
    if (soft->gaps.count > 0)
        archive_floats(archive, "gaps", soft->gaps.items, soft->gaps.count);
    count = ps_archive_count(archive, "contact_count", soft->memories.count);
    for (size_t i = 0; i < count && is_sound(archive); i++) {
        if (job->loading)
            ps_archive_fail(archive, ps_array_resize(&soft->memories, i + 1), NULL);
        if (is_sound(archive))
            archive_memory(&soft->memories.items[i], archive);
    }
}

static void archive_item(Job *job, PsDeformable *item)
{
    PsArchive *archive = job->archive;
    PsSoftBody *soft = &item->soft;
    archive_def(job->world, &soft->def, archive);
    ps_archive_doubles(archive, "laid_length", &item->laid_length, 1);
    ps_archive_doubles(archive, "scale", &soft->scale.end, 1);
    ps_archive_counter(archive, "tear_count", &item->tear_count);
    ps_archive_counter(archive, "reshaped_in", &item->reshaped_in);
    ps_archive_doubles(archive, "max_tension", &item->max_tension, 1);
    ps_archive_require(archive, is_moderate(item->laid_length) && is_moderate(soft->scale.end),
                       "laid_length");
    archive_cell(&soft->fabric, archive);
    archive_particles(job, soft);
    archive_links(job, soft);
    archive_triangles(&soft->fabric, archive);
    if (!job->has_particle_bodies)
        archive_solver_state(job, item);
    if (!job->loading || !is_sound(archive))
        return;
    soft->scale.start = soft->scale.end;
    item->is_stale = item->has_new_ties = true;
    item->has_new_rests = job->has_particle_bodies;
    item->sleeps_with = PS_NONE;
    ps_world_restore_name(job->world, soft->def.name, (PsItem){PS_ITEM_DEFORMABLE, soft->index},
                          archive);
}

static void archive_item_slot(Job *job, uint32_t slot)
{
    PsDeformable **item = &job->world->state.deformables->items.items[slot];
    bool alive = *item || job->loading; /* so that a false count fails early */
    ps_archive_flag(job->archive, "alive", &alive);
    if (!alive)
        return;
    if (!*item && !(*item = calloc(1, sizeof **item))) {
        ps_archive_fail(job->archive, PS_NO_MEMORY, NULL);
        return;
    }
    (*item)->soft.index = slot;
    archive_item(job, *item);
}

static bool is_item(const PsWorld *world, uint32_t item)
{
    return item < world->state.deformables->items.count && ps_deformable_at(world, item);
}

static bool is_particle(const PsWorld *world, uint32_t item, uint32_t particle)
{
    return is_item(world, item) && particle < ps_deformable_at(world, item)->soft.particles.count;
}

static bool is_lasting_body(const PsWorld *world, uint32_t body)
{
    return is_body(world, body) && !is_particle_body(world, body);
}

static bool entry_is_sound(const PsWorld *world, const PsTie *tie, size_t entry)
{
    uint32_t item = tie->between[entry % 2], number = tie->particles.items[entry];
    if (tie->kind == PS_ITEM_PIN && entry == 0)
        return item == PS_NONE && is_lasting_body(world, number);
    if (entry % 2 && item == tie->between[0] && number == tie->particles.items[entry - 1])
        return false;
    return is_particle(world, item, number);
}

static bool tie_is_sound(const PsWorld *world, const PsTie *tie)
{
    size_t count = tie->particles.count;
    bool sound =
        tie->name && tie->stiffness > 0 && tie->break_force > 0 && ps_is_finite(tie->anchor) &&
        (tie->kind == PS_ITEM_PIN ? count == 2
                                  : count > 0 && count % 2 == 0 && tie->passing.count == 0);
    for (size_t i = 0; sound && i < count; i++)
        sound = entry_is_sound(world, tie, i);
    for (size_t i = 0; sound && i < tie->passing.count; i++)
        sound = is_particle(world, tie->between[1], tie->passing.items[i]);
    return sound;
}

/* The first layout has pairs of bodies, of which a pin's have a particle each. */
static void load_exclusions(Job *job, PsTie *tie)
{
    size_t kept = 0;
    ps_archive_index_array(job->archive, "exclusions", &tie->passing);
    for (size_t i = 0; tie->kind == PS_ITEM_PIN && i < tie->passing.count; i++) {
        uint32_t body = tie->passing.items[i];
        if (body < job->particle_of.count && job->particle_of.items[body])
            tie->passing.items[kept++] = job->particle_of.items[body] - 1;
    }
    tie->passing.count = kept;
}

static void archive_tie(Job *job, uint32_t slot)
{
    PsWorld *world = job->world;
    PsArchive *archive = job->archive;
    PsTie *tie = ps_tie_at(world, slot);
    bool alive = tie->kind || job->loading, is_pin = tie->kind == PS_ITEM_PIN;
    ps_archive_flag(archive, "alive", &alive);
    if (!alive)
        return;
    ps_archive_flag(archive, "is_pin", &is_pin);
    tie->kind = is_pin ? PS_ITEM_PIN : PS_ITEM_STITCH;
    ps_world_archive_text(world, archive, "name", &tie->name);
    ps_archive_flag(archive, "is_item", &tie->is_item);
    ps_archive_indices(archive, "between", tie->between, 2);
    ps_archive_index_array(archive, "particles", &tie->particles);
    if (job->has_particle_bodies)
        load_exclusions(job, tie);
    else
        ps_archive_index_array(archive, "passing", &tie->passing);
    ps_archive_doubles(archive, "anchor", tie->anchor.at, 3);
    ps_archive_doubles(archive, "break_force", &tie->break_force, 1);
    ps_archive_doubles(archive, "stiffness", &tie->stiffness, 1);
    ps_archive_doubles(archive, "force", tie->load.force.at, 3);
    ps_archive_doubles(archive, "peak_force", &tie->load.peak_force, 1);
    if (job->loading && ps_archive_require(archive, tie_is_sound(world, tie), "pin or stitch")) {
        ps_archive_fail(archive, ps_tie_connect(world, tie), NULL);
        tie->is_stale = job->has_particle_bodies;
        if (tie->is_item)
            ps_world_restore_name(world, tie->name, (PsItem){tie->kind, slot}, archive);
    }
    for (size_t i = 0; !job->has_particle_bodies && i < tie->holds.count; i++) {
        archive_vector(archive, "gap", &tie->holds.items[i].gap);
        archive_vector(archive, "last_force", &tie->holds.items[i].force);
    }
}

static void archive_last_loads(Job *job)
{
    PsDeformables *all = job->world->state.deformables;
    size_t body_count = job->world->state.bodies.states.count;
    ps_archive_index_array(job->archive, "loaded_bodies", &all->loaded_bodies);
    if (all->loaded_bodies.count > 0)
        ps_archive_fail(job->archive, ps_array_resize(&all->last_loads, body_count), NULL);
    for (size_t i = 0; i < all->loaded_bodies.count; i++) {
        uint32_t body = all->loaded_bodies.items[i];
        if (!ps_archive_require(job->archive, body < body_count, "loaded_bodies"))
            return;
        archive_vector(job->archive, "last_force", &all->last_loads.items[body].linear);
        archive_vector(job->archive, "last_torque", &all->last_loads.items[body].angular);
    }
}

static bool memories_are_sound(const PsWorld *world)
{
    PS_EACH_DEFORMABLE (item, world)
        for (size_t i = 0; i < item->soft.memories.count; i++) {
            const PsContactMemory *memory = &item->soft.memories.items[i];
            if (memory->particle >= item->soft.particles.count ||
                !(memory->is_soft ? is_item(world, memory->other)
                                  : is_lasting_body(world, memory->other)))
                return false;
        }
    return true;
}

static void archive_slots(Job *job)
{
    PsDeformables *all = job->world->state.deformables;
    PsArchive *archive = job->archive;
    size_t count = ps_archive_count(archive, "item_count", all->items.count);
    for (uint32_t slot = 0; slot < count && is_sound(archive); slot++) {
        if (job->loading)
            ps_archive_fail(archive, ps_array_resize(&all->items, slot + 1), NULL);
        ps_archive_begin(archive, "item");
        if (is_sound(archive))
            archive_item_slot(job, slot);
        ps_archive_end(archive);
    }
    count = ps_archive_count(archive, "tie_count", all->ties.count);
    for (uint32_t slot = 0; slot < count && is_sound(archive); slot++) {
        if (job->loading)
            ps_archive_fail(archive, ps_array_resize(&all->ties, slot + 1), NULL);
        ps_archive_begin(archive, "tie");
        if (is_sound(archive))
            archive_tie(job, slot);
        ps_archive_end(archive);
    }
}

void ps_deformables_archive(PsWorld *world, PsArchive *archive)
{
    Job job = {world, archive, .loading = ps_archive_is_loading(archive)};
    if (!job.loading)
        ps_archive_fail(archive, ps_deformables_refresh(world), NULL);
    uint32_t layout = job.loading ? PARTICLES_AS_BODIES : PRESENT_LAYOUT;
    job.has_particle_bodies =
        ps_archive_integer(archive, "layout", layout, PRESENT_LAYOUT) < PRESENT_LAYOUT;
    if (job.has_particle_bodies)
        ps_archive_fail(archive,
                        ps_array_resize(&job.particle_of, world->state.bodies.states.count), NULL);
    archive_slots(&job);
    archive_last_loads(&job);
    ps_archive_doubles(archive, "gained", &world->state.deformables->books.gained, 1);
    ps_archive_doubles(archive, "flow", &world->state.deformables->books.flow, 1);
    ps_array_free(&job.particle_of);
    if (job.loading && is_sound(archive) &&
        ps_archive_require(archive, memories_are_sound(world), "contact"))
        ps_archive_fail(archive, ps_deformables_refresh(world), NULL);
}

/* Last first, so that later bodies get these slots in rising order. */
void ps_remove_particle_bodies(PsWorld *world, PsArchive *archive)
{
    for (uint32_t body = (uint32_t)world->state.bodies.states.count; body-- > 0;) {
        if (!is_particle_body(world, body) ||
            !ps_archive_require(archive, world->state.bodies.records.items[body].joint_count == 0,
                                "particle"))
            continue;
        ps_archive_fail(archive, ps_forces_forget_body(world, body), NULL);
        ps_archive_fail(archive, ps_rigid_free_body(world, body), NULL);
    }
}
