/* Projected Gauss-Seidel over packed contacts, by the update in iterative.h. Along the normal the
 * law is Signorini's:
 *
 *     0 <= normal impulse,   complementary to   J v >= target.
 *
 * A point that is still apart is a speculative contact, whose target is -separation / h. Friction
 * is in contact_friction.h. */
#include "solver/iterative/contact_friction.h"
#include "solver/iterative/contact_masses.h"
#include "solver/iterative/contact_work.h"

/* A target that any speed meets, which lets go of the point. */
static const float NO_TARGET = -1e15F;

/* A copy of the kernel for particles and one for each number of points, in which its loops unroll.
 */
#define BY_SHAPE(kernel, run, batch)                                                               \
    (!(batch)->turns             ? kernel(run, 1, false)                                           \
     : (batch)->point_count == 1 ? kernel(run, 1, true)                                            \
     : (batch)->point_count == 2 ? kernel(run, 2, true)                                            \
     : (batch)->point_count == 3 ? kernel(run, 3, true)                                            \
                                 : kernel(run, 4, true))

/* A kernel jumps about within its batch, which hides from the processor that it reads them in a
 * row. So it asks for the next one, in `pieces` spread over its work: all at once would stall it,
 * as few fetches can be under way. A few batches are in the cache already. */
PS_INLINE void ask_for_next(const PsBatchRun *run, int count, bool turns, size_t piece,
                            size_t pieces)
{
    if (run->schedule->is_compact)
        return;
    const PsContactBatch *batch = run->data;
    size_t whole = ps_contact_batch_size(ps_shape_of_points((uint32_t)count));
    size_t wanted = turns ? whole : offsetof(PsContactBatch, masses[0].diagonal);
    size_t lines = (wanted + PS_CACHE_LINE - 1) / PS_CACHE_LINE;
    size_t first = lines * piece / pieces, end = lines * (piece + 1) / pieces;
    ps_prefetch((const char *)batch + whole + first * PS_CACHE_LINE, (end - first) * PS_CACHE_LINE);
}

/* Adds the effect of the impulses that the batch holds. */
PS_INLINE void push_with_all(const PsContactBatch *batch, int count, PsContactEnds *ends)
{
    PsContactRows held = ps_held_impulses(batch, count);
    ps_push_ends(batch, count, &held, true, ends);
}

PS_INLINE void carry_with(const PsBatchRun *run, int count, bool turns)
{
    const PsSweep *sweep = run->context;
    PsContactBatch *batch = run->data;
    ask_for_next(run, count, turns, 0, 3);
    PsContactEnds ends = ps_gather_ends(sweep->carried, batch, turns);
    ask_for_next(run, count, turns, 1, 3);
    push_with_all(batch, count, &ends);
    ask_for_next(run, count, turns, 2, 3);
    ps_scatter_ends(run, sweep->carried, &ends);
}

static void carry(const PsBatchRun *run)
{
    BY_SHAPE(carry_with, run, (const PsContactBatch *)run->data);
}

/* What those impulses do to bodies at rest. */
static PsContactEnds effect_of(const PsContactBatch *batch)
{
    PsContactEnds effect = {.turn = true, .is_still = {batch->is_still[0], batch->is_still[1]}};
    push_with_all(batch, batch->point_count, &effect);
    return effect;
}

/* Adds the difference between two effects, which is exactly zero in the lanes that are alike. */
static void add_difference(const PsBatchRun *run, PsPackedMotion *motions, PsContactEnds *after,
                           const PsContactEnds *before)
{
    PsContactEnds ends = ps_gather_ends(motions, run->data, true);
    PS_EACH_SIDE (side) {
        ps_lane_motion_add(&after->sides[side], &before->sides[side], ps_lanes(-1));
        ps_lane_motion_add(&ends.sides[side], &after->sides[side], ps_lanes(1));
    }
    ps_scatter_ends(run, motions, &ends);
}

static void uncarry(const PsBatchRun *run)
{
    PsContactEnds before = effect_of(run->data), after = {0};
    add_difference(run, ((const PsSweep *)run->context)->carried, &after, &before);
}

