/* An island's linear system, with its large contacts condensed.
 *
 * A face on a face has twelve rows or more, but they all act on one relative motion of two bodies,
 * which has six components. With D the rows' diagonal, and Q an orthonormal basis for the columns
 * of D^-1/2 J, the rows Q^T D^-1/2 J with a unit diagonal move the bodies just as the contact
 * does. Halving the rows makes a factorisation eight times cheaper. */
#include <string.h>

#include "math/twins.h"
#include "solver/direct/island.h"
#include "solver/direct/tolerances.h"

/* Four points with friction. The loops are compiled for this count too, and then unroll. */
enum { FACE_ROWS = 12 };

static double component(const PsJacobian *jacobian, int index)
{
    return (index < 3 ? &jacobian->linear : &jacobian->angular)->at[index % 3];
}

PS_INLINE void take_out(size_t count, const double *unit, double *column)
{
    ps_subtract_scaled(count, column, ps_dot_product(count, column, unit), unit, column);
}

/* By Gram and Schmidt, from the first body's columns: the second's are combinations of those. Each
 * new vector is taken out of all later columns at once, as those steps need not wait for each
 * other. */
PS_INLINE void find_basis(size_t count, PsCondensed *condensed, const PsJacobian *jacobians,
                          uint32_t body_count)
{
    double columns[PS_CONDENSED_ROWS][PS_MOST_CONTACT_ROWS], before[PS_CONDENSED_ROWS];
    for (size_t i = 0; i < count; i++)
        for (int index = 0; index < PS_CONDENSED_ROWS; index++)
            columns[index][i] = condensed->scales[i] *
                                component(&jacobians[condensed->rows[i] * body_count], index);
    for (int index = 0; index < PS_CONDENSED_ROWS; index++)
        before[index] = ps_dot_product(count, columns[index], columns[index]);
    condensed->rank = 0;
    for (int index = 0; index < PS_CONDENSED_ROWS; index++) {
        double *column = columns[index], square = ps_dot_product(count, column, column);
        /* A second round mends what cancellation did to the first. */
        if (!(square > PS_REORTHOGONALIZE_SQUARE * before[index])) {
            for (uint32_t k = 0; k < condensed->rank; k++)
                take_out(count, condensed->basis[k], column);
            square = ps_dot_product(count, column, column);
        }
        if (!(square > PS_DEPENDENT_SQUARE * before[index]))
            continue;
        double factor = 1 / sqrt(square), *unit = condensed->basis[condensed->rank++];
        for (size_t i = 0; i < count; i++)
            unit[i] = column[i] * factor;
        for (int later = index + 1; later < PS_CONDENSED_ROWS; later++)
            take_out(count, unit, columns[later]);
    }
}

/* A contact moves one body or two. */
PS_INLINE void write_rows(size_t count, PsIsland *island, const PsCondensed *condensed,
                          const PsRowBlock *block, size_t at)
{
    const PsJacobian *jacobians = &island->jacobians.items[block->first_jacobian];
    uint32_t last = block->body_count - 1;
    for (uint32_t k = 0; k < condensed->rank; k++) {
        PsSix first = {0}, second = {0};
        for (size_t i = 0; i < count; i++) {
            const PsJacobian *row = &jacobians[condensed->rows[i] * block->body_count];
            double share = condensed->basis[k][i] * condensed->scales[i];
            first = ps_six_add_scaled(first, ps_six_at(row), share);
            second = ps_six_add_scaled(second, ps_six_at(&row[last]), share);
        }
        ps_six_store(&island->jacobians.items[at], first);
        ps_six_store(&island->jacobians.items[at + last], second);
        for (uint32_t body = 0; body <= last; body++, at++)
            ps_six_store(&island->responses.items[at],
                         ps_mass_response(&island->masses.items[block->bodies[body]],
                                          &island->jacobians.items[at]));
    }
}

