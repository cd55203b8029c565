/* A hierarchy of boxes with four children to a node. It only speeds searches up: no result may
 * depend on its shape, which a checkpoint does not keep. */
#ifndef PS_COLLISION_BROAD_TREE_H
#define PS_COLLISION_BROAD_TREE_H

#include <float.h>

#include "collision/narrow/narrow.h"

typedef struct PsBox {
    float low[3], high[3];
} PsBox;

/* Rounds outwards. Bounds that are not finite become the widest that a float holds. */
static inline PsBox ps_box_around(PsBounds bounds)
{
    PsBox box;
    for (int k = 0; k < 3; k++) {
        double low = bounds.low.at[k] - fabs(bounds.low.at[k]) * FLT_EPSILON;
        double high = bounds.high.at[k] + fabs(bounds.high.at[k]) * FLT_EPSILON;
        box.low[k] = (float)ps_min(ps_max(low, -FLT_MAX), FLT_MAX);
        box.high[k] = (float)ps_max(ps_min(high, FLT_MAX), -FLT_MAX);
    }
    return box;
}

static inline bool ps_boxes_overlap(const PsBox *a, const PsBox *b)
{
    return (a->low[0] <= b->high[0]) & (b->low[0] <= a->high[0]) & (a->low[1] <= b->high[1]) &
           (b->low[1] <= a->high[1]) & (a->low[2] <= b->high[2]) & (b->low[2] <= a->high[2]);
}

static inline PsBox ps_box_union(PsBox a, const PsBox *b)
{
    for (int k = 0; k < 3; k++) {
        a.low[k] = a.low[k] < b->low[k] ? a.low[k] : b->low[k];
        a.high[k] = a.high[k] > b->high[k] ? a.high[k] : b->high[k];
    }
    return a;
}

bool ps_box_meets_ray(const PsBox *box, const PsRay *ray);

typedef struct PsLeaf {
    PsBox box;
    uint32_t item;
    uint32_t group; /* a search for a group other than 0 passes over the leaves of that group */
} PsLeaf;

typedef struct PsTree {
    PS_ARRAY(PsLeaf) leaves; /* fill these in, then build */
    PS_ARRAY(struct PsTreeNode) nodes;
    PsIndexArray slots; /* by item: 4 * node + child */
    size_t moves;       /* since it was built */
} PsTree;

/* Every item is below `item_limit`. */
PsStatus ps_tree_build(PsTree *tree, size_t item_limit);
PsStatus ps_tree_copy(PsTree *copy, const PsTree *tree);
void ps_tree_free(PsTree *tree);

/* Gives an item a new box. The tree stays right, but grows slower until it is built again. */
void ps_tree_move(PsTree *tree, uint32_t item, const PsBox *box);

typedef void (*PsTreeVisit)(void *context, uint32_t item);

void ps_tree_search(const PsTree *tree, const PsBox *box, uint32_t group, PsTreeVisit visit,
                    void *context);

void ps_tree_search_ray(const PsTree *tree, const PsRay *ray, PsTreeVisit visit, void *context);

#endif
