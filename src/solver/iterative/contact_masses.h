/* The masses that a batch's rows feel, from its levers and its bodies' inertia.
 *
 * Private to solver/iterative/. */
#ifndef PS_SOLVER_ITERATIVE_CONTACT_MASSES_H
#define PS_SOLVER_ITERATIVE_CONTACT_MASSES_H

#include "solver/iterative/contact_batch.h"
#include "solver/iterative/tolerances.h"

/* What a unit impulse along a lever does to the relative velocity and to each spin. */
typedef struct Response {
    PsLanes3 linear, spins[2];
} Response;

PS_INLINE Response respond(const PsContactBatch *batch, const PsLever *lever, PsLanes3 direction)
{
    const PsLaneMass *masses = batch->masses;
    PsLanes3 inverse_mass = ps_lanes3_add(masses[0].inverse_mass, masses[1].inverse_mass);
    return (Response){
        ps_lanes3_multiply(inverse_mass, direction),
        {ps_lane_spin(&masses[0], lever->moments[0]), ps_lane_spin(&masses[1], lever->moments[1])}};
}

PS_INLINE PsLanes speed_along(const PsLever *lever, PsLanes3 direction, const Response *response)
{
    return ps_lanes3_dot(direction, response->linear) +
           ps_lanes3_dot(lever->moments[0], response->spins[0]) +
           ps_lanes3_dot(lever->moments[1], response->spins[1]);
}

PS_INLINE PsLanes twist_of(const PsContactBatch *batch, const Response *response)
{
    return ps_lanes3_dot(batch->normal, ps_lanes3_add(response->spins[0], response->spins[1]));
}

/* The relative spin about one axis that a unit angular impulse about another makes. */
PS_INLINE PsLanes turning_mobility(const PsContactBatch *batch, PsLanes3 first, PsLanes3 second)
{
    return ps_lanes3_dot(first, ps_lanes3_add(ps_lane_spin(&batch->masses[0], second),
                                              ps_lane_spin(&batch->masses[1], second)));
}

PS_INLINE PsLever ps_make_lever(const PsLanes3 arms[2], PsLanes3 direction)
{
    return (PsLever){{ps_lanes3_cross(arms[0], direction), ps_lanes3_cross(arms[1], direction)}};
}

PS_INLINE void weigh_points(PsContactBatch *batch, const PsLever sliding[2])
{
    int count = batch->point_count;
    PsLever center = ps_make_lever(batch->arms, batch->normal), levers[PS_MOST_CONTACT_POINTS];
    for (int k = 0; k < count; k++) {
        PsPointLanes *point = &batch->points[k];
        PsOffsetLanes *offset = ps_point_offset(batch, count, k);
        levers[k] = center;
        for (int side = 0; count > 1 && side < 2; side++)
            levers[k].moments[side] =
                ps_lanes3_add(center.moments[side], offset->lever.moments[side]);
        Response response = respond(batch, &levers[k], batch->normal);
        PsLanes mobility = speed_along(&levers[k], batch->normal, &response);
        point->mass = ps_lanes_inverse(mobility);
        for (int t = 0; t < 2; t++)
            point->slips[t] = speed_along(&sliding[t], batch->tangents[t], &response);
        if (count == 1)
            return;
        offset->twist = twist_of(batch, &response);
        offset->couplings[k] = mobility;
        for (int other = 0; other < k; other++)
            offset->couplings[other] = speed_along(&levers[other], batch->normal, &response);
    }
}

/* The mass that the first of two points feels while the second holds, and their coupling. Other
 * lanes get the first point's own mass, and no coupling. */
PS_INLINE void weigh_pair(PsContactBatch *batch)
{
    int count = batch->point_count;
    PsSpreadLanes *spread = ps_spread_lanes(batch, count);
    PsLanes own = *ps_point_coupling(batch, count, 0, 0),
            mutual = *ps_point_coupling(batch, count, 0, 1);
    PsLanes left = own - mutual * batch->points[1].mass * mutual;
    PsMask is_pair = ps_lanes_less(PS_SINGULAR_PAIR * own, left);
    if (count > 2)
        is_pair &=
            ~ps_lanes_less(batch->points[2].found_separation, ps_lanes(PS_ABSENT_SEPARATION));
    batch->has_pair = ps_mask_any(is_pair);
    spread->pair_mass = ps_lanes_select(is_pair, ps_lanes_inverse(left), batch->points[0].mass);
    spread->pair_coupling = ps_lanes_select(is_pair, mutual, ps_lanes(0));
}

PS_INLINE void weigh_sliding(PsContactBatch *batch, const PsLever levers[2])
{
    const PsLanes3 *tangents = batch->tangents;
    Response responses[2] = {respond(batch, &levers[0], tangents[0]),
                             respond(batch, &levers[1], tangents[1])};
    for (int t = 0; batch->point_count > 1 && t < 2; t++)
        ps_spread_lanes(batch, batch->point_count)->slips[t] = twist_of(batch, &responses[t]);
    PsLanes first = speed_along(&levers[0], tangents[0], &responses[0]);
    PsLanes mixed = speed_along(&levers[0], tangents[0], &responses[1]);
    PsLanes second = speed_along(&levers[1], tangents[1], &responses[1]);
    /* Scaled by the larger eigenvalue, so that no product of masses leaves the range of a float. */
    PsLanes per_trace = ps_lanes_inverse(first + second);
    PsLanes half_gap = (first - second) * per_trace * 0.5F, skew = mixed * per_trace;
    PsLanes even = per_trace / (0.5F + ps_lanes_sqrt(half_gap * half_gap + skew * skew));
    first *= even, mixed *= even, second *= even;
    PsLanes determinant = first * second - mixed * mixed;
    PsMask regular = ps_lanes_less(ps_lanes(PS_SINGULAR_FRICTION_BLOCK),
                                   determinant); /* locks can make it singular */
    PsLanes factor = even / determinant;
    batch->even_mass = even;
    batch->block_masses[0] = ps_lanes_select(regular, second * factor, even);
    batch->block_masses[1] = ps_lanes_select(regular, -mixed * factor, ps_lanes(0));
    batch->block_masses[2] = ps_lanes_select(regular, first * factor, even);
}

PS_INLINE void ps_weigh_contacts(PsContactBatch *batch)
{
    PsLever sliding[2] = {ps_make_lever(batch->arms, batch->tangents[0]),
                          ps_make_lever(batch->arms, batch->tangents[1])};
    weigh_points(batch, sliding);
    weigh_sliding(batch, sliding);
    if (batch->point_count == 1)
        return;
    PsSpreadLanes *spread = ps_spread_lanes(batch, batch->point_count);
    spread->twist_mobility = turning_mobility(batch, batch->normal, batch->normal);
    spread->twist_mass = ps_lanes_inverse(spread->twist_mobility);
    weigh_pair(batch);
    if (!batch->rolls)
        return;
    const PsLanes3 *tangents = batch->tangents;
    PsLanes larger = ps_lanes_max(turning_mobility(batch, tangents[0], tangents[0]),
                                  turning_mobility(batch, tangents[1], tangents[1]));
    ps_rolling_lanes(batch)->mass =
        ps_lanes_inverse(larger + ps_lanes_abs(turning_mobility(batch, tangents[0], tangents[1])));
}

#endif
