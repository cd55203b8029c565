#include "collision/state.h"

enum { PASSES_BETWEEN_SHEDDINGS = 16 };

PsStatus ps_collision_create(PsCollision **collision)
{
    *collision = calloc(1, sizeof **collision);
    if (!*collision)
        return PS_NO_MEMORY;
    (*collision)->layout_stale = true;
    return PS_OK;
}

void ps_collision_destroy(PsCollision *collision)
{
    if (!collision)
        return;
    for (size_t i = 0; i < collision->workers.count; i++) {
        ps_array_free(&collision->workers.items[i].found);
        ps_array_free(&collision->workers.items[i].manifolds);
        ps_array_free(&collision->workers.items[i].staged);
    }
    ps_array_free(&collision->workers);
    ps_array_free(&collision->tracked);
    ps_array_free(&collision->proxies);
    ps_array_free(&collision->colliders);
    ps_array_free(&collision->exclusions.slots);
    ps_tree_free(&collision->static_tree);
    ps_tree_free(&collision->moving_tree);
    ps_array_free(&collision->searching);
    ps_array_free(&collision->keys);
    ps_array_free(&collision->pairs);
    for (size_t i = 0; i < PS_COUNT_OF(collision->stores); i++)
        ps_array_free(&collision->stores[i].blocks);
    ps_arena_free(&collision->patch_memory);
    ps_array_free(&collision->contacts);
    ps_array_free(&collision->bygone);
    ps_array_free(&collision->touches);
    ps_array_free(&collision->spare_touches);
    ps_array_free(&collision->ended_touches);
    free(collision);
}

PsStatus ps_collision_add_body(PsCollision *collision, const PsBodies *bodies, uint32_t body)
{
    if (bodies->records.items[body].def->shape_count > 0 || body >= collision->tracked.count)
        collision->layout_stale = true;
    return PS_OK;
}

static void drop_colliders(PsCollision *collision, uint32_t body)
{
    uint32_t count = ps_collider_count(collision, body);
    if (count == 0)
        return;
    for (uint32_t k = 0; k < count; k++)
        collision->proxies.items[collision->tracked.items[body].first + k].flags |=
            PS_PROXY_REMOVED;
    collision->has_removed_pairs = true;
    collision->tracked.items[body].count = 0;
    collision->layout_stale = true;
}

void ps_collision_remove_body(PsCollision *collision, uint32_t body)
{
    drop_colliders(collision, body);
    ps_touches_forget_body(collision, body);
}

PsStatus ps_collision_change_body(PsCollision *collision, const PsBodies *bodies, uint32_t body)
{
    uint32_t wanted = ps_wanted_colliders(bodies, body);
    if (wanted != ps_collider_count(collision, body)) {
        drop_colliders(collision, body);
        collision->layout_stale = true;
    } else if (wanted > 0) {
        ps_colliders_describe(collision, bodies, body);
    }
    return PS_OK;
}

static void find_pairs_again(PsCollision *collision, uint32_t body)
{
    for (uint32_t k = 0; k < ps_collider_count(collision, body); k++)
        collision->proxies.items[collision->tracked.items[body].first + k].flags |= PS_PROXY_SEARCH;
}

PsStatus ps_collision_exclude(PsCollision *collision, uint32_t a, uint32_t b)
{
    find_pairs_again(collision, a);
    return ps_exclusions_add(&collision->exclusions, a, b);
}

void ps_collision_lift_exclusion(PsCollision *collision, uint32_t a, uint32_t b)
{
    find_pairs_again(collision, a);
    ps_exclusions_lift(&collision->exclusions, a, b);
}

/* The first pass of a large scene, or a collapse, needs far more than the passes after it. */
static void shed_scratch(PsCollision *collision)
{
    ps_array_shed(&collision->keys, collision->recent.keys);
    for (size_t i = 0; i < collision->workers.count; i++) {
        ps_array_shed(&collision->workers.items[i].found, collision->recent.keys);
        ps_array_shed(&collision->workers.items[i].staged, collision->recent.staged);
    }
    collision->recent = (PsScratchUse){0};
}

