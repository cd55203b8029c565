#include "collision/contacts/landings.h"

#include "collision/tolerances.h"

/* More loose shapes within reach of each other are a heap. The impacts would refuse it too, but
 * only after linking every contact of the world. */
enum { MOST_LANDING_SHAPES = 24 };

typedef struct Neighbours {
    const PsProxy *proxies, *center;
    uint32_t shapes[MOST_LANDING_SHAPES];
    int count;
    bool is_heap;
} Neighbours;

static void note_neighbour(void *context, uint32_t index)
{
    Neighbours *found = context;
    const PsProxy *proxy = &found->proxies[index];
    if (!(proxy->flags & PS_PROXY_DYNAMIC) ||
        !ps_boxes_overlap(&proxy->reach, &found->center->reach))
        return;
    for (int k = 0; k < found->count; k++)
        if (found->shapes[k] == index)
            return;
    found->is_heap = found->count == MOST_LANDING_SHAPES;
    if (!found->is_heap)
        found->shapes[found->count++] = index;
}

static bool is_in_heap(const PsCollision *collision, const PsProxy *proxy)
{
    const PsProxy *proxies = collision->proxies.items;
    Neighbours found = {proxies, .shapes = {(uint32_t)(proxy - proxies)}, .count = 1};
    for (int k = 0; k < found.count && !found.is_heap; k++) {
        found.center = &proxies[found.shapes[k]];
        ps_tree_search(&collision->moving_tree, &found.center->reach, 0, note_neighbour, &found);
    }
    return found.is_heap;
}

static bool rests(const PsPairQuery *query, int side, PsVec3 normal)
{
    double most = PS_RESTING_SHARE * query->motion;
    return query->spins[side] < most &&
           fabs(ps_dot(query->bodies[side]->velocity.linear, normal)) * query->duration < most;
}

/* In this query's time, or nearly. */
static bool strikes(const PsPairQuery *query, const PsManifold *manifold)
{
    for (uint32_t k = 0; k < manifold->point_count; k++) {
        double closing = ps_query_closing(query, manifold->normal, &manifold->points[k]);
        if (closing > ps_query_least_landing(query) && 2 * closing > manifold->points[k].separation)
            return true;
    }
    return false;
}

bool ps_is_landing(const PsCollision *collision, const PsPairQuery *query,
                   const PsManifold *manifold)
{
    return query->proxies[0]->flags & query->proxies[1]->flags & PS_PROXY_DYNAMIC &&
           (rests(query, 0, manifold->normal) || rests(query, 1, manifold->normal)) &&
           strikes(query, manifold) && !is_in_heap(collision, query->proxies[0]);
}
