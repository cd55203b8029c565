#include "collision/broad/tree.h"

#include "math/quad.h"

typedef int32_t Integers __attribute__((vector_size(16)));

/* Below the depth of even splits, halving by count bounds the height, and so the search stack. */
enum { WIDTH = 4, DEEPEST_SPATIAL_SPLIT = 24, STACK_SIZE = 3 * (DEEPEST_SPATIAL_SPLIT + 17) + 1 };

#define LEAF_BIT UINT32_C(0x80000000)

/* An unused child has an inverted box, which nothing overlaps. */
typedef struct PsTreeNode {
    PsQuad low[3], high[3];
    Integers groups; /* the group that all leaves of the child share, or 0 */
    uint32_t children[WIDTH];
    uint32_t parent_slot, child_count;
} Node;

static const PsBox empty_box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

bool ps_box_meets_ray(const PsBox *box, const PsRay *ray)
{
    double enter = 0, leave = ray->length;
    for (int k = 0; k < 3; k++) {
        double low = box->low[k] - ray->origin.at[k], high = box->high[k] - ray->origin.at[k];
        double direction = ray->direction.at[k];
        if (direction == 0) {
            if (low > 0 || high < 0)
                return false;
            continue;
        }
        enter = ps_max(enter, (direction > 0 ? low : high) / direction);
        leave = ps_min(leave, (direction > 0 ? high : low) / direction);
    }
    return enter <= leave;
}

static PsBox child_box(const Node *node, uint32_t child)
{
    return (PsBox){{node->low[0][child], node->low[1][child], node->low[2][child]},
                   {node->high[0][child], node->high[1][child], node->high[2][child]}};
}

static void set_child_box(Node *node, uint32_t child, const PsBox *box)
{
    for (int k = 0; k < 3; k++) {
        node->low[k][child] = box->low[k];
        node->high[k][child] = box->high[k];
    }
}

static PsBox node_box(const Node *node)
{
    PsBox box = child_box(node, 0);
    for (uint32_t child = 1; child < WIDTH; child++) {
        PsBox other = child_box(node, child);
        box = ps_box_union(box, &other);
    }
    return box;
}

static float leaf_center(const PsLeaf *leaf, int axis)
{
    return 0.5F * leaf->box.low[axis] + 0.5F * leaf->box.high[axis];
}

/* Parts the leaves at the middle of the longest spread of their centres. */
static size_t split(PsLeaf *leaves, size_t count, int depth)
{
    if (count <= 2 || depth > DEEPEST_SPATIAL_SPLIT)
        return count / 2;
    PsBox spread = empty_box;
    for (size_t i = 0; i < count; i++) {
        float x = leaf_center(&leaves[i], 0), y = leaf_center(&leaves[i], 1);
        float z = leaf_center(&leaves[i], 2);
        spread = ps_box_union(spread, &(PsBox){{x, y, z}, {x, y, z}});
    }
    int axis = 0;
    for (int k = 1; k < 3; k++)
        if (spread.high[k] - spread.low[k] > spread.high[axis] - spread.low[axis])
            axis = k;
    float middle = 0.5F * spread.low[axis] + 0.5F * spread.high[axis];
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        PsLeaf leaf = leaves[i];
        leaves[i] = leaves[below];
        leaves[below] = leaf;
        below += leaf_center(&leaf, axis) < middle;
    }
    return below == 0 || below == count ? count / 2 : below;
}

static void build_node(PsTree *tree, PsLeaf *leaves, size_t count, uint32_t parent_slot, int depth);

static void build_child(PsTree *tree, uint32_t index, PsLeaf *leaves, size_t count, int depth)
{
    Node *node = &tree->nodes.items[index];
    uint32_t child = node->child_count++, slot = WIDTH * index + child;
    if (count == 1) {
        node->children[child] = leaves->item | LEAF_BIT;
        node->groups[child] = (int32_t)leaves->group;
        set_child_box(node, child, &leaves->box);
        tree->slots.items[leaves->item] = slot;
        return;
    }
    node->children[child] = (uint32_t)tree->nodes.count;
    build_node(tree, leaves, count, slot, depth + 1);
    const Node *below = &tree->nodes.items[node->children[child]];
    PsBox box = node_box(below);
    set_child_box(node, child, &box);
    node->groups[child] = below->groups[0];
    for (uint32_t k = 1; k < below->child_count; k++)
        if (below->groups[k] != below->groups[0])
            node->groups[child] = 0;
}

