/* Making, measuring and accounting for a constraint. */
#include "constraints/constraint.h"

#include <string.h>

#include "constraints/load_friction.h"
#include "constraints/pole.h"
#include "constraints/resident.h"

PsConstraint *ps_constraint_create(const PsConstraintShape *shape)
{
    size_t coordinates = (size_t)shape->coordinate_count, rows = (size_t)shape->row_count;
    size_t jacobians = coordinates * (size_t)shape->body_count;
    size_t size = sizeof(PsConstraint) + rows * sizeof(PsRow) + jacobians * sizeof(PsJacobian) +
                  coordinates * sizeof(PsCoordinate) + shape->geometry_size;
    size_t body_list = size += -size % sizeof(uint32_t);
    if (shape->body_count > 2)
        size += 2 * (size_t)shape->body_count * sizeof(uint32_t);
    size += -size % PS_CACHE_LINE;
    PsConstraint *constraint = aligned_alloc(PS_CACHE_LINE, size);
    if (!constraint)
        return NULL;
    memset(constraint, 0, size);
    constraint->rows = (PsRow *)(constraint + 1);
    constraint->jacobians = (PsJacobian *)(constraint->rows + rows);
    constraint->coordinates = (PsCoordinate *)(constraint->jacobians + jacobians);
    constraint->geometry = constraint->coordinates + coordinates;
    if (shape->geometry_size > 0)
        memcpy(constraint->geometry, shape->geometry, shape->geometry_size);
    constraint->bodies = shape->body_count > 2 ? (uint32_t *)((char *)constraint + body_list)
                                               : constraint->two_bodies;
    memcpy(constraint->bodies, shape->bodies, (size_t)shape->body_count * sizeof(uint32_t));
    constraint->cache_lines = (uint16_t)(size / PS_CACHE_LINE);
    constraint->measure = shape->measure;
    constraint->body_count = (uint8_t)shape->body_count;
    constraint->coordinate_count = (uint8_t)shape->coordinate_count;
    constraint->row_count = (uint8_t)shape->row_count;
    constraint->loaded_slot = shape->body_count > 1;
    constraint->length_scale = 1;
    for (size_t k = 0; k < coordinates; k++)
        constraint->coordinates[k].mean_speed = constraint->coordinates[k].stated_target = PS_UNSET;
    return constraint;
}

static void *same_place(PsConstraint *copy, const PsConstraint *constraint, const void *part)
{
    return (char *)copy + ((const char *)part - (const char *)constraint);
}

PsConstraint *ps_constraint_copy(const PsConstraint *constraint, PsConstraint *spare)
{
    size_t size = (size_t)constraint->cache_lines * PS_CACHE_LINE;
    PsConstraint *copy = spare;
    if (!spare || spare->cache_lines != constraint->cache_lines) {
        free(spare);
        copy = aligned_alloc(PS_CACHE_LINE, size);
    }
    if (!copy)
        return NULL;
    memcpy(copy, constraint, size);
    copy->rows = same_place(copy, constraint, constraint->rows);
    copy->jacobians = same_place(copy, constraint, constraint->jacobians);
    copy->coordinates = same_place(copy, constraint, constraint->coordinates);
    copy->geometry = same_place(copy, constraint, constraint->geometry);
    copy->bodies = same_place(copy, constraint, constraint->bodies);
    copy->residence = NULL;
    copy->is_bridge = copy->is_gathered = copy->is_reduced = copy->is_lazy = false;
    return copy;
}

PsRow ps_row(PsRowRole role, uint32_t coordinate, double setpoint)
{
    return (PsRow){.role = (uint8_t)role,
                   .coordinate = (uint8_t)coordinate,
                   .setpoint = {setpoint, setpoint, 0},
                   .stiffness = INFINITY,
                   .max_force = INFINITY};
}

/* The slope at the end from the slopes of the two halves: second order where they agree, and the
 * gentler one where they do not, so that a jump in the target leaves no speed behind. */
static double end_slope(double first, double second)
{
    if (fabs(second - first) <= ps_min(fabs(first), fabs(second)))
        return second + (second - first) / 2;
    return fabs(first) < fabs(second) ? first : second;
}

