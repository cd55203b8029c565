/* Which bodies may meet, and what their materials make together. */
#ifndef PS_COLLISION_STORE_FILTER_H
#define PS_COLLISION_STORE_FILTER_H

#include "collision/contact.h"

static inline uint64_t ps_pair_key(uint32_t a, uint32_t b)
{
    return a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
}

/* How many times each pair of bodies has been excluded. A zeroed table is empty. */
typedef struct PsExclusions {
    PS_ARRAY(struct PsExclusion) slots;
    size_t used;
} PsExclusions;

PsStatus ps_exclusions_add(PsExclusions *exclusions, uint32_t a, uint32_t b);
PsStatus ps_exclusions_copy(PsExclusions *copy, const PsExclusions *exclusions);
void ps_exclusions_lift(PsExclusions *exclusions, uint32_t a, uint32_t b);
bool ps_exclusions_hold(const PsExclusions *exclusions, uint32_t a, uint32_t b);

/* Any two such filters let their bodies meet, unless they share a group. */
bool ps_filter_is_plain(const PsFilter *filter);

bool ps_filters_allow(const PsBodyRecord *a, const PsBodyRecord *b);

/* The same for two things that need not be bodies. A name may be null. */
bool ps_named_filters_allow(const PsFilter *a, const char *a_name, const PsFilter *b,
                            const char *b_name);

/* The same, as if both filters were enabled. */
bool ps_filters_would_allow(const PsBodyRecord *a, const PsBodyRecord *b);

/* Sets the contact's three frictions and its restitution. */
void ps_combine_materials(const PsMaterial *a, const PsMaterial *b, PsContact *contact);

#endif
