/* Memory that is handed out in pieces and freed all at once. A zeroed arena is empty. */
#ifndef PS_BASE_ARENA_H
#define PS_BASE_ARENA_H

#include <stddef.h>

typedef struct PsArena {
    struct PsArenaBlock *newest;
} PsArena;

/* Zeroed room for `count` items, or null when memory runs out. */
void *ps_arena_allocate(PsArena *arena, size_t count, size_t item_size);

/* A terminated copy of `length` bytes, or null when memory runs out. */
char *ps_arena_copy_text(PsArena *arena, const char *text, size_t length);

void ps_arena_free(PsArena *arena);

#endif
