#include "solver/iterative/open_pin.h"

/* How much of the way to the other anchor the first body reaches. A particle has no lever. */
static double first_share(const PsSweep *sweep, const PsConstraint *pin)
{
    const PsBody *bodies = sweep->problem->bodies->states.items;
    if (bodies[pin->bodies[0]].is_particle)
        return 0;
    return bodies[pin->bodies[1]].is_particle ? 1 : 0.5;
}

void ps_open_pin_levers(const PsSweep *sweep, const PsConstraint *pin, PsVec3 levers[3][2])
{
    const PsCoordinate *offsets = pin->coordinates;
    PsVec3 offset = ps_vec3(offsets[0].value, offsets[1].value, offsets[2].value);
    double share = first_share(sweep, pin);
    for (uint32_t k = 0; k < 3; k++) {
        const PsJacobian *jacobian = ps_constraint_jacobian(pin, k);
        PsVec3 couple = ps_cross(jacobian[1].linear, offset);
        levers[k][0] = ps_add_scaled(jacobian[0].angular, couple, share);
        levers[k][1] = ps_add_scaled(jacobian[1].angular, couple, 1 - share);
    }
}

void ps_open_pin_turn_back(const PsSweep *sweep, const PsConstraint *pin, double offsets[3])
{
    double share = first_share(sweep, pin);
    PsVec3 spin =
        ps_add_scaled(ps_scale(ps_quad_vector(sweep->motions[pin->bodies[0]].angular), share),
                      ps_quad_vector(sweep->motions[pin->bodies[1]].angular), 1 - share);
    PsVec3 offset = ps_unrotate(ps_quat_from_rotation(ps_scale(spin, sweep->problem->step)),
                                ps_vec3(offsets[0], offsets[1], offsets[2]));
    for (int k = 0; k < 3; k++)
        offsets[k] = offset.at[k];
}
