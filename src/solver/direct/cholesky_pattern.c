/* The symbolic half of the factorisation: the order of elimination and the layout of L. */
#include <string.h>
#include <suitesparse/amd.h>

#include "base/order.h"
#include "solver/direct/cholesky.h"

/* Blocks are numbered by rank here: their place in the order of elimination. */
typedef struct Elimination {
    const PsBlockGraph *graph;
    PS_ARRAY(int) blocks; /* by rank, then working room */
    PsIndexArray ranks;   /* by block */
    PsIndexArray first_children, siblings, marks;
    PS_ARRAY(size_t) starts; /* of each column's part of `below` */
    PsIndexArray below;      /* the blocks of L under the diagonal, rising in each column */
} Elimination;

/* A block with one neighbour left, or none, can go next without filling anything in. Taking such
 * blocks in turn works inward from all the ends of a tree at once, so the processor can overlap
 * neighbouring panels, of which in a chain each would otherwise wait for the last. Gives their
 * count, and leaves a degree above 1 to the others. */
static uint32_t order_ends(const PsBlockGraph *graph, int *degrees, int *blocks)
{
    uint32_t count = 0;
    for (int block = 0; block < (int)graph->block_count; block++) {
        degrees[block] = graph->starts[block + 1] - graph->starts[block];
        if (degrees[block] <= 1)
            blocks[count++] = block;
    }
    for (uint32_t rank = 0; rank < count; rank++)
        for (int k = graph->starts[blocks[rank]]; k < graph->starts[blocks[rank] + 1]; k++)
            if (--degrees[graph->neighbours[k]] == 1)
                blocks[count++] = graph->neighbours[k];
    return count;
}

static PsStatus choose_order(Elimination *elimination)
{
    const PsBlockGraph *graph = elimination->graph;
    uint32_t count = graph->block_count;
    if (count == 0)
        return PS_OK;
    PS_TRY(ps_array_reset(&elimination->blocks, 3 * (size_t)count));
    PS_TRY(ps_array_reset(&elimination->ranks, count));
    int *blocks = elimination->blocks.items, *degrees = &blocks[count], *rest = &degrees[count];
    uint32_t ordered = order_ends(graph, degrees, blocks);
    if (ordered < count &&
        amd_order((int)count, graph->starts, graph->neighbours, rest, NULL, NULL) < 0)
        return PS_NO_MEMORY;
    for (uint32_t k = 0; ordered < count; k++)
        if (degrees[rest[k]] > 1)
            blocks[ordered++] = rest[k];
    for (uint32_t rank = 0; rank < count; rank++)
        elimination->ranks.items[blocks[rank]] = rank;
    return PS_OK;
}

static PsStatus add_below(Elimination *elimination, uint32_t column, uint32_t row)
{
    if (row <= column || elimination->marks.items[row] == column + 1)
        return PS_OK;
    elimination->marks.items[row] = column + 1;
    return ps_array_push(&elimination->below, row);
}

/* A column of L holds the matrix's own blocks and those of its children in the elimination tree. */
static PsStatus fill_column(Elimination *elimination, uint32_t column)
{
    const PsBlockGraph *graph = elimination->graph;
    size_t *starts = elimination->starts.items;
    int block = elimination->blocks.items[column];
    for (int k = graph->starts[block]; k < graph->starts[block + 1]; k++)
        PS_TRY(add_below(elimination, column, elimination->ranks.items[graph->neighbours[k]]));
    for (uint32_t child = elimination->first_children.items[column]; child != PS_NONE;
         child = elimination->siblings.items[child])
        for (size_t k = starts[child]; k < starts[child + 1]; k++)
            PS_TRY(add_below(elimination, column, elimination->below.items[k]));
    starts[column + 1] = elimination->below.count;
    size_t count = starts[column + 1] - starts[column];
    if (count == 0)
        return PS_OK;
    uint32_t *rows = &elimination->below.items[starts[column]];
    if (count > 1)
        qsort(rows, count, sizeof *rows, ps_compare_indices);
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
    for (size_t k = elimination->starts.items[last]; k < elimination->starts.items[last + 1]; k++) {
        int block = elimination->blocks.items[elimination->below.items[k]];
        for (uint32_t i = 0; i < sizes[block]; i++)
            PS_TRY(ps_array_push(&factor->rows, factor->first_rows.items[block] + i));
    }
    panel.height = (uint32_t)(factor->rows.count - panel.rows);
    for (uint32_t i = 0; i < panel.width; i++)
        factor->owners.items[first + i] = (uint32_t)factor->panels.count;
    size_t size = (size_t)panel.width * (panel.width + panel.height);
    PS_TRY(ps_array_resize(&factor->values, panel.values + size));
    PS_TRY(ps_array_reserve(&factor->work, size + (size_t)panel.height * panel.height));
    return ps_array_push(&factor->panels, panel);
}

/* Where a panel keeps a row, looking no earlier than the place `from`. */
static uint32_t find_place(const PsCholesky *factor, const PsPanel *panel, uint32_t row,
                           uint32_t from)
{
    if (row < panel->first + panel->width)
        return row - panel->first;
    uint32_t k = from > panel->width ? from - panel->width : 0;
    while (factor->rows.items[panel->rows + k] != row)
        k++;
    return panel->width + k;
}

static PsStatus plan_updates(PsCholesky *factor, PsPanel *panel)
{
    panel->updates = factor->updates.count;
    for (uint32_t begin = 0, end; begin < panel->height; begin = end) {
        const uint32_t *rows = &factor->rows.items[panel->rows];
        uint32_t target = factor->owners.items[rows[begin]];
        for (end = begin; end < panel->height && factor->owners.items[rows[end]] == target;)
            end++;
        PS_TRY(ps_array_push(&factor->updates,
                             (PsPanelUpdate){target, begin, end, factor->places.count}));
        for (uint32_t i = begin, place = 0; i < panel->height; i++) {
            place = find_place(factor, &factor->panels.items[target], rows[i], place);
            PS_TRY(ps_array_push(&factor->places, place));
        }
        panel->update_count++;
    }
    const uint32_t *rows = &factor->rows.items[panel->rows];
    if (panel->update_count == 1 && panel->height == panel->width &&
        rows[panel->height - 1] - rows[0] == panel->height - 1)
        panel->next = rows[0];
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
    for (size_t k = 0; k < factor->panels.count; k++)
        PS_TRY(plan_updates(factor, &factor->panels.items[k]));
    return PS_OK;
}

PsStatus ps_cholesky_analyze(PsCholesky *factor, const PsBlockGraph *graph)
{
    Elimination elimination = {.graph = graph};
    PsStatus status = lay_out(factor, &elimination);
    ps_array_free(&elimination.blocks);
    ps_array_free(&elimination.ranks);
    ps_array_free(&elimination.first_children);
    ps_array_free(&elimination.siblings);
    ps_array_free(&elimination.marks);
    ps_array_free(&elimination.starts);
    ps_array_free(&elimination.below);
    return status;
}

PsBlockPlace ps_cholesky_place(const PsCholesky *factor, uint32_t row_block, uint32_t column_block)
{
    uint32_t column = factor->first_rows.items[column_block];
    const PsPanel *panel = &factor->panels.items[factor->owners.items[column]];
    size_t place = find_place(factor, panel, factor->first_rows.items[row_block], 0);
    return (PsBlockPlace){panel->values + place * panel->width + (column - panel->first),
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
