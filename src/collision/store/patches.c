/* The memory of contacts, and the impulses that pass from one collision pass to the next. */
#include "collision/state.h"

#include <string.h>

#include "collision/tolerances.h"

/* Fewer contacts than `FEW_CONTACTS` stay in the cache in any order. */
enum { PATCHES_PER_BLOCK = 32, FEW_CONTACTS = 512 };

static size_t patch_size(uint32_t points)
{
    return offsetof(PsContactPatch, contact.points) + points * sizeof(PsContactPoint);
}

static PsContactPatch *patch_at(const PsCollision *collision, uint32_t capacity, size_t slot)
{
    char *block = collision->stores[capacity].blocks.items[slot / PATCHES_PER_BLOCK];
    return (PsContactPatch *)(block + slot % PATCHES_PER_BLOCK * patch_size(capacity));
}

static void give_back(PsCollision *collision, PsContactPatch *patch)
{
    patch->slot = PS_NONE;
    patch->next = collision->stores[patch->capacity].unused;
    collision->stores[patch->capacity].unused = patch;
}

/* Makes the slots from `first` on the unused ones. */
static void list_unused(PsCollision *collision, uint32_t capacity, size_t first)
{
    collision->stores[capacity].unused = NULL;
    for (size_t i = collision->stores[capacity].blocks.count * PATCHES_PER_BLOCK; i-- > first;) {
        PsContactPatch *patch = patch_at(collision, capacity, i);
        patch->capacity = (uint16_t)capacity;
        give_back(collision, patch);
    }
}

static PsContactPatch *take_patch(PsCollision *collision, uint32_t points)
{
    uint32_t capacity = points > 2 ? PS_MOST_CONTACT_POINTS : points;
    PsPatchStore *store = &collision->stores[capacity];
    if (!store->unused) {
        char *block =
            ps_arena_allocate(&collision->patch_memory, PATCHES_PER_BLOCK, patch_size(capacity));
        if (!block || ps_array_push(&store->blocks, block) != PS_OK)
            return NULL;
        list_unused(collision, capacity, (store->blocks.count - 1) * PATCHES_PER_BLOCK);
    }
    PsContactPatch *patch = store->unused;
    store->unused = patch->next;
    patch->next = NULL;
    collision->untidy_patches++;
    return patch;
}

void ps_patch_copy(PsContactPatch *to, const PsContactPatch *from)
{
    size_t start = offsetof(PsContactPatch, part);
    to->age = from->age;
    memcpy((char *)to + start, (const char *)from + start,
           patch_size(from->contact.point_count) - start);
}

PsStatus ps_patches_append(PsCollision *collision, PsProxyPair *pair, const PsContactPatch *patch)
{
    PsContactPatch **end = &pair->patches;
    while (*end)
        end = &(*end)->next;
    *end = take_patch(collision, patch->contact.point_count);
    if (!*end)
        return PS_NO_MEMORY;
    ps_patch_copy(*end, patch);
    if (*end != pair->patches)
        pair->flags |= PS_PAIR_SEVERAL;
    else if ((*end)->capacity == PS_MOST_CONTACT_POINTS)
        pair->flags |= PS_PAIR_WIDE;
    if (patch->age == PS_BYGONE_AGE)
        pair->flags |= PS_PAIR_BYGONE;
    const PsProxy *proxies = collision->proxies.items;
    if (!(proxies[pair->colliders[0]].flags & proxies[pair->colliders[1]].flags & PS_PROXY_DYNAMIC))
        pair->flags |= PS_PAIR_ON_FIXED;
    return PS_OK;
}

void ps_patches_release(PsCollision *collision, PsProxyPair *pair)
{
    while (pair->patches) {
        PsContactPatch *patch = pair->patches;
        pair->patches = patch->next;
        give_back(collision, patch);
    }
    pair->flags &=
        ~(PS_PAIR_PARTED | PS_PAIR_SEVERAL | PS_PAIR_ON_FIXED | PS_PAIR_BYGONE | PS_PAIR_WIDE);
}

void ps_patches_remove(PsCollision *collision, PsProxyPair *pair, PsContactPatch *patch)
{
    PsContactPatch **link = &pair->patches;
    while (*link != patch)
        link = &(*link)->next;
    *link = patch->next;
    give_back(collision, patch);
    if (!pair->patches)
        ps_patches_release(collision, pair);
}

void ps_patch_retire(PsProxyPair *pair, PsContactPatch *patch)
{
    pair->flags |= PS_PAIR_BYGONE;
    patch->age = PS_BYGONE_AGE;
    for (uint32_t k = 0; k < patch->contact.point_count; k++) {
        patch->contact.points[k].separation = PS_BYGONE_SEPARATION;
        patch->contact.points[k].normal_impulse = 0;
    }
}

static PsContactPoint *continuation(PsContact *fresh, const PsContactPoint *old)
{
    for (uint32_t k = 0; k < fresh->point_count; k++)
        if (fresh->points[k].feature == old->feature)
            return &fresh->points[k];
    PsContactPoint *nearest = fresh->points;
    double least = INFINITY;
    for (uint32_t k = 0; k < fresh->point_count; k++) {
        const PsVec3 *arms = fresh->points[k].arms;
        double distance = ps_length_squared(ps_subtract(arms[0], old->arms[0])) +
                          ps_length_squared(ps_subtract(arms[1], old->arms[1]));
        if (distance < least) {
            least = distance;
            nearest = &fresh->points[k];
        }
    }
    return nearest;
}

