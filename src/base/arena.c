#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

enum { FIRST_BLOCK = 4096 };

typedef struct PsArenaBlock {
    struct PsArenaBlock *older;
    size_t used, size;
    alignas(max_align_t) char bytes[];
} PsArenaBlock;

/* Blocks double until one fills a huge page. */
static const size_t LARGEST_BLOCK = PS_HUGE_PAGE - sizeof(PsArenaBlock);

static PsArenaBlock *allocate_block(size_t size)
{
    size_t whole = sizeof(PsArenaBlock) + size;
    if (size != LARGEST_BLOCK)
        return calloc(1, whole);
    void *block = ps_allocate_aligned(&whole);
    return block ? memset(block, 0, whole) : NULL;
}

static PsArenaBlock *add_block(PsArena *arena, size_t wanted)
{
    size_t size = arena->newest ? 2 * arena->newest->size : FIRST_BLOCK;
    if (size > LARGEST_BLOCK)
        size = LARGEST_BLOCK;
    if (size < wanted)
        size = wanted;
    PsArenaBlock *block = allocate_block(size);
    if (!block)
        return NULL;
    block->older = arena->newest;
    block->size = size;
    arena->newest = block;
    return block;
}

void *ps_arena_allocate(PsArena *arena, size_t count, size_t item_size)
{
    if (item_size != 0 && count > SIZE_MAX / 4 / item_size)
        return NULL;
    size_t alignment = alignof(max_align_t);
    size_t size = (count * item_size + alignment - 1) / alignment * alignment;
    PsArenaBlock *block = arena->newest;
    if (!block || block->size - block->used < size)
        block = add_block(arena, size);
    if (!block)
        return NULL;
    block->used += size;
    return block->bytes + block->used - size;
}

char *ps_arena_copy_text(PsArena *arena, const char *text, size_t length)
{
    char *copy = ps_arena_allocate(arena, length + 1, 1);
    if (copy && length > 0)
        memcpy(copy, text, length);
    return copy;
}

void ps_arena_free(PsArena *arena)
{
    while (arena->newest) {
        PsArenaBlock *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
}
