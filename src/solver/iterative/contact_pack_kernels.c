/* Contacts into lanes after a collision pass, and their impulses back out before the next. */
#include <string.h>

#include "math/lane_quaternion.h"
#include "solver/iterative/contact_masses.h"
#include "solver/iterative/contact_work.h"
#include "solver/iterative/tolerances.h"

/* What packing needs and solving does not. */
typedef struct Geometry {
    PsLanes3 arms[PS_MOST_CONTACT_POINTS][2];
    PsLanes3 surface_velocity, friction_impulse, angular_impulse;
    PsLanes static_friction, rolling_friction, spinning_friction, face_share;
    const void *contacts[PS_LANE_COUNT];
    PsMask has_several_points;
    bool curves;
} Geometry;

static PsContact **lane_entry(const PsBatchRun *run, uint32_t lane)
{
    const PsContactSet *set = (const PsContactSet *)run->schedule;
    return &set->contacts.items[run->schedule->order.items[run->plan->first + lane]];
}

static PsContact *lane_contact(const PsBatchRun *run, uint32_t lane)
{
    return *lane_entry(run, lane);
}

/* The next batch's contacts are scattered in memory. Each arrives while this batch is worked on. */
PS_INLINE void ask_for_next(const PsBatchRun *run, uint32_t lane)
{
    size_t size = offsetof(PsContact, points) +
                  (size_t)ps_shape_points(run->plan->shape) * sizeof(PsContactPoint);
    const PsSweep *sweep = run->context;
    if (run->schedule->is_compact || sweep->leaving ||
        run->plan->first + run->plan->count + lane >= run->schedule->order.count)
        return;
    const PsContact *contact = lane_contact(run, run->plan->count + lane);
    if (contact)
        ps_prefetch(contact, size);
}

#define ASSERT_ADJACENT(type, first, second)                                                       \
    _Static_assert(offsetof(type, second) == offsetof(type, first) + sizeof(double),               \
                   "these fields are read together")

ASSERT_ADJACENT(PsContact, friction, static_friction);
ASSERT_ADJACENT(PsContact, static_friction, rolling_friction);
ASSERT_ADJACENT(PsContactPoint, separation, normal_impulse);

PS_INLINE void fill_contacts(PsContactBatch *batch, Geometry *geometry,
                             const void *const contacts[PS_LANE_COUNT])
{
    batch->normal = ps_lanes_from_doubles(contacts, offsetof(PsContact, normal));
    geometry->surface_velocity =
        ps_lanes_from_doubles(contacts, offsetof(PsContact, surface_velocity));
    geometry->angular_impulse =
        ps_lanes_from_doubles(contacts, offsetof(PsContact, angular_impulse));
    PsLanes3 frictions = ps_lanes_from_doubles(contacts, offsetof(PsContact, friction));
    batch->friction = frictions.x;
    geometry->static_friction = frictions.y;
    geometry->rolling_friction = frictions.z;
    geometry->spinning_friction = ps_lanes(0);
    for (int lane = 0; batch->rolls && lane < PS_LANE_COUNT; lane++)
        geometry->spinning_friction[lane] = (float)ps_spin_resistance(contacts[lane]);
}

PS_INLINE void fill_point(PsContactBatch *batch, Geometry *geometry, int k,
                          const void *const contacts[PS_LANE_COUNT], PsLanes point_counts)
{
    const void *points[PS_LANE_COUNT];
    for (int lane = 0; lane < PS_LANE_COUNT; lane++) {
        const PsContact *contact = contacts[lane];
        points[lane] = &contact->points[k < contact->point_count ? k : 0];
    }
    geometry->arms[k][0] = ps_lanes_from_doubles(points, offsetof(PsContactPoint, arms[0]));
    geometry->arms[k][1] = ps_lanes_from_doubles(points, offsetof(PsContactPoint, arms[1]));
    PsLanes3 state = ps_lanes_from_doubles(points, offsetof(PsContactPoint, separation));
    PsLanes separation = state.x, impulse = state.y;
    PsMask present = ps_lanes_less(ps_lanes((float)k), point_counts);
    batch->points[k].found_separation =
        ps_lanes_select(present, separation, ps_lanes(PS_ABSENT_SEPARATION));
    batch->points[k].impulse = ps_lanes_select(present, impulse, ps_lanes(0));
}

