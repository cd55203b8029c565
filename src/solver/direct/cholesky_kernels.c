/* The numeric half of the factorisation. Each panel in turn is factorised, then subtracts its
 * share from the later panels. The loops are written once and compiled for each small width. */
#include "solver/direct/cholesky.h"

#include <string.h>

#include "math/simd.h"
#include "math/wide.h"
#include "solver/direct/lapack_panel.h"

/* Calls function(width, is_regular, ...), where a regular panel is a narrow one that has a `next`.
 */
#define CASE_OF_WIDTH(width, panel, function, ...)                                                 \
    case width:                                                                                    \
        if ((panel)->next)                                                                         \
            function(width, true, __VA_ARGS__);                                                    \
        else                                                                                       \
            function(width, false, __VA_ARGS__);                                                   \
        break;

#define FOR_PANEL(panel, ...)                                                                      \
    switch ((panel)->width) {                                                                      \
        CASE_OF_WIDTH(1, panel, __VA_ARGS__)                                                       \
        CASE_OF_WIDTH(2, panel, __VA_ARGS__)                                                       \
        CASE_OF_WIDTH(3, panel, __VA_ARGS__)                                                       \
        CASE_OF_WIDTH(4, panel, __VA_ARGS__)                                                       \
        CASE_OF_WIDTH(5, panel, __VA_ARGS__)                                                       \
        CASE_OF_WIDTH(6, panel, __VA_ARGS__)                                                       \
    default:                                                                                       \
        CALL_WIDE(panel, __VA_ARGS__);                                                             \
    }

#define CALL_WIDE(panel, function, ...) function((panel)->width, false, __VA_ARGS__)

/* Below this many columns the calls into the library cost more than they save. */
enum { LEAST_LAPACK_WIDTH = 24 };

/* Up to this width, numbers just stored one by one are not loaded in pairs, which would stall. */
enum { NARROW = 6 };

enum { DEEPEST_TILE = 24 };

/* These two act on `count` entries, at least one for the first, of a row of a panel. */
PS_INLINE double dot(uint32_t width, uint32_t count, const double *a, const double *b)
{
    if (width > NARROW)
        return ps_dot_product(count, a, b);
    double sum = a[0] * b[0];
    PS_UNROLLED
    for (uint32_t k = 1; k < count; k++)
        sum += a[k] * b[k];
    return sum;
}

PS_INLINE void subtract(uint32_t width, uint32_t count, double factor, const double *row,
                        double *vector)
{
    if (width > NARROW) {
        ps_subtract_scaled(count, vector, factor, row, vector);
        return;
    }
    PS_UNROLLED
    for (uint32_t k = 0; k < count; k++)
        vector[k] -= factor * row[k];
}

PS_INLINE void eliminate_entry(uint32_t width, uint32_t j, const double *square,
                               const double *restrict inverse_pivots, double *row,
                               double *restrict scaled)
{
    double entry = j ? row[j] - dot(width, j, scaled, &square[j * width]) : row[j];
    scaled[j] = entry;
    row[j] = entry * inverse_pivots[j];
}

/* Turns the first `count` entries of a row into those of L, and gives those of L D in `scaled`. */
PS_INLINE void eliminate_row(uint32_t width, uint32_t count, const double *square,
                             const double *restrict inverse_pivots, double *row,
                             double *restrict scaled)
{
    PS_UNROLLED
    for (uint32_t j = 0; j < count; j++)
        eliminate_entry(width, j, square, inverse_pivots, row, scaled);
}

PS_INLINE void factorize_square(uint32_t width, double *square, const double *least_pivots,
                                double *restrict inverse_pivots, double *restrict scaled)
{
    PS_UNROLLED
    for (uint32_t i = 0; i < width; i++) {
        double *row = &square[i * width];
        eliminate_row(width, i, square, inverse_pivots, row, scaled);
        double pivot = i ? row[i] - dot(width, i, scaled, row) : row[i];
        inverse_pivots[i] = 1 / ps_max(pivot, least_pivots[i]);
    }
}

PS_INLINE size_t index_of(bool is_regular, const uint32_t *indices, size_t k)
{
    return is_regular ? indices[0] + k : indices[k];
}

/* Up to four neighbouring columns of a later panel, and the lower rows that reach them. */
typedef struct Tile {
    double *columns;        /* where the first starts in the later panel */
    size_t stride;          /* that panel's width */
    const uint32_t *places; /* of each row there */
    size_t row_count;
    const double *lower, *scaled; /* from the row that has the first column's number */
} Tile;

