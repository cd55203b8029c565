/* A rope from one body over two fixed points to another. */
#include "constraints/joints/relative.h"

static void measure(const PsConstraint *constraint, const PsPose *const poses[], double values[],
                    PsJacobian jacobians[])
{
    const PsJointGeometry *geometry = constraint->geometry;
    values[0] = 0;
    for (int side = 0; side < 2; side++) {
        double weight = side == 0 ? 1 : geometry->ratio;
        PsVec3 arm = ps_rotate(poses[side]->orientation, geometry->frames[side].position);
        PsVec3 rope =
            ps_add(ps_subtract(poses[side]->position, geometry->ground_anchors[side]), arm);
        values[0] += weight * ps_length(rope);
        if (jacobians) {
            PsVec3 direction = ps_scale(ps_direction_or(rope, ps_vec3(0, -1, 0)), weight);
            jacobians[side] = (PsJacobian){direction, ps_cross(arm, direction)};
        }
    }
}

void ps_describe_pulley(const PsJoint *joint, PsJointLayout *layout, PsJointGeometry *geometry)
{
    geometry->ground_anchors[0] = joint->def.ground_anchors[0];
    geometry->ground_anchors[1] = joint->def.ground_anchors[1];
    geometry->ratio = joint->def.ratio;
    layout->measure = measure;
    layout->coordinate_count = 1;
    layout->coordinates[0] = (PsCoordinateLayout){
        .kind = PS_LINEAR, .use = PS_USE_AT_MOST, .rest = ps_constant(joint->placement.rest)};
}