PS_INLINE void fill_lanes(const PsBatchRun *run, Geometry *geometry)
{
    /* It joins the world to itself, so that nothing comes of it. */
    static const PsContact filler = {.scale = 1, .normal = {{0, 1, 0}}};
    PsContactBatch *batch = run->data;
    const PsSweep *sweep = run->context;
    const void **contacts = geometry->contacts;
    PsLanes point_counts = ps_lanes(0);
    geometry->curves = false;
    for (int lane = 0; lane < PS_LANE_COUNT; lane++) {
        ask_for_next(run, (uint32_t)lane);
        const PsContact *contact =
            lane < (int)run->plan->count ? lane_contact(run, (uint32_t)lane) : &filler;
        for (int side = 0; side < 2; side++)
            ps_lane_bodies_set(&batch->bodies[side], lane, contact->bodies[side], run->context);
        ps_lanes3_set(&geometry->friction_impulse, lane, ps_widened(contact->friction_impulse));
        batch->slop[lane] = (float)ps_contact_slop(sweep->problem, contact);
        batch->scale[lane] = contact->scale;
        geometry->face_share[lane] = contact->face_share;
        geometry->curves |= contact->is_curving;
        point_counts[lane] = contact->point_count;
        contacts[lane] = contact;
    }
    geometry->has_several_points = ps_lanes_less(ps_lanes(1), point_counts);
    fill_contacts(batch, geometry, contacts);
    for (int k = 0; k < batch->point_count; k++)
        fill_point(batch, geometry, k, contacts, point_counts);
}

/* The images of x and y under the shortest turn from z, or from -z, to the normal. */
PS_INLINE void find_tangents(PsLanes3 normal, PsLanes3 tangents[2])
{
    PsLanes sign = ps_lanes_select(ps_lanes_less(normal.z, ps_lanes(0)), ps_lanes(-1), ps_lanes(1));
    PsLanes factor = -1 / (sign + normal.z), mixed = normal.x * normal.y * factor;
    tangents[0] =
        (PsLanes3){1 + sign * normal.x * normal.x * factor, sign * mixed, -sign * normal.x};
    tangents[1] = (PsLanes3){mixed, sign + normal.y * normal.y * factor, -normal.y};
}

PS_INLINE void prepare_points(PsContactBatch *batch, const Geometry *geometry, const PsSweep *sweep)
{
    PsContactEnds moves = {0};
    if (sweep->problem->time > 0)
        moves = ps_gather_ends(sweep->moves, batch, true);
    for (int k = 0; k < batch->point_count; k++) {
        PsPointLanes *point = &batch->points[k];
        point->separation = point->found_separation;
        point->total = ps_lanes(0);
        if (sweep->problem->time == 0)
            continue;
        PsLanes3 moved = {0};
        PS_EACH_SIDE (side) {
            const PsLaneMotion *own = &moves.sides[side];
            PsLanes3 swing = ps_lanes3_cross(own->angular, geometry->arms[k][side]);
            moved = ps_add_for_side(moved, ps_lanes3_add(own->linear, swing), side);
        }
        point->separation += ps_lanes3_dot(batch->normal, moved);
    }
}

/* The mean of the points that touch, or are about to. */
PS_INLINE void find_center(PsContactBatch *batch, const Geometry *geometry)
{
    if (batch->point_count == 1) {
        for (int side = 0; side < 2; side++)
            batch->arms[side] = geometry->arms[0][side];
        return;
    }
    PsLanes nearest = batch->points[0].separation, sum = ps_lanes(0);
    for (int k = 1; k < batch->point_count; k++)
        nearest = ps_lanes_min(nearest, batch->points[k].separation);
    nearest = ps_lanes_max(nearest, ps_lanes(0));
    PsLanes per_reach = 1 / (PS_FRICTION_REACH * batch->scale);
    PsLanes3 center[2] = {0};
    for (int k = 0; k < batch->point_count; k++) {
        PsLanes weight = ps_lanes_clamp(1 - (batch->points[k].separation - nearest) * per_reach,
                                        ps_lanes(0), ps_lanes(1));
        sum += weight;
        for (int side = 0; side < 2; side++)
            center[side] = ps_lanes3_add_scaled(center[side], geometry->arms[k][side], weight);
    }
    for (int side = 0; side < 2; side++)
        batch->arms[side] = ps_lanes3_scale(center[side], 1 / sum);
}

