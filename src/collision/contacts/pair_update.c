/* Which pairs need work in a pass. A pair needs none while its reaches are apart, or while its
 * clearance, less all motion since that was measured, exceeds the margin. Between full passes, only
 * the pairs that are followed, or have a stale collider, go through the narrow phase again.
 *
 * These tests go either way at random, and a wrong guess costs the processor more than the test.
 * So each sifts a run of pairs into a list without a branch, which also shows what to prefetch. */
#include "collision/contacts/patch_update.h"
#include "collision/tolerances.h"

enum { RUN_LENGTH = 256, PREFETCH_DISTANCE = 4 };

typedef struct Shortlist {
    size_t count;
    PsProxyPair *pairs[RUN_LENGTH];
} Shortlist;

static inline void list_if(Shortlist *list, PsProxyPair *pair, bool is_wanted)
{
    list->pairs[list->count] = pair;
    list->count += is_wanted;
}

/* The last plane that was met, and its normal in the world. */
typedef struct Plane {
    const PsCollider *collider;
    PsVec3 normal;
} Plane;

static bool reaches_plane(Plane *last, const PsCollider *plane, const PsBox *box, double tolerance)
{
    if (last->collider != plane)
        *last = (Plane){plane, ps_rotate(plane->pose.orientation, plane->shape->geometry.normal)};
    PsVec3 normal = last->normal, lowest;
    for (int k = 0; k < 3; k++)
        lowest.at[k] = normal.at[k] > 0 ? box->low[k] : box->high[k];
    return ps_dot(normal, ps_subtract(lowest, plane->pose.position)) <= tolerance / 2;
}

PS_INLINE bool are_near(const PsPairUpdate *update, Plane *last, const PsProxyPair *pair)
{
    const PsProxy *proxies = update->collision->proxies.items;
    const PsProxy *a = &proxies[pair->colliders[0]], *b = &proxies[pair->colliders[1]];
    if (!((a->flags | b->flags) & PS_PROXY_FIXED_PLANE))
        return ps_boxes_overlap(&a->reach, &b->reach);
    int plane = a->flags & PS_PROXY_FIXED_PLANE ? 0 : 1;
    return reaches_plane(last, &update->collision->colliders.items[pair->colliders[plane]],
                         plane == 0 ? &b->reach : &a->reach,
                         ps_scaled_tolerance(update->pass->tolerance, ps_pair_scale(a, b)));
}

static inline uint32_t flags_of_either(const PsCollision *collision, const PsProxyPair *pair)
{
    const PsProxy *proxies = collision->proxies.items;
    return proxies[pair->colliders[0]].flags | proxies[pair->colliders[1]].flags;
}

/* The contacts of sleeping bodies go on reporting the forces with which they fell asleep. */
static void begin_frame(const PsPairQuery *query, PsProxyPair *pair)
{
    if (!ps_body_is_simulated(query->bodies[0]) && !ps_body_is_simulated(query->bodies[1]))
        return;
    for (PsContactPatch *patch = pair->patches; patch; patch = patch->next)
        for (uint32_t k = 0; k < patch->contact.point_count; k++)
            patch->contact.points[k].total_impulse = ps_vec3(0, 0, 0);
}

static double gap_of_bounding_spheres(const PsPairQuery *query)
{
    const PsCollider *a = query->colliders[0], *b = query->colliders[1];
    if (ps_collider_type(a)->structure == PS_HALF_SPACE ||
        ps_collider_type(b)->structure == PS_HALF_SPACE)
        return 0;
    return ps_distance(a->pose.position, b->pose.position) - a->radius - b->radius;
}

PS_INLINE void measure(const PsPairUpdate *update, const PsProxyPair *pair, PsPairQuery *query)
{
    ps_query_start(query, update->collision, update->bodies, update->pass, pair);
    query->gravity = update->gravity;
    ps_query_measure(query);
}

/* Takes the last motion off the clearance of a pair without contacts. */
PS_INLINE bool is_still_clear(const PsPairQuery *query, PsProxyPair *pair)
{
    const PsProxy *a = query->proxies[0], *b = query->proxies[1];
    pair->clearance = (float)ps_max(pair->clearance - ((double)a->moved + b->moved), 0);
    return !((a->flags | b->flags) & PS_PROXY_CHANGED) & (pair->clearance > query->margin);
}

