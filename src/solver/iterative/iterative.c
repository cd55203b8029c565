/* The order of the sweeps within each phase. iterative.h gives the method. */
#include "solver/iterative/iterative.h"

#include "solver/iterative/contact_batch.h"
#include "solver/iterative/geometric_stiffness.h"
#include "solver/iterative/joint_solver.h"
#include "solver/iterative/mirror.h"
#include "solver/iterative/row_batch.h"
#include "solver/iterative/tolerances.h"

struct PsIterative {
    PsProblem *problem;
    PsMirror mirror;
    /* The first are packed once for each full collision pass, the second for each substep. */
    PsContactSet steady, followed;
    PsSchedule rows;
    uint64_t rows_version;
    PsJointSolver joints;
    PsIndexArray constrained_bodies; /* those of `rows` come first */
    size_t row_body_count;
    PS_ARRAY(bool) listed, leaving; /* by body */
    PsDoubleArray stiffnesses;
    const PsContactPacking *packing;
    const PsContactKernels *contact_kernels;
    const PsContactWorkKernels *work_kernels;
    const PsRowKernels *row_kernels;
    bool has_work; /* the mirror has been prepared since the last full collision pass */
    bool just_prepared;
    bool has_stale_joints; /* they are new, or bodies may have been moved since the last phase */
    bool has_contacts;     /* or has had, since then */
    PsIterativeStats stats;
};

PsStatus ps_iterative_create(PsIterative **iterative)
{
    PsIterative *made = *iterative = calloc(1, sizeof *made);
    if (!made)
        return PS_NO_MEMORY;
    made->packing = PS_CHOOSE_KERNEL(ps_contact_packing);
    made->contact_kernels = PS_CHOOSE_KERNEL(ps_contact_kernels);
    made->work_kernels = PS_CHOOSE_KERNEL(ps_contact_work);
    made->row_kernels = PS_CHOOSE_KERNEL(ps_row_kernels);
    made->rows_version = UINT64_MAX;
    made->steady.far_turn = PS_FAR_TURN;
    return PS_OK;
}

static void free_set(PsContactSet *set)
{
    ps_schedule_free(&set->schedule);
    ps_array_free(&set->contacts);
    ps_scratch_free(&set->curvings);
    ps_scratch_free(&set->grips);
}

void ps_iterative_destroy(PsIterative *iterative)
{
    if (!iterative)
        return;
    ps_mirror_free(&iterative->mirror);
    free_set(&iterative->steady);
    free_set(&iterative->followed);
    ps_schedule_free(&iterative->rows);
    ps_joint_solver_free(&iterative->joints);
    ps_array_free(&iterative->constrained_bodies);
    ps_array_free(&iterative->listed);
    ps_array_free(&iterative->leaving);
    ps_array_free(&iterative->stiffnesses);
    free(iterative);
}

static void sweep(PsIterative *iterative, const PsSchedule *schedule, PsBatchKernel *kernel)
{
    ps_schedule_sweep(schedule, false, iterative->problem->pool, kernel, &iterative->mirror.sweep);
}

static void visit(PsIterative *iterative, const PsSchedule *schedule, PsBatchKernel *kernel)
{
    ps_schedule_visit(schedule, iterative->problem->pool, kernel, &iterative->mirror.sweep);
}

static const void *batch_data(const PsSchedule *schedule, size_t batch)
{
    return (const char *)schedule->storage.memory + schedule->batches.items[batch].offset;
}

static void sweep_contacts(PsIterative *iterative, bool backward, PsBatchKernel *kernel)
{
    const PsContactSet *sets[] = {&iterative->steady, &iterative->followed};
    for (int i = 0; i < 2; i++)
        ps_schedule_sweep(&sets[backward ? 1 - i : i]->schedule, backward, iterative->problem->pool,
                          kernel, &iterative->mirror.sweep);
}

static PsStatus begin_set(PsContactSet *set, const PsProblem *problem)
{
    set->contacts.count = 0;
    PS_TRY(ps_array_reserve(&set->contacts, problem->iterative.contacts.count));
    return ps_schedule_begin(&set->schedule, problem->iterative.contacts.count,
                             problem->bodies->states.count, PS_CONTACT_SHAPE_COUNT);
}

