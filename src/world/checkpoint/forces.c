/* Forces in a checkpoint. */
#include "world/checkpoint/parts.h"
#include "world/forces/force_set.h"

static void archive_vector(PsArchive *archive, const char *name, PsVec3 *vector)
{
    ps_archive_doubles(archive, name, vector->at, 3);
}

static void archive_wrench(PsArchive *archive, const char *name, PsWrench *wrench)
{
    ps_archive_begin(archive, name);
    archive_vector(archive, "force", &wrench->force);
    archive_vector(archive, "torque", &wrench->torque);
    ps_archive_end(archive);
}

static void archive_wheel_def(PsArchive *archive, PsWheelDef *def)
{
    archive_vector(archive, "point", &def->point);
    archive_vector(archive, "down", &def->down);
    archive_vector(archive, "forward", &def->forward);
    ps_archive_doubles(archive, "radius", &def->radius, 1);
    ps_archive_doubles(archive, "inertia", &def->inertia, 1);
    ps_archive_doubles(archive, "spin", &def->spin, 1);
    ps_archive_lives(archive, "length", &def->suspension.length, 1);
    ps_archive_lives(archive, "stiffness", &def->suspension.stiffness, 1);
    ps_archive_lives(archive, "damping", &def->suspension.damping, 1);
    ps_archive_lives(archive, "friction", &def->tire.friction, 1);
    ps_archive_lives(archive, "slip_stiffness", &def->tire.slip_stiffness, 1);
    ps_archive_lives(archive, "cornering_stiffness", &def->tire.cornering_stiffness, 1);
    def->tire.friction_combine = ps_archive_integer(archive, "friction_combine",
                                                    def->tire.friction_combine, PS_COMBINE_MEAN);
    ps_archive_lives(archive, "drive_torque", &def->drive_torque, 1);
    ps_archive_lives(archive, "brake_torque", &def->brake_torque, 1);
    ps_archive_lives(archive, "steer", &def->steer, 1);
}

static void archive_model(PsArchive *archive, PsForceDef *def)
{
    switch (def->type) {
    case PS_FORCE_PLAIN:
        ps_archive_lives(archive, "force", def->force.at, 3);
        ps_archive_lives(archive, "torque", def->torque.at, 3);
        ps_archive_lives(archive, "point", def->point.at, 3);
        def->frame = ps_archive_integer(archive, "frame", def->frame, PS_FRAME_BODY);
        break;
    case PS_FORCE_DRAG:
        ps_archive_lives(archive, "linear", &def->linear, 1);
        ps_archive_lives(archive, "quadratic", &def->quadratic, 1);
        ps_archive_lives(archive, "wind", def->wind.at, 3);
        break;
    case PS_FORCE_ATTRACTOR:
        ps_archive_lives(archive, "center", def->center.at, 3);
        ps_archive_lives(archive, "strength", &def->strength, 1);
        break;
    case PS_FORCE_BUOYANCY:
        ps_archive_lives(archive, "level", &def->level, 1);
        ps_archive_lives(archive, "density", &def->density, 1);
        ps_archive_lives(archive, "drag", &def->drag, 1);
        break;
    case PS_FORCE_FLUID:
        ps_archive_lives(archive, "density", &def->density, 1);
        ps_archive_lives(archive, "viscosity", &def->viscosity, 1);
        ps_archive_lives(archive, "wind", def->wind.at, 3);
        ps_archive_doubles(archive, "size", def->box.size.at, 3);
        ps_pose_archive(&def->box.pose, "pose", archive);
        break;
    case PS_FORCE_WHEEL:
        archive_wheel_def(archive, &def->wheel);
        break;
    case PS_FORCE_CALLBACK:
        ps_archive_verbatim(archive, "context", &def->context, sizeof def->context);
        if (!ps_archive_verbatim(archive, "callback", &def->callback, sizeof def->callback))
            ps_archive_fail(archive, PS_BAD_INPUT, "a force that calls a function cannot be saved");
    }
}

/* A definition's lists, while they are read or written. */
typedef struct Lists {
    PS_ARRAY(const char *) patterns;
    PS_ARRAY(PsForceStateDef) states;
} Lists;

static void archive_lists(PsArchive *archive, PsForceDef *def, Lists *lists)
{
    size_t patterns = ps_archive_count(archive, "patterns", def->bodies.count);
    size_t states = ps_archive_count(archive, "states", def->state.count);
    if (ps_array_reset(&lists->patterns, patterns) != PS_OK ||
        ps_array_reset(&lists->states, states) != PS_OK) {
        ps_archive_fail(archive, PS_NO_MEMORY, "forces");
        return;
    }
    for (size_t i = 0; i < patterns; i++) {
        const char **pattern = &lists->patterns.items[i];
        *pattern = i < def->bodies.count ? def->bodies.items[i] : NULL;
        ps_archive_begin(archive, "pattern");
        ps_archive_text(archive, "text", pattern);
        ps_archive_end(archive);
        ps_archive_require(archive, *pattern != NULL, "a force's bodies");
    }
    for (size_t i = 0; i < states; i++) {
        PsForceStateDef *state = &lists->states.items[i];
        if (i < def->state.count)
            *state = def->state.items[i];
        ps_archive_begin(archive, "state");
        ps_archive_text(archive, "name", &state->name);
        ps_archive_doubles(archive, "initial", &state->initial, 1);
        ps_archive_lives(archive, "rate", &state->rate, 1);
        ps_archive_end(archive);
        ps_archive_require(archive, state->name != NULL, "a force's state");
    }
    def->bodies = (PsForceTargets){lists->patterns.items, patterns};
    def->state = (PsForceStateDefs){lists->states.items, states};
}

