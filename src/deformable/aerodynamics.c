#include "deformable/aerodynamics.h"

static const double SEA_LEVEL_DENSITY = 1.225; /* kg/m^3 */

bool ps_aerodynamics_act(const PsAerodynamics *air)
{
    bool any = ps_is_set(air->drag) || ps_is_set(air->lift) || ps_is_set(air->air_density);
    for (int k = 0; k < 3; k++)
        any |= ps_live_is_set(air->wind.at[k]);
    return any;
}

/* Each coefficient times density x duration / 2. */
typedef struct Air {
    PsVec3 wind;
    double drag, lift;
} Air;

static double stated_or(double value, double fallback)
{
    return ps_is_set(value) ? value : fallback;
}

static Air air_over(const PsAerodynamics *air, PsVec3 wind, double duration)
{
    double factor = stated_or(air->air_density, SEA_LEVEL_DENSITY) * duration / 2;
    return (Air){wind, stated_or(air->drag, 1) * factor, stated_or(air->lift, 0) * factor};
}

/* A light cloth in a gale would overshoot the wind's own speed, and more so in each kick. So it
 * gets no more than `most`. */
typedef struct Push {
    PsVec3 impulse;
    double most;
} Push;

/* With a the angle between the flow and the normal, drag goes with cos a along the flow, and lift
 * with cos a sin a across it. Equal coefficients so make a force along the normal. */
static inline Push push_on(const Air *air, const PsFabric *fabric, const PsTriangle *triangle,
                           const PsBody *bodies)
{
    const PsBody *corners[3];
    for (int k = 0; k < 3; k++)
        corners[k] = &bodies[fabric->particles.items[triangle->corners[k]].body];
    PsVec3 flow = air->wind, origin = corners[0]->pose.position;
    double mass = INFINITY;
    for (int k = 0; k < 3; k++) {
        flow = ps_add_scaled(flow, corners[k]->velocity.linear, -1.0 / 3);
        mass = ps_min(mass, corners[k]->mass);
    }
    PsVec3 area = ps_scale(ps_cross(ps_subtract(corners[1]->pose.position, origin),
                                    ps_subtract(corners[2]->pose.position, origin)),
                           0.5);
    double flux = ps_dot(area, flow), speed = ps_length(flow), size = ps_length(area);
    if (flux == 0)
        return (Push){0};
    double cosine = fabs(flux) / (size * speed);
    PsVec3 impulse = ps_scale(flow, fabs(flux) * (air->drag - air->lift * cosine));
    impulse = ps_add_scaled(impulse, area, air->lift * flux * speed / size);
    return (Push){impulse, mass * fabs(flux) / size / 2};
}

PsStatus ps_aerodynamics_push(const PsFabric *fabric, const PsAerodynamics *air, PsVec3 wind,
                              double duration, PsBody *bodies, PsVectorArray *scratch)
{
    const PsParticle *particles = fabric->particles.items;
    Air scaled = air_over(air, wind, duration);
    PS_TRY(ps_array_reset(scratch, fabric->particles.count));
    for (size_t i = 0; i < fabric->triangles.count; i++) {
        const PsTriangle *triangle = &fabric->triangles.items[i];
        if (!ps_triangle_exists(triangle))
            continue;
        Push push = push_on(&scaled, fabric, triangle, bodies);
        double length = ps_length(push.impulse);
        PsVec3 impulse =
            length > push.most ? ps_scale(push.impulse, push.most / length) : push.impulse;
        for (int k = 0; k < 3; k++) {
            PsVec3 *sum = &scratch->items[triangle->corners[k]];
            *sum = ps_add(*sum, impulse);
        }
    }
    for (size_t i = 0; i < fabric->particles.count; i++) {
        PsBody *body = &bodies[particles[i].body];
        if (!body->asleep)
            body->velocity.linear =
                ps_add_scaled(body->velocity.linear, scratch->items[i], body->inverse_mass.x / 3);
    }
    return PS_OK;
}

double ps_aerodynamics_given_share(const PsFabric *fabric, const PsAerodynamics *air, PsVec3 wind,
                                   double duration, const PsBody *bodies)
{
    Air scaled = air_over(air, wind, duration);
    double due = 0, given = 0;
    for (size_t i = 0; i < fabric->triangles.count; i++) {
        if (!ps_triangle_exists(&fabric->triangles.items[i]))
            continue;
        Push push = push_on(&scaled, fabric, &fabric->triangles.items[i], bodies);
        due += ps_length(push.impulse);
        given += ps_min(ps_length(push.impulse), push.most);
    }
    return due > 0 ? given / due : 1;
}