static void add_to_set(PsContactSet *set, PsMirror *mirror, PsContact *contact)
{
    contact->is_packed = true;
    set->contacts.items[set->contacts.count++] = contact;
    for (int side = 0; side < 2; side++) {
        ps_mirror_begin_carrying(mirror, contact->bodies[side]);
        if (set->far_turn == 0)
            mirror->follows_mass.items[contact->bodies[side]] = true;
    }
    uint32_t shape = ps_turn_resistance(contact) > 0 ? PS_ROLLING_SHAPE
                                                     : ps_shape_of_points(contact->point_count);
    shape += mirror->sweep.dynamic[contact->bodies[0]] & mirror->sweep.dynamic[contact->bodies[1]];
    ps_schedule_add(&set->schedule, mirror->sweep.dynamic, contact->bodies, 2, shape,
                    ps_mirror_seed(mirror, contact->bodies, 2));
}

static PsStatus pack_set(PsIterative *iterative, PsContactSet *set)
{
    PS_TRY(ps_schedule_finish(&set->schedule, true, ps_contact_batch_size));
    PS_TRY(
        ps_scratch_reserve(&set->curvings, set->schedule.batches.count * sizeof(PsCurvingLanes)));
    PS_TRY(ps_scratch_reserve(&set->grips, set->schedule.batches.count * sizeof(PsGripLanes)));
    visit(iterative, &set->schedule, iterative->packing->pack);
    sweep(iterative, &set->schedule, iterative->contact_kernels->carry);
    iterative->has_contacts |= set->contacts.count > 0;
    set->is_driven = false;
    for (size_t i = 0; i < set->schedule.batches.count; i++)
        set->is_driven |= ((const PsContactBatch *)batch_data(&set->schedule, i))->is_driven;
    return PS_OK;
}

static void book_work(const PsContactBatch *batch, PsEnergyBook *book)
{
    for (int lane = 0; lane < PS_LANE_COUNT; lane++) {
        uint32_t first = batch->bodies[0].write[lane], second = batch->bodies[1].write[lane];
        if (!batch->has_pushed[lane])
            continue;
        if (first != PS_NONE && second != PS_NONE)
            ps_book_join(book, ps_body_at(first), ps_body_at(second));
        if (batch->supplied[lane] != 0 || batch->twice_lost[lane] > 0)
            ps_book_work(book, ps_body_at(first != PS_NONE ? first : second), batch->supplied[lane],
                         batch->twice_lost[lane] / 2);
    }
}

/* The work of withdrawn lanes has waited until now. */
static void unpack_set(PsIterative *iterative, const PsContactSet *set)
{
    visit(iterative, &set->schedule, iterative->packing->unpack);
    for (size_t i = 0; i < set->schedule.batches.count; i++)
        book_work(batch_data(&set->schedule, i), iterative->problem->book);
}

/* After a full collision pass. */
static PsStatus schedule_contacts(PsIterative *iterative)
{
    const PsContactList *contacts = &iterative->problem->iterative.contacts;
    PS_TRY(begin_set(&iterative->steady, iterative->problem));
    PS_TRY(begin_set(&iterative->followed, iterative->problem));
    for (size_t i = 0; i < contacts->count; i++) {
        ps_contacts_look_ahead(contacts, i, 128);
        PsContact *contact = contacts->items[i];
        add_to_set(contact->is_followed ? &iterative->followed : &iterative->steady,
                   &iterative->mirror, contact);
    }
    PS_TRY(pack_set(iterative, &iterative->steady));
    return pack_set(iterative, &iterative->followed);
}

static void withdraw_steady_contacts(PsIterative *iterative, const bool *leaving)
{
    iterative->mirror.sweep.leaving = leaving;
    visit(iterative, &iterative->steady.schedule, iterative->packing->unpack);
    sweep(iterative, &iterative->steady.schedule, iterative->contact_kernels->withdraw);
    iterative->mirror.sweep.leaving = NULL;
}

/* A steady contact that has become a bridge leaves the lanes, with the others of its held body. */
static PsStatus withdraw_new_bridges(PsIterative *iterative)
{
    const PsProblem *problem = iterative->problem;
    bool any = false;
    for (size_t i = 0; i < problem->bridging.contacts.count; i++) {
        const PsContact *contact = problem->bridging.contacts.items[i];
        if (!contact->is_packed)
            continue;
        if (!any)
            PS_TRY(ps_array_reset(&iterative->leaving, problem->bodies->states.count));
        any = true;
        for (int side = 0; side < 2; side++)
            iterative->leaving.items[contact->bodies[side]] =
                problem->held_directly.items[contact->bodies[side]];
    }
    if (any)
        withdraw_steady_contacts(iterative, iterative->leaving.items);
    return PS_OK;
}