/* Takes `depth` of the panel's columns. The tile's part of L D stays in registers for all its rows.
 * Entries just above the diagonal, which do not count, are written too. */
PS_INLINE void update_tile(uint32_t width, uint32_t depth, uint32_t count, Tile tile)
{
    PsWide across[DEEPEST_TILE];
    PS_UNROLLED
    for (size_t k = 0; k < depth; k++) {
        const double *column = &tile.scaled[k];
        across[k] =
            ps_wide_make(column[0], count > 1 ? column[width] : 0,
                         count > 2 ? column[2 * width] : 0, count > 3 ? column[3 * width] : 0);
    }
    for (size_t i = 0; i < tile.row_count; i++) {
        const double *factors = &tile.lower[i * width];
        PsWide sum = ps_wide_scale(across[0], factors[0]);
        PS_UNROLLED
        for (size_t k = 1; k < depth; k++)
            sum = ps_wide_add_scaled(sum, across[k], factors[k]);
        PsTwin first = ps_wide_low(sum), second = ps_wide_high(sum);
        double *row = &tile.columns[tile.places[i] * tile.stride];
        if (count == 1)
            row[0] -= first[0];
        else
            *(PsTwin *)row -= first;
        if (count == 3)
            row[2] -= second[0];
        else if (count == 4)
            *(PsTwin *)&row[2] -= second;
    }
}

PS_INLINE void update_tile_of(uint32_t width, uint32_t count, Tile tile)
{
    for (uint32_t done = 0; done < width; done += DEEPEST_TILE) {
        uint32_t depth = width - done < DEEPEST_TILE ? width - done : DEEPEST_TILE;
        if (count == 4)
            update_tile(width, depth, 4, tile);
        else if (count == 3)
            update_tile(width, depth, 3, tile);
        else if (count == 2)
            update_tile(width, depth, 2, tile);
        else
            update_tile(width, depth, 1, tile);
        tile.lower += depth;
        tile.scaled += depth;
    }
}

/* Subtracts L D L^T of a panel's lower rows from the later panels. */
PS_INLINE void update_by_tiles(uint32_t width, PsCholesky *factor, const PsPanel *panel,
                               const double *lower, const double *scaled)
{
    for (uint32_t u = 0; u < panel->update_count; u++) {
        const PsPanelUpdate update = factor->updates.items[panel->updates + u];
        const PsPanel *target = &factor->panels.items[update.target];
        for (size_t j = update.begin, count; j < update.end; j += count) {
            const uint32_t *places = &factor->places.items[update.places + (j - update.begin)];
            for (count = 1; count < 4 && j + count < update.end; count++)
                if (places[count] != places[0] + count)
                    break;
            update_tile_of(width, (uint32_t)count,
                           (Tile){&factor->values.items[target->values + places[0]], target->width,
                                  places, panel->height - j, &lower[j * width],
                                  &scaled[j * width]});
        }
    }
}

/* The same for a regular panel, or with a width of 0 when `scaled` holds that product already. */
PS_INLINE void update_later_panels(uint32_t width, bool is_regular, PsCholesky *factor,
                                   const PsPanel *panel, const double *lower, const double *scaled)
{
    size_t height = is_regular ? width : panel->height;
    for (uint32_t u = 0; u < (is_regular ? 1 : panel->update_count); u++) {
        const PsPanelUpdate update = factor->updates.items[panel->updates + u];
        const PsPanel *target = &factor->panels.items[update.target];
        const uint32_t *places = &factor->places.items[update.places];
        double *values = &factor->values.items[target->values];
        size_t begin = is_regular ? 0 : update.begin, last = is_regular ? width : update.end;
        for (size_t i = begin; i < height; i++) {
            double *restrict row = &values[index_of(is_regular, places, i - begin) * target->width];
            for (size_t j = begin, end = i < last ? i + 1 : last; j < end; j++)
                row[index_of(is_regular, places, j - begin)] -=
                    width ? dot(width, width, &lower[i * width], &scaled[j * width])
                          : scaled[i * height + j];
        }
    }
}

