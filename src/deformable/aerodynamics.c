#include "deformable/aerodynamics.h"

static const double SEA_LEVEL_DENSITY = 1.225; /* kg/m^3 */

bool ps_aerodynamics_act(const PsAerodynamics *air)
{
    bool any = ps_is_set(air->drag) || ps_is_set(air->lift) || ps_is_set(air->air_density);
    for (int k = 0; k < 3; k++)
        any |= ps_live_is_set(air->wind.at[k]);
    return any;
}

static double stated_or(double value, double fallback)
{
    return ps_is_set(value) ? value : fallback;
}

/* Each coefficient times density / 2. */
typedef struct Air {
    PsVec3 wind;
    double drag, lift;
    double lead; /* s to the middle of the substep. A shape that lagged would pump a flutter up. */
} Air;

/* With a the angle between the flow and the normal, drag goes with cos a along the flow, and lift
 * with cos a sin a across it.
 *
 * The slopes that go with it need only be about right: they keep a light cloth from overshooting
 * the wind, and vanish from the force when the motion is steady. */
static void load_triangle(PsSoftBody *item, const Air *air, const uint32_t corners[3])
{
    const PsParticleState *particles = item->particles.items;
    PsVec3 flow = air->wind, points[3];
    for (int k = 0; k < 3; k++) {
        const PsParticleState *state = &particles[corners[k]];
        flow = ps_add_scaled(flow, state->velocity, -1.0 / 3);
        points[k] = ps_add_scaled(state->position, state->velocity, air->lead);
    }
    PsVec3 area =
        ps_scale(ps_cross(ps_subtract(points[1], points[0]), ps_subtract(points[2], points[0])),
                 1.0 / 6); /* each corner's third */
    double flux = ps_dot(area, flow), speed = ps_length(flow), size = ps_length(area);
    if (size * speed == 0 || item->winding * flux > 0) /* no wind blows inside a closed cloth */
        return;
    double cosine = fabs(flux) / (size * speed);
    PsVec3 force = ps_scale(flow, fabs(flux) * (air->drag - air->lift * cosine));
    force = ps_add_scaled(force, area, air->lift * flux * speed / size);
    double slope = ps_max(air->drag, fabs(air->lift)) * speed;
    for (int k = 0; k < 3; k++) {
        PsFluidLoad *load = &item->fluid.items[corners[k]];
        load->force = ps_add(load->force, force);
        load->drag += air->drag * fabs(flux);
        load->across =
            ps_add_scaled(load->across, area, ps_dot(load->across, area) < 0 ? -slope : slope);
    }
}

void ps_aerodynamics_load(PsSoftBody *item, PsVec3 wind, double step)
{
    const PsAerodynamics *stated = &item->def.aerodynamics;
    double factor = stated_or(stated->air_density, SEA_LEVEL_DENSITY) / 2;
    Air air = {wind, stated_or(stated->drag, 1) * factor, stated_or(stated->lift, 0) * factor,
               step / 2};
    for (size_t i = 0; i < item->fabric.triangles.count; i++)
        if (ps_triangle_exists(&item->fabric.triangles.items[i]))
            load_triangle(item, &air, item->fabric.triangles.items[i].corners);
    for (size_t i = 0; i < item->fluid.count; i++) {
        PsVec3 *across = &item->fluid.items[i].across;
        *across = ps_scale(ps_normalize(*across), sqrt(ps_length(*across)));
    }
}