/* Between full passes: every contact that is not packed among the steady ones. */
static PsStatus schedule_followed_contacts(PsIterative *iterative)
{
    const PsProblem *problem = iterative->problem;
    const PsContactList *contacts = &problem->iterative.contacts;
    PS_TRY(withdraw_new_bridges(iterative));
    if (problem->has_new_trees)
        withdraw_steady_contacts(iterative, problem->is_reduced.items);
    PS_TRY(begin_set(&iterative->followed, problem));
    for (size_t i = 0, next = 0; i < contacts->count; i++) {
        PsContact *contact = contacts->items[i];
        if (ps_passes_steady_contact(problem, &next, contact) || contact->is_packed)
            continue;
        for (int side = 0; side < 2; side++)
            ps_mirror_copy_body(&iterative->mirror, contact->bodies[side]);
        add_to_set(&iterative->followed, &iterative->mirror, contact);
    }
    return pack_set(iterative, &iterative->followed);
}

static PsStatus list_constrained_bodies(PsIterative *iterative, const PsConstraint *constraint)
{
    for (int k = 0; k < constraint->body_count; k++) {
        uint32_t body = constraint->bodies[k];
        ps_mirror_copy_body(&iterative->mirror, body);
        if (!iterative->listed.items[body])
            PS_TRY(ps_array_push(&iterative->constrained_bodies, body));
        iterative->listed.items[body] = true;
    }
    return PS_OK;
}

static PsStatus schedule_residents(PsIterative *iterative)
{
    const PsConstraintList *residents = &iterative->problem->residents;
    iterative->row_body_count = iterative->constrained_bodies.count;
    for (size_t i = 0; i < residents->count; i++)
        PS_TRY(list_constrained_bodies(iterative, residents->items[i]));
    return ps_joint_solver_schedule(&iterative->joints, &iterative->mirror);
}

static PsStatus schedule_rows(PsIterative *iterative)
{
    const PsProblem *problem = iterative->problem;
    const PsConstraintList *constraints = &problem->row_work;
    size_t body_count = problem->bodies->states.count;
    PS_TRY(ps_schedule_begin(&iterative->rows, constraints->count, body_count, PS_ROW_SHAPE_COUNT));
    PS_TRY(ps_array_reset(&iterative->listed, body_count));
    PS_TRY(ps_array_resize(&iterative->stiffnesses, body_count));
    iterative->mirror.sweep.stiffnesses = iterative->stiffnesses.items;
    iterative->constrained_bodies.count = 0;
    for (size_t i = 0; i < constraints->count; i++) {
        const PsConstraint *constraint = constraints->items[i];
        PS_TRY(list_constrained_bodies(iterative, constraint));
        ps_schedule_add(
            &iterative->rows, iterative->mirror.sweep.dynamic, constraint->bodies,
            constraint->body_count, ps_row_shape(constraint),
            ps_mirror_seed(&iterative->mirror, constraint->bodies, constraint->body_count));
    }
    PS_TRY(ps_schedule_finish(&iterative->rows, false, ps_row_batch_size));
    visit(iterative, &iterative->rows, iterative->row_kernels->clear);
    PS_TRY(schedule_residents(iterative));
    iterative->mirror.follows_masses = problem->iterative.constraints.count > 0;
    iterative->rows_version = problem->constraints_version;
    return PS_OK;
}

PsStatus ps_iterative_prepare(PsIterative *iterative, PsProblem *problem, bool starts_frame)
{
    if (starts_frame)
        iterative->stats = (PsIterativeStats){0};
    iterative->problem = problem;
    if (problem->time == 0)
        iterative->has_work = false;
    if (!iterative->has_work) {
        if (problem->iterative.contacts.count + problem->iterative.constraints.count == 0)
            return PS_OK;
        PS_TRY(ps_mirror_prepare(&iterative->mirror, problem));
        PS_TRY(begin_set(&iterative->steady, problem));
        problem->steady = &iterative->steady.contacts;
        iterative->has_work = true;
        iterative->has_contacts = false;
    }
    PsSweep *shared = &iterative->mirror.sweep;
    shared->per_step = (float)(1 / problem->step);
    shared->largest_depth = (float)problem->contact_correction.largest[PS_LINEAR];
    shared->fastest_parting = (float)problem->settings->max_depenetration_speed;
    iterative->has_stale_joints |=
        problem->time == 0 || iterative->rows_version != problem->constraints_version;
    if (iterative->rows_version != problem->constraints_version)
        PS_TRY(schedule_rows(iterative));
    ps_joint_solver_prepare(&iterative->joints, starts_frame);
    iterative->just_prepared = true;
    return problem->time == 0 ? schedule_contacts(iterative)
                              : schedule_followed_contacts(iterative);
}

