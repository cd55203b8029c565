/* A world's settings. */
#include "world/changes/changes.h"
#include "world/rigid/rigid.h"
#include "world/rigid/sleep.h"

PsWorldSettings ps_default_world_settings(void)
{
    return (PsWorldSettings){
        .gravity = ps_vec3(0, -9.81, 0),
        .timestep = 1.0 / 60,
        .sleep = {.speed = 0.02, .angular_speed = 0.05, .time = 0.5},
        .solver = ps_default_solver_settings(),
    };
}

void ps_world_adopt_settings(PsWorld *world, const PsWorldSettings *settings)
{
    world->state.settings = *settings;
    world->stepper.problem.gravity = ps_length(settings->gravity);
    world->stepper.problem.step = settings->timestep / settings->solver.substeps;
    world->stepper.problem.contact_correction = ps_contact_correction(&settings->solver, NULL);
}

PsStatus ps_world_change_settings(PsWorld *world, const PsWorldSettings *settings, PsError *error)
{
    const PsSolverSettings *solver = &settings->solver;
    if (settings->timestep != world->state.settings.timestep)
        return ps_fail(
            error, PS_BAD_INPUT,
            "the timestep cannot change while a world runs; change solver.substeps instead");
    if (!ps_is_finite(settings->gravity))
        return ps_fail(error, PS_BAD_INPUT, "gravity must be finite");
    if (solver->substeps < 1 || solver->velocity_iterations < 1 || solver->link_iterations < 1 ||
        solver->position_iterations < 0)
        return ps_fail(error, PS_BAD_INPUT,
                       "substeps, velocity_iterations and link_iterations must be at least 1, and "
                       "position_iterations at least 0");
    ps_world_adopt_settings(world, settings);
    for (uint32_t i = 0; i < world->state.bodies.states.count; i++) {
        ps_rigid_refresh_damping(world, i);
        if (world->state.bodies.states.items[i].asleep)
            PS_TRY(ps_sleep_disturb(world, i));
    }
    return ps_world_rebuild_constraints(world);
}