PS_INLINE void clear_lanes(PsMask chosen, PsLanes *lanes)
{
    *lanes = ps_lanes_select(chosen, ps_lanes(0), *lanes);
}

static void withdraw(const PsBatchRun *run)
{
    const PsSweep *sweep = run->context;
    PsContactBatch *batch = run->data;
    PsMask leaving = ps_leaving_lanes(batch, sweep->leaving);
    if (!ps_mask_any(leaving))
        return;
    PsContactEnds before = effect_of(batch);
    for (int k = 0; k < batch->point_count; k++) {
        PsPointLanes *point = &batch->points[k];
        clear_lanes(leaving, &point->impulse);
        point->found_separation =
            ps_lanes_select(leaving, ps_lanes(PS_ABSENT_SEPARATION), point->found_separation);
    }
    for (int t = 0; t < 2; t++) {
        clear_lanes(leaving, &batch->sliding_impulses[t]);
        if (batch->rolls)
            clear_lanes(leaving, &ps_rolling_lanes(batch)->impulses[t]);
    }
    if (batch->point_count > 1)
        clear_lanes(leaving, &ps_spread_lanes(batch, batch->point_count)->twist_impulse);
    PsContactEnds after = effect_of(batch);
    add_difference(run, sweep->carried, &after, &before);
}

PS_INLINE PsMask has_turned_far(const PsBatchRun *run, const PsLaneMotion *move)
{
    float far = ((const PsContactSet *)run->schedule)->far_turn;
    return ps_lanes_less(ps_lanes(far * far), ps_lanes3_dot(move->angular, move->angular));
}

PS_INLINE bool differ(PsLanes3 a, PsLanes3 b)
{
    PsLanes3 gap = ps_lanes3_subtract(a, b);
    return ps_mask_any(ps_lanes_less(ps_lanes(0), ps_lanes_abs(gap.x) + ps_lanes_abs(gap.y) +
                                                      ps_lanes_abs(gap.z)));
}

/* Takes up the present inertia of the bodies that have turned far, and redoes the warm start with
 * it. Pushing a body that has turned far as if it had not would add energy. */
static void follow_inertia(const PsBatchRun *run)
{
    const PsSweep *sweep = run->context;
    PsContactBatch *batch = run->data;
    PsLaneMass masses[2];
    bool stale = false;
    for (int side = 0; side < 2; side++) {
        PsLaneMotion move = ps_gather_motion(sweep->moves, &batch->bodies[side]);
        PsMask far = has_turned_far(run, &move);
        masses[side] = ps_gather_mass(sweep->masses, &batch->bodies[side]);
        masses[side].diagonal =
            ps_lanes3_select(far, masses[side].diagonal, batch->masses[side].diagonal);
        masses[side].products =
            ps_lanes3_select(far, masses[side].products, batch->masses[side].products);
        stale |= differ(masses[side].diagonal, batch->masses[side].diagonal) ||
                 differ(masses[side].products, batch->masses[side].products);
    }
    if (!stale)
        return;
    PsContactEnds before = effect_of(batch);
    batch->masses[0] = masses[0];
    batch->masses[1] = masses[1];
    PsContactEnds after = effect_of(batch);
    add_difference(run, sweep->motions, &after, &before);
    ps_weigh_contacts(batch);
}

/* Gives true if a body has turned far. */
PS_INLINE bool measure_with(const PsBatchRun *run, int count, bool turns)
{
    const PsSweep *sweep = run->context;
    PsContactBatch *batch = run->data;
    PsContactEnds moves = ps_gather_ends(sweep->moves, batch, turns);
    const PsCurvingLanes *curving = batch->curving;
    float time = (float)sweep->problem->time;
    PsLanes least = ps_lanes(0);
    PsContactRows moved = ps_contact_speeds(batch, count, &moves);
    PS_EACH_POINT (k, 0, count) {
        PsPointLanes *point = &batch->points[k];
        point->separation = point->found_separation + moved.points[k];
        if (curving)
            point->separation +=
                (time - curving->end) *
                (curving->drifts[k] + curving->bends[k] * (time - curving->start) * 0.5F);
        least = ps_lanes_min(least, point->separation);
    }
    batch->deep = ps_mask_any(ps_lanes_less(least, -batch->slop));
    return turns &&
           ps_mask_any(has_turned_far(run, &moves.sides[0]) | has_turned_far(run, &moves.sides[1]));
}

