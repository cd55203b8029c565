/* What a joint tells its user. */
#include "constraints/joints/layout.h"

/* The impulse over the frame of the rows on a coordinate whose role is `first_role` or later. */
static double total_impulse(const PsConstraint *constraint, uint32_t coordinate,
                            PsRowRole first_role)
{
    double total = 0;
    for (const PsRow *row = constraint->rows; row < constraint->rows + constraint->row_count; row++)
        if (row->coordinate == coordinate && row->role >= first_role)
            total += row->total_impulse;
    return total;
}

PsJointReport ps_joint_report(const PsJoint *joint, const PsBody *bodies, double timestep)
{
    const PsConstraint *constraint = joint->constraint;
    PsJointReport report = {
        .force = ps_scale(constraint->load.frame.linear, 1 / timestep),
        .torque = ps_scale(constraint->load.frame.angular, 1 / timestep),
        .peak_force = constraint->load.peak_force,
        .error = ps_constraint_error(constraint, PS_LINEAR),
        .angular_error = ps_constraint_error(constraint, PS_ANGULAR),
        .tension = PS_UNSET,
    };
    if (ps_joint_is_length(&joint->def))
        report.tension = -total_impulse(constraint, 0, PS_ROW_LOCK) / timestep;

    PsJointLayout layout;
    PsJointGeometry geometry;
    ps_describe_joint(joint, &layout, &geometry);
    for (uint32_t k = 0; k < constraint->coordinate_count; k++) {
        if (!layout.coordinates[k].reported)
            continue;
        report.axes[report.axis_count++] = (PsAxisReport){
            .name = layout.coordinates[k].name,
            .position = constraint->coordinates[k].value,
            .speed = ps_constraint_speed(constraint, k, bodies),
            .motor_force = total_impulse(constraint, k, PS_ROW_SPEED_MOTOR) / timestep,
        };
    }
    return report;
}
