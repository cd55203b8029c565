/* Bodies gathered into groups, as a forest with one tree for each. */
#ifndef PS_BASE_GROUPS_H
#define PS_BASE_GROUPS_H

#include "base/array.h"

static inline PsStatus ps_groups_reset(PsIndexArray *parents, size_t count)
{
    PS_TRY(ps_array_resize(parents, count));
    for (uint32_t i = 0; i < count; i++)
        parents->items[i] = i;
    return PS_OK;
}

/* The member that stands for the group: the lowest, if ps_groups_join made it. */
static inline uint32_t ps_group_of(PsIndexArray *parents, uint32_t member)
{
    while (parents->items[member] != member)
        member = parents->items[member] = parents->items[parents->items[member]];
    return member;
}

static inline void ps_groups_join(PsIndexArray *parents, uint32_t a, uint32_t b)
{
    a = ps_group_of(parents, a);
    b = ps_group_of(parents, b);
    parents->items[a > b ? a : b] = a > b ? b : a;
}

#endif
