#include "solver/iterative/link_solver.h"

/* Baumgarte's push goes into the warm start. In a long chain, which the sweeps do not solve, it
 * then rings up unless the warm start fades this many times as fast as the error is meant to. */
static const double FADING = 1.5;

/* Batches in a piece of a shared loop: a few microseconds of work. */
enum { BATCH_GRAIN = 8 * PS_BATCH_GROUP };

static size_t link_batch_size(uint32_t shape)
{
    (void)shape;
    return sizeof(PsLinkBatch);
}

static size_t bend_batch_size(uint32_t shape)
{
    (void)shape;
    return sizeof(PsBendBatch);
}

static const PsLinkBatch *link_batches(const PsLinkSolver *solver)
{
    return solver->links.storage.memory;
}

static void visit(PsLinkSolver *solver, const PsSchedule *schedule, PsBatchKernel *kernel)
{
    ps_schedule_visit(schedule, solver->context.sweep.problem->pool, kernel, &solver->context);
}

typedef struct Color {
    const PsLinkSweep *context;
    const PsSchedule *schedule;
    PsGroupKernel *kernel;
    size_t first;
} Color;

static void run_groups(void *context, size_t begin, size_t end, int worker)
{
    (void)worker;
    const Color *color = context;
    for (size_t i = begin; i < end; i += PS_BATCH_GROUP) {
        size_t offset = color->schedule->batches.items[color->first + i].offset;
        color->kernel(color->context, (char *)color->schedule->storage.memory + offset,
                      end - i < PS_BATCH_GROUP ? end - i : PS_BATCH_GROUP);
    }
}

/* The batches past the last true colour may share particles, so they go one by one. */
static void sweep_colors(PsLinkSolver *solver, const PsSchedule *schedule, bool backward,
                         PsGroupKernel *kernel)
{
    for (int step = 0; schedule->batches.count > 0 && step < schedule->color_count; step++) {
        int index = backward ? schedule->color_count - 1 - step : step;
        Color color = {&solver->context, schedule, kernel,
                       index > 0 ? schedule->color_ends[index - 1] : 0};
        size_t count = schedule->color_ends[index] - color.first;
        if (index < PS_COLOR_COUNT)
            ps_pool_for(solver->context.sweep.problem->pool, count, BATCH_GRAIN, run_groups,
                        &color);
        for (size_t i = 0; index == PS_COLOR_COUNT && i < count; i++)
            run_groups(&color, backward ? count - 1 - i : i, backward ? count - i : i + 1, 0);
    }
}

PsStatus ps_link_solver_schedule(PsLinkSolver *solver, const PsSweep *sweep)
{
    const PsLinkWork *work = &sweep->problem->links;
    size_t body_count = sweep->problem->bodies->states.count;
    bool wide = ps_simd_use_avx2();
    solver->link_kernels = wide ? &ps_link_kernels_avx2 : &ps_link_kernels_baseline;
    solver->bend_kernels = wide ? &ps_bend_kernels_avx2 : &ps_bend_kernels_baseline;
    solver->context.sweep = *sweep;

    PS_TRY(ps_schedule_begin(&solver->links, work->links.count, body_count, 1));
    solver->has_winch = false;
    solver->is_new = true;
    for (size_t i = 0; i < work->links.count; i++) {
        ps_schedule_add(&solver->links, sweep->dynamic, work->links.items[i]->bodies, 2, 0);
        solver->has_winch |= work->links.items[i]->law->is_wound;
    }
    PS_TRY(ps_schedule_finish(&solver->links, false, link_batch_size));
    visit(solver, &solver->links, solver->link_kernels->clear);

    PS_TRY(ps_schedule_begin(&solver->bends, work->bends.count, body_count, 1));
    for (size_t i = 0; i < work->bends.count; i++)
        ps_schedule_add(&solver->bends, sweep->dynamic, work->bends.items[i]->bodies,
                        PS_BEND_PARTICLES, 0);
    PS_TRY(ps_schedule_finish(&solver->bends, false, bend_batch_size));
    visit(solver, &solver->bends, solver->bend_kernels->clear);
    return PS_OK;
}

