/* Which rows are at their bounds.
 *
 * A joint's bounded row is guessed to be firm or pinned, and the guess is put right when the answer
 * contradicts it. That is exact and quick, but can cycle, so a row that keeps changing yields
 * instead. Contacts, which are many and redundant, yield as soon as they touch. */
#include "math/twins.h"
#include "solver/direct/iterate.h"

/* A row that holds is penalized by HOLDING_SPEED / (its load + its own mass x UNLOADED_SPEED), so
 * that a light box under a heavy one holds as firmly as the heavy one would. Both are in m/s. */
#define HOLDING_SPEED 0.01
#define UNLOADED_SPEED 0.05

/* A row at its bound converges faster with a larger penalty, but recovers more slowly if it comes
 * off the bound. This is the most by which the two kinds of penalty differ. */
#define MOST_CONTRAST 100

/* A penalty that is off by more than this factor is worth a new factorisation. */
#define MOST_MISTUNING 5

/* An unloaded contact point that opens faster than this, in m/s, is left out of the system. */
#define CLEARLY_OPEN 1e-3

/* Friction slides if it is at this share of its limit. A warm impulse may have lost a little. */
#define SLIDING_SHARE 0.98

enum { MOST_MODE_CHANGES = 4, MOST_SINGLE_RELEASES = 4 };

/* One row, or the rows of a disc or ball of friction. */
typedef struct Group {
    uint32_t first, count;
    double load; /* the size of impulse that it may come to carry */
    /* The excess that goes with its allowed impulses: 0 unless it presses against a bound. */
    double excess[PS_ROLLING_ROWS];
} Group;

static double length(const double *vector, uint32_t count)
{
    return sqrt(ps_dot_product(count, vector, vector));
}

/* ADMM's estimate if there is one, or else what was measured. */
static double allowed_excess(const PsIterate *iterate, uint32_t row)
{
    if (iterate->rows[row].mode != PS_MODE_YIELDING)
        return iterate->excess[row];
    return iterate->rows[row].penalty * (iterate->allowed[row] - iterate->splits[row]);
}

static double suited_penalty(const PsIterate *iterate, const Group *group)
{
    double weight = iterate->weights[group->first];
    double holding = HOLDING_SPEED / (group->load + UNLOADED_SPEED / weight);
    double most = ps_min(weight, MOST_CONTRAST * holding);
    double excess = length(group->excess, group->count);
    double impulse = length(&iterate->allowed[group->first], group->count);
    if (excess == 0)
        return holding;
    if (group->count == 1 || impulse == 0)
        return most;
    /* Across the slip the best penalty is excess / impulse, and along it the weight. */
    double across = excess / impulse;
    return ps_clamp(sqrt(across * sqrt(across * weight)), holding, most);
}

/* Makes the rows yield, unless they do so already with about the right penalty. */
static bool tune(PsIterate *iterate, const Group *group)
{
    PsIslandRow *rows = &iterate->rows[group->first];
    if (rows->mode == PS_MODE_VOID)
        return false;
    double penalty = suited_penalty(iterate, group);
    if (rows->mode == PS_MODE_YIELDING && penalty < MOST_MISTUNING * rows->penalty &&
        rows->penalty < MOST_MISTUNING * penalty)
        return false;
    for (uint32_t i = 0, row = group->first; i < group->count; i++, row++) {
        rows[i].mode = PS_MODE_YIELDING;
        rows[i].penalty = penalty;
        iterate->splits[row] = iterate->allowed[row] - group->excess[i] / penalty;
    }
    return true;
}

static bool presses(const PsIslandRow *row, double impulse, double excess)
{
    return (impulse == row->lower && excess >= 0) || (impulse == row->upper && excess <= 0);
}

static bool tune_row(PsIterate *iterate, uint32_t row, double load)
{
    double excess = allowed_excess(iterate, row);
    bool is_pressed = presses(&iterate->rows[row], iterate->allowed[row], excess);
    return tune(iterate, &(Group){row, 1, load, {is_pressed ? excess : 0}});
}

static bool tune_friction(PsIterate *iterate, Group group, double most)
{
    const double *impulse = &iterate->allowed[group.first];
    for (uint32_t i = 0; i < group.count; i++)
        group.excess[i] = allowed_excess(iterate, group.first + i);
    bool slides = length(impulse, group.count) >= SLIDING_SHARE * most &&
                  ps_dot_product(group.count, impulse, group.excess) <= 0;
    bool cannot_stop = length(group.excess, group.count) > 2 * most * iterate->weights[group.first];
    for (uint32_t i = 0; !slides && !cannot_stop && i < group.count; i++)
        group.excess[i] = 0;
    return tune(iterate, &group);
}

static bool tune_joint_row(PsIterate *iterate, uint32_t row)
{
    return tune_row(iterate, row, fabs(iterate->allowed[row]));
}

/* Tunes the points whose normal rows are not pinned. They share one measure of the load, since
 * equal penalties make redundant points share it evenly. */
