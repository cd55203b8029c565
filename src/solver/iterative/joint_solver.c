#include "solver/iterative/joint_solver.h"

#include <string.h>

enum { BODY_GROUP_GRAIN = 32 };

static PsJointBatch *batch_at(const PsJointSolver *solver, size_t index)
{
    const PsSchedule *schedule = &solver->schedule;
    return (PsJointBatch *)((char *)schedule->storage.memory +
                            schedule->batches.items[index].offset);
}

static void set_angles(PsAngleLanes *angles, int lane, const PsConstraint *joint)
{
    PsResidentShape shape = ps_resident_shape(joint);
    for (int k = 0; k < 2; k++) {
        ps_lanes3_set(&angles->frames[k].v, lane, ps_quat_vector(shape.frames[k]));
        angles->frames[k].w[lane] = (float)shape.frames[k].w;
    }
    for (int i = 0; i < PS_MOST_LIMITED_ANGLES; i++) {
        angles->limits[i].least[lane] = (float)shape.limits[i][0];
        angles->limits[i].most[lane] = (float)shape.limits[i][1];
    }
    angles->drive.most_torque[lane] = (float)shape.most_torque;
}

static void fill_lane(PsJointBatch *batch, int lane, PsConstraint *joint, const PsSweep *sweep)
{
    for (int k = 0; k < 2; k++) {
        ps_lane_bodies_set(&batch->bodies[k], lane, joint->bodies[k], sweep);
        ps_lanes3_set(&batch->sides[k].anchor, lane, joint->arms[k]);
    }
    for (PsMotionKind kind = PS_LINEAR; kind <= PS_ANGULAR; kind++) {
        batch->slop[kind][lane] = (float)joint->correction.slop[kind];
        batch->largest[kind][lane] = (float)joint->correction.largest[kind];
    }
    bool may_open = sweep->dynamic[joint->bodies[0]] && sweep->dynamic[joint->bodies[1]];
    batch->opening_share[lane] = may_open ? 0.5F : 0;
    if (joint->form != PS_FORM_PIN)
        set_angles(batch->angles, lane, joint);
    batch->has_drives |= joint->form == PS_FORM_HINGE && batch->angles->drive.most_torque[lane] > 0;
    ps_constraint_move_in(joint, &batch->state, lane);
}

/* The first lane is filled last, so that its joint is found there and not in a spare lane. */
static void fill(const PsBatchRun *run)
{
    const PsSweep *sweep = run->context;
    PsJointBatch *batch = run->data;
    const uint32_t *order = &run->schedule->order.items[run->plan->first];
    memset(batch, 0, ps_joint_batch_size(run->plan->shape));
    for (int lane = PS_LANE_COUNT; lane-- > 0;) {
        bool is_spare = lane >= (int)run->plan->count;
        fill_lane(batch, lane, sweep->problem->residents.items[order[is_spare ? 0 : lane]], sweep);
        if (is_spare)
            batch->bodies[0].write[lane] = batch->bodies[1].write[lane] = PS_NONE;
    }
}

static PsStatus list_bodies(PsJointSolver *solver)
{
    size_t count = solver->sweep->body_count;
    PS_TRY(ps_scratch_reserve(&solver->turns, count * sizeof(PsPackedTurn)));
    PsPackedTurn *turns = solver->sweep->turns = solver->turns.memory;
    for (uint32_t body = 0; body < count; body++) {
        turns[body] = (PsPackedTurn){.turn = {0, 0, 0, 1}};
        if (solver->schedule.colors_used.items[body])
            PS_TRY(ps_array_push(&solver->bodies, body));
    }
    return PS_OK;
}

