/* Among impulses that move the bodies alike, finds the smallest: redundant rows then share their
 * load evenly, and carry no stresses that cancel.
 *
 * With S the rows' tiny softness, (J M^-1 J^T + S)^-1 S picks out the part of the impulses that
 * moves nothing. Rounding can make that part huge in a loop of joints, and in contacts it is what
 * is left of old blows. */
#include <string.h>

#include "solver/direct/iterate.h"

enum { MOST_HALVINGS = 4 };

static void find_idle_part(PsIterate *iterate, double *work, double *idle)
{
    for (uint32_t i = 0; i < iterate->count; i++)
        work[i] = iterate->rows[i].mode <= PS_MODE_FIRM
                      ? iterate->rows[i].softness * iterate->impulses[i]
                      : 0;
    ps_island_substitute(iterate->island, work, idle);
}

/* x . excess = x (J M^-1 J^T + S) x, of which only S is left for an x that moves nothing. */
bool ps_iterate_cancels(const PsIterate *iterate, const double *changes)
{
    double idle = 0, whole = 0;
    for (uint32_t i = 0; i < iterate->first_contact_row; i++) {
        if (iterate->rows[i].mode > PS_MODE_FIRM)
            continue;
        idle += iterate->rows[i].softness * changes[i] * changes[i];
        whole += iterate->excess[i] * changes[i];
    }
    return idle > fabs(whole) / 2;
}

void ps_iterate_share_among_joints(PsIterate *iterate)
{
    double *idle = iterate->misses;
    find_idle_part(iterate, iterate->allowed, idle);
    for (uint32_t i = 0; i < iterate->count; i++)
        iterate->impulses[i] -= idle[i];
}

static bool sticks(const PsContactBlock *entry, const double *excess, double tolerance)
{
    for (uint32_t i = 0; i < entry->rows_per_point; i++)
        if (fabs(excess[i]) > tolerance)
            return false;
    return entry->contact->solver == PS_SOLVER_DIRECT && !entry->rolls;
}

/* Makes the sticking points of direct contacts firm, and says whether there are any. */
static bool make_sticking_points_firm(PsIterate *iterate, double tolerance)
{
    const PsIsland *island = iterate->island;
    bool any = false;
    for (size_t c = 0; c < island->contacts.count; c++) {
        const PsContactBlock *entry = &island->contacts.items[c];
        uint32_t row = ps_contact_blocks(island)[c].first_row;
        for (uint32_t k = 0; k < entry->point_count; k++, row += entry->rows_per_point) {
            if (!sticks(entry, &iterate->excess[row], tolerance))
                continue;
            for (uint32_t i = row; i < row + entry->rows_per_point; i++)
                if (iterate->rows[i].mode != PS_MODE_VOID)
                    iterate->rows[i].mode = PS_MODE_FIRM;
            any = true;
        }
    }
    return any;
}

/* Takes away a share of the idle part, unless that would put a firm row out of its bounds. */
static bool try_share(PsIterate *iterate, const double *idle, double share, double tolerance)
{
    double *trial = iterate->allowed;
    for (uint32_t i = 0; i < iterate->count; i++)
        trial[i] = iterate->impulses[i] - share * idle[i];
    ps_iterate_project(iterate, trial);
    for (uint32_t i = 0; i < iterate->count; i++)
        if (iterate->rows[i].mode == PS_MODE_FIRM &&
            fabs(trial[i] - (iterate->impulses[i] - share * idle[i])) * iterate->weights[i] >
                tolerance)
            return false;
    memcpy(iterate->impulses, trial, iterate->count * sizeof *trial);
    return true;
}

PsStatus ps_iterate_share_among_contacts(PsIterate *iterate, double tolerance)
{
    if (!make_sticking_points_firm(iterate, tolerance))
        return PS_OK;
    /* The other rows stay in the system, too soft to take part, so that its pattern stands. */
    double *diagonal = iterate->allowed, *idle = iterate->misses;
    for (uint32_t i = 0; i < iterate->count; i++) {
        PsRowMode mode = iterate->rows[i].mode;
        diagonal[i] = mode <= PS_MODE_FIRM       ? iterate->yields[i]
                      : mode == PS_MODE_YIELDING ? iterate->weights[i]
                                                 : INFINITY;
    }
    PS_TRY(ps_island_factorize(iterate->island, diagonal,
                               iterate->task->problem->settings->direct.backend));
    find_idle_part(iterate, iterate->allowed, idle);
    for (int halvings = 0; halvings <= MOST_HALVINGS; halvings++)
        if (try_share(iterate, idle, 1.0 / (1 << halvings), tolerance))
            break;
    return PS_OK;
}