void ps_link_solver_pack(PsLinkSolver *solver, const PsSweep *sweep, bool starts_frame)
{
    if (solver->links.batches.count == 0)
        return;
    PsJointDef link = ps_default_joint_def(PS_DISTANCE_JOINT);
    solver->correction = ps_joint_correction(sweep->problem->settings, &link, NULL);
    solver->context = (PsLinkSweep){.sweep = *sweep,
                                    .starts_frame = starts_frame,
                                    .is_new = solver->is_new,
                                    .step = (float)sweep->problem->step,
                                    .slop = (float)solver->correction.slop[PS_LINEAR],
                                    .largest = (float)solver->correction.largest[PS_LINEAR],
                                    .warmth = 1};
    visit(solver, &solver->links, solver->link_kernels->pack);
    visit(solver, &solver->bends, solver->bend_kernels->pack);
    solver->is_new = false;
}

void ps_link_solver_unpack(PsLinkSolver *solver)
{
    if (solver->links.batches.count == 0)
        return;
    visit(solver, &solver->links, solver->link_kernels->unpack);
    visit(solver, &solver->bends, solver->bend_kernels->unpack);
}

void ps_link_solver_start(PsLinkSolver *solver, const PsSweep *sweep)
{
    if (solver->links.batches.count == 0)
        return;
    PsLinkSweep *context = &solver->context;
    context->sweep = *sweep;
    if (solver->correction.method == PS_BAUMGARTE) {
        double rate = solver->correction.rate[PS_LINEAR], step = sweep->problem->step;
        context->closing_rate =
            (float)(sweep->phase == PS_PHASE_VELOCITY ? rate : (1 - ps_exp(-rate * step)) / step);
        context->warmth = (float)ps_exp(-FADING * rate * step / 2);
    }
    if (solver->has_winch && sweep->phase == PS_PHASE_POSITION) {
        visit(solver, &solver->links, solver->link_kernels->follow_winch);
        visit(solver, &solver->bends, solver->bend_kernels->follow_winch);
    }
    sweep_colors(solver, &solver->links, false, solver->link_kernels->start);
    sweep_colors(solver, &solver->bends, false, solver->bend_kernels->start);
}

void ps_link_solver_sweep(PsLinkSolver *solver, const PsSweep *sweep, bool backward)
{
    if (solver->links.batches.count == 0)
        return;
    solver->context.sweep = *sweep;
    if (sweep->phase == PS_PHASE_STABILIZE) {
        sweep_colors(solver, &solver->links, backward, solver->link_kernels->stabilize);
        return;
    }
    bool bends = sweep->phase == PS_PHASE_POSITION;
    if (bends && backward)
        sweep_colors(solver, &solver->bends, true, solver->bend_kernels->solve);
    sweep_colors(solver, &solver->links, backward, solver->link_kernels->solve);
    if (bends && !backward)
        sweep_colors(solver, &solver->bends, false, solver->bend_kernels->solve);
}

bool ps_link_solver_stabilizes(const PsLinkSolver *solver)
{
    return solver->links.batches.count > 0 && solver->correction.method == PS_POST_STABILIZATION;
}

bool ps_link_solver_is_overloaded(const PsLinkSolver *solver)
{
    for (size_t i = 0; i < solver->links.batches.count; i++)
        if (link_batches(solver)[i].is_overloaded)
            return true;
    return false;
}

double ps_link_solver_residual(const PsLinkSolver *solver)
{
    double largest = 0;
    for (size_t i = 0; i < solver->links.batches.count; i++)
        for (int lane = 0; lane < PS_LANE_COUNT; lane++)
            largest = ps_max(link_batches(solver)[i].residual[lane], largest);
    return largest;
}

void ps_link_solver_free(PsLinkSolver *solver)
{
    ps_schedule_free(&solver->links);
    ps_schedule_free(&solver->bends);
}
