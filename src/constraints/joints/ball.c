/* The ball joint, with its cone and twist limits. */
#include "constraints/joints/relative.h"

enum { TWIST = 3, SWING };

static void measure(const PsConstraint *constraint, const PsPose *const poses[], double values[],
                    PsJacobian jacobians[])
{
    PsAnchors anchors = ps_find_anchors(constraint->geometry, poses);
    ps_measure_pin(&anchors, values, jacobians);
    if (constraint->coordinate_count == TWIST)
        return;
    PsFrameAxes axes = ps_find_axes(constraint->geometry, poses);
    values[TWIST] = ps_unwrap(ps_measure_twist(&axes, 0, ps_gradients_of(jacobians, TWIST)),
                              constraint->coordinates[TWIST].expected);
    values[SWING] = ps_measure_cone(&axes, ps_gradients_of(jacobians, SWING));
}

void ps_describe_ball(const PsJoint *joint, PsJointLayout *layout, PsJointGeometry *geometry)
{
    const PsJointDef *def = &joint->def;
    geometry->pinned = true;
    layout->measure = measure;
    layout->coordinate_count = ps_is_set(def->axis.x) ? SWING + 1 : TWIST;
    for (int k = 0; k < TWIST; k++)
        layout->coordinates[k] = ps_locked_coordinate(PS_LINEAR);
    layout->coordinates[TWIST] = ps_free_coordinate(PS_ANGULAR, "twist", &def->axes[0]);
    PsCoordinateLayout *swing = &layout->coordinates[SWING];
    *swing = ps_free_coordinate(PS_ANGULAR, "swing", NULL);
    swing->periodic = false;
    if (ps_is_set(def->swing_limit)) {
        swing->use = PS_USE_AT_MOST;
        swing->rest = ps_constant(def->swing_limit);
    }
}
