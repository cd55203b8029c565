/* Solves an island's rows by one loop on one factorisation.
 *
 * A pass measures each row's excess and back-substitutes for the impulses that would remove it.
 * For equations that is Newton's method with the Jacobian held; for yielding rows it is ADMM.
 * Anderson acceleration mixes the passes, and the best is kept. */
#include <string.h>

#include "solver/direct/iterate.h"

/* What a bounded row may miss its law by, m/s: a direct one, and a bridging one. */
#define DIRECT_TOLERANCE 1e-8
#define BRIDGING_TOLERANCE 1e-5

/* A joint may end a substep off by what this acceleration, in m/s^2, does in that time. */
#define JOINT_ACCELERATION_TOLERANCE 1e-3

/* In m. A loop of redundant joints binds unless it stays closed to about rounding. */
#define REDUNDANT_JOINT_TOLERANCE 1e-12

/* What stabilizing may leave of an error, m. */
#define STABILIZING_TOLERANCE 1e-7

/* An attempt has failed when it leaves a joint off by more than this, in m, or a bounded row by
 * more than this, in m/s. */
#define FAILED_JOINT_ERROR 1e-6
#define FAILED_BOUNDED_SPEED 0.05

/* Rows share one softness with all that weigh up to this factor more. */
#define SOFTNESS_CLASS 1e3

enum { MOST_PASSES = 64, MOST_IDLE_PASSES = 6, FIRST_RETUNING_PASS = 6, VECTOR_COUNT = 7 };

typedef struct Score {
    double equations, bounded; /* the largest misses, m/s */
    double worst;              /* over the tolerances */
} Score;

typedef struct Attempt {
    PsIterate iterate;
    double *right_side, *best_impulses;
    Score best;
    int idle_passes; /* since the best last halved */
    bool is_curved;  /* the rows' true motion differs from J v */
    bool is_factorized;
} Attempt;

static PsStatus open_attempt(const PsIslandTask *task, Attempt *attempt)
{
    PsIsland *island = task->island;
    size_t count = island->row_count;
    PS_TRY(ps_array_reserve(&task->scratch->vectors, VECTOR_COUNT * count));
    PS_TRY(
        ps_anderson_start(&task->scratch->anderson, island->has_bounds ? 2 * count : count, count));
    double *vectors = task->scratch->vectors.items;
    *attempt = (Attempt){
        .iterate = {.task = task,
                    .island = island,
                    .rows = island->rows.items,
                    .count = island->row_count,
                    .impulses = island->impulses.items,
                    .splits = &island->impulses.items[count],
                    .excess = vectors,
                    .misses = &vectors[count],
                    .allowed = &vectors[2 * count],
                    .weights = &vectors[3 * count],
                    .diagonal = &vectors[4 * count]},
        .right_side = &vectors[5 * count],
        .best_impulses = &vectors[6 * count],
        .best = {INFINITY, INFINITY, INFINITY},
        .is_curved = task->phase != PS_PHASE_VELOCITY && island->constraints.count > 0,
    };
    return PS_OK;
}

static void share_weight(double *weights, uint32_t count)
{
    double largest = 0;
    for (uint32_t i = 0; i < count; i++)
        largest = ps_max(largest, weights[i]);
    for (uint32_t i = 0; i < count; i++)
        weights[i] = largest;
}

/* Friction is the same in every direction only if the rows of its disc are treated alike. */
static void start_contact(PsIterate *iterate, const PsContactBlock *entry, const PsRowBlock *block)
{
    double *weights = &iterate->weights[block->first_row];
    uint32_t stride = entry->rows_per_point;
    for (uint32_t k = 0; stride > 1 && k < entry->point_count; k++)
        share_weight(&weights[k * stride + 1], PS_FRICTION_ROWS);
    if (entry->rolls)
        share_weight(&weights[entry->point_count * stride], PS_ROLLING_ROWS);
    for (uint32_t i = 0; i < block->row_count; i++)
        iterate->rows[block->first_row + i].mode = PS_MODE_PINNED;
}

