/* The distance joint and the spring. */
#include "constraints/joints/relative.h"

static void measure(const PsConstraint *constraint, const PsPose *const poses[], double values[],
                    PsJacobian jacobians[])
{
    PsAnchors anchors = ps_find_anchors(constraint->geometry, poses);
    values[0] = ps_length(anchors.offset);
    if (jacobians)
        ps_set_linear_gradient(jacobians, ps_direction_or(anchors.offset, ps_vec3(0, -1, 0)),
                               anchors.arms[0], anchors.arms[1]);
}

void ps_describe_distance(const PsJoint *joint, PsJointLayout *layout, PsJointGeometry *geometry)
{
    (void)geometry;
    const PsJointDef *def = &joint->def;
    PsCoordinateLayout *length = &layout->coordinates[0];
    layout->measure = measure;
    layout->coordinate_count = 1;
    *length = ps_free_coordinate(PS_LINEAR, NULL, &def->axes[0]);
    length->least = 0;
    if (!ps_axis_has_keys(&def->axes[0]))
        length->use = PS_USE_LOCKED;
    if (ps_live_is_set(def->length))
        length->rest = def->length;
    else if (length->use == PS_USE_LOCKED || def->type == PS_SPRING_JOINT)
        length->rest = ps_constant(joint->placement.rest);
}
