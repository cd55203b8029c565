#include "deformable/particle_constraints.h"

static PsVec3 unit_axis(int axis)
{
    return ps_vec3(axis == 0, axis == 1, axis == 2);
}

static void measure_link(const PsConstraint *constraint, const PsPose *const poses[],
                         double values[], PsJacobian jacobians[])
{
    (void)constraint;
    PsVec3 offset = ps_subtract(poses[1]->position, poses[0]->position);
    values[0] = ps_length(offset);
    if (!jacobians)
        return;
    PsVec3 direction = ps_direction_or(offset, ps_vec3(0, -1, 0));
    jacobians[0] = (PsJacobian){.linear = ps_negate(direction)};
    jacobians[1] = (PsJacobian){.linear = direction};
}

/* A flat bend has the three components of its vector, and a curved one its length. */
static void measure_bend(const PsConstraint *constraint, const PsPose *const poses[],
                         double values[], PsJacobian jacobians[])
{
    const double *weights = constraint->geometry;
    PsVec3 sum = ps_vec3(0, 0, 0);
    for (int k = 1; k < constraint->body_count; k++)
        sum = ps_add_scaled(sum, ps_subtract(poses[k]->position, poses[0]->position), weights[k]);
    for (int i = 0; i < constraint->coordinate_count; i++) {
        PsVec3 axis =
            constraint->coordinate_count == 1 ? ps_direction_or(sum, unit_axis(1)) : unit_axis(i);
        values[i] = ps_dot(sum, axis);
        for (int k = 0; jacobians && k < constraint->body_count; k++)
            jacobians[i * constraint->body_count + k] =
                (PsJacobian){.linear = ps_scale(axis, weights[k])};
    }
}

static void measure_tie(const PsConstraint *constraint, const PsPose *const poses[],
                        double values[], PsJacobian jacobians[])
{
    PsVec3 arm = ps_rotate(poses[0]->orientation, constraint->arms[0]);
    PsVec3 offset = ps_subtract(ps_subtract(poses[1]->position, poses[0]->position), arm);
    for (int i = 0; i < 3; i++) {
        values[i] = offset.at[i];
        if (!jacobians)
            continue;
        jacobians[2 * i] = (PsJacobian){ps_negate(unit_axis(i)), ps_cross(unit_axis(i), arm)};
        jacobians[2 * i + 1] = (PsJacobian){.linear = unit_axis(i)};
    }
}

static PsConstraint *create(PsConstraintShape shape)
{
    shape.row_count = shape.coordinate_count;
    PsConstraint *constraint = ps_constraint_create(&shape);
    for (int i = 0; constraint && i < shape.row_count; i++)
        constraint->rows[i] = ps_row(PS_ROW_LOCK, (uint32_t)i, 0);
    return constraint;
}

PsConstraint *ps_link_constraint(const uint32_t bodies[2])
{
    return create((PsConstraintShape){measure_link, .bodies = bodies, 2, .coordinate_count = 1});
}

PsConstraint *ps_bend_constraint(const PsBend *bend)
{
    return create((PsConstraintShape){measure_bend, bend->weights, sizeof bend->weights,
                                      bend->bodies, bend->bodies[3] == PS_WORLD_BODY ? 3 : 4,
                                      .coordinate_count = bend->rest > 0 ? 1 : 3});
}

PsConstraint *ps_tie_constraint(uint32_t body, uint32_t particle)
{
    uint32_t bodies[] = {body, particle};
    return create((PsConstraintShape){measure_tie, .bodies = bodies, 2, .coordinate_count = 3});
}

static void set_spring(PsConstraint *constraint, double stiffness, double damping,
                       const PsSolverSettings *settings)
{
    bool is_lock = isinf(stiffness);
    if (is_lock && constraint->solver == PS_SOLVER_DIRECT) {
        stiffness = settings->direct.max_joint_stiffness;
        damping = settings->direct.max_joint_damping;
    }
    for (PsRow *row = constraint->rows; row < constraint->rows + constraint->row_count; row++) {
        row->role = is_lock ? PS_ROW_LOCK : PS_ROW_SPRING;
        row->stiffness = stiffness;
        row->damping = damping;
        row->gap = ps_row_has_gap(row) ? row->gap : 0;
    }
}

static PsCorrection correction_of(PsJointType type, const PsSolverSettings *settings)
{
    return ps_resolve_correction(NULL, &settings->blocks[type].correction,
                                 settings->position_correction, (int)type, NULL);
}

void ps_link_follow_scale(PsConstraint *constraint, const PsLink *link,
                          const PsSolverSettings *settings)
{
    const PsLinkLaw *law = link->law;
    PsSetpoint rest = {link->length * law->scale.start, link->length * law->scale.end,
                       link->length * law->scale.end_rate};
    set_spring(constraint, law->stiffness / rest.end, law->damping / rest.end, settings);
    PsRow *row = constraint->rows;
    if (rest.start != row->setpoint.end && ps_row_has_gap(row)) /* it jumped between substeps */
        row->gap = constraint->coordinates[0].value - rest.start;
    row->setpoint = rest;
}

void ps_link_set_law(PsConstraint *constraint, const PsLink *link, const PsSolverSettings *settings)
{
    constraint->solver = PS_SOLVER_DIRECT;
    constraint->is_link = true;
    constraint->correction = correction_of(PS_DISTANCE_JOINT, settings);
    ps_link_follow_scale(constraint, link, settings);
}

void ps_bend_set_law(PsConstraint *constraint, const PsBend *bend)
{
    constraint->solver = PS_SOLVER_DIRECT;
    for (PsRow *row = constraint->rows; row < constraint->rows + constraint->row_count; row++) {
        row->role = PS_ROW_SPRING;
        row->stiffness = ps_bend_stiffness(bend);
        row->setpoint = (PsSetpoint){bend->rest, bend->rest, 0};
    }
}

void ps_tie_set_law(PsConstraint *constraint, PsVec3 arm, double stiffness, PsSolverType solver,
                    const PsSolverSettings *settings)
{
    constraint->solver = solver;
    constraint->arms[0] = arm;
    constraint->correction = correction_of(PS_BALL_JOINT, settings);
    set_spring(constraint, stiffness, 0, settings);
}
