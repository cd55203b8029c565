/* How far an island's rows are from their laws. The residual of a row with the impulse x is
 *
 *     r = motion + compliance x - target.
 *
 * A bounded row may have r != 0 at a bound. It is judged by the natural residual of its
 * complementarity problem, |project(x - m r) - x| / m, where m is its effective mass. */
#include <string.h>

#include "solver/direct/iterate.h"
#include "solver/direct/tolerances.h"

static void share_weight(double *weights, uint32_t count)
{
    double largest = 0;
    for (uint32_t i = 0; i < count; i++)
        largest = ps_max(largest, weights[i]);
    for (uint32_t i = 0; i < count; i++)
        weights[i] = largest;
}

/* Friction is the same in every direction only if the rows of its disc are treated alike. */
static void share_weights(const PsContactBlock *entry, double *weights)
{
    size_t stride = entry->rows_per_point;
    for (size_t k = 0; stride > 1 && k < entry->point_count; k++)
        share_weight(&weights[k * stride + 1], PS_FRICTION_ROWS);
    if (entry->rolls)
        share_weight(&weights[entry->point_count * stride], PS_ROLLING_ROWS);
}

/* Redundant rows share a load in the least-squares sense only if they are equally regularised,
 * so each takes its regularisation from the largest weight of its kind that is not too far above
 * its own. */
static double least_regularization(double weight, double largest)
{
    while (largest > PS_REGULARIZATION_CLASS * weight)
        largest *= 1 / PS_REGULARIZATION_CLASS;
    return PS_LEAST_REGULARIZATION * largest;
}

static bool is_unbounded(const PsIslandRow *row)
{
    return row->lower == -INFINITY && row->upper == INFINITY;
}

static void start_bounded_rows(PsIterate *iterate, uint32_t *boxed)
{
    for (uint32_t i = 0; i < iterate->count; i++) {
        PsIslandRow *row = &iterate->rows[i];
        iterate->splits[i] = iterate->projected[i] = 0;
        if (row->mode == PS_MODE_VOID)
            continue;
        if (iterate->is_warm)
            iterate->impulses[i] = row->warm_impulse;
        bool is_of_contact = i >= iterate->first_contact_row;
        if (!is_of_contact && is_unbounded(row))
            continue;
        row->mode = PS_MODE_CLAMPED;
        if (is_of_contact)
            continue;
        row->mode_changes = 0;
        row->is_clear = false;
        boxed[iterate->boxed_count++] = i;
    }
    iterate->boxed = boxed;
    ps_iterate_project(iterate, iterate->impulses);
}

static void find_largest_weights(const PsIterate *iterate, double largest[2])
{
    double linear = 0, angular = 0;
    for (uint32_t i = 0; i < iterate->count; i++) {
        if (iterate->rows[i].kind == PS_LINEAR)
            linear = ps_max(linear, iterate->weights[i]);
        else
            angular = ps_max(angular, iterate->weights[i]);
    }
    largest[PS_LINEAR] = linear;
    largest[PS_ANGULAR] = angular;
}

/* Rows that are equally soft. */
typedef struct RowRange {
    size_t begin, end;
    double softness;
    double least; /* of those without bounds */
} RowRange;

static void start_rows(PsIterate *iterate, const double largest[2], RowRange range)
{
    PsIslandRow *row = &iterate->rows[range.begin];
    double *weights = iterate->weights, *offsets = iterate->offsets,
           *compliances = iterate->compliances, *gains = iterate->gains;
    double levers[2] = {[PS_LINEAR] = 1, [PS_ANGULAR] = iterate->island->size};
    for (size_t i = range.begin; i < range.end; i++, row++) {
        double weight = weights[i], compliance = row->compliance, lever = levers[row->kind];
        bool is_void = !(weight > 0 && row->upper > row->lower);
        double softness = is_unbounded(row) ? ps_max(range.softness, range.least) : range.softness;
        double regularization =
            is_void ? 0
                    : ps_max(least_regularization(weight, largest[row->kind]), softness * weight);
        double total_compliance = compliance + regularization;
        offsets[i] = row->carried - row->target;
        compliances[i] = total_compliance;
        weights[i] = weight + total_compliance;
        gains[i] = is_void          ? 0
                   : compliance > 0 ? lever * weight / (weight + total_compliance)
                                    : lever;
        row->mode = is_void ? PS_MODE_VOID : PS_MODE_EQUALITY;
        row->regularization = regularization;
    }
}