static PsStatus update_open_pair(const PsPairUpdate *update, PsPairQuery *query, PsProxyPair *pair)
{
    pair->clearance = (float)ps_clamp(gap_of_bounding_spheres(query), 0, 1e30);
    if (pair->clearance > query->margin)
        return PS_OK;
    return ps_patches_remake(update, query, pair,
                             flags_of_either(update->collision, pair) & PS_PROXY_CHANGED);
}

static PsStatus update_patched_pair(const PsPairUpdate *update, PsPairQuery *query,
                                    PsProxyPair *pair)
{
    if (update->pass->starts_frame)
        begin_frame(query, pair);
    if (!ps_current_patch(pair->patches)) {
        if (update->pass->starts_frame)
            pair->flags |= PS_PAIR_PARTED;
        return is_still_clear(query, pair) ? PS_OK : update_open_pair(update, query, pair);
    }
    bool changed = flags_of_either(update->collision, pair) & PS_PROXY_CHANGED;
    if (!changed && ps_patches_carry(update, query, pair))
        return PS_OK;
    return ps_patches_remake(update, query, pair, changed);
}

/* Pairs lie in the order of their first collider, so that one is at hand. */
PS_INLINE void look_ahead(const PsPairUpdate *update, const Shortlist *list, size_t at)
{
    if (at + PREFETCH_DISTANCE >= list->count)
        return;
    const PsProxyPair *pair = list->pairs[at + PREFETCH_DISTANCE];
    const PsCollider *second = &update->collision->colliders.items[pair->colliders[1]];
    uint32_t body = update->collision->proxies.items[pair->colliders[1]].body;
    ps_prefetch(second, offsetof(PsCollider, local));
    ps_prefetch(&update->bodies->states.items[body], PS_BODY_POSE);
    size_t narrow = offsetof(PsContactPatch, contact.points[2]);
    if (pair->patches)
        ps_prefetch(pair->patches, narrow);
    if (pair->flags & PS_PAIR_WIDE)
        ps_prefetch((const char *)pair->patches + narrow, sizeof(PsContactPatch) - narrow);
}

/* Within a frame the pair keeps what is still to be reported. */
static void part(const PsPairUpdate *update, PsProxyPair *pair)
{
    pair->clearance = 0;
    pair->cache = (PsNarrowCache){0};
    if (update->pass->starts_frame) {
        pair->flags = pair->patches ? PS_PAIR_PARTED : 0;
        return;
    }
    for (PsContactPatch *patch = pair->patches; patch; patch = patch->next)
        ps_patch_retire(pair, patch);
}

/* Lists the near pairs by whether they have patches, and is done with the rest. */
static void sift_by_reach(const PsPairUpdate *update, size_t begin, size_t end, Shortlist *open,
                          Shortlist *patched)
{
    Shortlist far;
    Plane last = {0};
    far.count = open->count = patched->count = 0;
    PsProxyPair *pairs = update->collision->pairs.items;
    for (PsProxyPair *pair = pairs + begin; pair < pairs + end; pair++) {
        pair->flags &= ~(PS_PAIR_REMADE | PS_PAIR_PARTIAL | PS_PAIR_FOLLOWED | PS_PAIR_IMPALED);
        uint32_t either = flags_of_either(update->collision, pair);
        if (!(either & PS_PROXY_ACTIVE))
            continue;
        bool near = are_near(update, &last, pair), has_patches = pair->patches;
        list_if(&far, pair, !near);
        pair->flags |= near * PS_PAIR_NEAR;
        if (either & PS_PROXY_SENSOR) {
            pair->flags |= near && has_patches ? PS_PAIR_PARTED : 0;
            continue;
        }
        list_if(open, pair, near & !has_patches);
        list_if(patched, pair, near & has_patches);
    }
    for (size_t i = 0; i < far.count; i++)
        part(update, far.pairs[i]);
}

static void sift_by_clearance(const PsPairUpdate *update, Shortlist *open)
{
    size_t count = open->count;
    open->count = 0;
    for (size_t i = 0; i < count; i++) {
        PsPairQuery query;
        measure(update, open->pairs[i], &query);
        list_if(open, open->pairs[i], !is_still_clear(&query, open->pairs[i]));
    }
}