PS_INLINE void prepare_offsets(PsContactBatch *batch, const Geometry *geometry)
{
    const PsLanes3 *center = batch->arms;
    /* The shorter arm has the finer digits: a wide floor's centre may be far away. */
    PsMask use_first =
        ps_lanes_less(ps_lanes3_dot(center[0], center[0]), ps_lanes3_dot(center[1], center[1]));
    for (int k = 0; k < batch->point_count; k++) {
        PsLanes3 first = ps_lanes3_subtract(geometry->arms[k][0], center[0]),
                 second = ps_lanes3_subtract(geometry->arms[k][1], center[1]);
        PsOffsetLanes *offset = ps_point_offset(batch, batch->point_count, k);
        offset->lever = ps_make_lever((PsLanes3[]){first, second}, batch->normal);
        PsLanes3 own = ps_lanes3_select(use_first, first, second);
        PsLanes *across = offset->across;
        across[0] = -ps_lanes3_dot(own, batch->tangents[1]);
        across[1] = ps_lanes3_dot(own, batch->tangents[0]);
        offset->radius = ps_lanes_sqrt(across[0] * across[0] + across[1] * across[1]);
    }
}

PS_INLINE void prepare_sliding(PsContactBatch *batch, const Geometry *geometry)
{
    find_center(batch, geometry);
    find_tangents(batch->normal, batch->tangents);
    if (batch->point_count > 1)
        prepare_offsets(batch, geometry);
    const PsLanes3 *tangents = batch->tangents;
    for (int t = 0; t < 2; t++) {
        batch->surface_speeds[t] = ps_lanes3_dot(geometry->surface_velocity, tangents[t]);
        batch->sliding_impulses[t] = ps_lanes3_dot(geometry->friction_impulse, tangents[t]);
        batch->sliding_totals[t] = ps_lanes(0);
    }
}

static void choose_friction(PsContactBatch *batch, const PsSweep *sweep)
{
    int count = batch->point_count;
    PsContactEnds ends = ps_gather_ends(sweep->motions, batch, true);
    PsContactRows speeds = ps_contact_speeds(batch, count, &ends);
    PsLanes slips[2], load = ps_lanes(0);
    for (int t = 0; t < 2; t++)
        slips[t] = speeds.sliding[t] - batch->surface_speeds[t];
    for (int k = 0; k < count; k++)
        load += batch->points[k].impulse;
    PsFaceLanes face = count > 1 ? ps_face_under(batch, count, load) : (PsFaceLanes){0};
    ps_choose_friction(
        batch, (PsMask){0},
        ps_face_slip_squared(&face, slips, ps_lanes3_dot(batch->normal, speeds.turning)));
}

PS_INLINE void prepare_grip(const PsBatchRun *run, const Geometry *geometry)
{
    const PsSweep *sweep = run->context;
    const PsContactSet *set = (const PsContactSet *)run->schedule;
    PsContactBatch *batch = run->data;
    batch->grip = NULL;
    if (!ps_mask_any(
            ps_lanes_less(ps_lanes(0), ps_lanes_abs(geometry->static_friction - batch->friction))))
        return;
    batch->grip = (PsGripLanes *)set->grips.memory + (run->plan - run->schedule->batches.items);
    batch->grip->static_friction = geometry->static_friction;
    batch->grip->sliding_friction = batch->friction;
    for (int lane = 0; lane < PS_LANE_COUNT; lane++)
        batch->grip->sticking_speed[lane] =
            (float)ps_sticking_speed(sweep->problem, geometry->contacts[lane]);
    choose_friction(batch, sweep);
}

PS_INLINE void prepare_turning(PsContactBatch *batch, const Geometry *geometry)
{
    if (batch->point_count == 1)
        return;
    ps_spread_lanes(batch, batch->point_count)->face_share = geometry->face_share;
    PsMask rolls = ps_lanes_less(ps_lanes(0), geometry->rolling_friction);
    ps_spread_lanes(batch, batch->point_count)->twist_impulse = ps_lanes_select(
        geometry->has_several_points | ps_lanes_less(ps_lanes(0), geometry->spinning_friction),
        ps_lanes3_dot(geometry->angular_impulse, batch->normal), ps_lanes(0));
    if (!batch->rolls)
        return;
    PsRollingLanes *rolling = ps_rolling_lanes(batch);
    rolling->friction = geometry->rolling_friction;
    rolling->spinning_friction = geometry->spinning_friction;
    for (int t = 0; t < 2; t++)
        rolling->impulses[t] = ps_lanes_select(
            rolls, ps_lanes3_dot(geometry->angular_impulse, batch->tangents[t]), ps_lanes(0));
}

PS_INLINE bool none_is_dynamic(const PsLaneBodies *bodies)
{
    uint32_t all = PS_NONE;
    for (int lane = 0; lane < PS_LANE_COUNT; lane++)
        all &= bodies->write[lane];
    return all == PS_NONE;
}