static bool tune_contact(PsIterate *iterate, size_t index)
{
    const PsContactBlock *entry = &iterate->island->contacts.items[index];
    uint32_t first = ps_contact_blocks(iterate->island)[index].first_row;
    uint32_t stride = entry->rows_per_point, touching = 0;
    double total = 0;
    for (uint32_t k = 0; k < entry->point_count; k++) {
        total += iterate->allowed[first + k * stride];
        touching += iterate->rows[first + k * stride].mode != PS_MODE_PINNED;
    }
    bool changed = false;
    for (uint32_t k = 0, row = first; k < entry->point_count; k++, row += stride) {
        if (iterate->rows[row].mode == PS_MODE_PINNED)
            continue;
        double normal = iterate->allowed[row], friction = entry->friction[k];
        changed |= tune_row(iterate, row, total / touching);
        if (stride > 1)
            changed |= tune_friction(
                iterate, (Group){row + 1, PS_FRICTION_ROWS, friction * total / touching, {0}},
                friction * normal);
    }
    double most = entry->contact->rolling_friction * total;
    if (entry->rolls && touching > 0)
        changed |= tune_friction(
            iterate, (Group){first + entry->point_count * stride, PS_ROLLING_ROWS, most, {0}},
            most);
    return changed;
}

void ps_iterate_find_allowed(PsIterate *iterate)
{
    uint32_t first = ps_iterate_first_bounded(iterate);
    for (uint32_t i = first; i < iterate->count; i++)
        iterate->allowed[i] =
            iterate->rows[i].mode == PS_MODE_YIELDING ? iterate->splits[i] : iterate->impulses[i];
    ps_iterate_project(iterate, iterate->allowed);
}

/* Releases the points that open more slowly than `opening`. */
static void release_points(PsIterate *iterate, double opening)
{
    const PsIsland *island = iterate->island;
    for (size_t c = 0; c < island->contacts.count; c++) {
        const PsContactBlock *entry = &island->contacts.items[c];
        uint32_t row = ps_contact_blocks(island)[c].first_row;
        bool released = false;
        for (uint32_t k = 0; k < entry->point_count; k++, row += entry->rows_per_point) {
            if (iterate->rows[row].mode != PS_MODE_PINNED ||
                (iterate->impulses[row] == 0 && iterate->excess[row] > opening))
                continue;
            iterate->rows[row].mode = PS_MODE_FIRM; /* until it is tuned, just below */
            released = true;
        }
        if (released)
            tune_contact(iterate, c);
    }
}

static double clearly_open(const PsIterate *iterate)
{
    bool displaces = iterate->task->phase == PS_PHASE_STABILIZE;
    return displaces ? iterate->task->problem->contact_correction.slop[PS_LINEAR] : CLEARLY_OPEN;
}

void ps_iterate_choose_modes(PsIterate *iterate)
{
    for (uint32_t k = 0; k < iterate->boxed_count; k++) {
        uint32_t i = iterate->boxed[k];
        PsIslandRow *row = &iterate->rows[i];
        if (!presses(row, iterate->impulses[i], iterate->excess[i]))
            row->mode = PS_MODE_FIRM;
    }
    release_points(iterate, clearly_open(iterate));
}

bool ps_iterate_release(PsIterate *iterate, double tolerance)
{
    bool joints_changed = false, contacts_changed = false;
    for (uint32_t i = iterate->first_contact_row; i < iterate->count; i++)
        contacts_changed |=
            iterate->rows[i].mode == PS_MODE_PINNED && iterate->misses[i] > tolerance;
    for (uint32_t k = 0; k < iterate->boxed_count; k++) {
        uint32_t i = iterate->boxed[k];
        PsIslandRow *row = &iterate->rows[i];
        if (row->mode != PS_MODE_PINNED || iterate->misses[i] <= tolerance)
            continue;
        joints_changed = true;
        if (++row->mode_changes < MOST_MODE_CHANGES)
            row->mode = PS_MODE_FIRM;
        else
            tune_joint_row(iterate, i);
    }
    /* A blow that runs down a line of bodies would cost a factorisation for each. */
    if (contacts_changed)
        release_points(iterate, ++iterate->release_count > MOST_SINGLE_RELEASES
                                    ? INFINITY
                                    : clearly_open(iterate));
    return joints_changed || contacts_changed;
}

bool ps_iterate_pin(PsIterate *iterate, const double *changes)
{
    bool changed = false;
    for (uint32_t k = 0; k < iterate->boxed_count; k++) {
        uint32_t i = iterate->boxed[k];
        PsIslandRow *row = &iterate->rows[i];
        double wanted = iterate->impulses[i] - changes[i];
        double allowed = ps_clamp(wanted, row->lower, row->upper);
        if (row->mode != PS_MODE_FIRM || allowed == wanted)
            continue;
        iterate->impulses[i] = allowed;
        row->mode = PS_MODE_PINNED;
        row->mode_changes++;
        changed = true;
    }
    return changed;
}

bool ps_iterate_retune(PsIterate *iterate)
{
    bool changed = false;
    for (uint32_t k = 0; k < iterate->boxed_count; k++)
        if (iterate->rows[iterate->boxed[k]].mode == PS_MODE_YIELDING)
            changed |= tune_joint_row(iterate, iterate->boxed[k]);
    for (size_t c = 0; c < iterate->island->contacts.count; c++)
        changed |= tune_contact(iterate, c);
    return changed;
}