/* The new rows take the first places of the block, with their Jacobians in the island's spare. */
static PsStatus condense(PsIsland *island, size_t contact, double *diagonal)
{
    size_t index = island->constraints.count + contact;
    const PsRowBlock *block = &island->blocks.items[index];
    double *own = &diagonal[block->first_row];
    uint32_t count = 0;
    for (uint32_t i = 0; i < block->row_count; i++)
        count += own[i] < INFINITY;
    if (count <= PS_CONDENSED_ROWS)
        return PS_OK;
    PS_TRY(ps_array_reserve(&island->condensed, island->condensed.count + 1));
    if (island->condensed.count == 0) {
        PS_TRY(ps_array_resize(&island->condensed_blocks, island->blocks.count));
        memcpy(island->condensed_blocks.items, island->blocks.items,
               island->blocks.count * sizeof *block);
    }
    PsCondensed *condensed = &island->condensed.items[island->condensed.count++];
    condensed->first_row = block->first_row;
    condensed->span = block->row_count;
    condensed->row_count = 0;
    for (uint32_t i = 0; i < block->row_count; i++)
        if (own[i] < INFINITY) {
            condensed->rows[condensed->row_count] = i;
            condensed->scales[condensed->row_count++] = 1 / sqrt(own[i]);
        }
    size_t spare = island->jacobians.count - (contact + 1) * 2 * PS_CONDENSED_ROWS;
    const PsJacobian *jacobians = &island->jacobians.items[block->first_jacobian];
    if (count == FACE_ROWS) {
        find_basis(FACE_ROWS, condensed, jacobians, block->body_count);
        write_rows(FACE_ROWS, island, condensed, block, spare);
    } else {
        find_basis(count, condensed, jacobians, block->body_count);
        write_rows(count, island, condensed, block, spare);
    }
    island->condensed_blocks.items[index].first_jacobian = (uint32_t)spare;
    for (uint32_t i = 0; i < block->row_count; i++)
        own[i] = i < condensed->rank ? 1 : INFINITY;
    return PS_OK;
}

PsStatus ps_island_factorize(PsIsland *island, double *diagonal, PsBackend backend)
{
    bool was_condensed = island->condensed.count > 0;
    island->condensed.count = 0;
    for (size_t k = 0; k < island->contacts.count; k++)
        PS_TRY(condense(island, k, diagonal));
    bool is_condensed = island->condensed.count > 0, factorized;
    PsSystemInput input = {.blocks =
                               is_condensed ? island->condensed_blocks.items : island->blocks.items,
                           .block_count = island->blocks.count,
                           .row_count = island->row_count,
                           .body_count = island->bodies.count,
                           .jacobians = island->jacobians.items,
                           .responses = island->responses.items,
                           .masses = island->masses.items,
                           .diagonal = diagonal,
                           .backend = backend};
    PS_TRY(ps_system_update(&island->system, &input, island->moved || was_condensed || is_condensed,
                            &factorized));
    island->moved = false;
    /* A factor kept from the frame before counts too, since a resumed run has to compute it. */
    island->stats.factorizations += factorized || !island->has_factor_of_frame;
    island->has_factor_of_frame = true;
    return PS_OK;
}

static void condense_speeds(PsCondensed *condensed, double *speeds)
{
    for (uint32_t i = 0; i < condensed->row_count; i++)
        condensed->speeds[i] = condensed->scales[i] * speeds[condensed->rows[i]];
    for (uint32_t k = 0; k < condensed->rank; k++)
        speeds[k] = ps_dot_product(condensed->row_count, condensed->basis[k], condensed->speeds);
}

/* The part of the speeds that no motion of the bodies can meet is left to the diagonal alone. */
static void expand_impulses(PsCondensed *condensed, const double *speeds, double *impulses)
{
    for (uint32_t k = 0; k < condensed->rank; k++)
        ps_subtract_scaled(condensed->row_count, condensed->speeds, speeds[k] - impulses[k],
                           condensed->basis[k], condensed->speeds);
    memset(impulses, 0, condensed->span * sizeof *impulses);
    for (uint32_t i = 0; i < condensed->row_count; i++)
        impulses[condensed->rows[i]] = condensed->scales[i] * condensed->speeds[i];
}

void ps_island_substitute(PsIsland *island, double *speeds, double *impulses)
{
    PsCondensed *all = island->condensed.items;
    for (size_t k = 0; k < island->condensed.count; k++)
        condense_speeds(&all[k], &speeds[all[k].first_row]);
    ps_system_solve(&island->system, speeds, impulses);
    for (size_t k = 0; k < island->condensed.count; k++)
        expand_impulses(&all[k], &speeds[all[k].first_row], &impulses[all[k].first_row]);
}