static void archive_def(PsArchive *archive, PsForceDef *def, Lists *lists)
{
    PsForceType type = ps_archive_integer(archive, "type", def->type, PS_FORCE_FLUID);
    if (ps_archive_is_loading(archive))
        *def = ps_default_force_def(type);
    ps_archive_text(archive, "name", &def->name);
    ps_archive_text(archive, "body", &def->body);
    ps_archive_text(archive, "place", &def->place);
    ps_archive_flag(archive, "unnamed", &def->unnamed);
    ps_archive_doubles(archive, "substep", &def->substep, 1);
    archive_lists(archive, def, lists);
    archive_model(archive, def);
}

static void archive_wheel(const PsWorld *world, PsArchive *archive, PsWheel *wheel)
{
    ps_archive_doubles(archive, "deflection", wheel->tire.deflection, 2);
    ps_archive_doubles(archive, "controls", wheel->controls, 3);
    ps_archive_doubles(archive, "slip", &wheel->report.slip, 1);
    ps_archive_doubles(archive, "slip_angle", &wheel->report.slip_angle, 1);
    ps_archive_doubles(archive, "load", &wheel->report.load, 1);
    ps_archive_doubles(archive, "compression", &wheel->report.compression, 1);
    ps_archive_indices(archive, "ground", &wheel->ground, 1);
    ps_archive_require(archive,
                       wheel->ground == PS_NONE || wheel->ground < world->state.bodies.states.count,
                       "a wheel's ground");
    archive_wrench(archive, "body_load", &wheel->body_load);
    archive_wrench(archive, "ground_load", &wheel->ground_load);
}

static void restore_force(PsWorld *world, PsArchive *archive, uint32_t slot, const PsForceDef *def)
{
    if (!ps_archive_require(archive, def->name != NULL, "a force's name"))
        return;
    PsError error;
    PsStatus status = ps_forces_fill_slot(world, slot, def, &error);
    if (status != PS_OK)
        ps_archive_fail(archive, status, ps_error_text(&error, status));
    else
        ps_world_restore_name(world, world->state.forces->slots.items[slot].def.name,
                              (PsItem){PS_ITEM_FORCE, slot}, archive);
}

static void archive_force(PsWorld *world, PsArchive *archive, uint32_t slot, Lists *lists)
{
    PsForce *force = &world->state.forces->slots.items[slot];
    bool alive = force->alive;
    ps_archive_indices(archive, "generation", &force->generation, 1);
    ps_archive_flag(archive, "alive", &alive);
    if (!alive)
        return;
    PsForceDef def = ps_world_force_def(world, slot);
    archive_def(archive, &def, lists);
    if (ps_archive_is_loading(archive))
        restore_force(world, archive, slot, &def);
    if (!force->alive)
        return;
    ps_archive_doubles(archive, "values", force->state, force->def.state.count);
    archive_wrench(archive, "mean", &force->mean);
    if (def.type == PS_FORCE_WHEEL)
        archive_wheel(world, archive, &force->wheel);
}

static bool is_free(const PsWorld *world, uint32_t slot)
{
    return !world->state.forces->slots.items[slot].alive;
}

static void archive_sleepers(PsWorld *world, PsArchive *archive)
{
    for (size_t i = 0; i < world->state.bodies.states.count; i++)
        if (world->state.bodies.states.items[i].asleep)
            archive_wrench(archive, "sleeper", &world->state.forces->bodies.items[i].awake);
}

void ps_forces_archive(PsWorld *world, PsArchive *archive)
{
    PsForces *forces = world->state.forces;
    ps_archive_begin(archive, "forces");
    size_t count = ps_archive_count(archive, "slots", forces->slots.count);
    if (count && (ps_array_resize(&forces->slots, count) != PS_OK ||
                  ps_array_resize(&forces->bodies, world->state.bodies.states.count) != PS_OK))
        ps_archive_fail(archive, PS_NO_MEMORY, "forces");
    Lists lists = {0};
    for (uint32_t slot = 0; slot < count && ps_archive_status(archive) == PS_OK; slot++) {
        ps_archive_begin(archive, "force");
        archive_force(world, archive, slot, &lists);
        ps_archive_end(archive);
    }
    ps_array_free(&lists.patterns);
    ps_array_free(&lists.states);
    ps_world_archive_free_slots(world, &forces->free_slots, forces->slots.count, is_free, archive);
    if (count && ps_archive_status(archive) == PS_OK)
        archive_sleepers(world, archive);
    ps_archive_end(archive);
}
