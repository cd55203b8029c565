/* The loops over all of an item's particles and links. */
#include "deformable/small_steps/sweep.h"
#include "math/simd.h"

/* Of a link's mean turning: the most that one kick gives back. More would make it ring. */
static const float MOST_RESTORED = 0.5F;

/* Two particles at a time; the arrays have an even length. */
static void take_up(PsItemSweep *sweep)
{
    PsLanes *shifts = (PsLanes *)sweep->shifts.items, *flights = (PsLanes *)sweep->flights.items;
    PsLanes *paces = (PsLanes *)sweep->paces.items;
    for (size_t i = 0, count = sweep->shifts.count / 2; i < count; i++) {
        paces[i] += shifts[i] - flights[i];
        flights[i] = ps_lanes(0);
    }
}

static void fly(PsItemSweep *sweep, float loss, PsQuad fall, bool has_kicks)
{
    PsLanes *shifts = (PsLanes *)sweep->shifts.items, *flights = (PsLanes *)sweep->flights.items;
    PsLanes *paces = (PsLanes *)sweep->paces.items, falls = ps_lanes_join(fall, fall);
    for (size_t i = 0, count = sweep->shifts.count / 2; i < count; i++) {
        PsLanes pace = has_kicks ? paces[i] : paces[i] + (shifts[i] - flights[i]);
        pace -= pace * loss;
        paces[i] = pace = has_kicks ? pace + flights[i] : pace;
        flights[i] = shifts[i] += pace + falls;
    }
}

typedef struct Ends {
    PsLanes at[4]; /* x, y, z and the inverse mass */
} Ends;

PS_INLINE Ends gather(const PsQuad *shifts, const PsLanePlaces places)
{
    Ends ends;
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++)
        ends.at[k] =
            ps_lanes_join(*ps_quad_at(shifts, places[k]), *ps_quad_at(shifts, places[k + 4]));
    ps_lanes_transpose(ends.at);
    return ends;
}

PS_INLINE void scatter(PsQuad *shifts, const PsLanePlaces places, Ends ends, PsLanes3 span,
                       PsLanes factor)
{
    ends.at[0] += span.x * factor;
    ends.at[1] += span.y * factor;
    ends.at[2] += span.z * factor;
    ps_lanes_transpose(ends.at);
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        *ps_quad_at(shifts, places[k]) = ps_lanes_low(ends.at[k]);
        *ps_quad_at(shifts, places[k + 4]) = ps_lanes_high(ends.at[k]);
    }
}

PS_INLINE PsLanes3 span_of(const PsLinkBatch *batch, const Ends *first, const Ends *second)
{
    return ps_lanes3_add(batch->span,
                         (PsLanes3){second->at[0] - first->at[0], second->at[1] - first->at[1],
                                    second->at[2] - first->at[2]});
}

/* A link is projected twice in a step, each time with half of its force. The sweep itself yields
 * about as much as half the ends' mobility, so a link that is to yield is given only the rest. */
PS_INLINE void project_batch(PsQuad *shifts, PsLinkBatch *batch, const PsRestChanges *change,
                             PsSweepStep step, const PsMostPushes *most)
{
    Ends first = gather(shifts, batch->ends[0]), second = gather(shifts, batch->ends[1]);
    PsLanes3 span = span_of(batch, &first, &second);
    PsLanes rest = change ? batch->rest - change->lanes * step.remaining : batch->rest;
    PsLanes length = ps_lanes_sqrt(ps_lanes3_dot(span, span));
    PsLanes mobility = first.at[3] + second.at[3];
    mobility = ps_lanes_max(mobility, mobility * 0.5F + rest * (2 * step.compliance));
    PsLanes factor = (length - rest) / ps_lanes_max(length * mobility, ps_lanes(1e-30F));
    if (most)
        factor = ps_lanes_max(factor, -most->lanes / ps_lanes_max(2 * length, rest * 0.01F));
    batch->pull += factor * length;
    scatter(shifts, batch->ends[0], first, span, factor * first.at[3]);
    scatter(shifts, batch->ends[1], second, span, -factor * second.at[3]);
}

/* There and back, which is symmetric and so acts like a spring. A sweep one way has a part that
 * pushes across the stretch, and on oblong cells that grows without bound. */
PS_INLINE void project_all(PsItemSweep *sweep, PsSweepStep step, const PsMostPushes *most)
{
    PsQuad *shifts = sweep->shifts.items;
    const PsRestChanges *changes = sweep->rest_changes.count > 0 ? sweep->rest_changes.items : NULL;
    PsLinkBatch *batches = sweep->batches.items;
    size_t count = sweep->batches.count;
    for (size_t i = 0; i < count; i++)
        project_batch(shifts, &batches[i], changes ? &changes[i] : NULL, step,
                      most ? &most[i] : NULL);
    for (size_t i = count; i-- > 0;)
        project_batch(shifts, &batches[i], changes ? &changes[i] : NULL, step,
                      most ? &most[i] : NULL);
}

static void project_links(PsItemSweep *sweep, PsSweepStep step)
{
    if (sweep->most_pushes.count > 0)
        project_all(sweep, step, sweep->most_pushes.items);
    else
        project_all(sweep, step, NULL);
}

/* A link pulls along its span at the end of a step, which damps its turning as a damper of
 * tension x step / length would: a swing dies by it. This gives that impulse back for the link's
 * mean turning over the first `done` of the `count` steps, so only faster shaking stays damped. */