PsStatus ps_joint_solver_schedule(PsJointSolver *solver, PsMirror *mirror)
{
    PsSweep *sweep = &mirror->sweep;
    const PsConstraintList *joints = &sweep->problem->residents;
    solver->sweep = sweep;
    ps_joint_solver_book(solver);
    solver->states = NULL;
    solver->bodies.count = 0;
    PS_TRY(ps_schedule_begin(&solver->schedule, joints->count, sweep->body_count, PS_FORM_COUNT));
    if (joints->count == 0)
        return PS_OK;
    solver->measures = PS_CHOOSE_KERNEL(ps_joint_measures);
    solver->solves = PS_CHOOSE_KERNEL(ps_joint_solves);
    solver->turning = PS_CHOOSE_KERNEL(ps_turn_kernels);
    for (size_t i = 0; i < joints->count; i++) {
        const PsConstraint *joint = joints->items[i];
        /* Those with a drive come last, as rows do. A ragdoll's joints then open a tenth less. */
        solver->schedule.first_color =
            ps_resident_shape(joint).most_torque > 0 ? PS_SHUFFLED_COLORS : 0;
        ps_schedule_add(&solver->schedule, sweep->dynamic, joint->bodies, 2, joint->form,
                        ps_mirror_seed(mirror, joint->bodies, 2));
    }
    PS_TRY(ps_schedule_finish(&solver->schedule, false, ps_joint_batch_size));
    ps_schedule_visit(&solver->schedule, sweep->problem->pool, fill, sweep);
    return list_bodies(solver);
}

void ps_joint_solver_prepare(PsJointSolver *solver, bool starts_frame)
{
    const PsBody *states = solver->sweep->problem->bodies->states.items;
    for (size_t i = 0; i < solver->schedule.batches.count; i++) {
        PsJointBatch *batch = batch_at(solver, i);
        for (int k = 0; states != solver->states && k < 2; k++)
            for (int lane = 0; lane < PS_LANE_COUNT; lane++)
                batch->sources[k][lane] = &states[ps_body_at(batch->bodies[k].read[lane])];
        if (starts_frame) {
            batch->state.frame.linear = batch->state.frame.angular = (PsLanes3){0};
            batch->state.peak_force = batch->state.drive.total_impulse = (PsLanes){0};
        }
        if (batch->has_drives)
            batch->state.drive.most =
                batch->angles->drive.most_torque * (float)(solver->sweep->problem->step / 2);
    }
    solver->states = states;
}

/* Kernels that run one after another on each batch, while it is in the cache. */
typedef struct Chain {
    const PsSweep *sweep;
    PsBatchKernel *kernels[3]; /* any may be null */
} Chain;

static void run_chain(const PsBatchRun *run)
{
    const Chain *chain = run->context;
    /* Copied whole, it would be read wider than it was written, and wait for the last batch. */
    const volatile PsBatchRun *outer = run;
    PsBatchRun inner = {outer->schedule, outer->plan, outer->data, chain->sweep, outer->worker};
    for (size_t i = 0; i < PS_COUNT_OF(chain->kernels); i++)
        if (chain->kernels[i])
            chain->kernels[i](&inner);
}

static void sweep(const PsJointSolver *solver, bool backward, PsBatchKernel *first,
                  PsBatchKernel *second, PsBatchKernel *third)
{
    Chain chain = {solver->sweep, {first, second, third}};
    ps_schedule_sweep(&solver->schedule, backward, solver->sweep->problem->pool, run_chain, &chain);
}

static void visit(const PsJointSolver *solver, PsBatchKernel *first, PsBatchKernel *second,
                  PsBatchKernel *third)
{
    Chain chain = {solver->sweep, {first, second, third}};
    ps_schedule_visit(&solver->schedule, solver->sweep->problem->pool, run_chain, &chain);
}

static bool is_empty(const PsJointSolver *solver)
{
    return solver->bodies.count == 0;
}

void ps_joint_solver_add_stiffness(const PsJointSolver *solver)
{
    if (!is_empty(solver))
        sweep(solver, false, solver->solves->add_stiffness, NULL, NULL);
}

