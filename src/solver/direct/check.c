/* What counts as a right answer for an island, and the record of those that were not.
 *
 * Every tolerance is a share of the island's own size or speed. So an answer is judged alike at
 * any scale, and whatever else the scene holds. */
#include "solver/direct/iterate.h"

/* Stabilizing an island with contacts moves no body by more than the larger of this share of the
 * size, and this many times the largest error that it corrects. */
static const double FARTHEST_CORRECTION = 0.25, CORRECTION_PER_ERROR = 2;

static double squared_arm(const PsIslandTask *task, uint32_t body, PsVec3 arm)
{
    return task->slots[body] == PS_NONE ? 0 : ps_length_squared(arm);
}

static double mean_joint_arm(const PsIslandTask *task)
{
    const PsIsland *island = task->island;
    double sum = 0;
    for (size_t k = 0; k < island->constraints.count; k++) {
        const PsConstraint *joint = island->constraints.items[k].constraint;
        ps_island_look_ahead(island, k, PS_PART_MEMORY);
        double square = squared_arm(task, joint->bodies[0], joint->arms[0]);
        if (joint->body_count > 1)
            square = ps_max(square,
                            squared_arm(task, joint->bodies[joint->loaded_slot], joint->arms[1]));
        sum += ps_max(sqrt(square), joint->is_link ? joint->coordinates[0].value / 2 : 0);
    }
    return sum > 0 ? sum / (double)island->constraints.count : 0;
}

void ps_island_find_scales(const PsIslandTask *task)
{
    PsIsland *island = task->island;
    double mass = 0, gyration = 0, motion = 0, kick = 0;
    for (size_t k = 0; k < island->bodies.count; k++) {
        const PsBody *body = ps_task_body(task, island->bodies.items[k].index);
        mass += body->mass;
        gyration += sqrt(body->moments.z / body->mass);
        motion += body->mass * ps_length_squared(body->start.linear);
        kick +=
            body->mass * ps_length_squared(ps_subtract(body->velocity.linear, body->start.linear));
    }
    double size = ps_max(gyration / (double)island->bodies.count, mean_joint_arm(task));
    island->mass = mass;
    island->size = size > 0 ? size : PS_SIZE_OF_POINTS;
    island->mean_speed = sqrt(motion / mass);
    island->speed = ps_max(PS_SPEED_PER_SIZE * island->size,
                           ps_max(PS_SPEED_PER_KICK * sqrt(kick / mass),
                                  PS_SPEED_PER_MEAN_SPEED * island->mean_speed));
}

PsResiduals ps_island_allowance(const PsIslandTask *task)
{
    const PsIsland *island = task->island;
    double factor = island->contacts.count > 0 ? PS_JOINT_FACTOR_WITH_CONTACTS : 1;
    double bounded = PS_ALLOWED_BOUNDED_RESIDUAL * island->speed;
    if (task->phase == PS_PHASE_STABILIZE)
        bounded *= PS_NOTABLE_FACTOR * task->problem->step;
    else if (ps_island_is_budgeted(island))
        bounded *= PS_NOTABLE_FACTOR;
    return (PsResiduals){factor * PS_ALLOWED_JOINT_ERROR * island->size / ps_task_duration(task),
                         bounded};
}

/* Notes how far each row's softness lets it yield. */
static double largest_yield(const PsIterate *iterate, uint32_t begin, uint32_t end)
{
    double most = 0;
    for (uint32_t i = begin; i < end; i++) {
        PsIslandRow *row = &iterate->rows[i];
        double push = fabs(iterate->impulses[i]) * ps_row_lever(iterate->island, row);
        row->yield = row->regularization * push;
        most = ps_max(most, row->yield);
    }
    return most;
}

static void find_yields(const PsIterate *iterate, PsIslandOutcome *outcome)
{
    outcome->joint_yield = largest_yield(iterate, 0, iterate->first_contact_row);
    outcome->contact_yield = largest_yield(iterate, iterate->first_contact_row, iterate->count);
}

/* Whether a row yields under an impulse that no motion of the island can explain. Rows that
 * contradict each other carry impulses in inverse proportion to their softness. */
static bool is_overstrained(const PsIterate *iterate, const PsIslandOutcome *outcome)
{
    const PsIsland *island = iterate->island;
    double duration = ps_task_duration(iterate->task);
    double bearable = island->mass * (island->size / duration + 2 * island->mean_speed);
    double of_joints = PS_ALLOWED_JOINT_ERROR * island->size / duration,
           of_contacts = PS_LOOSEST_TOLERANCE * iterate->unit;
    if (outcome->joint_yield <= of_joints && outcome->contact_yield <= of_contacts)
        return false;
    for (uint32_t i = 0; i < iterate->count; i++)
        if (iterate->rows[i].yield > (i < iterate->first_contact_row ? of_joints : of_contacts) &&
            fabs(iterate->impulses[i]) > bearable * ps_row_lever(island, &iterate->rows[i]))
            return true;
    return false;
}