static void restore_swing(PsItemSweep *sweep, float done, float count)
{
    PsQuad *paces = sweep->paces.items;
    for (size_t i = 0; i < sweep->batches.count; i++) {
        const PsLinkBatch *batch = &sweep->batches.items[i];
        Ends first = gather(sweep->shifts.items, batch->ends[0]);
        Ends second = gather(sweep->shifts.items, batch->ends[1]);
        PsLanes3 span = span_of(batch, &first, &second);
        PsLanes3 move = {second.at[0] - first.at[0], second.at[1] - first.at[1],
                         second.at[2] - first.at[2]};
        PsLanes per_rest = 1 / batch->rest;
        move =
            ps_lanes3_subtract_scaled(move, span, ps_lanes3_dot(move, span) * per_rest * per_rest);
        PsLanes most = MOST_RESTORED / ps_lanes_max(first.at[3] + second.at[3], ps_lanes(1e-30F));
        PsLanes mass = ps_lanes_clamp(batch->pull * per_rest * (count / done), -most, most);
        mass *= 1 / done;
        scatter(paces, batch->ends[0], gather(paces, batch->ends[0]), move, -mass * first.at[3]);
        scatter(paces, batch->ends[1], gather(paces, batch->ends[1]), move, mass * second.at[3]);
    }
}

/* A link that has buckled has no damper, and one that has not pushes no harder for its damper. */
PS_INLINE void buckle(PsLanes *sprung, PsLanes *damped, PsLanes least)
{
    *damped = ps_lanes_select(ps_lanes_less(*sprung, least), ps_lanes(0),
                              ps_lanes_max(*damped, least - *sprung));
    *sprung = ps_lanes_max(*sprung, least);
}

/* A damper acts at once on the paces, by the trapezoidal rule, so that none is too strong for the
 * step. A spring's kick waits until all have been found. */
static void pull_springs(PsItemSweep *sweep, PsSpringStep step)
{
    PsQuad *shifts = sweep->shifts.items, *paces = sweep->paces.items,
           *kicks = sweep->flights.items;
    const PsRestChanges *changes = sweep->rest_changes.count > 0 ? sweep->rest_changes.items : NULL;
    for (size_t i = 0, count = sweep->batches.count; i < count; i++) {
        PsLinkBatch *batch = &sweep->batches.items[i];
        Ends first = gather(shifts, batch->ends[0]), second = gather(shifts, batch->ends[1]);
        PsLanes3 span = span_of(batch, &first, &second);
        PsLanes change = changes ? changes[i].lanes : ps_lanes(0);
        PsLanes rest = batch->rest - change * step.remaining;
        PsLanes length = ps_lanes_sqrt(ps_lanes3_dot(span, span));
        PsLanes3 direction = ps_lanes3_scale(span, 1 / ps_lanes_max(length, ps_lanes(1e-30F)));
        Ends near = gather(paces, batch->ends[0]), far = gather(paces, batch->ends[1]);
        PsLanes rate =
            ps_lanes3_dot(direction, (PsLanes3){far.at[0] - near.at[0], far.at[1] - near.at[1],
                                                far.at[2] - near.at[2]}) -
            change * step.share;
        PsLanes strength = step.damping * (first.at[3] + second.at[3]);
        PsLanes damped = rate * step.damping / ps_lanes_max(rest + strength * 0.5F, strength);
        PsLanes sprung = (length - rest) * step.stiffness / rest;
        if (sweep->most_pushes.count > 0)
            buckle(&sprung, &damped, -sweep->most_pushes.items[i].lanes);
        scatter(paces, batch->ends[0], near, direction, damped * first.at[3]);
        scatter(paces, batch->ends[1], far, direction, -damped * second.at[3]);
        batch->pull += damped + sprung;
        scatter(kicks, batch->ends[0], gather(kicks, batch->ends[0]), direction,
                sprung * first.at[3]);
        scatter(kicks, batch->ends[1], gather(kicks, batch->ends[1]), direction,
                -sprung * second.at[3]);
    }
}

static PsStrains excess_strains(const PsItemSweep *sweep, PsSweepStep step, float count)
{
    PsLanes worst = ps_lanes(0), squares = worst;
    for (size_t i = 0; i < sweep->batches.count; i++) {
        const PsLinkBatch *batch = &sweep->batches.items[i];
        Ends first = gather(sweep->shifts.items, batch->ends[0]);
        Ends second = gather(sweep->shifts.items, batch->ends[1]);
        PsLanes3 span = span_of(batch, &first, &second);
        PsLanes strain = ps_lanes_sqrt(ps_lanes3_dot(span, span)) / batch->rest - 1;
        strain -= batch->pull * (step.compliance / count);
        if (sweep->most_pushes.count > 0) /* what a link that may buckle lacks is no error */
            strain = ps_lanes_select(
                ps_lanes_less(sweep->most_pushes.items[i].lanes, ps_lanes(INFINITY)),
                ps_lanes_max(strain, ps_lanes(0)), strain);
        worst = ps_lanes_max(ps_lanes_abs(strain), worst);
        squares += strain * strain;
    }
    double sum = 0;
    for (int lane = 0; lane < PS_LANE_COUNT; lane++)
        sum += squares[lane];
    return (PsStrains){ps_lanes_largest(worst), sum};
}

const PsSweepKernels PS_KERNEL(ps_sweep_kernels) = {take_up,       fly,           pull_springs,
                                                    project_links, restore_swing, excess_strains};
