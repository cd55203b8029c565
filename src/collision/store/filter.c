#include "collision/store/filter.h"

#include <float.h>

#include "base/hash.h"
#include "base/names.h"
#include "collision/collision.h"

/* The key 0 marks an empty slot. A pair keeps its slot at a count of 0 until the table grows. */
typedef struct PsExclusion {
    uint64_t key;
    size_t count;
} Exclusion;

static Exclusion *find_slot(const PsExclusions *exclusions, uint64_t key)
{
    size_t mask = exclusions->slots.count - 1, index = ps_hash_mix(key) & mask;
    while (exclusions->slots.items[index].key != key && exclusions->slots.items[index].key != 0)
        index = (index + 1) & mask;
    return &exclusions->slots.items[index];
}

static PsStatus rehash(PsExclusions *exclusions)
{
    PsExclusions fresh = {0};
    for (size_t i = 0; i < exclusions->slots.count; i++)
        fresh.used += exclusions->slots.items[i].count > 0;
    size_t size = 16;
    while (size < 3 * fresh.used)
        size *= 2;
    PS_TRY(ps_array_resize(&fresh.slots, size));
    for (size_t i = 0; i < exclusions->slots.count; i++)
        if (exclusions->slots.items[i].count > 0)
            *find_slot(&fresh, exclusions->slots.items[i].key) = exclusions->slots.items[i];
    ps_array_free(&exclusions->slots);
    *exclusions = fresh;
    return PS_OK;
}

PsStatus ps_exclusions_add(PsExclusions *exclusions, uint32_t a, uint32_t b)
{
    if (a == b)
        return PS_OK;
    if (2 * exclusions->used >= exclusions->slots.count)
        PS_TRY(rehash(exclusions));
    Exclusion *slot = find_slot(exclusions, ps_pair_key(a, b));
    exclusions->used += slot->key == 0;
    *slot = (Exclusion){ps_pair_key(a, b), slot->count + 1};
    return PS_OK;
}

PsStatus ps_exclusions_copy(PsExclusions *copy, const PsExclusions *exclusions)
{
    PS_TRY(ps_array_copy(&copy->slots, &exclusions->slots));
    copy->used = exclusions->used;
    return PS_OK;
}

bool ps_exclusions_hold(const PsExclusions *exclusions, uint32_t a, uint32_t b)
{
    return exclusions->used > 0 && find_slot(exclusions, ps_pair_key(a, b))->count > 0;
}

void ps_exclusions_lift(PsExclusions *exclusions, uint32_t a, uint32_t b)
{
    if (ps_exclusions_hold(exclusions, a, b))
        find_slot(exclusions, ps_pair_key(a, b))->count--;
}

bool ps_filter_is_plain(const PsFilter *filter)
{
    return filter->enabled && (filter->layers & filter->with & 1) && filter->group == 0 &&
           filter->ignore_count == 0;
}

static bool accepts(const PsFilter *filter, const PsFilter *other, const char *name)
{
    if (!(filter->with & other->layers) || (filter->group != 0 && filter->group == other->group))
        return false;
    for (size_t i = 0; name && i < filter->ignore_count; i++)
        if (ps_name_matches(filter->ignore[i], name))
            return false;
    return true;
}

bool ps_named_filters_allow(const PsFilter *a, const char *a_name, const PsFilter *b,
                            const char *b_name)
{
    return a->enabled && b->enabled && accepts(a, b, b_name) && accepts(b, a, a_name);
}

bool ps_filters_would_allow(const PsBodyRecord *a, const PsBodyRecord *b)
{
    const PsFilter *first = &a->def->filter, *second = &b->def->filter;
    return accepts(first, second, b->name) && accepts(second, first, a->name);
}

bool ps_filters_allow(const PsBodyRecord *a, const PsBodyRecord *b)
{
    return a->def->filter.enabled && b->def->filter.enabled && ps_filters_would_allow(a, b);
}

static PsCombineRule winning_rule(PsCombineRule a, PsCombineRule b, PsCombineRule unstated)
{
    PsCombineRule rule = a > b ? a : b;
    return rule == PS_COMBINE_UNSTATED ? unstated : rule;
}

static double combine(PsCombineRule rule, double a, double b)
{
    if (a == b)
        return a;
    switch (rule) {
    case PS_COMBINE_MIN:
        return ps_min(a, b);
    case PS_COMBINE_MAX:
        return ps_max(a, b);
    case PS_COMBINE_MEAN:
        return (a + b) / 2;
    default:
        return a == 0 || b == 0 ? 0 : sqrt(a * b);
    }
}

static double static_friction(const PsMaterial *material)
{
    return ps_is_set(material->static_friction) ? material->static_friction : material->friction;
}

double ps_combine_friction(double friction, PsCombineRule rule, const PsMaterial *other)
{
    return combine(winning_rule(rule, other->friction_combine, PS_COMBINE_GEOMETRIC_MEAN), friction,
                   other->friction);
}

/* Each spring takes its share of the overlap, and its damper that share of the speed. */
static void combine_in_series(const PsMaterial *a, const PsMaterial *b, PsContact *contact)
{
    contact->is_soft = a->stiffness < INFINITY || b->stiffness < INFINITY;
    contact->stiffness = INFINITY;
    contact->damping = 0;
    if (!contact->is_soft)
        return;
    double stiffness = 1 / (1 / a->stiffness + 1 / b->stiffness);
    double first = stiffness / a->stiffness, second = stiffness / b->stiffness;
    contact->stiffness = (float)ps_min(stiffness, FLT_MAX);
    contact->damping =
        (float)ps_min(a->damping * first * first + b->damping * second * second, FLT_MAX);
    contact->restitution = 0; /* the spring makes the bounce */
}

static int condim_of(const PsMaterial *material)
{
    return material->condim                  ? material->condim
           : material->rolling_friction > 0  ? 6
           : material->spinning_friction > 0 ? 4
                                             : 3;
}

static void combine_frictions(const PsMaterial *a, const PsMaterial *b, PsContact *contact)
{
    PsCombineRule rule =
        winning_rule(a->friction_combine, b->friction_combine, PS_COMBINE_GEOMETRIC_MEAN);
    int condim = !a->condim && !b->condim ? 6 : (int)ps_max(condim_of(a), condim_of(b));
    contact->friction = condim < 3 ? 0 : combine(rule, a->friction, b->friction);
    contact->static_friction =
        condim < 3 ? 0 : combine(rule, static_friction(a), static_friction(b));
    contact->spinning_friction =
        condim < 4 ? 0 : (float)ps_max(a->spinning_friction, b->spinning_friction);
    contact->rolling_friction = condim < 6 ? 0 : ps_max(a->rolling_friction, b->rolling_friction);
}

void ps_combine_materials(const PsMaterial *a, const PsMaterial *b, PsContact *contact)
{
    combine_frictions(a->priority >= b->priority ? a : b, b->priority >= a->priority ? b : a,
                      contact);
    PsCombineRule rule =
        winning_rule(a->restitution_combine, b->restitution_combine, PS_COMBINE_MAX);
    contact->restitution = combine(rule, a->restitution, b->restitution);
    combine_in_series(a, b, contact);
}