static bool measure_separations(const PsBatchRun *run)
{
    const PsContactBatch *batch = run->data;
    return BY_SHAPE(measure_with, run, batch);
}

PS_INLINE PsLanes correctable_depth(const PsContactBatch *batch, const PsPointLanes *point,
                                    const PsSweep *sweep)
{
    return ps_lanes_clamp(-point->separation - batch->slop, ps_lanes(0),
                          ps_lanes(sweep->largest_depth));
}

/* Before the drift a gap may close but no further. After it only points that touch hold. */
PS_INLINE void set_rhs(const PsBatchRun *run, int count, bool turns)
{
    const PsSweep *sweep = run->context;
    PsContactBatch *batch = run->data;
    if (batch->curving)
        ps_prefetch(batch->curving + 1, sizeof *batch->curving);
    if (sweep->poses_moved && measure_with(run, count, turns))
        follow_inertia(run);
    bool is_position = sweep->phase == PS_PHASE_POSITION, parts = sweep->parting_rate > 0;
    PsLanes per_step = ps_lanes(sweep->per_step);
    PS_EACH_POINT (k, 0, count) {
        PsPointLanes *point = &batch->points[k];
        PsLanes parting = ps_lanes(0);
        if (parts)
            parting = ps_lanes_min(correctable_depth(batch, point, sweep) * sweep->parting_rate,
                                   ps_lanes(sweep->fastest_parting));
        if (is_position) {
            point->target = parting - ps_lanes_max(point->separation, ps_lanes(0)) * per_step;
        } else {
            PsMask holds = ps_lanes_less(point->separation, batch->scale * (float)PS_ACTIVE_GAP) |
                           ps_lanes_less(ps_lanes(0), point->impulse);
            point->target = ps_lanes_select(holds, parting, ps_lanes(NO_TARGET));
        }
    }
    PsCurvingLanes *curving = batch->curving;
    if (!curving)
        return;
    float time = (float)sweep->problem->time;
    float step = (float)ps_phase_duration(sweep->problem, sweep->phase);
    ps_follow_curving(batch, time, step);
    PS_EACH_POINT (k, 0, count) {
        curving->speeds[k] =
            ps_curving_speeds(curving, curving->drifts[k], curving->bends[k], time, step);
        batch->points[k].target -= curving->speeds[k];
    }
}

/* The impulses of one contact's points, and the speed that each point still lacks. */
typedef struct Points {
    PsLanes impulses[PS_MOST_CONTACT_POINTS], shortfalls[PS_MOST_CONTACT_POINTS];
} Points;

/* The first point's change, given that the second will then hold or let go. That makes two points
 * exact. One at a time, those of a thin wheel share their load so slowly that it rocks and veers.
 */
PS_INLINE PsLanes lead_pair(const PsContactBatch *batch, int count, const Points *points)
{
    const PsSpreadLanes *spread = ps_spread_lanes(batch, count);
    PsLanes coupling = spread->pair_coupling, shortfall = points->shortfalls[0];
    PsLanes if_held =
        spread->pair_mass * (shortfall - coupling * batch->points[1].mass * points->shortfalls[1]);
    PsLanes if_let_go = batch->points[0].mass * (shortfall + coupling * points->impulses[1]);
    return ps_lanes_select(ps_lanes_less(ps_lanes(0), coupling), ps_lanes_min(if_held, if_let_go),
                           ps_lanes_max(if_held, if_let_go));
}