static PsStatus update_run(const PsPairUpdate *update, size_t begin, size_t end)
{
    Shortlist open, patched;
    sift_by_reach(update, begin, end, &open, &patched);
    sift_by_clearance(update, &open);
    for (size_t i = 0; i < patched.count; i++) {
        look_ahead(update, &patched, i);
        PsPairQuery query;
        measure(update, patched.pairs[i], &query);
        PS_TRY(update_patched_pair(update, &query, patched.pairs[i]));
    }
    for (size_t i = 0; i < open.count; i++) {
        look_ahead(update, &open, i);
        PsPairQuery query;
        measure(update, open.pairs[i], &query);
        PS_TRY(update_open_pair(update, &query, open.pairs[i]));
    }
    return PS_OK;
}

static PsStatus follow_pair(const PsPairUpdate *update, PsProxyPair *pair)
{
    PsCollider placed[2];
    PsPairQuery query;
    ps_query_start(&query, update->collision, update->bodies, update->pass, pair);
    ps_query_place_now(&query, placed);
    query.gravity = update->gravity;
    ps_query_look_ahead(&query, pair->flags & PS_PAIR_FOLLOWED ? update->pass->substep
                                                               : update->pass->duration);
    PsStatus status = PS_OK;
    if (ps_current_patch(pair->patches) || gap_of_bounding_spheres(&query) <= query.margin)
        status = ps_patches_remake(update, &query, pair, false);
    pair->clearance = 0; /* the colliders count their motion from another time */
    return status;
}

PS_INLINE PsStatus follow_run(const PsPairUpdate *update, size_t begin, size_t end, bool has_stale)
{
    Shortlist due;
    Plane last = {0};
    due.count = 0;
    PsProxyPair *pairs = update->collision->pairs.items;
    for (PsProxyPair *pair = pairs + begin; pair < pairs + end; pair++) {
        bool is_stale = has_stale && flags_of_either(update->collision, pair) & PS_PROXY_STALE;
        pair->flags &= ~(PS_PAIR_REMADE | PS_PAIR_PARTIAL);
        list_if(&due, pair, is_stale | ((pair->flags & PS_PAIR_FOLLOWED) != 0));
    }
    for (size_t i = 0; i < due.count; i++) {
        look_ahead(update, &due, i);
        PsProxyPair *pair = due.pairs[i];
        if (!(pair->flags & PS_PAIR_FOLLOWED) && !are_near(update, &last, pair))
            continue;
        pair->flags |= PS_PAIR_NEAR;
        if (!(flags_of_either(update->collision, pair) & PS_PROXY_SENSOR))
            PS_TRY(follow_pair(update, pair));
    }
    return PS_OK;
}

static PsStatus follow_marked(const PsPairUpdate *update, size_t begin, size_t end)
{
    return follow_run(update, begin, end, false);
}

static PsStatus follow_marked_and_stale(const PsPairUpdate *update, size_t begin, size_t end)
{
    return follow_run(update, begin, end, true);
}

typedef struct Loop {
    PsPairUpdate update;
    PsStatus (*run)(const PsPairUpdate *update, size_t begin, size_t end);
} Loop;

static void take_runs(void *context, size_t begin, size_t end, int worker)
{
    Loop loop = *(const Loop *)context;
    PsWorker *own = loop.update.worker = &loop.update.collision->workers.items[worker];
    for (; begin < end && own->status == PS_OK; begin += RUN_LENGTH)
        own->status =
            loop.run(&loop.update, begin, begin + RUN_LENGTH < end ? begin + RUN_LENGTH : end);
}

void ps_pairs_update(PsCollision *collision, const PsBodies *bodies, const PsCollisionPass *pass)
{
    Loop loop = {{collision, bodies, pass, ps_length(pass->gravity), NULL}, update_run};
    ps_pool_for(pass->pool, collision->pairs.count, RUN_LENGTH, take_runs, &loop);
}

void ps_pairs_follow(PsCollision *collision, const PsBodies *bodies, const PsCollisionPass *pass,
                     bool has_stale)
{
    Loop loop = {{collision, bodies, pass, ps_length(pass->gravity), NULL},
                 has_stale ? follow_marked_and_stale : follow_marked};
    ps_pool_for(pass->pool, collision->pairs.count, RUN_LENGTH, take_runs, &loop);
}