/* Whether a displacement went so far that the joints' curvature undid much of it. Near a best fit,
 * such steps would hop from side to side of it. */
static bool overshoots(PsIterate *iterate)
{
    double straight = 0, curved = 0,
           rounding = PS_REDUNDANT_JOINT_TOLERANCE * iterate->island->size;
    ps_island_find_speeds(iterate->island, iterate->residual);
    for (uint32_t i = 0; i < iterate->count; i++) {
        double lever = ps_row_lever(iterate->island, &iterate->rows[i]);
        double motion = lever * iterate->residual[i];
        double remainder = lever * (iterate->offsets[i] + iterate->rows[i].target);
        straight += motion * motion;
        curved += remainder * remainder;
    }
    return curved > straight / 4 + rounding * rounding;
}

/* Contacts that nearly oppose each other, as on a part that has pierced a thin wall, are a wedge:
 * their planes part only far away, where they say nothing about the shapes. */
static bool is_wedged_out(const PsIterate *iterate, const PsIslandOutcome *outcome)
{
    const PsIsland *island = iterate->island;
    double most =
        ps_max(FARTHEST_CORRECTION * island->size, CORRECTION_PER_ERROR * outcome->first_residual);
    for (size_t k = 0; k < island->bodies.count; k++) {
        const PsVelocity *move = &island->velocities.items[k];
        const PsBody *body = ps_task_body(iterate->task, island->bodies.items[k].index);
        double square = ps_length_squared(move->linear) +
                        body->moments.z / body->mass * ps_length_squared(move->angular);
        if (square > most * most)
            return true;
    }
    return false;
}

void ps_iterate_check(PsIterate *iterate, const PsConcessions *made, bool may_yield,
                      PsIslandOutcome *outcome)
{
    const PsIslandTask *task = iterate->task;
    PsResiduals allowed = ps_island_allowance(task), left = outcome->residuals;
    bool displaces = task->phase == PS_PHASE_STABILIZE, is_rigid = !made->has_soft_joints;
    bool misses_bounds = !(left.bounded <= allowed.bounded);
    may_yield |= misses_bounds;
    if (may_yield)
        find_yields(iterate, outcome);
    bool is_open = !(left.equations <= ps_max(allowed.equations,
                                              misses_bounds ? PS_STIRRED_SHARE * left.bounded : 0));
    if (is_open || (displaces && !is_rigid && overshoots(iterate)))
        outcome->verdict = PS_JOINTS_OPEN;
    else if (may_yield && (is_rigid || !displaces) && is_overstrained(iterate, outcome))
        outcome->verdict = PS_OVERSTRAINED;
    else if (misses_bounds ||
             (displaces && task->island->contacts.count > 0 && is_wedged_out(iterate, outcome)))
        outcome->verdict = PS_BOUNDS_MISSED;
    else
        outcome->verdict = PS_SOUND;
}

/* ---- The record ---- */

bool ps_island_is_culprit(const PsIsland *island, size_t index, const PsIslandOutcome *outcome)
{
    const PsRowBlock *block = &island->blocks.items[index];
    double least = PS_CULPRIT_SHARE * ps_max(outcome->joint_yield, outcome->contact_yield);
    for (uint32_t i = block->first_row; i < block->first_row + block->row_count; i++)
        if (island->rows.items[i].yield > least)
            return true;
    return false;
}

void ps_island_note_trouble(PsIsland *island, PsTroubleKind kind, double size)
{
    if (kind > island->trouble.kind)
        island->trouble = (PsDirectTrouble){.kind = kind,
                                            .size = size,
                                            .body = island->bodies.items[0].index,
                                            .body_count = island->bodies.count};
}

void ps_island_note_yield(const PsIslandTask *task, const PsIslandOutcome *outcome,
                          PsTroubleKind kind)
{
    PsIsland *island = task->island;
    PsDirectTrouble *trouble = &island->trouble;
    if (kind <= trouble->kind)
        return;
    double most = ps_max(outcome->joint_yield, outcome->contact_yield);
    ps_island_note_trouble(island, kind, most * ps_task_duration(task));
    for (size_t k = 0; k < island->blocks.count; k++) {
        if (!ps_island_is_culprit(island, k, outcome))
            continue;
        if (k >= island->constraints.count)
            trouble->involves_contacts = true;
        else if (trouble->culprit_count++ < PS_MOST_CULPRITS)
            trouble->culprits[trouble->culprit_count - 1] = island->constraints.items[k].constraint;
    }
}
