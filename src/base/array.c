#include "base/array.h"

#include <string.h>

#include "base/platform.h"

enum { SMALLEST_CAPACITY = 4 };

void *ps_allocate_aligned(size_t *size)
{
    size_t alignment = *size >= PS_HUGE_PAGE / 2 ? PS_HUGE_PAGE : PS_CACHE_LINE;
    if (*size > SIZE_MAX - alignment)
        return NULL;
    /* The last of many huge pages would be resident however little of it is used. */
    size_t whole_pages = *size / PS_HUGE_PAGE;
    *size = *size ? (*size + alignment - 1) / alignment * alignment : alignment;
    void *memory = aligned_alloc(alignment, *size);
    if (memory && alignment == PS_HUGE_PAGE)
        ps_advise_huge_pages(memory, whole_pages >= 2 ? whole_pages * PS_HUGE_PAGE : *size);
    return memory;
}

static void *move_aligned(void *items, size_t old_size, size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size))
        return NULL;
    void *moved = ps_allocate_aligned(&size);
    if (moved && items) {
        memcpy(moved, items, old_size);
        free(items);
    }
    return moved;
}

PsStatus ps_array_grow(void *items_address, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t grown = *capacity + *capacity / 2 + SMALLEST_CAPACITY;
    if (grown < wanted)
        grown = wanted;
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = item_size % PS_CACHE_LINE == 0
                ? move_aligned(items, *capacity * item_size, grown, item_size)
                : reallocarray(items, grown, item_size);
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
    size_t grown = size + size / 4;
    scratch->memory = ps_allocate_aligned(&grown);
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
