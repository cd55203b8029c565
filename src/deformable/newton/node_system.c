#include "deformable/newton/node_system.h"

#include <string.h>

void ps_node_system_free(PsNodeSystem *system)
{
    ps_array_free(&system->couplings);
    ps_array_free(&system->laid_couplings);
    ps_array_free(&system->slots);
    ps_cholesky_free(&system->factor);
    ps_array_free(&system->vector);
    ps_array_free(&system->least_pivots);
}

void ps_node_system_begin(PsNodeSystem *system, uint32_t node_count)
{
    if (node_count != system->node_count)
        system->slots.count = 0;
    system->node_count = node_count;
    system->couplings.count = 0;
}

PsStatus ps_node_system_couple(PsNodeSystem *system, uint32_t row, uint32_t column)
{
    PS_TRY(ps_array_push(&system->couplings, row));
    return ps_array_push(&system->couplings, column);
}

/* Lists each node's neighbours once. `cursors` is working memory, by node. */
static void list_neighbours(const PsNodeSystem *system, int *starts, int *neighbours, int *cursors)
{
    const uint32_t *pairs = system->couplings.items;
    for (size_t i = 0; i < system->couplings.count; i++)
        starts[pairs[i] + 1]++;
    for (uint32_t node = 0; node < system->node_count; node++) {
        starts[node + 1] += starts[node];
        cursors[node] = starts[node];
    }
    for (size_t i = 0; i < system->couplings.count; i++)
        neighbours[cursors[pairs[i]]++] = (int)pairs[i ^ 1];
    int *listed_for = memset(cursors, -1, system->node_count * sizeof *cursors), kept = 0;
    for (int node = 0, i = 0; node < (int)system->node_count; node++) {
        for (; i < starts[node + 1]; i++) {
            if (listed_for[neighbours[i]] == node)
                continue;
            listed_for[neighbours[i]] = node;
            neighbours[kept++] = neighbours[i];
        }
        starts[node + 1] = kept;
    }
}

static PsStatus analyze(PsNodeSystem *system)
{
    size_t count = system->node_count;
    int *starts = calloc(2 * count + 1 + system->couplings.count, sizeof *starts);
    if (!starts)
        return PS_NO_MEMORY;
    int *cursors = starts + count + 1, *neighbours = cursors + count;
    list_neighbours(system, starts, neighbours, cursors);
    uint32_t *sizes = (uint32_t *)cursors;
    for (size_t i = 0; i < count; i++)
        sizes[i] = 3;
    PsStatus status = ps_cholesky_analyze(
        &system->factor, &(PsBlockGraph){system->node_count, sizes, starts, neighbours, {0}});
    free(starts);
    return status;
}

/* Only the lower triangle is stored, so a block above the diagonal is written transposed. */
static PsNodeSlot slot_of(const PsCholesky *factor, uint32_t row, uint32_t column)
{
    bool is_lower = factor->first_rows.items[row] >= factor->first_rows.items[column];
    PsBlockPlace place =
        ps_cholesky_place(factor, is_lower ? row : column, is_lower ? column : row);
    return (PsNodeSlot){place.offset, is_lower ? place.stride : 1, is_lower ? 1 : place.stride};
}

PsStatus ps_node_system_finish(PsNodeSystem *system)
{
    const PsIndexArray *pairs = &system->couplings;
    size_t size = pairs->count * sizeof *pairs->items;
    if (system->slots.count > 0 && pairs->count == system->laid_couplings.count &&
        (size == 0 || memcmp(pairs->items, system->laid_couplings.items, size) == 0))
        return PS_OK;
    system->slots.count = 0;
    PS_TRY(analyze(system));
    PS_TRY(ps_array_resize(&system->vector, 3 * (size_t)system->node_count));
    PS_TRY(ps_array_resize(&system->least_pivots, 3 * (size_t)system->node_count));
    PS_TRY(ps_array_resize(&system->laid_couplings, pairs->count));
    PS_TRY(ps_array_resize(&system->slots, ps_node_system_next_slot(system)));
    for (uint32_t node = 0; node < system->node_count; node++)
        system->slots.items[node] = slot_of(&system->factor, node, node);
    for (size_t i = 0; i < pairs->count; i += 2)
        system->slots.items[system->node_count + i / 2] =
            slot_of(&system->factor, pairs->items[i], pairs->items[i + 1]);
    if (size > 0)
        memcpy(system->laid_couplings.items, pairs->items, size);
    return PS_OK;
}

void ps_node_system_clear(PsNodeSystem *system)
{
    memset(system->factor.values.items, 0, system->factor.values.count * sizeof(double));
    memset(system->vector.items, 0, system->vector.count * sizeof(double));
}

PsStatus ps_node_system_solve(PsNodeSystem *system, PsBackend backend)
{
    PS_TRY(ps_cholesky_factorize(&system->factor, system->least_pivots.items, backend));
    ps_cholesky_solve(&system->factor, system->vector.items);
    return PS_OK;
}
