/* The memory of contacts, and the impulses that pass from one collision pass to the next. */
#include "collision/state.h"

#include <string.h>

enum { PATCHES_PER_BLOCK = 32 };

static size_t patch_size(uint32_t points)
{
    return offsetof(PsContactPatch, contact.points) + points * sizeof(PsContactPoint);
}

static PsContactPatch *take_patch(PsCollision *collision, uint32_t points)
{
    uint32_t capacity = points > 2 ? PS_MOST_CONTACT_POINTS : points;
    PsContactPatch **list = &collision->free_patches[capacity];
    if (!*list) {
        size_t size = patch_size(capacity);
        char *block = ps_arena_allocate(&collision->patch_memory, PATCHES_PER_BLOCK, size);
        if (!block)
            return NULL;
        for (size_t i = PATCHES_PER_BLOCK; i-- > 0;) {
            PsContactPatch *patch = (PsContactPatch *)(block + i * size);
            patch->capacity = capacity;
            patch->next = *list;
            *list = patch;
        }
    }
    PsContactPatch *patch = *list;
    *list = patch->next;
    patch->next = NULL;
    return patch;
}

void ps_patch_copy(PsContactPatch *to, const PsContactPatch *from)
{
    size_t start = offsetof(PsContactPatch, part);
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
        patch->next = collision->free_patches[patch->capacity];
        collision->free_patches[patch->capacity] = patch;
    }
    pair->flags &= ~(PS_PAIR_PARTED | PS_PAIR_SEVERAL | PS_PAIR_ON_FIXED);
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

void ps_patch_inherit(PsContact *fresh, const PsContact *old)
{
    /* Impulses along a very different normal would be a worse first guess than none. */
    bool alike = ps_dot(fresh->normal, old->normal) > 0.7;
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
        for (size_t i = 0; i < worker->staged.count; i++) {
            PsProxyPair *pair = &collision->pairs.items[worker->staged.items[i].pair];
            if (pair->flags & PS_PAIR_PARTED)
                ps_patches_release(collision, pair);
            PS_TRY(ps_patches_append(collision, pair, &worker->staged.items[i].patch));
        }
    }
    return PS_OK;
}

PsStatus ps_patches_list_contacts(PsCollision *collision)
{
    PsContactList *contacts = &collision->contacts;
    contacts->count = 0;
    for (size_t i = 0; i < collision->pairs.count; i++) {
        PsProxyPair *pair = &collision->pairs.items[i];
        if (pair->flags & PS_PAIR_PARTED)
            ps_patches_release(collision, pair);
        /* The flag spares a read of the patch, which is seldom in the cache. */
        for (PsContactPatch *patch = pair->patches; patch;
             patch = pair->flags & PS_PAIR_SEVERAL ? patch->next : NULL)
            PS_TRY(ps_array_push(contacts, &patch->contact));
    }
    return PS_OK;
}
