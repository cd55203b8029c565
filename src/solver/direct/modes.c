/* Which rows are at their bounds.
 *
 * A joint's bounded row is guessed to be firm or pinned, and the guess is put right when the answer
 * contradicts it. That is exact and quick, but can cycle, so a row that keeps changing yields
 * instead. Contacts, which are many and redundant, yield as soon as they touch. */
#include "solver/direct/iterate.h"

/* A yielding row converges fastest when its penalty is near excess / impulse. These two keep that
 * ratio finite: a speed in m/s, and the impulse that gives a row's own mass another speed. */
#define LEAST_EXCESS 0.01
#define LEAST_IMPULSE_SPEED 0.1

/* An unloaded contact point that opens faster than this, in m/s, is left out of the system. */
#define CLEARLY_OPEN 1e-3

/* A penalty that is off by more than this factor is worth a new factorisation. */
#define MOST_MISTUNING 5

enum { MOST_MODE_CHANGES = 4, MOST_SINGLE_RELEASES = 4 };

static const PsRowBlock *contact_blocks(const PsIsland *island)
{
    return &island->blocks.items[island->constraints.count];
}

static uint32_t joint_row_count(const PsIterate *iterate)
{
    const PsIsland *island = iterate->island;
    return island->contacts.count ? contact_blocks(island)->first_row : iterate->count;
}

void ps_iterate_project(const PsIterate *iterate, double *impulses)
{
    const PsIsland *island = iterate->island;
    for (uint32_t i = 0, count = joint_row_count(iterate); i < count; i++)
        impulses[i] = ps_clamp(impulses[i], iterate->rows[i].lower, iterate->rows[i].upper);
    for (size_t k = 0; k < island->contacts.count; k++)
        ps_contact_block_project(&island->contacts.items[k],
                                 &impulses[contact_blocks(island)[k].first_row]);
}

static double suited_penalty(const PsIterate *iterate, uint32_t first, uint32_t count,
                             double impulse)
{
    double square = 0;
    for (uint32_t i = first; i < first + count; i++)
        square += iterate->excess[i] * iterate->excess[i];
    /* A row that its bodies are crossing is about to be loaded, so that is no reason to go soft. */
    bool crossed = count == 1 && iterate->misses[first] > 0.5 * fabs(iterate->excess[first]);
    return ((crossed ? 0 : sqrt(square)) + LEAST_EXCESS) /
           (impulse + LEAST_IMPULSE_SPEED / iterate->weights[first]);
}

/* Makes the rows yield, unless they do so already with about the right penalty. */
static bool tune(PsIterate *iterate, uint32_t first, uint32_t count, double impulse, double leeway)
{
    PsIslandRow *rows = &iterate->rows[first];
    if (rows->mode == PS_MODE_VOID)
        return false;
    double penalty = suited_penalty(iterate, first, count, impulse);
    if (rows->mode == PS_MODE_YIELDING && penalty < leeway * rows->penalty &&
        rows->penalty < leeway * penalty)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        rows[i].mode = PS_MODE_YIELDING;
        rows[i].penalty = penalty;
        iterate->splits[first + i] =
            iterate->impulses[first + i] - iterate->excess[first + i] / penalty;
    }
    return true;
}

/* Tunes the points whose normal rows are not pinned. They share one measure of the load, since
 * equal penalties make redundant points share it evenly. */
static bool tune_contact(PsIterate *iterate, size_t index, double leeway)
{
    const PsContactBlock *entry = &iterate->island->contacts.items[index];
    uint32_t first = contact_blocks(iterate->island)[index].first_row;
    uint32_t stride = entry->rows_per_point, touching = 0;
    double load = 0;
    for (uint32_t k = 0; k < entry->point_count; k++) {
        load += ps_max(0, iterate->impulses[first + k * stride]);
        touching += iterate->rows[first + k * stride].mode != PS_MODE_PINNED;
    }
    bool changed = false;
    for (uint32_t k = 0, row = first; k < entry->point_count; k++, row += stride) {
        if (iterate->rows[row].mode == PS_MODE_PINNED)
            continue;
        changed |= tune(iterate, row, 1, load / touching, leeway);
        if (stride > 1)
            changed |= tune(iterate, row + 1, PS_FRICTION_ROWS,
                            entry->friction[k] * load / touching, leeway);
    }
    if (entry->rolls && touching > 0)
        changed |= tune(iterate, first + entry->point_count * stride, PS_ROLLING_ROWS,
                        entry->contact->rolling_friction * load, leeway);
    return changed;
}

