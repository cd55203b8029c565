/* In a heap of mixed masses every light body lies under some heavier one. But it has neighbours
 * that take the load as soon as it gives, so the heap is as stiff as its typical body. That has the
 * geometric mean of its masses, which one very heavy load hardly moves. */
#include "base/groups.h"
#include "math/elementary.h"
#include "solver/choice/parts.h"

static void join(PsChoiceOfSolver *choice, const PsContactList *contacts)
{
    const PsHeap *heaps = choice->heaps.items;
    for (size_t i = 0; i < contacts->count; i++) {
        ps_contacts_look_ahead(contacts, i, 1);
        const uint32_t *pair = contacts->items[i]->bodies;
        if (heaps[pair[0]].count > 0 && heaps[pair[1]].count > 0)
            ps_groups_join(&choice->heap_roots, pair[0], pair[1]);
    }
}

PsStatus ps_find_heaps(PsChoiceOfSolver *choice, const PsProblem *problem)
{
    const PsIndexArray *moving = &problem->bodies->moving;
    PS_TRY(ps_groups_reset(&choice->heap_roots, choice->burdens.count));
    PS_TRY(ps_array_reset(&choice->heaps, choice->burdens.count));
    PsHeap *heaps = choice->heaps.items;
    for (size_t i = 0; i < moving->count; i++) {
        const PsBody *body = &problem->bodies->states.items[moving->items[i]];
        if (ps_body_is_simulated(body) && body->mass > 0 &&
            !choice->burdens.items[moving->items[i]].is_jointed)
            heaps[moving->items[i]] = (PsHeap){1, ps_log(body->mass)};
    }
    join(choice, &problem->iterative.contacts);
    join(choice, &problem->bridging.contacts);
    join(choice, &problem->direct.contacts);
    for (size_t i = 0; i < moving->count; i++) {
        uint32_t body = moving->items[i], root = ps_group_of(&choice->heap_roots, body);
        if (root == body)
            continue;
        heaps[root].count++;
        heaps[root].log_masses += heaps[body].log_masses;
    }
    return PS_OK;
}

double ps_typical_mass(PsChoiceOfSolver *choice, uint32_t body)
{
    const PsHeap *heap = &choice->heaps.items[ps_group_of(&choice->heap_roots, body)];
    return heap->count >= PS_LEAST_HEAP ? ps_exp(heap->log_masses / heap->count) : 0;
}
