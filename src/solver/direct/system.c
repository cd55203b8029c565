#include "solver/direct/system.h"

#include <string.h>

#include "math/twins.h"
#include "solver/direct/tolerances.h"

/* M^-1 J^T of one of an incidence's rows. A weld's rows are the six unit vectors. */
static PsVelocity response_of(const PsSystem *system, const PsSystemInput *input, uint32_t body,
                              const PsIncidence *incidence, uint32_t row)
{
    if (incidence->sign == 0)
        return input->responses[system->gradients.items[incidence->first + row]];
    PsVelocity response = {0};
    if (row < 3)
        response.linear.at[row] = incidence->sign * input->masses[body].linear.at[row];
    else
        response.angular = ps_scale(input->masses[body].angular.rows[row - 3], incidence->sign);
    return response;
}

static void add_weld_coupling(PsSystem *system, const PsSystemInput *input,
                              const PsCoupling *coupling)
{
    const PsIncidence *rows = &coupling->rows, *columns = &coupling->columns;
    const PsIncidence *weld = rows->sign ? rows : columns, *other = rows->sign ? columns : rows;
    size_t weld_stride = rows->sign ? coupling->place.stride : 1;
    size_t other_stride = rows->sign ? 1 : coupling->place.stride;
    double factor = (double)coupling->piece_count * weld->sign;
    double *block = &system->factor.values.items[coupling->place.offset];
    for (uint32_t j = 0; j < other->row_count; j++, block += other_stride) {
        PsVelocity response = response_of(system, input, coupling->body, other, j);
        for (size_t i = 0; i < 3; i++) {
            block[i * weld_stride] += factor * response.linear.at[i];
            block[(i + 3) * weld_stride] += factor * response.angular.at[i];
        }
    }
}

/* A lower triangle is all that counts of a block on the diagonal. */
PS_INLINE void add_products(uint32_t row_count, uint32_t column_count, bool is_diagonal,
                            const PsSystem *system, const PsSystemInput *input,
                            const PsCoupling *coupling)
{
    const uint32_t *rows = &system->gradients.items[coupling->rows.first];
    const uint32_t *columns = &system->gradients.items[coupling->columns.first];
    const PsJacobian *jacobians = input->jacobians;
    const PsVelocity *responses = input->responses;
    double *restrict block = &system->factor.values.items[coupling->place.offset];
    size_t stride = coupling->place.stride;
    double factor = coupling->piece_count;
    PS_UNROLLED
    for (size_t i = 0; i < row_count; i++) {
        double *row = &block[i * stride];
        PsSix jacobian = ps_six_at(&jacobians[rows[i]]);
        size_t j = 0, end = is_diagonal ? i + 1 : column_count;
        for (; j + 2 <= end; j += 2)
            *(PsTwin *)&row[j] += factor * ps_six_dots(jacobian, ps_six_at(&responses[columns[j]]),
                                                       ps_six_at(&responses[columns[j + 1]]));
        if (j < end)
            row[j] += factor * ps_six_dot(jacobian, ps_six_at(&responses[columns[j]]));
    }
}

static void add_coupling(PsSystem *system, const PsSystemInput *input, const PsCoupling *coupling)
{
    uint32_t row_count = coupling->rows.row_count, column_count = coupling->columns.row_count;
    bool is_diagonal = coupling->rows.first == coupling->columns.first;
    if (coupling->rows.sign || coupling->columns.sign)
        add_weld_coupling(system, input, coupling);
    else if (row_count != 3 || column_count != 3)
        add_products(row_count, column_count, is_diagonal, system, input, coupling);
    else if (is_diagonal)
        add_products(3, 3, true, system, input, coupling);
    else
        add_products(3, 3, false, system, input, coupling);
}

/* Also lists what each row got, which its pivot cannot truly be below, and the sum. */
static void add_diagonal(PsSystem *system, const PsSystemInput *input, double *added, double *sums)
{
    PsCholesky *factor = &system->factor;
    const uint32_t *sources = system->sources.items;
    for (size_t p = 0; p < factor->panels.count; p++) {
        const PsPanel *panel = &factor->panels.items[p];
        double *values = &factor->values.items[panel->values];
        size_t width = panel->width, end = panel->first + width;
        for (size_t row = panel->first, at = 0; row < end; row++, at += width + 1) {
            /* A weld along a locked axis has an empty row. */
            double entry = values[at];
            double more = sources[row] != PS_NONE ? input->diagonal[sources[row]]
                          : entry > 0             ? PS_WELD_REGULARIZATION * entry
                                                  : 1;
            added[row] = more;
            sums[row] = values[at] = entry + more;
        }
    }
}

