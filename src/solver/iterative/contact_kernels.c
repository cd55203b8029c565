/* Projected Gauss-Seidel over packed contacts, by the update in iterative.h. The laws are
 * Signorini's and Coulomb's:
 *
 *     0 <= normal impulse,   complementary to   J v >= target,
 *     |friction impulse| <= friction x the sum of the normal impulses.
 *
 * A face shares that friction with its twisting: see contact_face.h. A point that is still apart is
 * a speculative contact, whose target is -separation / h. */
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

PS_INLINE void limit_to_circle(PsLanes impulses[2], PsLanes radius)
{
    PsLanes length = ps_lanes_sqrt(impulses[0] * impulses[0] + impulses[1] * impulses[1]);
    PsLanes factor = ps_lanes_select(ps_lanes_less(radius, length), radius / length, ps_lanes(1));
    impulses[0] *= factor;
    impulses[1] *= factor;
}

/* Sticking is solved exactly. Sliding steps by one mass for both rows, whose fixed point has the
 * friction straight against the slip; clipping the exact answer would skew it. */
PS_INLINE void solve_sliding(PsContactBatch *batch, PsLanes limit, bool is_last,
                             const PsLanes slips[2], PsLanes changes[2])
{
    PsLanes *impulses = batch->sliding_impulses, sliding[2] = {0};
    const PsLanes *masses = batch->block_masses;
    PsLanes sticking[2] = {impulses[0] - (masses[0] * slips[0] + masses[1] * slips[1]),
                           impulses[1] - (masses[1] * slips[0] + masses[2] * slips[1])};
    PsMask sticks =
        ps_lanes_less(sticking[0] * sticking[0] + sticking[1] * sticking[1], limit * limit);
    PsMask slides = ~sticks & ps_lanes_less(ps_lanes(0), limit);
    /* The next batch of a small scene would wait for the root and the division. */
    if (ps_mask_any(slides)) {
        for (int t = 0; t < 2; t++)
            sliding[t] = impulses[t] - batch->even_mass * slips[t];
        limit_to_circle(sliding, limit);
        for (int t = 0; t < 2; t++)
            sliding[t] = ps_unless(~slides, sliding[t]);
    }
    for (int t = 0; t < 2; t++) {
        PsLanes impulse = ps_lanes_select(sticks, sticking[t], sliding[t]);
        changes[t] = impulse - impulses[t];
        impulses[t] = impulse;
        if (is_last)
            batch->twice_lost -=
                ps_twice_work(impulse, &batch->last_slips[t], ps_unless(sticks, slips[t]));
    }
    if (is_last && batch->grip)
        ps_choose_friction(batch, sticks, slips[0] * slips[0] + slips[1] * slips[1]);
}

/* Friction's impulses at the centre of the points, or its speeds there. */
typedef struct Rubbing {
    PsLanes sliding[2], twist;
} Rubbing;

/* Those that stop the twist, and then the slip. A lone point cannot stop a twist. */
PS_INLINE Rubbing stick(const PsContactBatch *batch, int count, PsMask has_lever,
                        const Rubbing *held, const Rubbing *speeds)
{
    const PsSpreadLanes *spread = ps_spread_lanes(batch, count);
    const PsLanes *masses = batch->block_masses;
    PsLanes change = ps_lanes_select(has_lever, -spread->twist_mass * speeds->twist, -held->twist);
    PsLanes slips[2] = {speeds->sliding[0] + spread->slips[0] * change,
                        speeds->sliding[1] + spread->slips[1] * change};
    return (Rubbing){{held->sliding[0] - (masses[0] * slips[0] + masses[1] * slips[1]),
                      held->sliding[1] - (masses[1] * slips[0] + masses[2] * slips[1])},
                     held->twist + change};
}

PS_INLINE void pass_on_twist(const PsSpreadLanes *spread, PsLanes change, Rubbing *speeds)
{
    speeds->twist += spread->twist_mobility * change;
    for (int t = 0; t < 2; t++)
        speeds->sliding[t] += spread->slips[t] * change;
}

/* The free torque first. Then a step by one mass for all three rows, as in solve_sliding, and back
 * onto the ellipsoid. */