PsStatus ps_setpoint_follow(PsSetpoint *setpoint, uint32_t program, const PsLiveSource *source,
                            PsLiveScope scope, PsError *error)
{
    double start_time = scope.time, half = scope.step / 2, values[3];
    for (int k = 0; k < 3; k++) {
        scope.time = start_time + k * half;
        PS_TRY(ps_live_evaluate(source, (PsLive){0, program}, &scope, &values[k], error));
    }
    double rate = end_slope((values[1] - values[0]) / half, (values[2] - values[1]) / half);
    *setpoint = (PsSetpoint){values[0], values[2], isfinite(rate) ? rate : 0};
    return PS_OK;
}

/* At the middle of the substep, which is exact for a force that jumps between two. */
static PsStatus evaluate_force(const PsRow *row, const PsLiveSource *source, PsLiveScope scope,
                               double *force, PsError *error)
{
    scope.time += scope.step / 2;
    return ps_live_evaluate(source, (PsLive){0, row->program}, &scope, force, error);
}

PsStatus ps_constraint_revise_forces(PsConstraint *constraint, const PsLiveSource *source,
                                     PsLiveScope scope, PsError *error)
{
    for (PsRow *row = constraint->rows; row < constraint->rows + constraint->row_count; row++)
        if (row->role == PS_ROW_DRIVE && ps_live_reads_state(source, row->program))
            PS_TRY(evaluate_force(row, source, scope, &row->setpoint.end, error));
    return PS_OK;
}

/* A speed is cut to the limit, and a position is approached at no more than it. */
static PsSetpoint within_speed_limit(const PsRow *row, PsSetpoint wanted, double limit, double step)
{
    if (row->role == PS_ROW_SPEED_MOTOR)
        return (PsSetpoint){ps_clamp(wanted.start, -limit, limit),
                            ps_clamp(wanted.end, -limit, limit),
                            fabs(wanted.end) < limit ? wanted.end_rate : 0};
    double from = row->setpoint.end, way = wanted.end - from;
    if (fabs(way) <= limit * step)
        return (PsSetpoint){from, wanted.end, ps_clamp(wanted.end_rate, -limit, limit)};
    return (PsSetpoint){from, from + copysign(limit * step, way), copysign(limit, way)};
}

PsStatus ps_constraint_follow_setpoints(PsConstraint *constraint, const PsLiveSource *source,
                                        PsLiveScope scope, PsError *error)
{
    for (PsRow *row = constraint->rows; row < constraint->rows + constraint->row_count; row++) {
        const PsCoordinate *axis = &constraint->coordinates[row->coordinate];
        bool is_limited = ps_row_is_motor(row) && isfinite(axis->speed_limit);
        if (!row->program && !is_limited)
            continue;
        if (row->role == PS_ROW_DRIVE) {
            double force;
            PS_TRY(evaluate_force(row, source, scope, &force, error));
            ps_row_drive(row, force);
            continue;
        }
        PsSetpoint next = {axis->motor_goal, axis->motor_goal, 0};
        if (row->program)
            PS_TRY(ps_setpoint_follow(&next, row->program, source, scope, error));
        if (is_limited)
            next = within_speed_limit(row, next, axis->speed_limit, scope.step);
        if (next.start != row->setpoint.end && ps_row_has_gap(row)) /* it jumped between substeps */
            row->gap =
                ps_row_error(row, constraint->coordinates[row->coordinate].value, next.start);
        row->setpoint = next;
    }
    ps_constraint_limit_swing_setpoint(constraint);
    return PS_OK;
}

void ps_constraint_linearize(PsConstraint *constraint, const PsBody *bodies)
{
    const PsPose *poses[PS_MOST_CONSTRAINT_BODIES];
    double values[PS_MOST_COORDINATES];
    for (int k = 0; k < constraint->body_count; k++)
        poses[k] = &bodies[constraint->bodies[k]].pose;
    constraint->measure(constraint, poses, values, constraint->jacobians);
    constraint->is_gathered = false;
    for (int k = 0; k < constraint->coordinate_count; k++)
        constraint->coordinates[k].value = constraint->coordinates[k].expected = values[k];
}

void ps_constraint_restart(PsConstraint *constraint, const PsBody *bodies)
{
    constraint->lock_count = 0;
    for (int i = 0; i < constraint->row_count; i++) {
        const PsRow *row = &constraint->rows[i];
        constraint->lock_count += row->role == PS_ROW_LOCK;
        constraint->has_armature |= row->role == PS_ROW_ARMATURE;
        constraint->has_rivals |=
            i > 0 && row[-1].coordinate == row->coordinate && row[-1].role >= PS_ROW_SPRING;
    }
    ps_constraint_follow_teleport(constraint, bodies);
    /* A live setpoint is not known until the next substep; till then it counts as met. */
    for (PsRow *row = constraint->rows; row < constraint->rows + constraint->row_count; row++)
        if (!ps_is_set(row->setpoint.end))
            row->setpoint.end = constraint->coordinates[row->coordinate].value;
    ps_constraint_accept_error(constraint);
}

