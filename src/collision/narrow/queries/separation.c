/* The signed distance between any two shapes. */
#include "collision/narrow/parts.h"
#include "collision/narrow/solid/piece_distance.h"

typedef struct Search {
    double limit, resolution;
    bool found;
    PsNearest nearest;
} Search;

static void measure_parts(void *context, const PsConvex *host_part, const PsConvex *guest_part)
{
    Search *search = context;
    PsNearest nearest;
    if (ps_pieces_nearest(host_part, guest_part, search->limit, NULL, search->resolution,
                          &nearest)) {
        search->found = true;
        search->limit = nearest.distance;
        search->nearest = nearest;
    }
}

bool ps_separation(const PsPlacedShape *a, const PsPlacedShape *b, double limit,
                   PsSeparation *separation)
{
    PsPair pair;
    Search search = {.limit = limit, .resolution = ps_shared_resolution(a->geometry, b->geometry)};
    if (ps_pair_up(a, b, &pair))
        ps_visit_part_pairs(&pair, &search.limit, measure_parts, &search);
    if (search.found)
        *separation = ps_pair_separation(&pair.frame, &search.nearest);
    return search.found;
}
