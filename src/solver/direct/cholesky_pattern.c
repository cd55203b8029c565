/* The symbolic half of the factorisation: the order of elimination and the layout of L. */
#include <string.h>
#include <suitesparse/amd.h>

#include "base/order.h"
#include "math/simd.h"
#include "solver/direct/cholesky.h"

enum { LONGEST_INSERTION_SORT = 32 };

/* An update, as its target sees it. Updates are counted from 1 here. */
typedef struct Arrival {
    size_t rows; /* where they start among the factor's */
    uint32_t row_count;
    uint32_t earlier; /* the last before it with the same target, or 0 */
} Arrival;

/* Blocks are numbered by rank here: their place in the order of elimination. */
typedef struct Elimination {
    const PsBlockGraph *graph;
    PS_ARRAY(int) blocks; /* by rank, then working room */
    PS_ARRAY(int) rest;   /* working room */
    PsIndexArray ranks;   /* by block */
    PsIndexArray first_children, siblings, marks;
    PS_ARRAY(size_t) starts; /* of each column's part of `below` */
    PsIndexArray below;      /* the blocks of L under the diagonal, rising in each column */
    PS_ARRAY(Arrival) arrivals;
    PsIndexArray last_arrivals; /* by panel */
} Elimination;

/* Gives the next rank to a block whose elimination fills nothing in. */
static void take(int block, int *degrees, int *blocks, uint32_t *count)
{
    blocks[(*count)++] = block;
    degrees[block] = 0;
}

/* Simplicial blocks can go first without filling anything in, and so can any with one neighbour
 * left, or none. Taking those in turn works inward from all the ends of a tree at once, so the
 * processor can overlap neighbouring panels, of which in a chain each would otherwise wait for the
 * last. Gives their count, and leaves a degree above 1 to the others. */
static uint32_t order_without_fill(const PsBlockGraph *graph, int *degrees, int *blocks)
{
    uint32_t count = 0;
    for (uint32_t block = 0; block < graph->block_count; block++)
        degrees[block] = graph->starts[block + 1] - graph->starts[block];
    for (int block = 0; block < (int)graph->block_count; block++)
        if (degrees[block] <= 1)
            take(block, degrees, blocks, &count);
    for (size_t k = 0; k < graph->simplicial.count; k++)
        if (degrees[graph->simplicial.items[k]] > 1)
            take((int)graph->simplicial.items[k], degrees, blocks, &count);
    for (uint32_t rank = 0; rank < count; rank++)
        for (int k = graph->starts[blocks[rank]]; k < graph->starts[blocks[rank] + 1]; k++)
            if (--degrees[graph->neighbours[k]] == 1)
                take(graph->neighbours[k], degrees, blocks, &count);
    return count;
}

/* Lists the blocks with a degree above 1 in `order`, as AMD orders the graph of those alone. */
static PsStatus order_the_rest(Elimination *elimination, int *degrees, int *order)
{
    const PsBlockGraph *graph = elimination->graph;
    size_t all = graph->block_count;
    PS_TRY(ps_array_reserve(&elimination->rest, 2 * all + 1 + (size_t)graph->starts[all]));
    int *members = elimination->rest.items, *starts = &members[all], *neighbours = &starts[all + 1];
    int *numbers = degrees, count = 0, end = 0;
    for (int block = 0; block < (int)all; block++) {
        numbers[block] = degrees[block] > 1 ? count : -1;
        if (numbers[block] >= 0)
            members[count++] = block;
    }
    for (int i = 0; i < count; i++) {
        starts[i] = end;
        for (int k = graph->starts[members[i]]; k < graph->starts[members[i] + 1]; k++)
            if (numbers[graph->neighbours[k]] >= 0)
                neighbours[end++] = numbers[graph->neighbours[k]];
    }
    starts[count] = end;
    if (amd_order(count, starts, neighbours, order, NULL, NULL) < 0)
        return PS_NO_MEMORY;
    for (int i = 0; i < count; i++)
        order[i] = members[order[i]];
    return PS_OK;
}