/* Redundant rows share a load in the least-squares sense only if they are equally soft. */
static void set_softness(PsIterate *iterate, double softness)
{
    const double *weights = iterate->island->weights.items;
    double heaviest[2] = {0, 0};
    for (uint32_t i = 0; i < iterate->count; i++)
        heaviest[iterate->rows[i].kind] = ps_max(heaviest[iterate->rows[i].kind], weights[i]);
    for (uint32_t i = 0; i < iterate->count; i++) {
        double level = weights[i] > 0 ? heaviest[iterate->rows[i].kind] : 0;
        while (level > SOFTNESS_CLASS * weights[i])
            level /= SOFTNESS_CLASS;
        iterate->rows[i].softness = ps_max(PS_LEAST_SOFTNESS * level, softness * weights[i]);
    }
}

/* A softened row is a spring in the position phase. It goes on pulling in the velocity phase, and
 * stabilizing leaves its stretch alone. Gives the motion for that, per unit of J M^-1 J^T impulse.
 */
static double kept_pull(const PsIslandTask *task)
{
    if (task->phase == PS_PHASE_POSITION)
        return 0;
    return task->island->softness * (task->phase == PS_PHASE_VELOCITY ? 1 : -task->problem->step);
}

static void start_rows(PsIterate *iterate, double softness)
{
    const PsIsland *island = iterate->island;
    for (uint32_t i = 0; i < iterate->count; i++) {
        PsIslandRow *row = &iterate->rows[i];
        row->mode =
            row->lower > -INFINITY || row->upper < INFINITY ? PS_MODE_PINNED : PS_MODE_EQUAL;
        row->mode_changes = 0;
        iterate->weights[i] = island->weights.items[i];
    }
    for (size_t k = 0; k < island->contacts.count; k++)
        start_contact(iterate, &island->contacts.items[k],
                      &island->blocks.items[island->constraints.count + k]);
    set_softness(iterate, softness);
    bool starts_warm = island->has_bounds && iterate->task->phase != PS_PHASE_STABILIZE;
    double pull = kept_pull(iterate->task);
    for (uint32_t i = 0; i < iterate->count; i++) {
        PsIslandRow *row = &iterate->rows[i];
        if (iterate->weights[i] == 0 || (row->lower == 0 && row->upper == 0))
            row->mode = PS_MODE_VOID;
        iterate->weights[i] += row->compliance + row->softness;
        iterate->impulses[i] = starts_warm && row->mode != PS_MODE_VOID ? row->warm_impulse : 0;
        iterate->splits[i] = 0;
        if (pull != 0 && row->mode == PS_MODE_EQUAL)
            row->target += pull * island->weights.items[i] * row->warm_impulse;
    }
    if (island->has_bounds)
        ps_iterate_project(iterate, iterate->impulses);
}

static void find_speeds(const PsIsland *island, double *speeds)
{
    for (size_t b = 0; b < island->blocks.count; b++) {
        const PsRowBlock *block = &island->blocks.items[b];
        const PsJacobian *jacobian = &island->jacobians.items[block->first_jacobian];
        for (uint32_t i = 0; i < block->row_count; i++) {
            double speed = 0;
            for (uint32_t k = 0; k < block->body_count; k++)
                speed += ps_jacobian_dot(jacobian++, &island->velocities.items[block->bodies[k]]);
            speeds[block->first_row + i] = speed;
        }
    }
}

/* The time over which a motion makes a change of value. */
static double duration(const PsIslandTask *task)
{
    return task->phase == PS_PHASE_STABILIZE ? 1 : task->problem->step;
}

static PsPose trial_pose(const PsIslandTask *task, const PsBody *body, const PsVelocity *motion)
{
    if (task->phase == PS_PHASE_POSITION)
        return ps_body_drifted_pose(body, motion, task->problem->step);
    return (PsPose){ps_add(body->pose.position, motion->linear),
                    ps_quat_turn(body->pose.orientation, motion->angular)};
}