void ps_joint_solver_start(const PsJointSolver *solver, bool bodies_moved)
{
    if (!is_empty(solver))
        sweep(solver, false, bodies_moved ? solver->measures->measure : NULL,
              solver->sweep->rows_moved ? solver->measures->factorize : NULL,
              solver->solves->start);
}

static void predict_turns(void *context, size_t begin, size_t end, int worker)
{
    (void)worker;
    const PsJointSolver *solver = context;
    for (size_t first = begin * PS_LANE_COUNT; first < end * PS_LANE_COUNT;
         first += PS_LANE_COUNT) {
        size_t left = solver->bodies.count - first;
        solver->turning->predict(solver->sweep, &solver->bodies.items[first],
                                 left < PS_LANE_COUNT ? left : PS_LANE_COUNT);
    }
}

void ps_joint_solver_predict_turns(const PsJointSolver *solver)
{
    size_t groups = (solver->bodies.count + PS_LANE_COUNT - 1) / PS_LANE_COUNT;
    if (!is_empty(solver))
        ps_pool_for(solver->sweep->problem->pool, groups, BODY_GROUP_GRAIN, predict_turns,
                    (void *)solver);
}

void ps_joint_solver_sweep(const PsJointSolver *solver, bool backward, bool bends)
{
    if (!is_empty(solver))
        sweep(solver, backward, bends ? solver->measures->bend : NULL, solver->solves->solve, NULL);
}

void ps_joint_solver_record(const PsJointSolver *solver, bool uncarries)
{
    if (is_empty(solver))
        return;
    if (uncarries)
        sweep(solver, false, solver->solves->record, solver->solves->uncarry, NULL);
    else
        visit(solver, solver->solves->record, NULL, NULL);
}

bool ps_joint_solver_plan_correction(const PsJointSolver *solver)
{
    if (is_empty(solver))
        return false;
    visit(solver, solver->measures->measure, solver->solves->plan_correction, NULL);
    for (size_t i = 0; i < solver->schedule.batches.count; i++)
        if (batch_at(solver, i)->needs_correction)
            return true;
    return false;
}

void ps_joint_solver_aim_correction(const PsJointSolver *solver)
{
    if (!is_empty(solver))
        visit(solver, solver->sweep->is_first_sweep ? NULL : solver->measures->measure,
              solver->measures->factorize, solver->solves->aim_correction);
}

void ps_joint_solver_book(const PsJointSolver *solver)
{
    for (size_t i = 0; i < solver->schedule.batches.count; i++) {
        PsJointBatch *batch = batch_at(solver, i);
        for (uint32_t lane = 0; lane < solver->schedule.batches.items[i].count; lane++) {
            if (batch->twice_lost[lane] == 0 && batch->twice_jolted[lane] == 0 &&
                batch->twice_supplied[lane] == 0)
                continue;
            uint32_t first = batch->bodies[0].write[lane], second = batch->bodies[1].write[lane];
            uint32_t body = ps_body_at(first != PS_NONE ? first : second);
            ps_book_work(solver->sweep->problem->book, body, batch->twice_supplied[lane] / 2,
                         batch->twice_lost[lane] / 2);
            if (batch->twice_jolted[lane] != 0)
                ps_book_impact(solver->sweep->problem->book, body, batch->twice_jolted[lane] / 2);
        }
        batch->twice_lost = batch->twice_jolted = batch->twice_supplied = (PsLanes){0};
    }
}

double ps_joint_solver_residual(const PsJointSolver *solver)
{
    double residual = 0;
    for (size_t i = 0; i < solver->schedule.batches.count; i++)
        for (uint32_t lane = 0; lane < solver->schedule.batches.items[i].count; lane++)
            residual = ps_max(batch_at(solver, i)->residual[lane], residual);
    return residual;
}

void ps_joint_solver_free(PsJointSolver *solver)
{
    ps_schedule_free(&solver->schedule);
    ps_array_free(&solver->bodies);
    ps_scratch_free(&solver->turns);
}
