#include "constraints/resident.h"

#include <float.h>

#include "constraints/joints/layout.h"

enum { TWIST = PS_PIN_ROWS };

/* rad/s^2: a motor's torque over a body's least moment. Rounding then costs about 2e-6 rad/s. */
#define PS_HARDEST_RESIDENT_STALL 2e4

static bool counts_turns(const PsConstraint *constraint)
{
    return constraint->form == PS_FORM_HINGE || constraint->form == PS_FORM_CONE;
}

static double initial_twist(const PsConstraint *constraint)
{
    return ((const PsJointGeometry *)constraint->geometry)->initial_position;
}

static int lane_row(const PsConstraint *constraint, int row)
{
    return row < constraint->lock_count
               ? row
               : constraint->lock_count + constraint->rows[row].coordinate - TWIST;
}

static bool is_drive(const PsRow *row)
{
    return row->role == PS_ROW_FRICTION || row->role == PS_ROW_SPEED_MOTOR;
}

static const PsRow *drive_of(const PsConstraint *constraint)
{
    for (int i = constraint->lock_count; i < constraint->row_count; i++)
        if (is_drive(&constraint->rows[i]))
            return &constraint->rows[i];
    return NULL;
}

static bool suits_drive(const PsConstraint *constraint, const PsRow *row)
{
    return constraint->form == PS_FORM_HINGE && row == drive_of(constraint) &&
           ps_row_is_rigid(row) && !row->program && row->slip == 0 && row->max_force < FLT_MAX &&
           !constraint->load_friction_row && isinf(constraint->coordinates[TWIST].speed_limit);
}

/* A motor that stalls against a stop cancels the stop's impulse, and the hinge's true load is what
 * a float keeps of their difference. */
static bool swamps_stop(const PsConstraint *constraint, const PsBody *body)
{
    const PsRow *drive = drive_of(constraint);
    return drive && drive->setpoint.end != 0 && body->type == PS_DYNAMIC &&
           constraint->row_count > constraint->lock_count + 1 &&
           drive->max_force > PS_HARDEST_RESIDENT_STALL * body->moments.x;
}

static bool suits_row(const PsConstraint *constraint, const PsRow *row)
{
    if (is_drive(row))
        return suits_drive(constraint, row);
    if (!ps_row_has_gap(row) || row->program)
        return false;
    double from = row->coordinate == TWIST ? initial_twist(constraint) : 0;
    return row->role == PS_ROW_LOCK || fabs(row->setpoint.end - from) <= PS_FARTHEST_RESIDENT_LIMIT;
}

/* A kinematic body does work through its joints, which only their rows account for. */
static bool suits_body(const PsBody *body, PsVec3 arm)
{
    if (body->type != PS_DYNAMIC)
        return body->type == PS_STATIC;
    if (body->is_particle || body->lock)
        return false;
    PsVec3 lever = ps_unrotate(body->principal_axes, arm);
    double leverage = body->moments.z / body->moments.x;
    for (int k = 0; k < 3; k++)
        leverage += body->mass * (ps_length_squared(lever) - lever.at[k] * lever.at[k]) /
                    body->moments.at[k];
    return leverage <= PS_MOST_RESIDENT_LEVERAGE;
}

bool ps_constraint_can_reside(const PsConstraint *constraint, const PsBody *bodies)
{
    if (constraint->form == PS_FORM_OTHER || constraint->correction.method != PS_POST_STABILIZATION)
        return false;
    for (int i = 0; i < constraint->row_count; i++)
        if (!suits_row(constraint, &constraint->rows[i]))
            return false;
    for (int k = 0; k < 2; k++) {
        const PsBody *body = &bodies[constraint->bodies[k]];
        if (!suits_body(body, constraint->arms[k]) || swamps_stop(constraint, body))
            return false;
    }
    return true;
}

PsResidentShape ps_resident_shape(const PsConstraint *constraint)
{
    const PsJointGeometry *geometry = constraint->geometry;
    PsResidentShape shape = {{geometry->frames[0].orientation, geometry->frames[1].orientation},
                             {{-INFINITY, INFINITY}, {-INFINITY, INFINITY}},
                             0};
    for (int i = constraint->lock_count; i < constraint->row_count; i++) {
        const PsRow *row = &constraint->rows[i];
        if (is_drive(row)) {
            shape.most_torque = row->max_force;
            continue;
        }
        shape.limits[row->coordinate - TWIST][row->role == PS_ROW_UPPER_LIMIT] =
            row->setpoint.end - (row->coordinate == TWIST ? geometry->initial_position : 0);
    }
    return shape;
}

static void put_load(PsLaneLoad *lanes, int lane, PsVelocity load)
{
    ps_lanes3_set(&lanes->linear, lane, load.linear);
    ps_lanes3_set(&lanes->angular, lane, load.angular);
}

static PsVelocity get_load(const PsLaneLoad *lanes, int lane)
{
    return (PsVelocity){ps_lanes3_get(&lanes->linear, lane), ps_lanes3_get(&lanes->angular, lane)};
}

