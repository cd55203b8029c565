/* Making and destroying a world, and what its owner lends it. */
#include "world/world.h"

#include "solver/choice/choice.h"
#include "solver/iterative/iterative.h"
#include "solver/tree/tree.h"
#include "world/account/account.h"
#include "world/changes/changes.h"
#include "world/deformables/deformable_set.h"
#include "world/diagnostics/audit.h"
#include "world/forces/force_set.h"
#include "world/impacts/impacts.h"
#include "world/nodes/node_tree.h"
#include "world/rigid/rigid.h"
#include "world/rigid/sleep.h"
#include "world/state/spare_joints.h"

static PsStatus create_parts(PsWorld *world)
{
    PS_TRY(ps_collision_create(&world->state.collision));
    PS_TRY(ps_iterative_create(&world->stepper.iterative));
    PS_TRY(ps_direct_create(&world->stepper.direct));
    PS_TRY(ps_trees_create(&world->stepper.trees));
    PS_TRY(ps_impacts_create(&world->stepper.impacts));
    PS_TRY(ps_audit_create(&world->diagnostics.audit));
    PS_TRY(ps_sleep_create(&world->stepper.sleep));
    PS_TRY(ps_forces_create(&world->state.forces));
    if (!(world->state.deformables = calloc(1, sizeof *world->state.deformables)))
        return PS_NO_MEMORY;
    if (!(world->state.account = calloc(1, sizeof *world->state.account)))
        return PS_NO_MEMORY;
    world->stepper.problem.book = &world->state.account->book;
    PsBodyDef origin = ps_default_body_def();
    origin.type = PS_STATIC;
    uint32_t index;
    return ps_world_add_body(world, &origin, &index, NULL);
}

PsStatus ps_world_create(const PsWorldSettings *settings, PsWorld **world)
{
    PsWorld *made = *world = calloc(1, sizeof *made);
    if (!made)
        return PS_NO_MEMORY;
    made->stepper.problem.bodies = &made->state.bodies;
    made->stepper.problem.settings = &made->state.settings.solver;
    ps_world_adopt_settings(made, settings);
    PsStatus status = create_parts(made);
    if (status != PS_OK) {
        ps_world_destroy(made);
        *world = NULL;
    }
    return status;
}

void ps_world_destroy(PsWorld *world)
{
    if (!world)
        return;
    ps_audit_destroy(world->diagnostics.audit);
    ps_account_destroy(world->state.account);
    ps_nodes_destroy(world->state.nodes);
    ps_forces_destroy(world->state.forces);
    ps_deformables_destroy(world->state.deformables);
    ps_array_free(&world->stepper.tied_bodies);
    ps_sleep_destroy(world->stepper.sleep);
    ps_impacts_destroy(world->stepper.impacts);
    ps_trees_destroy(world->stepper.trees);
    ps_array_free(&world->stepper.awake);
    ps_direct_destroy(world->stepper.direct);
    ps_iterative_destroy(world->stepper.iterative);
    ps_collision_destroy(world->state.collision);
    ps_mechanisms_free(&world->stepper.mechanisms);
    ps_soft_sweeps_free(&world->stepper.soft_sweeps);
    ps_choice_destroy(world->stepper.choice);
    ps_problem_free(&world->stepper.problem);
    ps_drives_free(world);
    ps_array_free(&world->state.sensors);
    ps_array_free(&world->state.body_starts);
    ps_spare_joints_retire(world);
    ps_array_free(&world->state.free_joint_slots);
    ps_array_free(&world->stepper.constraints);
    ps_array_free(&world->stepper.live_joints);
    ps_array_free(&world->stepper.breakable_joints);
    ps_array_free(&world->state.events);
    ps_bodies_free(&world->state.bodies);
    ps_names_free(&world->state.items);
    ps_name_index_free(&world->state.name_index);
    ps_names_free(&world->state.interned);
    ps_arena_free(&world->state.names);
    free(world);
}

void ps_world_set_pool(PsWorld *world, PsPool *pool)
{
    world->host.pool = pool;
}

void ps_world_set_owner(PsWorld *world, void *owner)
{
    world->host.owner = owner;
}

void ps_world_set_warnings(PsWorld *world, PsWarningSink warnings)
{
    world->host.warnings = warnings;
}

void ps_world_set_live_source(PsWorld *world, PsLiveSource live)
{
    world->host.live = live;
}