void ps_iterate_start(PsIterate *iterate, const PsConcessions *made, uint32_t *boxed)
{
    const PsIsland *island = iterate->island;
    double *weights = iterate->weights, largest[2];
    size_t count = iterate->count;
    memset(iterate->impulses, 0, count * sizeof(double));
    memcpy(weights, island->weights.items, count * sizeof *weights);
    for (size_t k = 0; k < island->contacts.count; k++)
        share_weights(&island->contacts.items[k], &weights[ps_contact_blocks(island)[k].first_row]);
    find_largest_weights(iterate, largest);
    double least = ps_island_is_budgeted(island) ? PS_BUDGETED_SOFTNESS : 0;
    if (!made->has_soft_joints)
        start_rows(iterate, largest, (RowRange){0, iterate->first_contact_row, 0, least});
    for (size_t k = 0; made->has_soft_joints && k < island->constraints.count; k++) {
        const PsConstraintBlock *entry = &island->constraints.items[k];
        const PsRowBlock *block = &island->blocks.items[k];
        start_rows(iterate, largest,
                   (RowRange){block->first_row, block->first_row + block->row_count,
                              entry->softness, least});
    }
    start_rows(iterate, largest,
               (RowRange){iterate->first_contact_row, count, made->contact_softness, 0});
    if (island->has_bounds)
        start_bounded_rows(iterate, boxed);
}

void ps_iterate_project(const PsIterate *iterate, double *impulses)
{
    const PsIsland *island = iterate->island;
    for (uint32_t k = 0; k < iterate->boxed_count; k++) {
        uint32_t i = iterate->boxed[k];
        impulses[i] = ps_clamp(impulses[i], iterate->rows[i].lower, iterate->rows[i].upper);
    }
    for (size_t k = 0; k < island->contacts.count; k++)
        ps_contact_block_project(&island->contacts.items[k],
                                 &impulses[ps_contact_blocks(island)[k].first_row]);
}

static void find_trial_poses(const PsIslandTask *task)
{
    const PsIsland *island = task->island;
    PsPose *poses = task->problem->trial_poses.items;
    for (size_t k = 0; k < island->bodies.count; k++) {
        uint32_t index = island->bodies.items[k].index;
        const PsBody *body = ps_task_body(task, index);
        const PsVelocity *motion = &island->velocities.items[k];
        if (k + 4 < island->bodies.count)
            ps_prefetch(&ps_task_body(task, island->bodies.items[k + 4].index)->moments,
                        PS_CACHE_LINE);
        if (task->phase == PS_PHASE_POSITION)
            poses[index] = ps_body_drifted_pose(body, motion, task->problem->step);
        else
            poses[index] = (PsPose){ps_add(body->pose.position, motion->linear),
                                    ps_quat_turn(body->pose.orientation, motion->angular)};
    }
}

/* An angle is measured up to whole turns, which the trial velocities must supply. */
static void expect_turns(const PsIslandTask *task, PsConstraint *constraint)
{
    for (uint32_t c = 0; c < constraint->coordinate_count; c++) {
        PsCoordinate *coordinate = &constraint->coordinates[c];
        if (!coordinate->periodic)
            continue;
        const PsJacobian *jacobians = ps_constraint_jacobian(constraint, c);
        double speed = 0;
        for (int k = 0; k < constraint->body_count; k++) {
            uint32_t body = constraint->bodies[k], slot = task->slots[body];
            if (slot != PS_NONE)
                speed += ps_jacobian_dot(&jacobians[k], &task->island->velocities.items[slot]);
            else if (task->phase == PS_PHASE_POSITION)
                speed += ps_jacobian_dot(&jacobians[k], &ps_task_body(task, body)->velocity);
        }
        coordinate->expected = coordinate->value + speed * ps_task_duration(task);
    }
}