void ps_constraint_send_impulses(const PsConstraint *constraint)
{
    PsResidence *residence = constraint->residence;
    if (!residence)
        return;
    int lane = constraint->lane;
    for (size_t i = 0; i < PS_COUNT_OF(residence->impulses); i++)
        residence->impulses[i][lane] = 0;
    for (int i = 0; i < constraint->row_count; i++) {
        const PsRow *row = &constraint->rows[i];
        if (is_drive(row))
            residence->drive.impulse[lane] = (float)row->impulse;
        else
            residence->impulses[lane_row(constraint, i)][lane] += (float)row->impulse;
    }
}

static void put_drive(PsDriveLanes *drive, int lane, const PsConstraint *constraint)
{
    const PsRow *row = drive_of(constraint);
    if (!row)
        return;
    drive->speed[lane] = (float)row->setpoint.end;
    drive->is_motor[lane] = -(row->role == PS_ROW_SPEED_MOTOR);
    drive->total_impulse[lane] = (float)row->total_impulse;
    drive->lost_travel[lane] = (float)constraint->coordinates[TWIST].lost_travel;
}

static void get_drive(const PsDriveLanes *drive, int lane, PsConstraint *constraint, PsRow *row)
{
    row->target = row->setpoint.end;
    row->lower = -drive->most[lane];
    row->upper = drive->most[lane];
    row->impulse = drive->impulse[lane];
    row->total_impulse = drive->total_impulse[lane];
    constraint->coordinates[TWIST].lost_travel = drive->lost_travel[lane];
}

void ps_constraint_move_in(PsConstraint *constraint, PsResidence *residence, int lane)
{
    constraint->residence = residence;
    constraint->lane = (uint8_t)lane;
    ps_constraint_send_impulses(constraint);
    put_drive(&residence->drive, lane, constraint);
    if (counts_turns(constraint)) {
        double twist = constraint->coordinates[TWIST].expected - initial_twist(constraint);
        double turns = round(twist / (2 * PS_PI));
        residence->turns[lane] = (float)turns;
        residence->twist[lane] = (float)(twist - 2 * PS_PI * turns);
    }
    residence->force[lane] = (float)constraint->memory.force;
    residence->last_force[lane] = (float)constraint->memory.last_force;
    put_load(&residence->pending, lane, constraint->load.impact);
    put_load(&residence->substep, lane, constraint->load.substep);
    put_load(&residence->frame, lane, constraint->load.frame);
    residence->peak_force[lane] = (float)constraint->load.peak_force;
}

void ps_constraint_fetch(PsConstraint *constraint)
{
    const PsResidence *residence = constraint->residence;
    if (!residence)
        return;
    int lane = constraint->lane;
    for (int i = 0; i < constraint->row_count; i++) {
        PsRow *row = &constraint->rows[i];
        row->target = row->compliance = 0;
        if (is_drive(row)) {
            get_drive(&residence->drive, lane, constraint, row);
            continue;
        }
        row->lower = row->role == PS_ROW_LOWER_LIMIT ? 0 : -INFINITY;
        row->upper = row->role == PS_ROW_UPPER_LIMIT ? 0 : INFINITY;
        row->impulse =
            ps_clamp(residence->impulses[lane_row(constraint, i)][lane], row->lower, row->upper);
    }
    if (counts_turns(constraint))
        constraint->coordinates[TWIST].expected =
            initial_twist(constraint) + 2 * PS_PI * residence->turns[lane] + residence->twist[lane];
    constraint->memory.force = residence->force[lane];
    constraint->memory.last_force = residence->last_force[lane];
    constraint->load = (PsLoad){.substep = get_load(&residence->substep, lane),
                                .frame = get_load(&residence->frame, lane),
                                .peak_force = residence->peak_force[lane]};
}

void ps_constraint_catch_up(PsConstraint *constraint, const PsBody *bodies)
{
    if (!constraint->residence && !constraint->is_lazy)
        return;
    ps_constraint_fetch(constraint);
    PsCoordinate *own = &constraint->coordinates[constraint->own_coordinate];
    double position = own->value;
    ps_constraint_linearize(constraint, bodies);
    if (constraint->is_lazy)
        own->value = own->expected = position;
    ps_constraint_accept_error(constraint);
}

void ps_constraint_spell_out(PsConstraint *constraint, const PsBody *bodies, PsPhase phase,
                             double step)
{
    if (!constraint->residence)
        return;
    ps_constraint_catch_up(constraint, bodies);
    if (phase == PS_PHASE_POSITION)
        ps_constraint_set_position_rhs(constraint, bodies, step);
    else
        ps_constraint_set_velocity_rhs(constraint, bodies, step);
}

void ps_constraint_move_out(PsConstraint *constraint, const PsBody *bodies)
{
    ps_constraint_catch_up(constraint, bodies);
    constraint->residence = NULL;
}

void ps_constraint_follow_teleport(PsConstraint *constraint, const PsBody *bodies)
{
    ps_constraint_fetch(constraint);
    ps_constraint_linearize(constraint, bodies);
    if (constraint->residence)
        ps_constraint_move_in(constraint, constraint->residence, constraint->lane);
}

void ps_constraint_add_impact(PsConstraint *constraint, PsVelocity load, double impulse)
{
    if (!constraint->residence) {
        ps_velocity_add(&constraint->load.impact, load, impulse);
        return;
    }
    PsVelocity sum = get_load(&constraint->residence->pending, constraint->lane);
    ps_velocity_add(&sum, load, impulse);
    put_load(&constraint->residence->pending, constraint->lane, sum);
}