PS_INLINE Rubbing slide(const PsContactBatch *batch, int count, const PsFaceLanes *face,
                        PsLanes limit, const Rubbing *held, Rubbing speeds)
{
    const PsSpreadLanes *spread = ps_spread_lanes(batch, count);
    PsLanes before = ps_free_torque(face, held->sliding, held->twist);
    PsLanes after = ps_free_torque(face, held->sliding, before - spread->twist_mass * speeds.twist);
    pass_on_twist(spread, after - before, &speeds);
    PsLanes mass = batch->even_mass /
                   (1 + batch->even_mass * spread->twist_mobility * face->lever * face->lever);
    /* A lever that has just shrunk must not let the old torque crowd the force out. */
    PsLanes twisting = ps_lanes_clamp((held->twist - before) * face->per_lever, -limit, limit) -
                       mass * face->lever * speeds.twist;
    PsLanes force[2];
    for (int t = 0; t < 2; t++)
        force[t] = held->sliding[t] - mass * speeds.sliding[t];
    PsLanes length = ps_lanes_sqrt(force[0] * force[0] + force[1] * force[1] + twisting * twisting);
    PsLanes factor = ps_lanes_select(ps_lanes_less(limit, length), limit / length, ps_lanes(1));
    return (Rubbing){{factor * force[0], factor * force[1]},
                     after + factor * face->lever * twisting};
}

/* The share of the twisting impulse that `spinning_friction` gives, on top of the face's. */
typedef struct Spinning {
    PsLanes impulse;
    PsMask sticks;
} Spinning;

/* Takes its share out of `held`, and passes its change on to the speeds. */
PS_INLINE Spinning resist_spinning(const PsContactBatch *batch, PsLanes load, Rubbing *held,
                                   Rubbing *speeds)
{
    const PsSpreadLanes *spread = ps_spread_lanes(batch, PS_MOST_CONTACT_POINTS);
    PsLanes limit = ps_rolling_lanes(batch)->spinning_friction * load;
    PsLanes before = ps_lanes_clamp(held->twist, -limit, limit);
    PsLanes after = ps_lanes_clamp(before - spread->twist_mass * speeds->twist, -limit, limit);
    held->twist -= before;
    pass_on_twist(spread, after - before, speeds);
    return (Spinning){after, ps_lanes_less(ps_lanes_abs(after), limit)};
}

/* The law of contact_face.h without its free torque, and so without a division. */
PS_INLINE PsMask surely_sticks(const Rubbing *stuck, PsLanes limit, PsLanes load, PsLanes moment)
{
    PsLanes room = limit * limit - stuck->sliding[0] * stuck->sliding[0] -
                   stuck->sliding[1] * stuck->sliding[1];
    PsLanes twisting = stuck->twist * load;
    return ps_lanes_less(twisting * twisting, room * (moment * moment));
}

PS_INLINE Rubbing only(PsMask lanes, Rubbing rubbing)
{
    return (Rubbing){{ps_unless(~lanes, rubbing.sliding[0]), ps_unless(~lanes, rubbing.sliding[1])},
                     ps_unless(~lanes, rubbing.twist)};
}