PS_INLINE bool any_spins(const PsLaneBodies *bodies, const PsSweep *sweep)
{
    PsLanes3 spin = ps_lanes_gather(&sweep->motions->angular, bodies->read);
    return ps_mask_any(ps_lanes_less(ps_lanes(0), ps_lanes3_dot(spin, spin)));
}

PS_INLINE bool any_is_kinematic(const PsLaneBodies *lanes, const PsSweep *sweep)
{
    const PsBodies *bodies = sweep->problem->bodies;
    for (int lane = 0; bodies->kinematic.count > 0 && lane < PS_LANE_COUNT; lane++)
        if (lanes->write[lane] == PS_NONE &&
            bodies->states.items[ps_body_at(lanes->read[lane])].type == PS_KINEMATIC)
            return true;
    return false;
}

/* Whether some body can be turned by a push, or may turn of itself. A vast inertia has no inverse
 * in single precision, so it shows only by its spin. */
PS_INLINE bool any_turns(const PsContactBatch *batch, const PsSweep *sweep)
{
    if (batch->point_count > 1)
        return true;
    for (int side = 0; side < 2; side++) {
        PsLanes3 inertia = batch->masses[side].diagonal;
        if (ps_mask_any(ps_lanes_less(ps_lanes(0), inertia.x + inertia.y + inertia.z)))
            return true;
        if (!none_is_dynamic(&batch->bodies[side]) && any_spins(&batch->bodies[side], sweep))
            return true;
    }
    return batch->is_driven;
}

PS_INLINE void prepare_work(PsContactBatch *batch, const PsSweep *sweep)
{
    const PsLanes *speeds = ps_conveyor_speeds(batch);
    PsLanes conveying = ps_lanes_abs(speeds[0]) + ps_lanes_abs(speeds[1]);
    batch->is_driven |= ps_mask_any(ps_lanes_less(ps_lanes(0), conveying));
    batch->supplied = batch->twice_lost = ps_lanes(0);
    PsContactEnds ends = ps_gather_ends(sweep->motions, batch, batch->turns);
    ps_restart_speeds(batch, &ends, ~(PsMask){0}, sweep->problem->book->is_jolted);
}

/* Lane k receives the four floats at sources[k] + offset. */
PS_INLINE PsLaneQuat four_floats(const void *const sources[PS_LANE_COUNT], size_t offset)
{
    PsQuad quads[PS_LANE_COUNT];
#pragma GCC unroll 8
    for (int lane = 0; lane < PS_LANE_COUNT; lane++)
        memcpy(&quads[lane], (const char *)sources[lane] + offset, sizeof(PsQuad));
    return ps_lane_quat_from_quads(quads);
}

_Static_assert(sizeof(PsCurving) == 10 * sizeof(float) &&
                   offsetof(PsContactPoint, drift) + sizeof(PsQuad) <= sizeof(PsContactPoint),
               "these are read four floats at a time");

/* A contact that does not curve holds zeros. */
PS_INLINE void fill_curving(PsCurvingLanes *lanes, const Geometry *geometry, int point_count,
                            PsLanes3 *drift, PsLanes3 *bend)
{
    PsLaneQuat head = four_floats(geometry->contacts, offsetof(PsContact, curving.start));
    PsLaneQuat middle = four_floats(geometry->contacts, offsetof(PsContact, curving.drift.z));
    PsLaneQuat tail = four_floats(geometry->contacts, offsetof(PsContact, curving.bend.y));
    lanes->start = head.v.x;
    lanes->end = head.v.y;
    *drift = (PsLanes3){head.v.z, head.w, middle.v.x};
    *bend = (PsLanes3){middle.v.y, middle.v.z, middle.w};
    lanes->twist_drift = tail.v.z;
    lanes->twist_bend = tail.w;
    for (int k = 0; k < point_count; k++) {
        const void *points[PS_LANE_COUNT];
        for (int lane = 0; lane < PS_LANE_COUNT; lane++) {
            const PsContact *contact = geometry->contacts[lane];
            points[lane] = &contact->points[k < contact->point_count ? k : 0];
        }
        PsLaneQuat along = four_floats(points, offsetof(PsContactPoint, drift));
        lanes->drifts[k] = along.v.x;
        lanes->bends[k] = along.v.y;
        lanes->speeds[k] = ps_lanes(0);
    }
}