/* Sets the joint rows' remainders from the poses at which the motion would end. */
static void measure_remainders(const PsIterate *iterate, const double *speeds)
{
    const PsIsland *island = iterate->island;
    const PsProblem *problem = iterate->task->problem;
    PsPose *poses = problem->trial_poses.items;
    for (size_t k = 0; k < island->bodies.count; k++) {
        uint32_t index = island->bodies.items[k].index;
        poses[index] = trial_pose(iterate->task, ps_task_body(iterate->task, index),
                                  &island->velocities.items[k]);
    }
    double rate = 1 / duration(iterate->task);
    for (size_t k = 0; k < island->constraints.count; k++) {
        const PsConstraintBlock *entry = &island->constraints.items[k];
        if (entry->own_row_count == 0)
            continue;
        double values[PS_MOST_COORDINATES];
        ps_constraint_measure(entry->constraint, poses, values);
        uint32_t first = island->blocks.items[k].first_row;
        for (uint32_t i = first; i < first + entry->own_row_count; i++) {
            PsIslandRow *row = &iterate->rows[i];
            double before = entry->constraint->coordinates[row->coordinate].value;
            row->remainder = (values[row->coordinate] - before) * rate - speeds[i];
        }
    }
}

static void find_excess(PsIterate *iterate, bool measures)
{
    ps_island_apply(iterate->island);
    find_speeds(iterate->island, iterate->excess);
    if (measures)
        measure_remainders(iterate, iterate->excess);
    for (uint32_t i = 0; i < iterate->count; i++) {
        const PsIslandRow *row = &iterate->rows[i];
        double yield = (row->compliance + row->softness) * iterate->impulses[i];
        iterate->excess[i] = row->mode == PS_MODE_VOID
                                 ? 0
                                 : iterate->excess[i] + row->remainder + yield - row->target;
    }
}

/* A row misses its law by the speed that it would change if it alone were solved. */
static void find_misses(PsIterate *iterate)
{
    for (uint32_t i = 0; i < iterate->count; i++)
        iterate->allowed[i] = iterate->rows[i].mode == PS_MODE_VOID
                                  ? 0
                                  : iterate->impulses[i] - iterate->excess[i] / iterate->weights[i];
    ps_iterate_project(iterate, iterate->allowed);
    for (uint32_t i = 0; i < iterate->count; i++)
        iterate->misses[i] = fabs(iterate->allowed[i] - iterate->impulses[i]) *
                             (iterate->weights[i] - iterate->rows[i].compliance);
}

static double bounded_tolerance(const PsIterate *iterate)
{
    if (iterate->task->phase == PS_PHASE_STABILIZE)
        return STABILIZING_TOLERANCE;
    return iterate->island->has_bridges ? BRIDGING_TOLERANCE : DIRECT_TOLERANCE;
}

static double equation_tolerance(const Attempt *attempt)
{
    const PsIterate *iterate = &attempt->iterate;
    double step = iterate->task->problem->step;
    if (!attempt->is_curved)
        return bounded_tolerance(iterate);
    double usual = JOINT_ACCELERATION_TOLERANCE * step * step;
    double finest = REDUNDANT_JOINT_TOLERANCE;
    bool binds = attempt->is_factorized && iterate->island->system.is_redundant;
    return (binds ? finest : ps_max(usual, finest)) / duration(iterate->task);
}

/* Of a compliant row's excess, only a part stands for a speed of its bodies. */
static double equation_miss(const PsIterate *iterate, uint32_t row)
{
    double miss = fabs(iterate->excess[row]), compliance = iterate->rows[row].compliance;
    return compliance > 0 ? miss * (1 - compliance / iterate->weights[row]) : miss;
}

static Score score(Attempt *attempt)
{
    PsIterate *iterate = &attempt->iterate;
    if (iterate->island->has_bounds)
        find_misses(iterate);
    Score result = {0, 0, 0};
    double sum = 0;
    for (uint32_t i = 0; i < iterate->count; i++) {
        PsRowMode mode = iterate->rows[i].mode;
        if (mode == PS_MODE_EQUAL || mode == PS_MODE_FIRM)
            result.equations = ps_max(result.equations, equation_miss(iterate, i));
        else if (mode != PS_MODE_VOID)
            result.bounded = ps_max(result.bounded, iterate->misses[i]);
        sum += iterate->excess[i];
    }
    if (!isfinite(sum))
        return (Score){INFINITY, INFINITY, INFINITY};
    result.worst = ps_max(result.equations / equation_tolerance(attempt),
                          result.bounded / bounded_tolerance(iterate));
    return result;
}

