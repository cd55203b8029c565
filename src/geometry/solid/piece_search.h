/* The pairs of pieces that are near each other, of two trees of oriented boxes. */
#ifndef PS_GEOMETRY_SOLID_PIECE_SEARCH_H
#define PS_GEOMETRY_SOLID_PIECE_SEARCH_H

#include "geometry/solid/boxes.h"

/* The first node of a tree has one box, around the whole. */
struct PsPieceNode {
    PsBoxes boxes;
    uint32_t contents[PS_BOXES]; /* of each box: a piece, or a node */
    int used, leaves;            /* a bit for each box that there is, and that holds a piece */
};

/* How the second tree moves in the first one's frame while a fraction f goes from 0 to 1. Two
 * points can meet only if f (travel + turn x point) takes one to within reach + f^2 bend of the
 * other. */
typedef struct PsTreeMotion {
    PsVec3 travel, turn;
    double reach, bend; /* m */
    const double *end;  /* the fraction that is searched up to; a visit may lower it */
} PsTreeMotion;

/* Gives a bit for each of the boxes of tree `side` that need not be searched against `other`, which
 * is one box of the other tree, four times. Both are in the frame of tree `side`. */
typedef int PsHiddenBoxes(const void *context, int side, const PsBoxes *boxes,
                          const PsBoxes *other);

typedef struct PsBoxFilter {
    PsHiddenBoxes *hidden;
    const void *context;
    int revision; /* 0 while it hides nothing; a visit raises it when it may hide more */
} PsBoxFilter;

typedef struct PsPieceSearch {
    const PsPieceNode *trees[2];
    PsMat3 rotation; /* these two place the second tree in the first one's frame */
    PsVec3 position;
    const double *reach; /* m at the start, or a depth if negative; a visit may shorten it. Null
                            with motion alone */
    const PsTreeMotion *motion; /* may be null */
    const PsBoxFilter *filter;  /* may be null */
    void (*visit)(void *context, uint32_t first_piece, uint32_t second_piece);
    void *context;
} PsPieceSearch;

/* Visits at least the pairs that are within reach and that the motion lets meet, and the nearer
 * ones early. */
void ps_search_pieces(const PsPieceSearch *search);

/* A tree of one box, whose piece is 0. */
static inline PsPieceNode ps_lone_node(PsOrientedBox box)
{
    PsPieceNode node = {.used = 1, .leaves = 1};
    ps_boxes_set(&node.boxes, 0, &box);
    return node;
}

/* Around a convex part, in the frame that it is placed in. */
PsOrientedBox ps_convex_box(const PsConvex *part);

#endif