static PsStatus prepare_workers(PsCollision *collision, const PsPool *pool)
{
    if (collision->workers.count < (size_t)ps_pool_size(pool))
        PS_TRY(ps_array_resize(&collision->workers, ps_pool_size(pool)));
    if (++collision->recent.passes == PASSES_BETWEEN_SHEDDINGS)
        shed_scratch(collision);
    for (size_t i = 0; i < collision->workers.count; i++) {
        PsWorker *worker = &collision->workers.items[i];
        worker->found.count = worker->staged.count = 0;
        worker->status = PS_OK;
        worker->may_have_seams = false;
    }
    return PS_OK;
}

PsStatus ps_collision_update(PsCollision *collision, PsBodies *bodies, const PsCollisionPass *pass)
{
    PS_TRY(prepare_workers(collision, pass->pool));
    for (size_t i = 0; i < collision->workers.count; i++) {
        PsWorker *worker = &collision->workers.items[i];
        worker->needs_time_of_impact = worker->has_followed_pairs = worker->has_met_pieces = false;
    }
    PS_TRY(ps_colliders_lay_out(collision, bodies));
    if (!pass->starts_frame)
        ps_touches_note_crossings(collision, bodies, 0);
    collision->tolerance = pass->tolerance;
    ps_colliders_place(collision, bodies, pass);
    PS_TRY(ps_broad_phase_update(collision, bodies, pass));
    ps_pairs_update(collision, bodies, pass);
    PS_TRY(ps_patches_commit(collision));
    PS_TRY(ps_seams_smooth(collision, bodies));
    for (size_t i = 0; collision->changed && i < collision->proxies.count; i++)
        collision->proxies.items[i].flags &= ~PS_PROXY_CHANGED;
    collision->changed = false;
    ps_patches_tidy(collision);
    return ps_patches_list_contacts(collision);
}

bool ps_collision_has_followed_pairs(const PsCollision *collision)
{
    for (size_t i = 0; i < collision->workers.count; i++)
        if (collision->workers.items[i].has_followed_pairs)
            return true;
    return false;
}

static void toggle_stale(PsCollision *collision, const PsIndexArray *stale)
{
    for (size_t i = 0; i < stale->count; i++) {
        const PsTrackedBody *tracked = &collision->tracked.items[stale->items[i]];
        for (uint32_t k = 0; k < tracked->count; k++)
            collision->proxies.items[tracked->first + k].flags ^= PS_PROXY_STALE;
    }
}

PsStatus ps_collision_follow(PsCollision *collision, PsBodies *bodies, const PsCollisionPass *pass,
                             const PsIndexArray *stale)
{
    PS_TRY(prepare_workers(collision, pass->pool));
    toggle_stale(collision, stale);
    PsStatus status = PS_OK;
    if (stale->count > 0) {
        ps_touches_note_crossings(collision, bodies, PS_PROXY_STALE);
        for (size_t i = 0; i < stale->count; i++)
            ps_colliders_place_body(collision, bodies, pass, stale->items[i]);
        status = ps_broad_phase_update(collision, bodies, pass);
    }
    if (status == PS_OK)
        ps_pairs_follow(collision, bodies, pass, stale->count > 0);
    toggle_stale(collision, stale);
    PS_TRY(status);
    PS_TRY(ps_patches_commit(collision));
    PS_TRY(ps_seams_smooth(collision, bodies));
    return ps_patches_list_contacts(collision);
}

const PsContactList *ps_collision_contacts(PsCollision *collision)
{
    ps_colliders_drop_removed_pairs(collision);
    return &collision->current;
}

const PsContactList *ps_collision_frame_contacts(PsCollision *collision)
{
    ps_colliders_drop_removed_pairs(collision);
    return &collision->contacts;
}

bool ps_collision_has_impacts(const PsCollision *collision)
{
    for (size_t i = 0; i < collision->workers.count; i++)
        if (collision->workers.items[i].needs_time_of_impact)
            return true;
    return collision->has_restitution;
}
