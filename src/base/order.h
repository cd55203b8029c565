/* Comparisons for qsort and bsearch. */
#ifndef PS_BASE_ORDER_H
#define PS_BASE_ORDER_H

#include <stdint.h>

static inline int ps_compare_indices(const void *first, const void *second)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

#endif
