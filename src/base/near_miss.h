/* Finds the word that a user probably meant. Start from {.word = ..} and offer each candidate. */
#ifndef PS_BASE_NEAR_MISS_H
#define PS_BASE_NEAR_MISS_H

#include <stddef.h>

typedef struct PsNearMiss {
    const char *word;
    const char *best; /* null while no candidate is close; the first of equals; borrowed */
    size_t distance;
} PsNearMiss;

void ps_near_miss_offer(PsNearMiss *miss, const char *candidate);

#endif