static PsStatus factorize(Attempt *attempt)
{
    PsIterate *iterate = &attempt->iterate;
    PsIsland *island = iterate->island;
    for (uint32_t i = 0; i < iterate->count; i++) {
        const PsIslandRow *row = &iterate->rows[i];
        bool left_out = row->mode == PS_MODE_PINNED || row->mode == PS_MODE_VOID;
        double penalty = row->mode == PS_MODE_YIELDING ? row->penalty : 0;
        iterate->diagonal[i] = left_out ? INFINITY : row->compliance + row->softness + penalty;
    }
    PsSystemInput input = {.blocks = island->blocks.items,
                           .block_count = island->blocks.count,
                           .row_count = iterate->count,
                           .body_count = island->bodies.count,
                           .jacobians = island->jacobians.items,
                           .responses = island->responses.items,
                           .masses = island->masses.items,
                           .diagonal = iterate->diagonal,
                           .backend = iterate->task->problem->settings->direct.backend};
    bool factorized;
    PS_TRY(ps_system_update(&island->system, &input, island->moved, &factorized));
    island->moved = false;
    island->stats.factorizations += factorized;
    attempt->is_factorized = true;
    ps_anderson_forget(&iterate->task->scratch->anderson);
    return PS_OK;
}

/* One back-substitution. It leaves in `right_side` how much each row moved, in root energy. */
static void advance(Attempt *attempt)
{
    PsIterate *iterate = &attempt->iterate;
    double *allowed = iterate->allowed, *right_side = attempt->right_side;
    double *changes = iterate->misses;
    if (iterate->island->has_bounds) {
        memcpy(allowed, iterate->splits, iterate->count * sizeof *allowed);
        ps_iterate_project(iterate, allowed);
    }
    for (uint32_t i = 0; i < iterate->count; i++) {
        right_side[i] = -iterate->excess[i];
        if (iterate->rows[i].mode == PS_MODE_YIELDING)
            right_side[i] += iterate->rows[i].penalty *
                             (2 * allowed[i] - iterate->splits[i] - iterate->impulses[i]);
    }
    ps_system_solve(&iterate->island->system, right_side, changes);
    iterate->island->stats.iterations++;
    iterate->island->stats.coupling_iterations += iterate->island->has_bridges;
    for (uint32_t i = 0; i < iterate->count; i++) {
        const PsIslandRow *row = &iterate->rows[i];
        iterate->impulses[i] += changes[i];
        if (row->mode == PS_MODE_YIELDING) {
            double change = iterate->impulses[i] - allowed[i];
            iterate->splits[i] += change;
            right_side[i] = change * sqrt(row->penalty);
        } else {
            bool is_in = row->mode == PS_MODE_EQUAL || row->mode == PS_MODE_FIRM;
            right_side[i] = is_in ? right_side[i] / sqrt(iterate->weights[i]) : 0;
        }
    }
}

/* Keeps the best pass, and says whether the loop is over. */
static bool judge(Attempt *attempt, Score now)
{
    const PsIterate *iterate = &attempt->iterate;
    attempt->idle_passes = now.worst < attempt->best.worst / 2 ? 0 : attempt->idle_passes + 1;
    if (now.worst < attempt->best.worst) {
        attempt->best = now;
        memcpy(attempt->best_impulses, iterate->impulses, iterate->count * sizeof(double));
    }
    bool only_equations_left = now.bounded <= bounded_tolerance(iterate);
    return now.worst <= 1 || now.worst == INFINITY ||
           (only_equations_left && attempt->idle_passes >= MOST_IDLE_PASSES);
}

static bool review_modes(Attempt *attempt, int pass)
{
    PsIterate *iterate = &attempt->iterate;
    if (!iterate->island->has_bounds)
        return false;
    if (pass == 0) {
        ps_iterate_choose_modes(iterate);
        return true;
    }
    bool changed = ps_iterate_release(iterate, bounded_tolerance(iterate));
    int rounds = pass / FIRST_RETUNING_PASS;
    if (pass % FIRST_RETUNING_PASS == 0 && (rounds & (rounds - 1)) == 0)
        changed |= ps_iterate_retune(iterate);
    return changed;
}

