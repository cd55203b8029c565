/* The mid phase of a pair with a solid. */
#ifndef PS_COLLISION_NARROW_SOLID_PIECE_PAIRS_H
#define PS_COLLISION_NARROW_SOLID_PIECE_PAIRS_H

#include "collision/narrow/parts.h"
#include "geometry/solid/piece_search.h"

static inline bool ps_has_pieces(const PsGeometry *host, const PsGeometry *guest)
{
    return host->solid || guest->solid;
}

typedef struct PsPiecePairs {
    const PsGeometry *host, *guest;
    PsPose guest_pose; /* in the host's frame */
    const double *reach;
    const PsTreeMotion *motion; /* of the guest; may be null */
    const PsBounds *swept;      /* null, or all that each may meet of the other, in its own frame.
                                   Then pairs need not be within reach at the start */
    bool places_guest;          /* else the guest's part is visited in its own frame */
    PsPairVisit *visit;
    void *context;
    const PsBoxFilter *filter; /* may be null */
} PsPiecePairs;

/* Of the host and the guest, for pieces that come within `gap` of each other by the fraction `end`.
 */
PsTreeMotion ps_swept_tree_motion(const PsSweptShape *const shapes[2], double gap,
                                  const double *end);

/* Visits at least the pairs of parts that come within reach. A plane gets the solid's hull. */
void ps_visit_piece_pairs(const PsPiecePairs *pairs);

#endif
