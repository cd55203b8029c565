/* The convex pieces of a solid. Private to geometry/solid/. */
#ifndef PS_GEOMETRY_SOLID_DECOMPOSITION_H
#define PS_GEOMETRY_SOLID_DECOMPOSITION_H

#include "geometry/solid/cell.h"
#include "geometry/solid/shells.h"

typedef PS_ARRAY(PsPiece) PsPieceArray;

/* Appends pieces, which have no neighbours or boxes yet. What they point to is in the arena.
 * `boundary` and `junctions` are those of the shells. Gives PS_BAD_INPUT past the limit on their
 * number. */
PsStatus ps_decompose(PsArena *arena, const PsShells *shells, const PsMesh *boundary,
                      const PsCreaseArray *junctions, PsFineness fineness, PsPieceArray *pieces);

/* Makes the solid's tree and its own list of the pieces, with their boxes and neighbours. */
PsStatus ps_arrange_pieces(PsArena *arena, const PsPieceArray *pieces, PsSolid *solid);

#endif