/* Releases the points that open more slowly than `opening`. */
static void release_points(PsIterate *iterate, double opening)
{
    const PsIsland *island = iterate->island;
    for (size_t c = 0; c < island->contacts.count; c++) {
        const PsContactBlock *entry = &island->contacts.items[c];
        uint32_t row = contact_blocks(island)[c].first_row;
        bool released = false;
        for (uint32_t k = 0; k < entry->point_count; k++, row += entry->rows_per_point) {
            if (iterate->rows[row].mode != PS_MODE_PINNED ||
                (iterate->impulses[row] == 0 && iterate->excess[row] > opening))
                continue;
            iterate->rows[row].mode = PS_MODE_FIRM; /* until it is tuned, just below */
            released = true;
        }
        if (released)
            tune_contact(iterate, c, MOST_MISTUNING);
    }
}

static double clearly_open(const PsIterate *iterate)
{
    bool displaces = iterate->task->phase == PS_PHASE_STABILIZE;
    return displaces ? iterate->task->problem->contact_correction.slop[PS_LINEAR] : CLEARLY_OPEN;
}

void ps_iterate_choose_modes(PsIterate *iterate)
{
    for (uint32_t i = 0, count = joint_row_count(iterate); i < count; i++) {
        PsIslandRow *row = &iterate->rows[i];
        if (row->mode != PS_MODE_PINNED)
            continue;
        bool presses = (iterate->impulses[i] == row->lower && iterate->excess[i] >= 0) ||
                       (iterate->impulses[i] == row->upper && iterate->excess[i] <= 0);
        if (!presses)
            row->mode = PS_MODE_FIRM;
    }
    release_points(iterate, clearly_open(iterate));
}

bool ps_iterate_release(PsIterate *iterate, double tolerance)
{
    bool joints_changed = false, contacts_changed = false;
    uint32_t joint_rows = joint_row_count(iterate);
    for (uint32_t i = 0; i < iterate->count; i++) {
        PsIslandRow *row = &iterate->rows[i];
        if (row->mode != PS_MODE_PINNED || iterate->misses[i] <= tolerance)
            continue;
        if (i >= joint_rows) {
            contacts_changed = true;
            break;
        }
        joints_changed = true;
        if (++row->mode_changes < MOST_MODE_CHANGES)
            row->mode = PS_MODE_FIRM;
        else
            tune(iterate, i, 1, fabs(iterate->impulses[i]), 1);
    }
    /* A blow that runs down a line of bodies would cost a factorisation for each. */
    if (contacts_changed)
        release_points(iterate, ++iterate->release_count > MOST_SINGLE_RELEASES
                                    ? INFINITY
                                    : clearly_open(iterate));
    return joints_changed || contacts_changed;
}

bool ps_iterate_pin(PsIterate *iterate)
{
    bool changed = false;
    for (uint32_t i = 0, count = joint_row_count(iterate); i < count; i++) {
        PsIslandRow *row = &iterate->rows[i];
        double allowed = ps_clamp(iterate->impulses[i], row->lower, row->upper);
        if (row->mode != PS_MODE_FIRM || allowed == iterate->impulses[i])
            continue;
        iterate->impulses[i] = allowed;
        row->mode = PS_MODE_PINNED;
        row->mode_changes++;
        changed = true;
    }
    return changed;
}

static bool tune_all(PsIterate *iterate, double leeway)
{
    bool changed = false;
    for (uint32_t i = 0, count = joint_row_count(iterate); i < count; i++)
        if (iterate->rows[i].mode == PS_MODE_YIELDING)
            changed |= tune(iterate, i, 1, fabs(iterate->impulses[i]), leeway);
    for (size_t c = 0; c < iterate->island->contacts.count; c++)
        changed |= tune_contact(iterate, c, leeway);
    return changed;
}

bool ps_iterate_retune(PsIterate *iterate)
{
    return tune_all(iterate, MOST_MISTUNING);
}
