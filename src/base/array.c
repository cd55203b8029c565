#include "base/array.h"

#include <string.h>

enum { CACHE_LINE = 64, SMALLEST_CAPACITY = 4 };

PsStatus ps_array_grow(void *items_address, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t grown = *capacity + *capacity / 2 + SMALLEST_CAPACITY;
    if (grown < wanted)
        grown = wanted;
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = reallocarray(items, grown, item_size);
    if (!items)
        return PS_NO_MEMORY;
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return PS_OK;
}

PsStatus ps_array_set_count(void *items_address, size_t *count, size_t *capacity, size_t wanted,
                            size_t item_size)
{
    if (wanted > *capacity)
        PS_TRY(ps_array_grow(items_address, capacity, wanted, item_size));
    if (wanted > *count) {
        char *items;
        memcpy(&items, items_address, sizeof items);
        memset(items + *count * item_size, 0, (wanted - *count) * item_size);
    }
    *count = wanted;
    return PS_OK;
}

PsStatus ps_scratch_reserve(PsScratch *scratch, size_t size)
{
    if (size <= scratch->size && scratch->memory)
        return PS_OK;
    ps_scratch_free(scratch);
    size_t grown = (size + size / 4 + CACHE_LINE) / CACHE_LINE * CACHE_LINE;
    scratch->memory = aligned_alloc(CACHE_LINE, grown);
    if (!scratch->memory)
        return PS_NO_MEMORY;
    scratch->size = grown;
    return PS_OK;
}

void ps_scratch_free(PsScratch *scratch)
{
    free(scratch->memory);
    *scratch = (PsScratch){0};
}