void ps_patch_inherit(PsContact *fresh, const PsContactPatch *before)
{
    const PsContact *old = &before->contact;
    /* Impulses along a very different normal would be a worse first guess than none. */
    bool alike = before->age != PS_BYGONE_AGE && ps_dot(fresh->normal, old->normal) > 0.7;
    if (alike) {
        fresh->friction_impulse = old->friction_impulse;
        fresh->angular_impulse = old->angular_impulse;
    }
    for (uint32_t k = 0; k < old->point_count; k++) {
        const PsContactPoint *from = &old->points[k];
        PsContactPoint *to = continuation(fresh, from);
        to->total_impulse = ps_add(to->total_impulse, from->total_impulse);
        if (alike) {
            to->normal_impulse += from->normal_impulse;
            to->friction_impulse = ps_add(to->friction_impulse, from->friction_impulse);
        }
    }
}

PsStatus ps_patches_commit(PsCollision *collision)
{
    for (size_t w = 0; w < collision->workers.count; w++) {
        const PsWorker *worker = &collision->workers.items[w];
        PS_TRY(worker->status);
        if (worker->staged.count > collision->recent.staged)
            collision->recent.staged = worker->staged.count;
        for (size_t i = 0; i < worker->staged.count; i++) {
            PsProxyPair *pair = &collision->pairs.items[worker->staged.items[i].pair];
            if (pair->flags & PS_PAIR_PARTED)
                ps_patches_release(collision, pair);
            PS_TRY(ps_patches_append(collision, pair, &worker->staged.items[i].patch));
        }
    }
    return PS_OK;
}

/* Leaves room for one contact of each of the `later` pairs. */
static PsStatus list_unusual_pair(PsCollision *collision, PsProxyPair *pair, size_t later)
{
    if (pair->flags & PS_PAIR_PARTED)
        ps_patches_release(collision, pair);
    for (int side = 0; side < 2 && pair->flags & (PS_PAIR_PARTIAL | PS_PAIR_IMPALED); side++) {
        PsTrackedBody *tracked =
            &collision->tracked.items[collision->proxies.items[pair->colliders[side]].body];
        tracked->path_may_be_blocked |= (pair->flags & PS_PAIR_PARTIAL) != 0;
        tracked->is_impaled |= (pair->flags & PS_PAIR_IMPALED) != 0;
    }
    for (PsContactPatch *patch = pair->patches; patch; patch = patch->next)
        PS_TRY(
            ps_array_push(patch->age == PS_BYGONE_AGE ? &collision->bygone : &collision->contacts,
                          &patch->contact));
    return ps_array_reserve(&collision->contacts, collision->contacts.count + later);
}

/* It runs for each substep, so the usual pair costs no read of its patch, which is seldom in the
 * cache, and no branch on whether it has one. */
PsStatus ps_patches_list_contacts(PsCollision *collision)
{
    enum {
        UNUSUAL =
            PS_PAIR_PARTED | PS_PAIR_PARTIAL | PS_PAIR_SEVERAL | PS_PAIR_BYGONE | PS_PAIR_IMPALED
    };
    PsContactList *contacts = &collision->contacts;
    PsProxyPair *pairs = collision->pairs.items;
    size_t pair_count = collision->pairs.count;
    contacts->count = collision->bygone.count = collision->current.count = 0;
    PS_TRY(ps_array_reserve(contacts, pair_count));
    for (size_t i = 0; i < pair_count; i++) {
        uintptr_t *end = (uintptr_t *)contacts->items + contacts->count;
        for (; i < pair_count && !(pairs[i].flags & UNUSUAL); i++) {
            uintptr_t patch = (uintptr_t)pairs[i].patches;
            uintptr_t address = patch + offsetof(PsContactPatch, contact);
            memcpy(end, &address, sizeof address);
            end += patch != 0;
        }
        contacts->count = (size_t)(end - (uintptr_t *)contacts->items);
        if (i < pair_count)
            PS_TRY(list_unusual_pair(collision, &pairs[i], pair_count - i - 1));
    }
    size_t current = contacts->count;
    for (size_t i = 0; i < collision->bygone.count; i++)
        PS_TRY(ps_array_push(contacts, collision->bygone.items[i]));
    collision->current = (PsContactList){.items = contacts->items, .count = current};
    return PS_OK;
}

static void move_to_slots(PsCollision *collision, uint32_t capacity)
{
    size_t size = patch_size(capacity);
    for (size_t i = 0; i < collision->stores[capacity].blocks.count * PATCHES_PER_BLOCK; i++) {
        PsContactPatch *patch = patch_at(collision, capacity, i), spare;
        while (patch->slot != PS_NONE && patch->slot != i) {
            PsContactPatch *place = patch_at(collision, capacity, patch->slot);
            memcpy(&spare, place, size);
            memcpy(place, patch, size);
            memcpy(patch, &spare, size);
        }
    }
}

void ps_patches_tidy(PsCollision *collision)
{
    if (collision->untidy_patches < FEW_CONTACTS + collision->contacts.count / 2)
        return;
    collision->untidy_patches = 0;
    uint32_t counts[PS_MOST_CONTACT_POINTS + 1] = {0};
    for (size_t i = 0; i < collision->pairs.count; i++) {
        PsContactPatch **link = &collision->pairs.items[i].patches;
        for (PsContactPatch *patch = *link; patch; patch = *link) {
            patch->slot = counts[patch->capacity]++;
            *link = patch_at(collision, patch->capacity, patch->slot);
            link = &patch->next;
        }
    }
    for (uint32_t capacity = 1; capacity <= PS_MOST_CONTACT_POINTS; capacity++) {
        move_to_slots(collision, capacity);
        list_unused(collision, capacity, counts[capacity]);
    }
}