double ps_constraint_speed(const PsConstraint *constraint, uint32_t coordinate,
                           const PsBody *bodies)
{
    const PsJacobian *jacobian = ps_constraint_jacobian(constraint, coordinate);
    double speed = 0;
    for (int k = 0; k < constraint->body_count; k++)
        speed += ps_jacobian_dot(&jacobian[k], &bodies[constraint->bodies[k]].velocity);
    return speed;
}

void ps_constraint_expect_turns(PsConstraint *constraint, const PsBody *bodies, double step)
{
    for (uint32_t k = 0; k < constraint->coordinate_count; k++) {
        PsCoordinate *coordinate = &constraint->coordinates[k];
        if (coordinate->periodic)
            coordinate->expected =
                coordinate->value + step * ps_constraint_speed(constraint, k, bodies);
    }
}

/* What the sweeps leave unsolved stays with the rotor. To give it its coordinate's speed instead
 * would be work from nowhere, which adds up. */
static void note_rotor_lags(PsConstraint *constraint, const PsBody *bodies)
{
    for (PsRow *row = constraint->rows; row < constraint->rows + constraint->row_count; row++)
        if (row->role == PS_ROW_ARMATURE)
            row->setpoint.end = ps_constraint_speed(constraint, row->coordinate, bodies) +
                                row->compliance * row->impulse - row->target;
}

void ps_constraint_record(PsConstraint *constraint, const PsBody *bodies, PsPhase phase,
                          double step)
{
    if (constraint->load_friction_row)
        ps_note_friction_bound(constraint, step);
    PsSix sum = {0};
    const PsJacobian *jacobians = &constraint->jacobians[constraint->loaded_slot];
    size_t stride = constraint->body_count;
    for (PsRow *row = constraint->rows, *end = row + constraint->row_count; row < end; row++) {
        sum = ps_six_add_scaled(sum, ps_six_at(&jacobians[row->coordinate * stride]), row->impulse);
        row->total_impulse += row->impulse;
    }
    const PsBody *loaded = &bodies[constraint->bodies[constraint->loaded_slot]];
    PsVec3 arm = ps_rotate(loaded->pose.orientation, constraint->arms[1]);
    PsVec3 moment = ps_cross(arm, ps_six_linear(sum));
    sum.second[1] -= moment.x;
    sum.third -= (PsTwin){moment.y, moment.z};

    PsLoad *load = &constraint->load;
    if (phase == PS_PHASE_POSITION) {
        ps_six_store(&load->substep, ps_six_add_scaled(sum, ps_six_at(&load->impact), 1));
        load->impact = (PsVelocity){0};
        ps_constraint_expect_turns(constraint, bodies, step);
        return;
    }
    if (constraint->has_armature && ps_constraint_is_swept(constraint))
        note_rotor_lags(constraint, bodies);
    sum = ps_six_add_scaled(sum, ps_six_at(&load->substep), 1);
    ps_six_store(&load->substep, sum);
    ps_six_store(&load->frame, ps_six_add_scaled(sum, ps_six_at(&load->frame), 1));
    load->peak_force = ps_max(load->peak_force, ps_length(ps_six_linear(sum)) / step);
}

void ps_constraint_begin_frame(PsConstraint *constraint)
{
    /* In parts: for the whole, compilers use a string instruction that is slow to start. */
    PsLoad *load = &constraint->load;
    load->substep = load->frame = load->impact = (PsVelocity){0};
    load->peak_force = 0;
    for (int i = 0; i < constraint->row_count; i++)
        constraint->rows[i].total_impulse = 0;
}

double ps_constraint_error(const PsConstraint *constraint, PsMotionKind kind)
{
    double square = 0;
    for (const PsRow *row = constraint->rows; row < constraint->rows + constraint->row_count;
         row++) {
        const PsCoordinate *coordinate = &constraint->coordinates[row->coordinate];
        if (coordinate->kind == kind && (row->role == PS_ROW_LOCK || ps_row_has_gap(row))) {
            double error = ps_row_error(row, coordinate->value, row->setpoint.end);
            square += error * error;
        }
    }
    return sqrt(square);
}