static PsStatus choose_order(Elimination *elimination)
{
    uint32_t count = elimination->graph->block_count;
    if (count == 0)
        return PS_OK;
    PS_TRY(ps_array_reset(&elimination->blocks, 2 * (size_t)count));
    PS_TRY(ps_array_reset(&elimination->ranks, count));
    int *blocks = elimination->blocks.items, *degrees = &blocks[count];
    uint32_t ordered = order_without_fill(elimination->graph, degrees, blocks);
    if (ordered < count)
        PS_TRY(order_the_rest(elimination, degrees, &blocks[ordered]));
    for (uint32_t rank = 0; rank < count; rank++)
        elimination->ranks.items[blocks[rank]] = rank;
    return PS_OK;
}

/* Most columns are a few blocks long, and nearly in order. */
static void sort_column(uint32_t *rows, size_t count)
{
    if (count > LONGEST_INSERTION_SORT) {
        qsort(rows, count, sizeof *rows, ps_compare_indices);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        uint32_t row = rows[i];
        size_t at = i;
        for (; at > 0 && rows[at - 1] > row; at--)
            rows[at] = rows[at - 1];
        rows[at] = row;
    }
}

/* Puts a row at the end of a column, and gives 1 if it belongs there and is new. */
static size_t add_below(uint32_t *marks, uint32_t column, uint32_t row, uint32_t *end)
{
    size_t is_new = (row > column) & (marks[row] != column + 1);
    marks[row] = column + 1;
    *end = row;
    return is_new;
}

/* A column of L holds the matrix's own blocks and those of its children in the elimination tree. */
static PsStatus fill_column(Elimination *elimination, uint32_t column)
{
    const PsBlockGraph *graph = elimination->graph;
    size_t *starts = elimination->starts.items, count = 0;
    PS_TRY(ps_array_reserve(&elimination->below, starts[column] + graph->block_count));
    uint32_t *below = elimination->below.items, *rows = &below[starts[column]];
    uint32_t *marks = elimination->marks.items;
    for (uint32_t child = elimination->first_children.items[column]; child != PS_NONE;
         child = elimination->siblings.items[child])
        for (size_t k = starts[child] + 1; k < starts[child + 1]; k++)
            count += add_below(marks, column, below[k], &rows[count]);
    int block = elimination->blocks.items[column];
    for (int k = graph->starts[block]; k < graph->starts[block + 1]; k++)
        count +=
            add_below(marks, column, elimination->ranks.items[graph->neighbours[k]], &rows[count]);
    elimination->below.count = starts[column + 1] = starts[column] + count;
    if (count == 0)
        return PS_OK;
    sort_column(rows, count);
    elimination->siblings.items[column] = elimination->first_children.items[rows[0]];
    elimination->first_children.items[rows[0]] = column;
    return PS_OK;
}

static PsStatus fill_columns(Elimination *elimination)
{
    uint32_t count = elimination->graph->block_count;
    PS_TRY(ps_array_reset(&elimination->first_children, count));
    PS_TRY(ps_array_reset(&elimination->siblings, count));
    PS_TRY(ps_array_reset(&elimination->marks, count));
    PS_TRY(ps_array_reset(&elimination->starts, count + 1));
    for (uint32_t column = 0; column < count; column++)
        elimination->first_children.items[column] = PS_NONE;
    for (uint32_t column = 0; column < count; column++)
        PS_TRY(fill_column(elimination, column));
    return PS_OK;
}

static bool shares_pattern_with_next(const Elimination *elimination, uint32_t column)
{
    const size_t *starts = &elimination->starts.items[column];
    return starts[1] > starts[0] && elimination->below.items[starts[0]] == column + 1 &&
           starts[1] - starts[0] == starts[2] - starts[1] + 1;
}