static void sweep_joints(PsIterative *iterative, bool backward, bool bends)
{
    if (!backward)
        ps_joint_solver_sweep(&iterative->joints, false, bends);
    ps_schedule_sweep(&iterative->rows, backward, iterative->problem->pool,
                      iterative->row_kernels->solve, &iterative->mirror.sweep);
    if (backward)
        ps_joint_solver_sweep(&iterative->joints, true, bends);
}

static void sweep_velocities(PsIterative *iterative, int iteration, int count)
{
    PsSweep *shared = &iterative->mirror.sweep;
    shared->is_first_sweep = iteration == 0;
    shared->is_last_sweep = iteration == count - 1;
    /* The path's curvature is measured at sweeps 0, 1, 2, 4, 8..: it changes less and less. */
    bool bends = shared->phase == PS_PHASE_POSITION && (iteration & (iteration - 1)) == 0;
    if (bends) {
        PsIndexArray row_bodies = iterative->constrained_bodies;
        row_bodies.count = iterative->row_body_count;
        ps_mirror_predict_poses(&iterative->mirror, &row_bodies);
        ps_joint_solver_predict_turns(&iterative->joints);
        visit(iterative, &iterative->rows, iterative->row_kernels->newton_step);
    }
    /* Every second sweep runs backward, which cancels the bias of the one before. */
    bool backward = iteration % 2 == 1;
    if (!backward)
        sweep_joints(iterative, false, bends);
    sweep_contacts(iterative, backward, iterative->contact_kernels->solve);
    if (backward)
        sweep_joints(iterative, true, bends);
    iterative->stats.iterations++;
}

/* A run starts with no impulses. While its sweeps find the loads of a stack over several substeps,
 * friction has too little to act on: the stack slips, and loses its static friction for good. */
static void find_first_loads(PsIterative *iterative)
{
    PsSweep *shared = &iterative->mirror.sweep;
    shared->is_last_sweep = false;
    for (int i = 0; i < PS_STARTING_SWEEPS; i++) {
        shared->is_first_sweep = i == 0;
        sweep_contacts(iterative, i % 2 == 1, iterative->contact_kernels->solve);
    }
}

void ps_iterative_solve(PsIterative *iterative, PsPhase phase)
{
    if (!iterative->has_work)
        return;
    const PsProblem *problem = iterative->problem;
    PsSweep *shared = &iterative->mirror.sweep;
    shared->phase = phase;
    bool masses_changed =
        phase == PS_PHASE_POSITION &&
        ps_iterative_add_inertia(shared, &iterative->joints, &iterative->constrained_bodies);
    bool bodies_moved =
        phase == PS_PHASE_VELOCITY || iterative->has_stale_joints || problem->bodies_bounced;
    shared->rows_moved = bodies_moved || masses_changed;
    shared->poses_moved = shared->rows_moved || iterative->just_prepared;
    shared->parting_rate = ps_closing_rate(&problem->contact_correction, shared);
    iterative->just_prepared = iterative->has_stale_joints = false;

    if (phase == PS_PHASE_POSITION && problem->bodies_bounced)
        sweep_contacts(iterative, false, iterative->work_kernels->follow_bounces);
    ps_mirror_load_velocities(&iterative->mirror);
    visit(iterative, &iterative->rows, iterative->row_kernels->pack);
    sweep(iterative, &iterative->rows, iterative->row_kernels->warm_start);
    ps_joint_solver_start(&iterative->joints, bodies_moved);
    if (phase == PS_PHASE_POSITION && problem->frame == 0 && problem->time == 0)
        find_first_loads(iterative);
    int count = problem->settings->velocity_iterations;
    for (int iteration = 0; iteration < count; iteration++)
        sweep_velocities(iterative, iteration, count);
    /* In both phases: each starts from the other's impulses, and unlike sweeps make them flutter.
     */
    sweep(iterative, &iterative->rows, iterative->row_kernels->solve_sprung);
    ps_mirror_store_velocities(&iterative->mirror);
    visit(iterative, &iterative->rows, iterative->row_kernels->unpack);
    ps_joint_solver_record(&iterative->joints, iterative->has_contacts);
    /* `carried` holds the whole change of velocity, and is to keep only the contacts' part. */
    if (iterative->has_contacts)
        sweep(iterative, &iterative->rows, iterative->row_kernels->uncarry);
    if (iterative->steady.is_driven || iterative->followed.is_driven)
        sweep_contacts(iterative, false, iterative->work_kernels->add_driven_work);
}

static bool has_deep_contacts(const PsContactSet *set)
{
    for (size_t i = 0; i < set->schedule.batches.count; i++)
        if (((const PsContactBatch *)batch_data(&set->schedule, i))->deep)
            return true;
    return false;
}