void ps_iterate_measure(PsIterate *iterate)
{
    const PsIsland *island = iterate->island;
    const PsPose *poses = iterate->task->problem->trial_poses.items;
    double rate = 1 / ps_task_duration(iterate->task);
    find_trial_poses(iterate->task);
    for (size_t k = 0; k < island->constraints.count; k++) {
        const PsConstraintBlock *entry = &island->constraints.items[k];
        ps_island_look_ahead(island, k, PS_PART_COORDINATES);
        if (entry->own_row_count == 0)
            continue;
        double values[PS_MOST_COORDINATES];
        if (entry->counts_turns)
            expect_turns(iterate->task, entry->constraint);
        ps_constraint_measure(entry->constraint, poses, values);
        const PsCoordinate *coordinates = entry->constraint->coordinates;
        uint32_t first = island->blocks.items[k].first_row, end = first + entry->own_row_count;
        for (size_t i = first; i < end; i++) {
            const PsIslandRow *row = &iterate->rows[i];
            double motion = (values[row->coordinate] - coordinates[row->coordinate].value) * rate;
            double residual = motion - row->target + iterate->compliances[i] * iterate->impulses[i];
            if (iterate->needs_remainders)
                iterate->offsets[i] += residual - iterate->residual[i];
            iterate->residual[i] = residual;
        }
    }
}

void ps_iterate_find_residuals(PsIterate *iterate)
{
    double *residual = iterate->residual;
    ps_island_find_speeds(iterate->island, residual);
    const double *offsets = iterate->offsets, *compliances = iterate->compliances,
                 *impulses = iterate->impulses;
    for (uint32_t i = 0, count = iterate->count; i < count; i++)
        residual[i] += offsets[i] + compliances[i] * impulses[i];
}

static bool is_jolted(const PsIslandTask *task, size_t slot)
{
    const PsIsland *island = task->island;
    PsVec3 change = ps_subtract(island->velocities.items[slot].angular,
                                island->bodies.items[slot].free.angular);
    return ps_length(change) * task->problem->step > PS_JOLTING_TURN;
}

static bool holds_jolted_body(const PsIslandTask *task, const PsConstraint *constraint)
{
    for (int k = 0; k < constraint->body_count; k++) {
        uint32_t slot = task->slots[constraint->bodies[k]];
        if (slot != PS_NONE && is_jolted(task, slot))
            return true;
    }
    return false;
}

/* impulse x (J v - true motion): the work that is done only because the joint's path is curved. */
static double curvature_work(const PsIterate *iterate, const PsRowBlock *block,
                             const double *speeds)
{
    double work = 0;
    for (uint32_t i = block->first_row; i < block->first_row + block->row_count; i++) {
        const PsIslandRow *row = &iterate->rows[i];
        double impulse = iterate->impulses[i];
        double motion = iterate->residual[i] + row->target - iterate->compliances[i] * impulse;
        work += impulse * (speeds[i] + row->carried - motion);
    }
    return work;
}

/* On a circle the curvature's work is 2 sin^2(turn / 2) of the kinetic energy. The equations have
 * a root on either side of a quarter turn, so the far one has more work than energy. Only jolted
 * bodies count, or the energy of a heavy neighbour would hide it. */
bool ps_iterate_is_far_root(PsIterate *iterate, double *speeds)
{
    const PsIslandTask *task = iterate->task;
    PsIsland *island = iterate->island;
    double energy = 0, work = 0;
    for (size_t k = 0; k < island->bodies.count; k++)
        if (is_jolted(task, k))
            energy += ps_island_body_energy(ps_task_body(task, island->bodies.items[k].index),
                                            &island->velocities.items[k]);
    if (energy == 0)
        return false;
    ps_island_find_speeds(island, speeds);
    for (size_t k = 0; k < island->constraints.count; k++)
        if (holds_jolted_body(task, island->constraints.items[k].constraint))
            work += curvature_work(iterate, &island->blocks.items[k], speeds);
    return work > energy;
}

double ps_iterate_equation_residual(const PsIterate *iterate)
{
    const double *residual = iterate->residual, *gains = iterate->gains;
    double largest = 0, sum = 0;
    size_t i = 0;
    /* A row without bounds is an equation, or else void and without gain. */
    for (size_t end = ps_iterate_first_bounded(iterate); i + 2 <= end; i += 2) {
        double first = fabs(residual[i]) * gains[i], second = fabs(residual[i + 1]) * gains[i + 1];
        sum += first + second;
        largest = ps_max(ps_max(first, second), largest);
    }
    for (; i < iterate->first_contact_row; i++) {
        double size = fabs(residual[i]) * gains[i];
        sum += size;
        if (iterate->rows[i].mode <= PS_MODE_FREE)
            largest = ps_max(size, largest);
    }
    return isfinite(sum) ? largest : INFINITY;
}

/* The impulse that changes a row's residual by 1, were it alone but for the load that it
 * carries. */