static PsStatus number_rows(PsCholesky *factor, const Elimination *elimination)
{
    const PsBlockGraph *graph = elimination->graph;
    PS_TRY(ps_array_reset(&factor->first_rows, graph->block_count));
    factor->row_count = 0;
    for (uint32_t rank = 0; rank < graph->block_count; rank++) {
        int block = elimination->blocks.items[rank];
        factor->first_rows.items[block] = factor->row_count;
        factor->row_count += graph->sizes[block];
    }
    PS_TRY(ps_array_reset(&factor->inverse_pivots, factor->row_count));
    return ps_array_reset(&factor->owners, factor->row_count);
}

/* Adds the panel that runs from row `first` to the end of the block column `last`. */
static PsStatus add_panel(PsCholesky *factor, const Elimination *elimination, uint32_t first,
                          uint32_t last)
{
    const uint32_t *sizes = elimination->graph->sizes;
    int last_block = elimination->blocks.items[last];
    PsPanel panel = {.first = first, .values = factor->values.count, .rows = factor->rows.count};
    panel.width = factor->first_rows.items[last_block] + sizes[last_block] - first;
    PS_TRY(ps_array_reserve(&factor->rows, panel.rows + factor->row_count));
    uint32_t *rows = &factor->rows.items[panel.rows];
    for (size_t k = elimination->starts.items[last]; k < elimination->starts.items[last + 1]; k++) {
        int block = elimination->blocks.items[elimination->below.items[k]];
        for (uint32_t row = factor->first_rows.items[block], end = row + sizes[block]; row < end;)
            rows[panel.height++] = row++;
    }
    factor->rows.count += panel.height;
    for (uint32_t i = 0; i < panel.width; i++)
        factor->owners.items[first + i] = (uint32_t)factor->panels.count;
    size_t size = (size_t)panel.width * (panel.width + panel.height);
    PS_TRY(ps_array_reserve(&factor->values, panel.values + size));
    factor->values.count += size;
    PS_TRY(ps_array_reserve(&factor->work, size + (size_t)panel.height * panel.height));
    return ps_array_push(&factor->panels, panel);
}

static PsStatus add_update(PsCholesky *factor, Elimination *elimination, const PsPanel *panel,
                           PsPanelUpdate update)
{
    uint32_t *last = &elimination->last_arrivals.items[update.target];
    PS_TRY(ps_array_push(&elimination->arrivals, (Arrival){panel->rows + update.begin,
                                                           panel->height - update.begin, *last}));
    *last = (uint32_t)elimination->arrivals.count;
    factor->places.count += panel->height - update.begin;
    return ps_array_push(&factor->updates, update);
}

static PsStatus plan_updates(PsCholesky *factor, Elimination *elimination, PsPanel *panel)
{
    const uint32_t *rows = &factor->rows.items[panel->rows];
    panel->updates = factor->updates.count;
    for (uint32_t begin = 0, end; begin < panel->height; begin = end) {
        uint32_t target = factor->owners.items[rows[begin]];
        for (end = begin; end < panel->height && factor->owners.items[rows[end]] == target;)
            end++;
        PS_TRY(add_update(factor, elimination, panel,
                          (PsPanelUpdate){target, begin, end, factor->places.count}));
        panel->update_count++;
    }
    if (panel->update_count == 1 && panel->height == panel->width &&
        rows[panel->height - 1] - rows[0] == panel->height - 1)
        panel->next = rows[0];
    return PS_OK;
}

/* Tells each update that reaches a panel where that keeps its rows. `by_row` is working room. */
static void find_places(PsCholesky *factor, const Elimination *elimination, size_t target,
                        uint32_t *restrict by_row)
{
    const PsPanel *panel = &factor->panels.items[target];
    const uint32_t *rows = factor->rows.items;
    uint32_t number = elimination->last_arrivals.items[target];
    if (number == 0)
        return;
    for (uint32_t k = 0; k < panel->width; k++)
        by_row[panel->first + k] = k;
    for (uint32_t k = 0; k < panel->height; k++)
        by_row[rows[panel->rows + k]] = panel->width + k;
    while (number > 0) {
        Arrival arrival = elimination->arrivals.items[number - 1];
        uint32_t *places = &factor->places.items[factor->updates.items[number - 1].places];
        for (uint32_t i = 0; i < arrival.row_count; i++)
            places[i] = by_row[rows[arrival.rows + i]];
        number = arrival.earlier;
    }
}

