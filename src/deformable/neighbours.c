/* The pairs of particles that self-collision must leave alone, found through a hashed grid. */
#include "base/hash.h"
#include "deformable/fabric.h"

typedef struct Grid {
    const PsFabric *fabric;
    double distance; /* also the size of a cell */
    size_t mask;
    uint32_t *heads, *next; /* chains of particles, each plus 1 */
} Grid;

/* `around` counts through the 27 cells about the point's own, which is number 13. */
static size_t bucket_of(const Grid *grid, PsVec3 point, int around)
{
    uint64_t hash = 0;
    for (int k = 0; k < 3; k++, around /= 3) {
        int64_t cell = (int64_t)floor(ps_clamp(point.at[k] / grid->distance, -1e15, 1e15));
        hash = ps_hash_mix(hash + (uint64_t)(cell + around % 3));
    }
    return hash & grid->mask;
}

static PsStatus add_pair(const PsFabric *fabric, uint32_t a, uint32_t b, PsIndexArray *pairs)
{
    return ps_push_pair(pairs, fabric->particles.items[a].body, fabric->particles.items[b].body);
}

static PsStatus list_close_pairs(const Grid *grid, size_t most, PsIndexArray *pairs)
{
    const PsFabric *fabric = grid->fabric;
    const PsParticle *particles = fabric->particles.items;
    size_t first = pairs->count;
    for (uint32_t i = 0; i < fabric->particles.count; i++) {
        for (int around = 0; around < 27; around++)
            for (uint32_t held = grid->heads[bucket_of(grid, particles[i].rest, around)]; held;
                 held = grid->next[held - 1])
                if (ps_distance(particles[i].rest, particles[held - 1].rest) < grid->distance)
                    PS_TRY(add_pair(fabric, held - 1, i, pairs));
        if ((pairs->count - first) / 2 > most)
            return PS_BAD_INPUT;
        uint32_t *head = &grid->heads[bucket_of(grid, particles[i].rest, 13)];
        grid->next[i] = *head;
        *head = i + 1;
    }
    return PS_OK;
}

PsStatus ps_fabric_list_neighbours(const PsFabric *fabric, double distance, size_t most,
                                   PsIndexArray *pairs)
{
    for (const PsEdge *edge = fabric->edges.items; edge < fabric->edges.items + fabric->edges.count;
         edge++)
        if (ps_edge_exists(edge))
            PS_TRY(add_pair(fabric, edge->ends[0], edge->ends[1], pairs));
    size_t buckets = 16;
    while (buckets < 2 * fabric->particles.count)
        buckets *= 2;
    uint32_t *memory = calloc(buckets + fabric->particles.count, sizeof *memory);
    if (!memory)
        return PS_NO_MEMORY;
    Grid grid = {fabric, distance, buckets - 1, memory, memory + buckets};
    PsStatus status = list_close_pairs(&grid, most, pairs);
    free(memory);
    return status;
}
