/* The law of a contact point over one substep h. With the separation g and the speed u along the
 * normal at the start, the final speed is at least -(g + h u / 2) / h: the gap at the middle of
 * this substep may close by the middle of the next. Friction acts on the final slip, so what sticks
 * does not creep.
 *
 * Links that are sunk into each other may be at a dead centre, or wedged, where no change of speed
 * meets what the curve of their paths asks. The points of such an island see only J v, which
 * standing still always satisfies, and give a little, which bounds the stress in a wedge. */
#include "solver/tree/stages.h"

static double damping_of(const PsForest *island, const PsContact *contact)
{
    const PsDirectSettings *settings = &island->problem->settings->direct;
    if (contact->is_soft)
        return contact->damping;
    return (isinf(settings->contact_damping) ? 0 : settings->contact_damping) +
           settings->contact_stiffness * island->step;
}

PS_INLINE PsWide relative_velocity(const PsTouchPoint *touch, const PsSpatial *first,
                                   const PsSpatial *second)
{
    return ps_wide_subtract(ps_spatial_at(*second, touch->arms[1]),
                            ps_spatial_at(*first, touch->arms[0]));
}

/* The rate at which the true relative velocity outgrows J v, as the contact curves. */
static PsWide bend_of(const PsTouchPoint *touch)
{
    const PsContact *contact = touch->contact;
    PsVec3 first = ps_widened(contact->curving.bend);
    PsWide across = ps_wide_cross(
        touch->normal, ps_wide_subtract(touch->arms[0], ps_wide_of(&contact->points[0].arms[0])));
    PsWide bend = ps_wide_add_scaled(ps_wide_make(first.x, first.y, first.z, 0), across,
                                     contact->curving.twist_bend);
    return ps_wide_add_scaled(bend, touch->normal,
                              touch->point->bend - ps_wide_dot(bend, touch->normal));
}

/* Lengthens one arm to the other's end. Bodies that overlap and turn as one would else seem to slip
 * by their spin times the overlap, and the two sides of a grip would wedge against each other. */
PS_INLINE void join_arms(PsTouchPoint *touch, int side)
{
    touch->arms[side] = ps_wide_add_scaled(touch->arms[side], touch->normal,
                                           side == 0 ? touch->separation : -touch->separation);
}

PS_INLINE void measure_touch(PsForest *island, PsTouchPoint *touch)
{
    const PsContact *contact = touch->contact;
    const PsLink *links[2] = {&island->links.items[touch->links[0]],
                              &island->links.items[touch->links[1]]};
    touch->normal = ps_wide_of(&contact->normal);
    touch->arms[0] = ps_wide_of(&touch->point->arms[0]);
    touch->arms[1] = ps_wide_of(&touch->point->arms[1]);
    touch->separation = ps_touch_separation(island, touch);
    touch->stiffness = ps_contact_stiffness(island->problem, contact);
    if (touch->separation < 0 && isinf(touch->stiffness)) {
        join_arms(touch, links[1]->kind == PS_LINK_CARRIER);
        island->is_wedged |=
            touch->separation < -PS_SUNK_SLOPS * ps_contact_slop(island->problem, contact);
    }
    PS_UNROLLED
    for (int side = 0; side < 2; side++) {
        touch->levers[side] = links[side]->middle.center;
        if (links[side]->kind != PS_LINK_POINT)
            touch->levers[side] = ps_wide_add(touch->levers[side], touch->arms[side]);
    }
    touch->slip = touch->held_slip =
        ps_wide_subtract(relative_velocity(touch, &links[0]->start, &links[1]->start),
                         ps_wide_of(&contact->surface_velocity));
    if (contact->is_curving) {
        PsWide bend = bend_of(touch);
        double since = ps_curving_speed(&contact->curving, 0, 1, island->problem->time, 0);
        touch->slip = ps_wide_add_scaled(touch->slip, bend, since);
        touch->held_slip = ps_wide_add_scaled(touch->slip, bend, island->step);
    }
    touch->speed = ps_wide_dot(touch->slip, touch->normal);
}

static double recovery_speed(const PsForest *island, const PsContact *contact, double depth)
{
    const PsProblem *problem = island->problem;
    const PsCorrection *correction = &problem->contact_correction;
    if (correction->method != PS_BAUMGARTE)
        return 0;
    double overlap =
        ps_clamp(depth - ps_contact_slop(problem, contact), 0, correction->largest[PS_LINEAR]);
    return ps_min(overlap * ps_baumgarte_share(correction->rate[PS_LINEAR], island->step) /
                      island->step,
                  problem->settings->max_depenetration_speed);
}

