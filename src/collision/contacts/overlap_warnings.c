/* Bodies that start inside each other. */
#include "base/warning.h"
#include "collision/state.h"
#include "collision/tolerances.h"

enum { MOST_OVERLAP_WARNINGS = PS_SHOWN_WARNINGS };

typedef struct Overlap {
    uint64_t bodies;
    double depth;
} Overlap;

typedef struct OverlapSearch {
    const PsCollision *collision;
    const PsBodies *bodies;
    uint32_t searcher;
    size_t count;
    Overlap named[MOST_OVERLAP_WARNINGS];
} OverlapSearch;

static void note_overlap(OverlapSearch *search, Overlap overlap)
{
    for (size_t i = 0; i < search->count && i < MOST_OVERLAP_WARNINGS; i++)
        if (search->named[i].bodies == overlap.bodies) {
            search->named[i].depth = ps_max(search->named[i].depth, overlap.depth);
            return;
        }
    if (search->count < MOST_OVERLAP_WARNINGS)
        search->named[search->count] = overlap;
    search->count++;
}

static void test_overlap(void *context, uint32_t index)
{
    OverlapSearch *search = context;
    const PsCollision *collision = search->collision;
    const PsProxy *a = &collision->proxies.items[search->searcher];
    const PsProxy *b = &collision->proxies.items[index];
    const PsBodyRecord *records = search->bodies->records.items;
    if (search->count > MOST_OVERLAP_WARNINGS || b->flags & PS_PROXY_SENSOR ||
        (index <= search->searcher && b->flags & PS_PROXY_DYNAMIC) || !records[b->body].name ||
        !ps_colliders_may_meet(collision, search->bodies, a, b))
        return;
    const PsCollider *first = &collision->colliders.items[search->searcher];
    const PsCollider *second = &collision->colliders.items[index];
    PsPlacedShape shapes[2] = {
        ps_collider_placed_now(first, &search->bodies->states.items[a->body]),
        ps_collider_placed_now(second, &search->bodies->states.items[b->body])};
    double size = ps_smaller_size(a, b);
    PsSeparation separation;
    if (ps_separation(&shapes[0], &shapes[1], 0, &separation) &&
        separation.distance < -PS_DEEP_OVERLAP * size)
        note_overlap(search, (Overlap){ps_pair_key(a->body, b->body), -separation.distance});
}

static PsBox present_box(const PsCollision *collision, const PsBodies *bodies, uint32_t index)
{
    PsPlacedShape shape =
        ps_collider_placed_now(&collision->colliders.items[index],
                               &bodies->states.items[collision->proxies.items[index].body]);
    return ps_box_around(ps_geometry_bounds(shape.geometry, shape.pose));
}

static PsStatus find_overlaps(OverlapSearch *search, PsTree *tree)
{
    const PsCollision *collision = search->collision;
    for (uint32_t i = 0; i < collision->proxies.count; i++)
        PS_TRY(ps_array_push(&tree->leaves, (PsLeaf){present_box(collision, search->bodies, i), i,
                                                     collision->colliders.items[i].group}));
    PS_TRY(ps_tree_build(tree, collision->proxies.count));
    for (uint32_t i = 0; i < collision->proxies.count && search->count <= MOST_OVERLAP_WARNINGS;
         i++) {
        const PsProxy *proxy = &collision->proxies.items[i];
        if ((proxy->flags & (PS_PROXY_DYNAMIC | PS_PROXY_SENSOR)) != PS_PROXY_DYNAMIC ||
            !search->bodies->records.items[proxy->body].name)
            continue;
        search->searcher = i;
        PsBox box = present_box(collision, search->bodies, i);
        ps_tree_search(tree, &box, collision->colliders.items[i].group, test_overlap, search);
    }
    return PS_OK;
}

PsStatus ps_collision_warn_of_overlaps(PsCollision *collision, const PsBodies *bodies,
                                       const PsWarningSink *warnings)
{
    PS_TRY(ps_colliders_lay_out(collision, bodies));
    OverlapSearch search = {.collision = collision, .bodies = bodies};
    PsTree tree = {0};
    PsStatus status = find_overlaps(&search, &tree);
    ps_tree_free(&tree);
    for (size_t i = 0; i < search.count && i < MOST_OVERLAP_WARNINGS; i++) {
        const char *first = bodies->records.items[search.named[i].bodies >> 32].name;
        const char *second = bodies->records.items[(uint32_t)search.named[i].bodies].name;
        bool hides_more = i + 1 == MOST_OVERLAP_WARNINGS && search.count > MOST_OVERLAP_WARNINGS;
        ps_warn_of(
            warnings, (PsWarning){PS_WARN_STARTS_INSIDE, .names = {first, second}},
            "bodies '%s' and '%s' start inside each other (they overlap by %.3g m) and will be "
            "pushed apart; move one, or list it under the other's collision.ignore (for the links "
            "of a URDF, set self_collision=false)%s",
            first, second, search.named[i].depth,
            hides_more ? ". More bodies start inside each other than are named here" : "");
    }
    return status;
}