PS_INLINE void relax_point(const PsContactBatch *batch, int count, int index, bool goes_back,
                           Points *points)
{
    const PsPointLanes *own = &batch->points[index];
    bool leads_pair = count > 1 && index == 0 && !goes_back && batch->has_pair;
    PsLanes wanted =
        leads_pair ? lead_pair(batch, count, points) : own->mass * points->shortfalls[index];
    PsLanes change = ps_lanes_max(-points->impulses[index], wanted);
    /* A lane with fewer points than its batch turns back at its own last one. */
    if (goes_back)
        change =
            ps_lanes_select(ps_lanes_less(own[1].found_separation, ps_lanes(PS_ABSENT_SEPARATION)),
                            change, ps_lanes(0));
    points->impulses[index] += change;
    if (count == 1)
        return;
    PS_EACH_POINT (k, 0, count)
        points->shortfalls[k] -= *ps_point_coupling(batch, count, k, index) * change;
}

/* There and back, so that no corner is favoured: one way alone tips a tower over. */
PS_INLINE void relax_points(const PsContactBatch *batch, int count, Points *points)
{
    PS_EACH_POINT (k, 0, count)
        relax_point(batch, count, k, false, points);
    PS_EACH_POINT (k, 1, count)
        relax_point(batch, count, count - 1 - k, true, points);
}

/* These take the rows' speeds, pass on what they change in those of later rows, and note their
 * changes of impulse. The first gives the load: the sum of the impulses along the normal. */
PS_INLINE PsLanes solve_points(PsContactBatch *batch, int count, bool is_last,
                               PsContactRows *speeds, PsLanes *twist, PsContactRows *changes)
{
    Points points;
    PsLanes residual = ps_lanes(0);
    PS_EACH_POINT (k, 0, count) {
        points.impulses[k] = batch->points[k].impulse;
        points.shortfalls[k] = batch->points[k].target - speeds->points[k];
        residual = ps_lanes_max(residual, points.shortfalls[k]);
    }
    relax_points(batch, count, &points);
    PsLanes load = ps_lanes(0);
    PS_EACH_POINT (done, 0, count) {
        int k = count - 1 - done; /* in the order in which they became final */
        PsPointLanes *point = &batch->points[k];
        PsLanes change = changes->points[k] = points.impulses[k] - point->impulse;
        point->impulse = points.impulses[k];
        load = done == 0 ? point->impulse : load + point->impulse;
        for (int t = 0; t < 2; t++)
            speeds->sliding[t] += point->slips[t] * change;
        if (count > 1)
            *twist += ps_point_offset(batch, count, k)->twist * change;
    }
    if (!is_last)
        return load;
    batch->residual = ps_lanes_largest(residual);
    PS_EACH_POINT (k, 0, count) {
        PsPointLanes *point = &batch->points[k];
        PsLanes curving = batch->curving ? batch->curving->speeds[k] : ps_lanes(0);
        PsLanes speed = ps_lanes_select(ps_lanes_less(ps_lanes(0), point->impulse),
                                        ps_lanes_min(point->target + curving, ps_lanes(0)),
                                        speeds->points[k] + curving);
        batch->twice_lost -= ps_twice_work(point->impulse, &point->last_speed, speed);
    }
    return load;
}

PS_INLINE void add_to_totals(PsContactBatch *batch, int count)
{
    PS_EACH_POINT (k, 0, count)
        batch->points[k].total += batch->points[k].impulse;
    for (int t = 0; t < 2; t++)
        batch->sliding_totals[t] += batch->sliding_impulses[t];
}