/* What two substeps' fall can account for is no impact: else the last bounces never end. */
static bool awaits_bounce(const PsForest *island, const PsTouchPoint *touch)
{
    const PsContact *contact = touch->contact;
    if (contact->restitution == 0 || !island->may_bounce || isfinite(touch->stiffness))
        return false;
    double fall = 2 * island->step * fabs(ps_dot(island->surroundings->gravity, contact->normal));
    return -touch->speed >=
           ps_max(ps_max(island->problem->settings->restitution_threshold - fall, fall),
                  PS_SLOWEST_TREE_BOUNCE * contact->scale);
}

/* Slops. Points of one contact whose depths differ by less lie flat. */
static const double LEVEL_SLOPS = 0.25;

static double middle_gap(const PsForest *island, const PsTouchPoint *touch)
{
    return touch->separation + touch->speed * island->step / 2;
}

/* An overlap is held where it is, so a sunk corner is a bump on the surface. Between two jaws, the
 * least tilt would thus put the whole grip on one corner, about which the part swings. So the other
 * points of a contact that lies flat may sink as deep as its deepest. Gives the next contact's. */
static PsTouchPoint *level_contact(const PsForest *island, PsTouchPoint *first)
{
    PsTouchPoint *end = first, *last = island->touches.items + island->touches.count;
    double deepest = 0;
    for (; end < last && end->contact == first->contact; end++)
        deepest = ps_min(deepest, middle_gap(island, end));
    if (end == first + 1 || deepest == 0 || isfinite(first->stiffness))
        return end;
    double reach = LEVEL_SLOPS * ps_contact_slop(island->problem, first->contact);
    for (PsTouchPoint *touch = first; touch < end; touch++) {
        double rise = middle_gap(island, touch) - deepest;
        if (rise < reach && touch->target <= 0)
            touch->target = -rise / island->step;
    }
    return end;
}

void ps_forest_begin_touches(PsForest *island)
{
    double step = island->step;
    island->awaits_bounce = island->is_wedged = false;
    for (size_t i = 0; i < island->touches.count; i++) {
        PsTouchPoint *touch = &island->touches.items[i];
        measure_touch(island, touch);
        double gap = middle_gap(island, touch);
        if (gap > 0)
            touch->target = -gap / step;
        else if (isfinite(touch->stiffness))
            touch->target = INFINITY;
        else
            touch->target =
                recovery_speed(island, touch->contact, -gap - ps_max(touch->speed, 0) * step / 2);
        touch->awaits_bounce = awaits_bounce(island, touch);
        island->awaits_bounce |= touch->awaits_bounce;
    }
    for (size_t i = 0; i < island->touches.count;)
        i = (size_t)(level_contact(island, &island->touches.items[i]) - island->touches.items);
}

/* The velocity of one side, at the poses of the middle and the speeds of the start. */
static PsWide straight_velocity(const PsForest *island, const PsTouchPoint *touch, int side)
{
    const PsLink *links = island->links.items, *root = &links[touch->links[side]];
    PsSpatial motion = ps_spatial_zero();
    for (uint32_t j = root->freedom; j != PS_GROUND; j = island->freedoms.items[j].parent)
        motion = ps_spatial_add_scaled(motion, island->freedoms.items[j].motion,
                                       island->freedoms.items[j].speed);
    while (root->kind != PS_LINK_CARRIER && root->kind != PS_LINK_FREE)
        root = &links[root->parent];
    PsWide velocity = ps_spatial_at(motion, touch->levers[side]);
    if (root->kind == PS_LINK_FREE)
        return velocity;
    PsWide point = ps_wide_add(links[touch->links[side]].origin, touch->levers[side]);
    PsWide arm = ps_wide_subtract(point, ps_wide_add(root->origin, root->middle.center));
    return ps_wide_add(velocity, ps_spatial_at(ps_spatial_add(root->start, root->coasting), arm));
}

PS_INLINE PsWide coasting_slip(const PsForest *island, const PsTouchPoint *touch)
{
    const PsLink *links = island->links.items;
    if (island->is_wedged && isinf(touch->stiffness))
        return ps_wide_subtract(ps_wide_subtract(straight_velocity(island, touch, 1),
                                                 straight_velocity(island, touch, 0)),
                                ps_wide_of(&touch->contact->surface_velocity));
    return ps_wide_add(touch->held_slip, relative_velocity(touch, &links[touch->links[0]].coasting,
                                                           &links[touch->links[1]].coasting));
}

PS_INLINE void set_speeds(const PsForest *island, PsTreeRow *row)
{
    const PsTouchPoint *touch = &island->touches.items[row->touch];
    PsWide motion = touch->coasting;
    if (row->kind == PS_TREE_TORQUE) {
        const PsLink *first = &island->links.items[touch->links[0]],
                     *second = &island->links.items[touch->links[1]];
        motion = ps_wide_subtract(ps_wide_add(second->start.angular, second->coasting.angular),
                                  ps_wide_add(first->start.angular, first->coasting.angular));
    }
    ps_wide_store(row->speed, ps_wide_apply_transposed(&row->axes, motion));
}

