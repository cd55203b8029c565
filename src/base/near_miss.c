#include "base/near_miss.h"

#include <stdbool.h>
#include <string.h>

enum { LONGEST_WORD = 63, SHORTEST_PREFIX = 3 };

static size_t lesser(size_t a, size_t b)
{
    return a < b ? a : b;
}

static int fold(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* Insertions, deletions, replacements and swaps of neighbours, letter case aside. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned char cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t k = 0; k <= b_length; k++) {
            size_t least = i + k;
            if (i > 0 && k > 0)
                least = lesser(lesser(cost[i - 1][k], cost[i][k - 1]) + 1,
                               cost[i - 1][k - 1] + (size_t)(fold(a[i - 1]) != fold(b[k - 1])));
            if (i > 1 && k > 1 && fold(a[i - 1]) == fold(b[k - 2]) &&
                fold(a[i - 2]) == fold(b[k - 1]))
                least = lesser(least, cost[i - 2][k - 2] + (size_t)1);
            cost[i][k] = (unsigned char)least;
        }
    }
    return cost[a_length][b_length];
}

void ps_near_miss_offer(PsNearMiss *miss, const char *candidate)
{
    size_t length = strlen(miss->word), candidate_length = strlen(candidate);
    if (length > LONGEST_WORD || candidate_length > LONGEST_WORD)
        return;
    size_t distance = edit_distance(miss->word, length, candidate, candidate_length);
    bool is_prefix = length >= SHORTEST_PREFIX && strncmp(miss->word, candidate, length) == 0;
    bool is_close = is_prefix || distance <= (length + 1) / 3;
    if (is_close && (!miss->best || distance < miss->distance)) {
        miss->best = candidate;
        miss->distance = distance;
    }
}