static void set_stabilization_rhs(PsProblem *problem, bool measure_again)
{
    const PsConstraintList *constraints = &problem->row_work;
    for (size_t i = 0; i < constraints->count; i++) {
        if (measure_again)
            ps_constraint_follow_displacement(constraints->items[i], problem->bodies->states.items);
        ps_constraint_set_stabilization_rhs(constraints->items[i]);
    }
}

void ps_iterative_stabilize(PsIterative *iterative)
{
    PsProblem *problem = iterative->problem;
    if (!iterative->has_work || problem->settings->position_iterations == 0)
        return;
    bool corrects = problem->contact_correction.method == PS_POST_STABILIZATION;
    bool deep = corrects &&
                (has_deep_contacts(&iterative->steady) || has_deep_contacts(&iterative->followed));
    bool wanted = deep;
    wanted |= ps_joint_solver_plan_correction(&iterative->joints);
    for (size_t i = 0; i < problem->row_work.count; i++)
        wanted |= ps_constraint_plan_stabilization(problem->row_work.items[i]);

    PsSweep *shared = &iterative->mirror.sweep;
    shared->phase = PS_PHASE_STABILIZE;
    shared->poses_moved = shared->rows_moved = true;
    for (int pass = 0; wanted && pass < problem->settings->position_iterations; pass++) {
        shared->is_first_sweep = pass == 0;
        ps_mirror_load_poses(&iterative->mirror);
        set_stabilization_rhs(problem, pass > 0);
        ps_joint_solver_aim_correction(&iterative->joints);
        visit(iterative, &iterative->rows, iterative->row_kernels->pack);
        if (deep || (corrects && problem->settings->position_iterations > 1))
            sweep_contacts(iterative, false, iterative->contact_kernels->stabilize);
        sweep_joints(iterative, pass % 2 == 1, false);
        sweep(iterative, &iterative->rows, iterative->row_kernels->solve_sprung);
        wanted = ps_mirror_store_poses(&iterative->mirror);
        iterative->stats.position_iterations++;
    }
}

bool ps_iterative_has_followed_contacts(const PsIterative *iterative)
{
    return iterative->has_work && iterative->followed.contacts.count > 0;
}

void ps_iterative_release(PsIterative *iterative, const bool *stale)
{
    if (!iterative->has_work)
        return;
    unpack_set(iterative, &iterative->followed);
    sweep(iterative, &iterative->followed.schedule, iterative->contact_kernels->uncarry);
    if (stale)
        withdraw_steady_contacts(iterative, stale);
}

void ps_iterative_finish(PsIterative *iterative)
{
    if (!iterative->has_work)
        return;
    unpack_set(iterative, &iterative->steady);
    unpack_set(iterative, &iterative->followed);
    ps_joint_solver_book(&iterative->joints);
}

static bool any_is_too_deep(const PsContactSet *set, PsDepthTest *test, const void *context)
{
    for (size_t i = 0; i < set->schedule.batches.count; i++) {
        const PsContactBatch *batch = batch_data(&set->schedule, i);
        for (int lane = 0; batch->is_far_sunk && lane < PS_LANE_COUNT; lane++) {
            float depth = 0;
            for (int k = 0; k < batch->point_count; k++)
                depth = fmaxf(depth, -batch->points[k].separation[lane]);
            if (test(context, ps_body_at(batch->bodies[0].read[lane]),
                     ps_body_at(batch->bodies[1].read[lane]), depth))
                return true;
        }
    }
    return false;
}

bool ps_iterative_has_deep_contact(const PsIterative *iterative, PsDepthTest *test,
                                   const void *context)
{
    return iterative->has_work && (any_is_too_deep(&iterative->steady, test, context) ||
                                   any_is_too_deep(&iterative->followed, test, context));
}

static double residual_of(const PsContactSet *set)
{
    double residual = 0;
    for (size_t i = 0; i < set->schedule.batches.count; i++)
        residual =
            ps_max(((const PsContactBatch *)batch_data(&set->schedule, i))->residual, residual);
    return residual;
}

PsIterativeStats ps_iterative_stats(const PsIterative *iterative)
{
    PsIterativeStats stats = iterative->stats;
    if (!iterative->has_work)
        return stats;
    stats.residual = ps_max(residual_of(&iterative->steady), residual_of(&iterative->followed));
    stats.residual = ps_max(ps_joint_solver_residual(&iterative->joints), stats.residual);
    for (size_t i = 0; i < iterative->rows.batches.count; i++) {
        const PsRowBatch *batch = batch_data(&iterative->rows, i);
        stats.residual = ps_max(ps_lanes_largest(batch->residual), stats.residual);
    }
    return stats;
}