PS_INLINE void prepare_curving(const PsBatchRun *run, const Geometry *geometry)
{
    const PsContactSet *set = (const PsContactSet *)run->schedule;
    PsContactBatch *batch = run->data;
    PsCurvingLanes *lanes =
        (PsCurvingLanes *)set->curvings.memory + (run->plan - run->schedule->batches.items);
    PsLanes3 drift, bend;
    ps_prefetch(lanes + 1, sizeof *lanes);
    fill_curving(lanes, geometry, batch->point_count, &drift, &bend);
    PsLanes3 across =
        ps_lanes3_cross(batch->normal, ps_lanes3_subtract(batch->arms[0], geometry->arms[0][0]));
    drift = ps_lanes3_add_scaled(drift, across, lanes->twist_drift);
    bend = ps_lanes3_add_scaled(bend, across, lanes->twist_bend);
    for (int t = 0; t < 2; t++) {
        lanes->sliding_drifts[t] = ps_lanes3_dot(drift, batch->tangents[t]);
        lanes->sliding_bends[t] = ps_lanes3_dot(bend, batch->tangents[t]);
        lanes->conveyor_speeds[t] = batch->surface_speeds[t];
    }
    batch->curving = lanes;
    ps_follow_curving(batch, (float)((const PsSweep *)run->context)->problem->time, 0);
}

static void pack(const PsBatchRun *run)
{
    const PsSweep *sweep = run->context;
    PsContactBatch *batch = run->data;
    Geometry geometry;
    batch->point_count = ps_shape_points(run->plan->shape);
    batch->rolls = run->plan->shape >= PS_ROLLING_SHAPE;
    batch->residual = 0;
    fill_lanes(run, &geometry);
    batch->is_driven = false;
    for (int side = 0; side < 2; side++) {
        bool drives = any_is_kinematic(&batch->bodies[side], sweep);
        batch->is_driven |= drives;
        batch->is_still[side] = !drives && none_is_dynamic(&batch->bodies[side]);
        batch->masses[side] = ps_gather_mass(sweep->masses, &batch->bodies[side]);
    }
    batch->turns = any_turns(batch, sweep);
    prepare_points(batch, &geometry, sweep);
    prepare_sliding(batch, &geometry);
    batch->curving = NULL;
    if (geometry.curves)
        prepare_curving(run, &geometry);
    prepare_turning(batch, &geometry);
    prepare_grip(run, &geometry);
    ps_weigh_contacts(batch);
    prepare_work(batch, sweep);
}

/* Each point is reported with friction in proportion to the load that it bore. */
static void unpack(const PsBatchRun *run)
{
    const PsSweep *sweep = run->context;
    PsContactBatch *batch = run->data;
    PsMask chosen = sweep->leaving ? ps_leaving_lanes(batch, sweep->leaving) : ~(PsMask){0};
    if (!ps_mask_any(chosen))
        return;
    PsLanes load = ps_lanes(0), least = ps_lanes(0);
    for (int k = 0; k < batch->point_count; k++) {
        load += batch->points[k].total;
        least = ps_lanes_min(least, batch->points[k].separation);
    }
    PsLanes far = ps_lanes_select(ps_lanes_less(batch->scale, ps_lanes(1)),
                                  PS_SAGGING_DEPTH * batch->scale, ps_lanes(PS_FAR_SUNK_DEPTH));
    batch->is_far_sunk = ps_mask_any(ps_lanes_less(least, -far));
    batch->has_pushed = ps_lanes_less(ps_lanes(0), load);
    PsLanes3 per_load = ps_lanes3_add_scaled(
        batch->normal, ps_along_tangents(batch, batch->sliding_totals), ps_lanes_inverse(load));
    PsLanes3 friction = ps_along_tangents(batch, batch->sliding_impulses);
    PsLanes3 angular = ps_angular_impulse(batch);
    for (uint32_t lane = 0; lane < run->plan->count; lane++) {
        ask_for_next(run, lane);
        PsContact *contact = lane_contact(run, lane);
        if (!contact || !chosen[lane])
            continue;
        *lane_entry(run, lane) = NULL;
        contact->is_packed = false;
        PsVec3 direction = ps_lanes3_get(&per_load, (int)lane);
        contact->friction_impulse = ps_narrowed(ps_lanes3_get(&friction, (int)lane));
        contact->angular_impulse = ps_lanes3_get(&angular, (int)lane);
        for (uint32_t k = 0; k < contact->point_count; k++) {
            PsContactPoint *point = &contact->points[k];
            point->normal_impulse = batch->points[k].impulse[lane];
            point->total_impulse =
                ps_add_scaled(point->total_impulse, direction, batch->points[k].total[lane]);
        }
    }
}

const PsContactPacking PS_KERNEL(ps_contact_packing) = {pack, unpack};