void ps_forest_refresh_touches(PsForest *island)
{
    for (size_t i = 0; i < island->touches.count; i++) {
        PsTouchPoint *touch = &island->touches.items[i];
        touch->coasting = coasting_slip(island, touch);
        touch->bound = touch->awaits_bounce
                           ? -INFINITY
                           : touch->target - ps_wide_dot(touch->coasting, touch->normal);
    }
    for (size_t i = 0; i < island->rows.count; i++)
        if (island->rows.items[i].touch != PS_NONE)
            set_speeds(island, &island->rows.items[i]);
}

/* A contact keeps one angular impulse, which its points share by their loads. */
static void add_torque_row(PsForest *island, PsTouchPoint *touch)
{
    const PsContact *contact = touch->contact;
    PsTreeRow *row = ps_forest_add_touch_row(island, touch, PS_TREE_TORQUE);
    row->friction = contact->rolling_friction;
    row->spinning = ps_spin_resistance(contact);
    double load = 0;
    for (uint32_t k = 0; k < contact->point_count; k++)
        load += contact->points[k].normal_impulse;
    if (load > 0)
        ps_wide_store(row->impulse,
                      ps_wide_scale(ps_wide_apply_transposed(&row->axes,
                                                             ps_wide_of(&contact->angular_impulse)),
                                    2 * touch->point->normal_impulse / load));
    set_speeds(island, row);
    ps_forest_open_row(island, row);
}

static double friction_of(const PsTouchPoint *touch)
{
    const PsContact *contact = touch->contact;
    double sticking = PS_STICKING_SPEED * contact->scale;
    PsWide across = ps_wide_cross(touch->slip, touch->normal);
    return ps_wide_dot(across, across) < sticking * sticking ? contact->static_friction
                                                             : contact->friction;
}

/* Only where the step's damping is more than the material's own, and the approach is fast enough
 * for a rigid contact to bounce. */
static void note_stiff_meeting(PsForest *island, const PsTouchPoint *touch, double mobility)
{
    const PsContact *contact = touch->contact;
    double step = island->step;
    double excess = contact->stiffness * mobility * step * step / (4 * PS_FASTEST_PARTING_MODE);
    if ((excess - 1) * contact->stiffness * step > excess * contact->damping &&
        -touch->speed > island->problem->settings->restitution_threshold &&
        sqrt(excess) > island->stiff_meeting.coarseness)
        island->stiff_meeting =
            (PsStiffMeeting){{contact->bodies[0], contact->bodies[1]}, sqrt(excess)};
}

static void let_give(const PsForest *island, PsTreeRow *row, double target)
{
    double compliance = PS_WEDGED_SOFTNESS / island->mass;
    row->compliance[0] += compliance + ps_least_parting_mobility(island, target * island->step);
    for (int k = 1; row->kind == PS_TREE_CONE && k < 3; k++)
        row->compliance[k] += compliance;
}

void ps_forest_add_contact_rows(PsForest *island, PsTouchPoint *touch)
{
    const PsContact *contact = touch->contact;
    double friction = friction_of(touch);
    PsTreeRow *row =
        ps_forest_add_touch_row(island, touch, friction > 0 ? PS_TREE_CONE : PS_TREE_BOUNDED);
    row->friction = friction;
    PsWide last = ps_wide_apply_transposed(&row->axes, ps_wide_of(&touch->point->friction_impulse));
    ps_wide_store(row->impulse,
                  ps_wide_scale(ps_wide_with_first(last, touch->point->normal_impulse), 2));
    double slip = island->problem->settings->direct.contact_slip;
    if (slip > 0 && friction > 0 && contact->solver == PS_SOLVER_DIRECT)
        row->compliance[1] = row->compliance[2] = slip / island->step;
    set_speeds(island, row);
    if (island->is_wedged && isinf(touch->stiffness))
        let_give(island, row, touch->target);
    if (contact->is_soft)
        note_stiff_meeting(island, touch, row->diagonal[0]);
    if (isinf(touch->stiffness))
        row->target[0] = touch->target;
    else
        ps_forest_set_soft_row(island, row,
                               (PsSoftLaw){-touch->stiffness * touch->separation, touch->stiffness,
                                           isinf(touch->target) ? damping_of(island, contact) : 0,
                                           touch->speed, true});
    ps_forest_open_row(island, row);
    if (ps_turn_resistance(contact) > 0)
        add_torque_row(island, touch);
}

void ps_forest_add_loaded_touches(PsForest *island)
{
    for (size_t i = 0; i < island->touches.count; i++) {
        PsTouchPoint *touch = &island->touches.items[i];
        if (touch->point->normal_impulse > 0 && !touch->awaits_bounce)
            ps_forest_add_contact_rows(island, touch);
    }
}