static PsStatus factorize(PsSystem *system, const PsSystemInput *input)
{
    PsCholesky *factor = &system->factor;
    system->is_redundant = system->may_be_redundant = false;
    if (factor->row_count == 0)
        return PS_OK;
    memset(factor->values.items, 0, factor->values.count * sizeof(double));
    for (size_t k = 0; k < system->couplings.count; k++)
        add_coupling(system, input, &system->couplings.items[k]);
    double *added = system->vector.items, *sums = &added[factor->row_count];
    add_diagonal(system, input, added, sums);
    PS_TRY(ps_cholesky_factorize(factor, added, input->backend));
    const double *inverse_pivots = factor->inverse_pivots.items;
    double shrinkage = 0;
    for (size_t row = 0; row < factor->row_count; row++)
        shrinkage = ps_max(inverse_pivots[row] * sums[row], shrinkage);
    system->is_redundant = shrinkage * PS_REDUNDANT_PIVOT > 1;
    system->may_be_redundant = shrinkage * PS_RANK_TOLERANCE > 1;
    return PS_OK;
}

static bool has_same_pattern(const PsSystem *system, const PsSystemInput *input)
{
    if (!system->has_pattern || system->blocks.count != input->block_count ||
        system->diagonal.count != input->row_count ||
        memcmp(system->blocks.items, input->blocks, input->block_count * sizeof(PsRowBlock)) != 0)
        return false;
    for (size_t row = 0; row < input->row_count; row++)
        if ((system->diagonal.items[row] < INFINITY) != (input->diagonal[row] < INFINITY))
            return false;
    return true;
}

static bool has_same_diagonal(const PsSystem *system, const PsSystemInput *input)
{
    return system->diagonal.count == input->row_count &&
           memcmp((const char *)system->diagonal.items, (const char *)input->diagonal,
                  input->row_count * sizeof(double)) == 0;
}

PsStatus ps_system_update(PsSystem *system, const PsSystemInput *input, bool moved,
                          bool *factorized)
{
    *factorized = moved || !system->has_pattern || system->backend != input->backend ||
                  !has_same_diagonal(system, input);
    if (!*factorized)
        return PS_OK;
    if (!has_same_pattern(system, input)) {
        system->has_pattern = false;
        PS_TRY(ps_array_resize(&system->blocks, input->block_count));
        PS_TRY(ps_array_resize(&system->diagonal, input->row_count));
        PS_TRY(ps_system_analyze(system, input));
        memcpy(system->blocks.items, input->blocks, input->block_count * sizeof(PsRowBlock));
        system->has_pattern = true;
    }
    memcpy(system->diagonal.items, input->diagonal, input->row_count * sizeof(double));
    system->backend = input->backend;
    PsStatus status = factorize(system, input);
    system->has_pattern = status == PS_OK; /* or half a factor would pass for a current one */
    return status;
}

void ps_system_solve(PsSystem *system, const double *speeds, double *impulses)
{
    const uint32_t *sources = system->sources.items, *positions = system->positions.items;
    double *vector = system->vector.items;
    size_t count = system->factor.row_count;
    for (size_t row = 0; row < count; row++)
        vector[row] = sources[row] == PS_NONE ? 0 : speeds[sources[row]];
    ps_cholesky_solve(&system->factor, vector);
    vector[count] = 0;
    for (size_t row = 0; row < system->positions.count; row++)
        impulses[row] = vector[positions[row]];
}

void ps_system_free(PsSystem *system)
{
    ps_cholesky_free(&system->factor);
    ps_array_free(&system->blocks);
    ps_array_free(&system->diagonal);
    ps_array_free(&system->positions);
    ps_array_free(&system->sources);
    ps_array_free(&system->gradients);
    ps_array_free(&system->couplings);
    ps_array_free(&system->vector);
}