static void build_node(PsTree *tree, PsLeaf *leaves, size_t count, uint32_t parent_slot, int depth)
{
    uint32_t index = (uint32_t)tree->nodes.count++;
    Node *node = &tree->nodes.items[index];
    *node = (Node){.parent_slot = parent_slot};
    for (uint32_t child = 0; child < WIDTH; child++)
        set_child_box(node, child, &empty_box);
    size_t cuts[WIDTH + 1] = {0, 1, 2, 3, count};
    if (count > WIDTH) {
        cuts[2] = split(leaves, count, depth);
        cuts[1] = split(leaves, cuts[2], depth);
        cuts[3] = cuts[2] + split(leaves + cuts[2], count - cuts[2], depth);
    }
    for (int k = 0; k < WIDTH && cuts[k] < count; k++)
        if (cuts[k + 1] > cuts[k])
            build_child(tree, index, leaves + cuts[k], cuts[k + 1] - cuts[k], depth);
}

PsStatus ps_tree_build(PsTree *tree, size_t item_limit)
{
    tree->nodes.count = 0;
    tree->moves = 0;
    if (tree->leaves.count == 0)
        return PS_OK;
    PS_TRY(ps_array_resize(&tree->slots, item_limit));
    PS_TRY(ps_array_reserve(&tree->nodes, tree->leaves.count));
    build_node(tree, tree->leaves.items, tree->leaves.count, PS_NONE, 0);
    return PS_OK;
}

PsStatus ps_tree_copy(PsTree *copy, const PsTree *tree)
{
    copy->moves = tree->moves;
    PS_TRY(ps_array_copy(&copy->leaves, &tree->leaves));
    PS_TRY(ps_array_copy(&copy->nodes, &tree->nodes));
    return ps_array_copy(&copy->slots, &tree->slots);
}

void ps_tree_free(PsTree *tree)
{
    ps_array_free(&tree->leaves);
    ps_array_free(&tree->nodes);
    ps_array_free(&tree->slots);
}

static bool same_box(const PsBox *a, const PsBox *b)
{
    bool same = true;
    for (int k = 0; k < 3; k++)
        same &= (a->low[k] == b->low[k]) & (a->high[k] == b->high[k]);
    return same;
}

void ps_tree_move(PsTree *tree, uint32_t item, const PsBox *box)
{
    tree->moves++;
    PsBox wanted = *box;
    for (uint32_t slot = tree->slots.items[item]; slot != PS_NONE;) {
        Node *node = &tree->nodes.items[slot / WIDTH];
        PsBox present = child_box(node, slot % WIDTH);
        if (same_box(&present, &wanted))
            return;
        set_child_box(node, slot % WIDTH, &wanted);
        wanted = node_box(node);
        slot = node->parent_slot;
    }
}

/* Bit k is set if the box overlaps child k, and that is `allowed`. */
static inline unsigned children_in(const Node *node, const PsBox *box, Integers allowed)
{
    for (int k = 0; k < 3; k++)
        allowed &= (node->low[k] <= box->high[k]) & (node->high[k] >= box->low[k]);
    return (unsigned)ps_quad_signs((PsQuad)allowed);
}

void ps_tree_search(const PsTree *tree, const PsBox *box, uint32_t group, PsTreeVisit visit,
                    void *context)
{
    uint32_t stack[STACK_SIZE];
    stack[0] = 0;
    size_t waiting = tree->nodes.count > 0;
    int32_t skipped = (int32_t)group, skips_none = group == 0 ? -1 : 0;
    while (waiting > 0) {
        const Node *node = &tree->nodes.items[stack[--waiting]];
        unsigned mask = children_in(node, box, (node->groups != skipped) | skips_none);
        for (; mask; mask &= mask - 1) {
            uint32_t child = node->children[__builtin_ctz(mask)];
            if (child & LEAF_BIT)
                visit(context, child & ~LEAF_BIT);
            else
                stack[waiting++] = child;
        }
    }
}

/* A short ray misses most boxes by its own bounds, which is the quicker test. */
void ps_tree_search_ray(const PsTree *tree, const PsRay *ray, PsTreeVisit visit, void *context)
{
    PsVec3 end = ps_add_scaled(ray->origin, ray->direction, ps_min(ray->length, FLT_MAX));
    PsBox bounds =
        ps_box_around((PsBounds){ps_lesser(ray->origin, end), ps_greater(ray->origin, end)});
    uint32_t stack[STACK_SIZE];
    stack[0] = 0;
    size_t waiting = tree->nodes.count > 0;
    while (waiting > 0) {
        const Node *node = &tree->nodes.items[stack[--waiting]];
        unsigned mask =
            children_in(node, &bounds, ~(Integers){0}) & ((1U << node->child_count) - 1);
        for (; mask; mask &= mask - 1) {
            uint32_t k = (uint32_t)__builtin_ctz(mask);
            PsBox box = child_box(node, k);
            if (!ps_box_meets_ray(&box, ray))
                continue;
            if (node->children[k] & LEAF_BIT)
                visit(context, node->children[k] & ~LEAF_BIT);
            else
                stack[waiting++] = node->children[k];
        }
    }
}