PS_INLINE void factorize_panel(uint32_t width, bool is_regular, PsCholesky *factor,
                               const PsPanel *panel, const double *least_pivots)
{
    double *square = &factor->values.items[panel->values], *lower = &square[width * width];
    double *inverse_pivots = &factor->inverse_pivots.items[panel->first];
    double local[NARROW * NARROW], *scaled = is_regular ? local : factor->work.items;
    factorize_square(width, square, &least_pivots[panel->first], inverse_pivots, scaled);
    size_t height = is_regular ? width : panel->height;
    for (size_t i = 0; width <= NARROW && i < height; i++)
        eliminate_row(width, width, square, inverse_pivots, &lower[i * width], &scaled[i * width]);
    /* Each entry of a long row would wait for the one before it, so these go by columns. */
    for (uint32_t j = 0; width > NARROW && j < width; j++)
        for (size_t i = 0; i < height; i++)
            eliminate_entry(width, j, square, inverse_pivots, &lower[i * width],
                            &scaled[i * width]);
    if (is_regular)
        update_later_panels(width, true, factor, panel, lower, scaled);
    else
        update_by_tiles(width, factor, panel, lower, scaled);
}

static bool factorize_by_lapack(PsCholesky *factor, const PsPanel *panel,
                                const double *least_pivots)
{
    if (!ps_lapack_factorize_panel(panel->width, panel->height, &least_pivots[panel->first],
                                   &factor->values.items[panel->values],
                                   &factor->inverse_pivots.items[panel->first], factor->work.items))
        return false;
    update_later_panels(0, false, factor, panel, NULL, factor->work.items);
    return true;
}

static PsStatus factorize(PsCholesky *factor, const double *least_pivots, PsBackend backend)
{
    uint32_t least_lapack_width = backend == PS_BACKEND_LAPACK ? 1
                                  : backend == PS_BACKEND_AUTO ? LEAST_LAPACK_WIDTH
                                                               : UINT32_MAX;
    for (size_t k = 0; k < factor->panels.count; k++) {
        const PsPanel *panel = &factor->panels.items[k];
        if (panel->width >= least_lapack_width) {
            PS_TRY(ps_lapack_reserve());
            if (factorize_by_lapack(factor, panel, least_pivots))
                continue;
        }
        FOR_PANEL(panel, factorize_panel, factor, panel, least_pivots)
    }
    return PS_OK;
}

/* A narrow panel's unknowns are worked on in `local`, which the compiler keeps in registers. */
PS_INLINE void substitute_forward(uint32_t width, bool is_regular, const PsCholesky *factor,
                                  const PsPanel *panel, double *vector)
{
    const double *square = &factor->values.items[panel->values], *lower = &square[width * width];
    const uint32_t *rows = is_regular ? &panel->next : &factor->rows.items[panel->rows];
    double local[NARROW], *place = &vector[panel->first], *own = width <= NARROW ? local : place;
    PS_UNROLLED
    for (uint32_t i = 0; i < width; i++)
        place[i] = own[i] = i ? place[i] - dot(width, i, &square[i * width], own) : place[i];
    for (size_t i = 0, height = is_regular ? width : panel->height; i < height; i++)
        vector[index_of(is_regular, rows, i)] -= dot(width, width, &lower[i * width], own);
}

PS_INLINE void substitute_back(uint32_t width, bool is_regular, const PsCholesky *factor,
                               const PsPanel *panel, double *vector)
{
    const double *square = &factor->values.items[panel->values], *lower = &square[width * width];
    const double *inverse_pivots = &factor->inverse_pivots.items[panel->first];
    const uint32_t *rows = is_regular ? &panel->next : &factor->rows.items[panel->rows];
    double local[NARROW], *place = &vector[panel->first], *own = width <= NARROW ? local : place;
    PS_UNROLLED
    for (uint32_t k = 0; k < width; k++)
        own[k] = place[k] * inverse_pivots[k];
    for (size_t i = is_regular ? width : panel->height; i-- > 0;)
        subtract(width, width, vector[index_of(is_regular, rows, i)], &lower[i * width], own);
    PS_UNROLLED
    for (uint32_t done = 0; done < width; done++) {
        uint32_t i = width - 1 - done;
        subtract(width, i, place[i] = own[i], &square[i * width], own);
    }
}

static void solve(const PsCholesky *factor, double *vector)
{
    const PsPanel *panels = factor->panels.items;
    for (size_t k = 0; k < factor->panels.count; k++)
        FOR_PANEL(&panels[k], substitute_forward, factor, &panels[k], vector)
    for (size_t k = factor->panels.count; k-- > 0;)
        FOR_PANEL(&panels[k], substitute_back, factor, &panels[k], vector)
}

const PsCholeskyKernels PS_KERNEL(ps_cholesky_kernels) = {factorize, solve};
