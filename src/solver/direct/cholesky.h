/* A sparse symmetric positive definite matrix of dense blocks, and its factors L D L^T.
 *
 * This is the supernodal sparse Cholesky factorisation, in approximate minimum degree (AMD)
 * order. */
#ifndef PS_SOLVER_DIRECT_CHOLESKY_H
#define PS_SOLVER_DIRECT_CHOLESKY_H

#include "base/array.h"
#include "solver/settings.h"

/* Which blocks are not zero. Block b has sizes[b] rows, at least one, and is coupled to the blocks
 * neighbours[starts[b]] to neighbours[starts[b + 1] - 1]. Each coupling is listed both ways. */
typedef struct PsBlockGraph {
    uint32_t block_count;
    const uint32_t *sizes;
    const int *starts, *neighbours;
    PsIndexArray simplicial; /* some blocks whose neighbours are all coupled to each other */
} PsBlockGraph;

/* Neighbouring columns of L that share one pattern. Their entries are stored row by row: first the
 * square on the diagonal, of which only the lower triangle counts, then the `height` rows below. */
typedef struct PsPanel {
    uint32_t first, width, height;
    uint32_t update_count;
    uint32_t next; /* if the lower rows are as many as the columns, follow each other and lie in one
                    * later panel, as in a chain: the first of them. Otherwise 0. */
    size_t values, rows, updates; /* where its part of each array of the factor starts */
} PsPanel;

/* A run of a panel's lower rows, whose numbers are all columns of one later panel. */
typedef struct PsPanelUpdate {
    uint32_t target;
    uint32_t begin, end;
    size_t places; /* where the target keeps each of the rows from `begin` to the last */
} PsPanelUpdate;

typedef struct PsCholesky PsCholesky;

typedef struct PsCholeskyKernels {
    PsStatus (*factorize)(PsCholesky *factor, const double *least_pivots, PsBackend backend);
    void (*solve)(const PsCholesky *factor, double *vector);
} PsCholeskyKernels;

extern const PsCholeskyKernels ps_cholesky_kernels_baseline, ps_cholesky_kernels_avx2;

/* Rows are numbered in the order of elimination. A zeroed factor is empty. */
struct PsCholesky {
    const PsCholeskyKernels *kernels; /* once it has been analysed */
    uint32_t row_count;
    PsIndexArray first_rows; /* by block */
    PsIndexArray owners;     /* by row: the panel that holds its column */
    PS_ARRAY(PsPanel) panels;
    PS_ARRAY(PsPanelUpdate) updates;
    PsIndexArray rows, places;
    PsDoubleArray values;
    PsDoubleArray inverse_pivots;
    PsDoubleArray work;
};

/* Entry (i, j) of a block is values[offset + i * stride + j]. */
typedef struct PsBlockPlace {
    size_t offset;
    uint32_t stride;
} PsBlockPlace;

/* Chooses an order that keeps L sparse, and lays L out. The cost is paid once per pattern. */
PsStatus ps_cholesky_analyze(PsCholesky *factor, const PsBlockGraph *graph);

/* For two coupled blocks, or twice the same. The row block must not be eliminated first. */
PsBlockPlace ps_cholesky_place(const PsCholesky *factor, uint32_t row_block, uint32_t column_block);

/* Replaces the matrix in `values` by its factors. A pivot that rounding takes below its entry in
 * `least_pivots` is raised to that. */
static inline PsStatus ps_cholesky_factorize(PsCholesky *factor, const double *least_pivots,
                                             PsBackend backend)
{
    return factor->row_count > 0 ? factor->kernels->factorize(factor, least_pivots, backend)
                                 : PS_OK;
}

/* Replaces a right side by the solution. */
static inline void ps_cholesky_solve(const PsCholesky *factor, double *vector)
{
    if (factor->row_count > 0)
        factor->kernels->solve(factor, vector);
}

void ps_cholesky_free(PsCholesky *factor);

#endif