static double effective_mass(const PsIterate *iterate, uint32_t row, double load)
{
    return 1 / iterate->weights[row] + load * iterate->gains[row] / iterate->unit;
}

/* A contact that keeps its law does no work on its bodies beyond what the law asks: x . r <= 0. One
 * that pulls ever so slightly has its friction reversed, and drives them at the speed of its slip.
 * Gives that work as a speed, over the contact's load. */
static double work_residual(const PsIterate *iterate, const PsContactBlock *entry,
                            const PsRowBlock *block, const double *masses)
{
    double work = 0, mass = 0;
    for (uint32_t i = block->first_row; i < block->first_row + block->row_count; i++)
        work += iterate->impulses[i] * iterate->residual[i];
    if (!(work > 0))
        return 0;
    for (size_t k = 0; k < entry->point_count; k++)
        mass += masses[k * entry->rows_per_point];
    return work / (mass * iterate->unit);
}

static double find_contact_residuals(PsIterate *iterate, const PsContactBlock *entry,
                                     const PsRowBlock *block)
{
    double masses[PS_MOST_CONTACT_ROWS], wanted[PS_MOST_CONTACT_ROWS], load = 0, opening = INFINITY;
    uint32_t first = block->first_row, point_rows = entry->point_count * entry->rows_per_point;
    const double *impulses = &iterate->impulses[first];
    double *natural_residuals = &iterate->natural_residuals[first], carried_at_all = 0;
    for (uint32_t i = 0; i < point_rows; i += entry->rows_per_point) {
        load = ps_max(load, impulses[i]);
        opening = iterate->residual[first + i] >= opening ? opening : iterate->residual[first + i];
    }
    for (uint32_t i = 0; i < block->row_count; i++) {
        carried_at_all += fabs(impulses[i]);
        natural_residuals[i] = 0;
    }
    if (carried_at_all == 0 && opening >= 0)
        return 0;
    for (uint32_t i = 0; i < block->row_count; i++) {
        bool is_void = iterate->rows[first + i].mode == PS_MODE_VOID;
        double carried = i < point_rows ? load : load * ps_turn_resistance(entry->contact);
        masses[i] = is_void ? 1 : effective_mass(iterate, first + i, carried);
        wanted[i] = is_void ? 0 : impulses[i] - iterate->residual[first + i] * masses[i];
    }
    ps_contact_block_project(entry, wanted);
    double largest = work_residual(iterate, entry, block, masses);
    for (uint32_t i = 0; i < block->row_count; i++) {
        double size = fabs(wanted[i] - impulses[i]) * iterate->gains[first + i] / masses[i];
        natural_residuals[i] = size;
        largest = isnan(size) ? INFINITY : ps_max(size, largest);
    }
    return largest;
}

/* What a joint's bounded row would carry if it alone were solved. */
static double lone_impulse(const PsIterate *iterate, uint32_t row, double mass)
{
    return ps_clamp(iterate->impulses[row] - iterate->residual[row] * mass,
                    iterate->rows[row].lower, iterate->rows[row].upper);
}

void ps_iterate_note_clear_rows(PsIterate *iterate)
{
    for (uint32_t k = 0; k < iterate->boxed_count; k++) {
        uint32_t i = iterate->boxed[k];
        iterate->rows[i].is_clear = lone_impulse(iterate, i, 1 / iterate->weights[i]) == 0;
    }
}

/* A row's natural residual is the speed that it would change if it alone were solved. */
double ps_iterate_bounded_residual(PsIterate *iterate)
{
    const PsIsland *island = iterate->island;
    double largest = 0;
    for (uint32_t k = 0; k < iterate->boxed_count; k++) {
        uint32_t i = iterate->boxed[k];
        const PsIslandRow *row = &iterate->rows[i];
        double impulse = iterate->impulses[i], mass = effective_mass(iterate, i, fabs(impulse));
        iterate->natural_residuals[i] =
            fabs(lone_impulse(iterate, i, mass) - impulse) * iterate->gains[i] / mass;
        double excess = fabs(ps_clamp(impulse, row->lower, row->upper) - impulse);
        largest = ps_max(row->mode == PS_MODE_FREE ? excess * iterate->gains[i] / mass
                                                   : iterate->natural_residuals[i],
                         largest);
    }
    for (size_t k = 0; k < island->contacts.count; k++)
        largest = ps_max(largest, find_contact_residuals(iterate, &island->contacts.items[k],
                                                         &ps_contact_blocks(island)[k]));
    return largest;
}