static PsStatus plan_all_updates(PsCholesky *factor, Elimination *elimination)
{
    PS_TRY(ps_array_reset(&elimination->last_arrivals, factor->panels.count));
    PS_TRY(ps_array_reserve(&elimination->arrivals, 2 * factor->panels.count));
    for (size_t k = 0; k < factor->panels.count; k++)
        PS_TRY(plan_updates(factor, elimination, &factor->panels.items[k]));
    PS_TRY(ps_array_reserve(&factor->places, factor->places.count));
    PS_TRY(ps_array_reserve(&elimination->marks, factor->row_count));
    for (size_t k = 0; k < factor->panels.count; k++)
        find_places(factor, elimination, k, elimination->marks.items);
    return PS_OK;
}

static PsStatus lay_out(PsCholesky *factor, Elimination *elimination)
{
    PS_TRY(choose_order(elimination));
    PS_TRY(fill_columns(elimination));
    PS_TRY(number_rows(factor, elimination));
    factor->panels.count = factor->updates.count = 0;
    factor->rows.count = factor->places.count = factor->values.count = 0;
    PS_TRY(ps_array_reserve(&factor->rows, 1)); /* an empty panel still points into them */
    uint32_t first = 0;
    for (uint32_t column = 0; column < elimination->graph->block_count; column++) {
        if (shares_pattern_with_next(elimination, column))
            continue;
        PS_TRY(add_panel(factor, elimination, first, column));
        first += factor->panels.items[factor->panels.count - 1].width;
    }
    return plan_all_updates(factor, elimination);
}

PsStatus ps_cholesky_analyze(PsCholesky *factor, const PsBlockGraph *graph)
{
    if (!factor->kernels)
        factor->kernels = PS_CHOOSE_KERNEL(ps_cholesky_kernels);
    Elimination elimination = {.graph = graph};
    PsStatus status = lay_out(factor, &elimination);
    ps_array_free(&elimination.blocks);
    ps_array_free(&elimination.rest);
    ps_array_free(&elimination.ranks);
    ps_array_free(&elimination.first_children);
    ps_array_free(&elimination.siblings);
    ps_array_free(&elimination.marks);
    ps_array_free(&elimination.starts);
    ps_array_free(&elimination.below);
    ps_array_free(&elimination.arrivals);
    ps_array_free(&elimination.last_arrivals);
    return status;
}

PsBlockPlace ps_cholesky_place(const PsCholesky *factor, uint32_t row_block, uint32_t column_block)
{
    uint32_t column = factor->first_rows.items[column_block];
    const PsPanel *panel = &factor->panels.items[factor->owners.items[column]];
    const uint32_t *lower = &factor->rows.items[panel->rows];
    uint32_t row = factor->first_rows.items[row_block], place = row - panel->first;
    if (place >= panel->width) {
        uint32_t at = 0; /* a binary search without branches */
        for (uint32_t left = panel->height; left > 1; left -= left / 2)
            at += lower[at + left / 2] <= row ? left / 2 : 0;
        place = panel->width + at;
    }
    return (PsBlockPlace){panel->values + (size_t)place * panel->width + (column - panel->first),
                          panel->width};
}

void ps_cholesky_free(PsCholesky *factor)
{
    ps_array_free(&factor->first_rows);
    ps_array_free(&factor->owners);
    ps_array_free(&factor->panels);
    ps_array_free(&factor->updates);
    ps_array_free(&factor->rows);
    ps_array_free(&factor->places);
    ps_array_free(&factor->values);
    ps_array_free(&factor->inverse_pivots);
    ps_array_free(&factor->work);
}
