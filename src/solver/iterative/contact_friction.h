/* One sweep's step on the friction of packed contacts: sliding, twisting and rolling. Coulomb's law
 * is
 *
 *     |friction impulse| <= friction x the sum of the normal impulses.
 *
 * A face shares that friction with its twisting: see contact_face.h. Private to solver/iterative/.
 */
#ifndef PS_SOLVER_ITERATIVE_CONTACT_FRICTION_H
#define PS_SOLVER_ITERATIVE_CONTACT_FRICTION_H

#include "solver/iterative/contact_work.h"

PS_INLINE void limit_to_circle(PsLanes impulses[2], PsLanes radius)
{
    PsLanes length = ps_lanes_sqrt(impulses[0] * impulses[0] + impulses[1] * impulses[1]);
    PsLanes factor = ps_lanes_select(ps_lanes_less(radius, length), radius / length, ps_lanes(1));
    impulses[0] *= factor;
    impulses[1] *= factor;
}

/* Sticking is solved exactly. Sliding steps by one mass for both rows, whose fixed point has the
 * friction straight against the slip; clipping the exact answer would skew it. */
PS_INLINE void ps_solve_sliding(PsContactBatch *batch, PsLanes limit, bool is_last,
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
typedef struct PsRubbing {
    PsLanes sliding[2], twist;
} PsRubbing;

/* Those that stop the twist, and then the slip. A lone point cannot stop a twist. */
PS_INLINE PsRubbing stick(const PsContactBatch *batch, int count, PsMask has_lever,
                          const PsRubbing *held, const PsRubbing *speeds)
{
    const PsSpreadLanes *spread = ps_spread_lanes(batch, count);
    const PsLanes *masses = batch->block_masses;
    PsLanes change = ps_lanes_select(has_lever, -spread->twist_mass * speeds->twist, -held->twist);
    PsLanes slips[2] = {speeds->sliding[0] + spread->slips[0] * change,
                        speeds->sliding[1] + spread->slips[1] * change};
    return (PsRubbing){{held->sliding[0] - (masses[0] * slips[0] + masses[1] * slips[1]),
                        held->sliding[1] - (masses[1] * slips[0] + masses[2] * slips[1])},
                       held->twist + change};
}

PS_INLINE void pass_on_twist(const PsSpreadLanes *spread, PsLanes change, PsRubbing *speeds)
{
    speeds->twist += spread->twist_mobility * change;
    for (int t = 0; t < 2; t++)
        speeds->sliding[t] += spread->slips[t] * change;
}

/* The free torque first. Then a step by one mass for all three rows, as in ps_solve_sliding, and
 * back onto the ellipsoid. */
PS_INLINE PsRubbing slide(const PsContactBatch *batch, int count, const PsFaceLanes *face,
                          PsLanes limit, const PsRubbing *held, PsRubbing speeds)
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
    return (PsRubbing){{factor * force[0], factor * force[1]},
                       after + factor * face->lever * twisting};
}

/* The share of the twisting impulse that `spinning_friction` gives, on top of the face's. */
typedef struct Spinning {
    PsLanes impulse;
    PsMask sticks;
} Spinning;

/* Takes its share out of `held`, and passes its change on to the speeds. */
PS_INLINE Spinning resist_spinning(const PsContactBatch *batch, PsLanes load, PsRubbing *held,
                                   PsRubbing *speeds)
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
PS_INLINE PsMask surely_sticks(const PsRubbing *stuck, PsLanes limit, PsLanes load, PsLanes moment)
{
    PsLanes room = limit * limit - stuck->sliding[0] * stuck->sliding[0] -
                   stuck->sliding[1] * stuck->sliding[1];
    PsLanes twisting = stuck->twist * load;
    return ps_lanes_less(twisting * twisting, room * (moment * moment));
}

PS_INLINE PsRubbing in_lanes(PsMask lanes, PsRubbing rubbing)
{
    return (PsRubbing){
        {ps_unless(~lanes, rubbing.sliding[0]), ps_unless(~lanes, rubbing.sliding[1])},
        ps_unless(~lanes, rubbing.twist)};
}

PS_INLINE void ps_solve_face(PsContactBatch *batch, int count, PsLanes load, bool is_last,
                             PsRubbing speeds, PsContactRows *changes)
{
    PsSpreadLanes *spread = ps_spread_lanes(batch, count);
    PsLanes *impulses = batch->sliding_impulses, limit = batch->friction * load;
    PsLanes moment = ps_face_moment(batch, count);
    PsMask has_lever = ps_lanes_less(ps_lanes(0), moment);
    PsRubbing held = {{impulses[0], impulses[1]}, spread->twist_impulse}, sliding = {0};
    Spinning spinning = {0};
    if (count == PS_MOST_CONTACT_POINTS && batch->rolls)
        spinning = resist_spinning(batch, load, &held, &speeds);
    PsRubbing stuck = stick(batch, count, has_lever, &held, &speeds);
    PsMask sticks = surely_sticks(&stuck, limit, load, moment);
    if (ps_mask_any(~sticks & ps_lanes_less(ps_lanes(0), limit))) {
        PsFaceLanes face = ps_face_under(batch, count, load);
        sticks |=
            ps_lanes_less(ps_friction_squared(&face, stuck.sliding, stuck.twist), limit * limit);
        PsMask slides = ~sticks & ps_lanes_less(ps_lanes(0), limit);
        if (ps_mask_any(slides))
            sliding = in_lanes(slides, slide(batch, count, &face, limit, &held, speeds));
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
static inline PsContactRows speeds_from(const PsContactBatch *batch, const PsContactRows *impulses)
{
    PsContactEnds effect = {.turn = true};
    ps_push_ends(batch, PS_MOST_CONTACT_POINTS, impulses, true, &effect);
    return ps_contact_speeds(batch, PS_MOST_CONTACT_POINTS, &effect);
}

/* Gives the change of its impulse. */
static inline PsLanes3 solve_rolling(PsContactBatch *batch, PsLanes load, bool is_last,
                                     PsLanes3 relative)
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
PS_INLINE void ps_resist_rolling(PsContactBatch *batch, PsLanes load, bool is_last,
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

#endif