PS_INLINE void solve_with(const PsBatchRun *run, int count, bool turns)
{
    const PsSweep *sweep = run->context;
    PsContactBatch *batch = run->data;
    ask_for_next(run, count, turns, 0, 5);
    if (sweep->is_first_sweep)
        set_rhs(run, count, turns);
    PsContactEnds ends = ps_gather_ends(sweep->motions, batch, turns);
    ask_for_next(run, count, turns, 1, 5);
    PsContactRows speeds = ps_contact_speeds(batch, count, &ends), changes;
    changes.turning = (PsLanes3){0};
    PsLanes twist = ps_lanes3_dot(batch->normal, speeds.turning);
    if (count > 1 && batch->curving)
        twist += batch->curving->twist_speed;
    for (int t = 0; t < 2; t++)
        speeds.sliding[t] -= batch->surface_speeds[t];
    bool is_last = sweep->is_last_sweep;
    PsLanes load = solve_points(batch, count, is_last, &speeds, &twist, &changes);
    ask_for_next(run, count, turns, 2, 5);
    if (count == PS_MOST_CONTACT_POINTS && batch->rolls)
        ps_resist_rolling(batch, load, is_last, &speeds, &twist, &changes);
    if (count > 1)
        ps_solve_face(batch, count, load, is_last,
                      (PsRubbing){{speeds.sliding[0], speeds.sliding[1]}, twist}, &changes);
    else
        ps_solve_sliding(batch, batch->friction * load, is_last, speeds.sliding, changes.sliding);
    ask_for_next(run, count, turns, 3, 5);
    ps_push_ends(batch, count, &changes, true, &ends);
    ask_for_next(run, count, turns, 4, 5);
    ps_scatter_ends(run, sweep->motions, &ends);
    if (is_last)
        add_to_totals(batch, count);
}

PS_INLINE bool is_moved(const PsContactEnds *ends)
{
    return differ(ends->sides[0].linear, (PsLanes3){0}) ||
           differ(ends->sides[1].linear, (PsLanes3){0}) ||
           differ(ends->sides[0].angular, (PsLanes3){0}) ||
           differ(ends->sides[1].angular, (PsLanes3){0});
}

/* The points that were deep before the drift move toward the slop, and the rest only resist. The
 * first pass fixes how far, so more passes keep the cap. */
PS_INLINE void aim_at_slop(const PsBatchRun *run)
{
    const PsSweep *sweep = run->context;
    PsContactBatch *batch = run->data;
    PsMask was_deep = {0};
    for (int k = 0; k < batch->point_count; k++)
        was_deep |= ps_lanes_less(batch->points[k].separation, -batch->slop);
    measure_separations(run);
    for (int k = 0; k < batch->point_count; k++) {
        PsPointLanes *point = &batch->points[k];
        PsLanes most = ps_lanes_min(correctable_depth(batch, point, sweep),
                                    ps_lanes(sweep->fastest_parting / sweep->per_step));
        point->target = ps_lanes_min(
            point->separation + ps_lanes_select(was_deep, most, ps_lanes(0)), -batch->slop);
    }
}

PS_INLINE void stabilize_with(const PsBatchRun *run, int count, bool turns)
{
    const PsSweep *sweep = run->context;
    PsContactBatch *batch = run->data;
    PsContactEnds ends = ps_gather_ends(sweep->motions, batch, turns);
    if (sweep->problem->settings->position_iterations == 1 && !batch->deep && !is_moved(&ends))
        return;
    if (sweep->is_first_sweep)
        aim_at_slop(run);
    else
        measure_separations(run);
    Points points;
    PsContactRows rows = ps_contact_speeds(batch, count, &ends);
    PS_EACH_POINT (k, 0, count) {
        points.impulses[k] = ps_lanes(0);
        points.shortfalls[k] =
            batch->points[k].target - batch->points[k].separation - rows.points[k];
    }
    relax_points(batch, count, &points);
    PS_EACH_POINT (k, 0, count)
        rows.points[k] = points.impulses[k];
    ps_push_ends(batch, count, &rows, false, &ends);
    ps_scatter_ends(run, sweep->motions, &ends);
}

static void solve(const PsBatchRun *run)
{
    BY_SHAPE(solve_with, run, (const PsContactBatch *)run->data);
}

static void stabilize(const PsBatchRun *run)
{
    BY_SHAPE(stabilize_with, run, (const PsContactBatch *)run->data);
}

const PsContactKernels PS_KERNEL(ps_contact_kernels) = {carry, uncarry, withdraw, solve, stabilize};