PS_INLINE void solve_face(PsContactBatch *batch, int count, PsLanes load, bool is_last,
                          Rubbing speeds, PsContactRows *changes)
{
    PsSpreadLanes *spread = ps_spread_lanes(batch, count);
    PsLanes *impulses = batch->sliding_impulses, limit = batch->friction * load;
    PsLanes moment = ps_face_moment(batch, count);
    PsMask has_lever = ps_lanes_less(ps_lanes(0), moment);
    Rubbing held = {{impulses[0], impulses[1]}, spread->twist_impulse}, sliding = {0};
    Spinning spinning = {0};
    if (count == PS_MOST_CONTACT_POINTS && batch->rolls)
        spinning = resist_spinning(batch, load, &held, &speeds);
    Rubbing stuck = stick(batch, count, has_lever, &held, &speeds);
    PsMask sticks = surely_sticks(&stuck, limit, load, moment);
    if (ps_mask_any(~sticks & ps_lanes_less(ps_lanes(0), limit))) {
        PsFaceLanes face = ps_face_under(batch, count, load);
        sticks |=
            ps_lanes_less(ps_friction_squared(&face, stuck.sliding, stuck.twist), limit * limit);
        PsMask slides = ~sticks & ps_lanes_less(ps_lanes(0), limit);
        if (ps_mask_any(slides))
            sliding = only(slides, slide(batch, count, &face, limit, &held, speeds));
    }
    for (int t = 0; t < 2; t++) {
        PsLanes impulse = ps_lanes_select(sticks, stuck.sliding[t], sliding.sliding[t]);
        changes->sliding[t] = impulse - impulses[t];
        impulses[t] = impulse;
    }
    PsLanes twist = ps_lanes_select(sticks, stuck.twist, sliding.twist) + spinning.impulse;
    changes->turning =
        ps_lanes3_add_scaled(changes->turning, batch->normal, twist - spread->twist_impulse);
    spread->twist_impulse = twist;
    if (!is_last)
        return;
    PsMask holds_twist = spinning.sticks | (sticks & has_lever);
    batch->twice_lost -=
        ps_twice_work(twist, &spread->last_speed, ps_unless(holds_twist, speeds.twist));
    for (int t = 0; t < 2; t++)
        batch->twice_lost -=
            ps_twice_work(impulses[t], &batch->last_slips[t], ps_unless(sticks, speeds.sliding[t]));
    if (!batch->grip)
        return;
    PsFaceLanes face = ps_face_under(batch, count, load);
    ps_choose_friction(batch, sticks, ps_face_slip_squared(&face, speeds.sliding, speeds.twist));
}

/* What impulses at the points and about the centre add to the rows' speeds. */
static PsContactRows speeds_from(const PsContactBatch *batch, const PsContactRows *impulses)
{
    PsContactEnds effect = {.turn = true};
    ps_push_ends(batch, PS_MOST_CONTACT_POINTS, impulses, true, &effect);
    return ps_contact_speeds(batch, PS_MOST_CONTACT_POINTS, &effect);
}

/* Gives the change of its impulse. */
static PsLanes3 solve_rolling(PsContactBatch *batch, PsLanes load, bool is_last, PsLanes3 relative)
{
    PsRollingLanes *rolling = ps_rolling_lanes(batch);
    PsLanes impulses[2];
    for (int t = 0; t < 2; t++)
        impulses[t] =
            rolling->impulses[t] - rolling->mass * ps_lanes3_dot(batch->tangents[t], relative);
    PsLanes limit = rolling->friction * load;
    PsMask sticks =
        ps_lanes_less(impulses[0] * impulses[0] + impulses[1] * impulses[1], limit * limit);
    limit_to_circle(impulses, limit);
    PsLanes3 change = ps_lanes3_subtract(ps_along_tangents(batch, impulses),
                                         ps_along_tangents(batch, rolling->impulses));
    for (int t = 0; t < 2; t++)
        rolling->impulses[t] = impulses[t];
    for (int t = 0; t < 2 && is_last; t++)
        batch->twice_lost -=
            ps_twice_work(impulses[t], &rolling->last_speeds[t],
                          ps_unless(sticks, ps_lanes3_dot(batch->tangents[t], relative)));
    return change;
}

/* Rolling is too rare to keep couplings for. */
PS_INLINE void resist_rolling(PsContactBatch *batch, PsLanes load, bool is_last,
                              PsContactRows *speeds, PsLanes *twist, PsContactRows *changes)
{
    PsContactRows pushed = {0};
    PS_EACH_POINT (k, 0, PS_MOST_CONTACT_POINTS)
        pushed.points[k] = changes->points[k];
    PsLanes3 relative = ps_lanes3_add(speeds->turning, speeds_from(batch, &pushed).turning);
    PsContactRows turned = {.turning = solve_rolling(batch, load, is_last, relative)};
    PsContactRows more = speeds_from(batch, &turned);
    changes->turning = turned.turning;
    *twist += ps_lanes3_dot(batch->normal, more.turning);
    for (int t = 0; t < 2; t++)
        speeds->sliding[t] += more.sliding[t];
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
        resist_rolling(batch, load, is_last, &speeds, &twist, &changes);
    if (count > 1)
        solve_face(batch, count, load, is_last,
                   (Rubbing){{speeds.sliding[0], speeds.sliding[1]}, twist}, &changes);
    else
        solve_sliding(batch, batch->friction * load, is_last, speeds.sliding, changes.sliding);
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
