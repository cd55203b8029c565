#include "geometry/mesh_tree.h"

#include <string.h>

#include "geometry/extent.h"

/* Below EVEN_SPLIT_DEPTH a node is split in half by count, which bounds the depth of any mesh. */
enum { LEAF_SIZE = 4, EVEN_SPLIT_DEPTH = PS_DEEPEST_MESH_NODE - 32 };

typedef struct Item {
    float center[3]; /* from the mesh's lowest corner */
    uint32_t triangle;
} Item;

typedef struct Builder {
    const PsMesh *mesh;
    const uint32_t (*given)[3];
    uint32_t (*ordered)[3];
    Item *items;
    PS_ARRAY(PsMeshNode) nodes;
} Builder;

/* Splits at the middle of the centres' longest extent, and gives the size of the first side. */
static uint32_t partition(Item *items, uint32_t count)
{
    float low[3], high[3];
    memcpy(low, items[0].center, sizeof low);
    memcpy(high, items[0].center, sizeof high);
    for (uint32_t i = 1; i < count; i++) {
        for (int k = 0; k < 3; k++) {
            low[k] = items[i].center[k] < low[k] ? items[i].center[k] : low[k];
            high[k] = items[i].center[k] > high[k] ? items[i].center[k] : high[k];
        }
    }
    int axis = high[1] - low[1] > high[0] - low[0];
    axis = high[2] - low[2] > high[axis] - low[axis] ? 2 : axis;
    float middle = (low[axis] + high[axis]) / 2;
    uint32_t first_side = 0;
    for (uint32_t i = 0; i < count; i++) {
        Item item = items[i];
        items[i] = items[first_side];
        items[first_side] = item;
        first_side += item.center[axis] < middle;
    }
    return first_side > 0 && first_side < count ? first_side : count / 2;
}

static PsBounds fill_leaf(const Builder *builder, uint32_t first, uint32_t count)
{
    PsVec3 corners[3 * LEAF_SIZE] = {0};
    for (uint32_t i = 0; i < count; i++) {
        memcpy(builder->ordered[first + i], builder->given[builder->items[first + i].triangle],
               sizeof *builder->ordered);
        ps_mesh_corners(builder->mesh, first + i, &corners[3 * i]);
    }
    return ps_extent_of_points(corners, 3 * count);
}

static void set_bounds(PsMeshNode *node, PsBounds bounds)
{
    for (int k = 0; k < 3; k++) {
        float low = (float)bounds.low.at[k], high = (float)bounds.high.at[k];
        node->low[k] = low > bounds.low.at[k] ? nextafterf(low, -INFINITY) : low;
        node->high[k] = high < bounds.high.at[k] ? nextafterf(high, INFINITY) : high;
    }
}

static PsStatus build_node(Builder *builder, uint32_t index, uint32_t first, uint32_t count,
                           int depth)
{
    PsMeshNode node = {.first = first, .count = count};
    if (count <= LEAF_SIZE) {
        set_bounds(&node, fill_leaf(builder, first, count));
    } else {
        uint32_t left =
            depth < EVEN_SPLIT_DEPTH ? partition(builder->items + first, count) : count / 2;
        node = (PsMeshNode){.first = (uint32_t)builder->nodes.count};
        PS_TRY(ps_array_resize(&builder->nodes, node.first + 2));
        PS_TRY(build_node(builder, node.first, first, left, depth + 1));
        PS_TRY(build_node(builder, node.first + 1, first + left, count - left, depth + 1));
        const PsMeshNode *children = &builder->nodes.items[node.first];
        set_bounds(&node, ps_extent_join(ps_mesh_node_bounds(&children[0]),
                                         ps_mesh_node_bounds(&children[1])));
    }
    builder->nodes.items[index] = node;
    return PS_OK;
}

static PsStatus build_nodes(PsArena *arena, Builder *builder, uint32_t count, PsMesh *mesh)
{
    for (uint32_t i = 0; i < count; i++) {
        PsVec3 corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] =
                ps_subtract(mesh->surface.vertices[builder->given[i][k]], mesh->bounds.low);
        PsBounds bounds = ps_extent_of_points(corners, 3);
        PsVec3 center = ps_scale(ps_add(bounds.low, bounds.high), 0.5);
        builder->items[i] = (Item){{(float)center.x, (float)center.y, (float)center.z}, i};
    }
    PS_TRY(ps_array_resize(&builder->nodes, 1));
    PS_TRY(build_node(builder, 0, 0, count, 0));
    PsMeshNode *nodes = ps_arena_allocate(arena, builder->nodes.count, sizeof *nodes);
    if (!nodes)
        return PS_NO_MEMORY;
    mesh->nodes = memcpy(nodes, builder->nodes.items, builder->nodes.count * sizeof *nodes);
    return PS_OK;
}

PsStatus ps_mesh_build_tree(PsArena *arena, const uint32_t (*triangles)[3], size_t count,
                            PsMesh *mesh)
{
    Builder builder = {.mesh = mesh,
                       .given = triangles,
                       .ordered = ps_arena_allocate(arena, count, sizeof *builder.ordered),
                       .items = malloc(count * sizeof *builder.items)};
    mesh->surface.triangles = (const uint32_t(*)[3])builder.ordered;
    mesh->surface.triangle_count = count;
    PsStatus status = builder.ordered && builder.items
                          ? build_nodes(arena, &builder, (uint32_t)count, mesh)
                          : PS_NO_MEMORY;
    free(builder.items);
    ps_array_free(&builder.nodes);
    return status;
}