double ps_constraint_energy(const PsConstraint *constraint)
{
    if (constraint->residence) /* it has no spring */
        return 0;
    double energy = 0;
    for (const PsRow *row = constraint->rows; row < constraint->rows + constraint->row_count;
         row++) {
        if (ps_row_is_rigid(row) || row->role > PS_ROW_SPRING)
            continue;
        double stretch =
            ps_row_error(row, constraint->coordinates[row->coordinate].value, row->setpoint.end);
        energy += row->stiffness * stretch * stretch / 2;
    }
    return energy;
}

double ps_constraint_kinetic_energy(PsConstraint *constraint, const PsBody *bodies)
{
    if (!constraint->has_armature)
        return 0;
    ps_constraint_catch_up(constraint, bodies);
    double energy = 0;
    for (int i = 0; i < constraint->row_count; i++) {
        const PsRow *row = &constraint->rows[i];
        if (row->role != PS_ROW_ARMATURE)
            continue;
        double speed = ps_constraint_speed(constraint, row->coordinate, bodies) - row->setpoint.end;
        energy += constraint->coordinates[row->coordinate].armature * speed * speed / 2;
    }
    return energy;
}

void ps_constraint_leave_rotors_behind(PsConstraint *constraint, uint32_t body,
                                       const PsVelocity *change)
{
    for (int i = 0; constraint->has_armature && i < constraint->row_count; i++) {
        PsRow *row = &constraint->rows[i];
        for (int k = 0; row->role == PS_ROW_ARMATURE && k < constraint->body_count; k++)
            if (constraint->bodies[k] == body)
                row->setpoint.end += ps_jacobian_dot(
                    &ps_constraint_jacobian(constraint, row->coordinate)[k], change);
    }
}

static void archive_row(PsRow *row, PsArchive *archive)
{
    ps_archive_begin(archive, "row");
    ps_archive_doubles(archive, "impulse", &row->impulse, 1);
    ps_archive_doubles(archive, "total_impulse", &row->total_impulse, 1);
    ps_archive_doubles(archive, "gap", &row->gap, 1);
    ps_archive_doubles(archive, "setpoint", &row->setpoint.end, 1);
    ps_archive_end(archive);
}

static void archive_coordinate(PsConstraint *constraint, int index, PsArchive *archive)
{
    PsCoordinate *coordinate = &constraint->coordinates[index];
    ps_archive_begin(archive, "coordinate");
    ps_archive_doubles(archive, "value", &coordinate->value, 1);
    if (ps_archive_is_loading(archive) || ps_is_set(coordinate->mean_speed))
        ps_archive_doubles(archive, "mean_speed", &coordinate->mean_speed, 1);
    if (ps_archive_is_loading(archive) || coordinate->lost_travel != 0)
        ps_archive_doubles(archive, "lost_travel", &coordinate->lost_travel, 1);
    coordinate->expected = coordinate->value;
    constraint->is_gathered = false;
    for (int k = 0; k < constraint->body_count; k++) {
        PsJacobian *jacobian = &constraint->jacobians[index * constraint->body_count + k];
        ps_archive_begin(archive, "gradient");
        ps_archive_doubles(archive, "linear", jacobian->linear.at, 3);
        ps_archive_doubles(archive, "angular", jacobian->angular.at, 3);
        ps_archive_end(archive);
    }
    ps_archive_end(archive);
}

void ps_constraint_archive(PsConstraint *constraint, PsArchive *archive)
{
    for (int i = 0; i < constraint->row_count; i++)
        archive_row(&constraint->rows[i], archive);
    for (int i = 0; i < constraint->coordinate_count; i++)
        archive_coordinate(constraint, i, archive);
    ps_archive_doubles(archive, "impulse", constraint->load.frame.linear.at, 3);
    ps_archive_doubles(archive, "angular_impulse", constraint->load.frame.angular.at, 3);
    ps_archive_doubles(archive, "peak_force", &constraint->load.peak_force, 1);
    if (constraint->load_friction_row)
        ps_archive_doubles(archive, "friction_bound",
                           &constraint->rows[constraint->load_friction_row].max_force, 1);
    /* These names are part of the checkpoint format. */
    PsSolverMemory *memory = &constraint->memory;
    ps_archive_doubles(archive, "steadying_force", &memory->force, 1);
    ps_archive_doubles(archive, "last_steadying_force", &memory->last_force, 1);
    ps_archive_doubles(archive, "sideways_mass", &memory->sideways_mass, 1);
    ps_archive_doubles(archive, "softness", &memory->regularization, 1);
}