static PsStatus run_passes(Attempt *attempt)
{
    PsIterate *iterate = &attempt->iterate;
    PsIsland *island = iterate->island;
    /* Warm or clamped impulses can give wild velocities, at which no pose is worth measuring. */
    bool is_sound = iterate->task->phase == PS_PHASE_STABILIZE, changed = true;
    for (int pass = 0; pass <= MOST_PASSES; pass++) {
        find_excess(iterate, attempt->is_curved && is_sound);
        Score now = score(attempt);
        bool is_true = is_sound || !attempt->is_curved;
        if (is_true && judge(attempt, now))
            break;
        changed |= review_modes(attempt, pass);
        if (changed) {
            PS_TRY(factorize(attempt));
            attempt->idle_passes = 0;
        }
        advance(attempt);
        changed = island->has_bounds && ps_iterate_pin(iterate);
        is_sound = !changed;
        if (is_sound && is_true)
            ps_anderson_mix(&iterate->task->scratch->anderson, iterate->impulses,
                            attempt->right_side);
    }
    return PS_OK;
}

/* Linear equations need one back-substitution, and no check. */
static PsStatus solve_once(Attempt *attempt)
{
    PsIterate *iterate = &attempt->iterate;
    find_excess(iterate, false);
    PS_TRY(factorize(attempt));
    advance(attempt);
    ps_island_apply(iterate->island);
    attempt->best = (Score){0, 0, 0};
    return PS_OK;
}

/* Where rows are redundant, rounding leaves huge impulses that cancel. A solve for the motion that
 * the impulses make gives the smallest that do the same. */
static void filter_impulses(Attempt *attempt)
{
    PsIterate *iterate = &attempt->iterate;
    for (uint32_t i = 0; i < iterate->count; i++)
        attempt->right_side[i] = iterate->rows[i].softness * iterate->impulses[i];
    ps_system_solve(&iterate->island->system, attempt->right_side, iterate->misses);
    for (uint32_t i = 0; i < iterate->count; i++)
        iterate->impulses[i] -= iterate->misses[i];
}

static PsIslandOutcome conclude(Attempt *attempt, double softness)
{
    PsIterate *iterate = &attempt->iterate;
    PsIslandOutcome outcome = {.residual = ps_max(attempt->best.equations, attempt->best.bounded)};
    for (uint32_t i = 0; i < iterate->count; i++) {
        iterate->rows[i].give = iterate->rows[i].softness * fabs(iterate->impulses[i]);
        outcome.give = ps_max(outcome.give, iterate->rows[i].give);
    }
    double failed_speed = FAILED_JOINT_ERROR / duration(iterate->task);
    double failed_bounded =
        FAILED_BOUNDED_SPEED * iterate->task->problem->step / duration(iterate->task);
    outcome.is_strained = softness == 0 && outcome.give > failed_speed;
    outcome.has_open_joints = attempt->best.equations > ps_max(failed_speed, attempt->best.bounded);
    outcome.solved =
        attempt->best.bounded <= failed_bounded && !outcome.has_open_joints && !outcome.is_strained;
    if (softness == 0 && attempt->is_factorized && iterate->island->system.is_redundant)
        filter_impulses(attempt);
    if (iterate->island->has_bounds)
        ps_iterate_project(iterate, iterate->impulses);
    return outcome;
}

PsStatus ps_island_iterate(const PsIslandTask *task, double softness, PsIslandOutcome *outcome)
{
    PsIsland *island = task->island;
    if (island->row_count == 0) {
        ps_island_apply(island);
        *outcome = (PsIslandOutcome){.solved = true};
        return PS_OK;
    }
    Attempt attempt;
    PS_TRY(open_attempt(task, &attempt));
    start_rows(&attempt.iterate, softness);
    if (!island->has_bounds && !attempt.is_curved) {
        PS_TRY(solve_once(&attempt));
    } else {
        size_t size = island->row_count * sizeof(double);
        memset(attempt.best_impulses, 0, size);
        PS_TRY(run_passes(&attempt));
        if (attempt.best.worst > 1) {
            memcpy(island->impulses.items, attempt.best_impulses, size);
            ps_island_apply(island);
        }
    }
    *outcome = conclude(&attempt, softness);
    return PS_OK;
}
