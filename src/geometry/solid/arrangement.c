/* The tree of oriented boxes over a solid's pieces, and which pieces touch. */
#include <string.h>

#include "geometry/extent.h"
#include "geometry/solid/decomposition.h"
#include "geometry/solid/piece_search.h"
#include "geometry/tolerances.h"

/* Below this depth a group is split in half by count, which bounds the depth of any tree. */
enum { EVEN_SPLIT_DEPTH = 12 };

typedef struct Item {
    double place;
    uint32_t piece;
} Item;

typedef struct Builder {
    PsPiece *pieces;
    PsPieceNode *nodes;
    uint32_t node_count;
} Builder;

static PsOrientedBox box_along(const Builder *builder, const Item *items, uint32_t count,
                               PsMat3 axes)
{
    PsBounds bounds = {ps_vec3(INFINITY, INFINITY, INFINITY),
                       ps_vec3(-INFINITY, -INFINITY, -INFINITY)};
    for (uint32_t i = 0; i < count; i++) {
        const PsSurface *surface = &builder->pieces[items[i].piece].hull->surface;
        for (size_t k = 0; k < surface->vertex_count; k++) {
            PsVec3 point = ps_mat3_apply(&axes, surface->vertices[k]);
            bounds = ps_extent_join(bounds, (PsBounds){point, point});
        }
    }
    PsVec3 center = ps_scale(ps_add(bounds.low, bounds.high), 0.5);
    return (PsOrientedBox){ps_mat3_apply_transposed(&axes, center),
                           ps_subtract(bounds.high, center), axes};
}

static PsMat3 principal_axes(const Builder *builder, const Item *items, uint32_t count)
{
    PsVec3 origin = builder->pieces[items[0].piece].hull->volume.centroid, moment = {0};
    PsMat3 spread = {0}; /* has the eigenvectors of the inertia */
    double volume = 0;
    for (uint32_t i = 0; i < count; i++) {
        const PsVolume *own = &builder->pieces[items[i].piece].hull->volume;
        PsVec3 arm = ps_subtract(own->centroid, origin);
        volume += own->volume;
        moment = ps_add_scaled(moment, arm, own->volume);
        for (int k = 0; k < 3; k++)
            spread.rows[k] = ps_add_scaled(ps_subtract(spread.rows[k], own->inertia.rows[k]), arm,
                                           own->volume * arm.at[k]);
    }
    for (int k = 0; k < 3; k++)
        spread.rows[k] = ps_add_scaled(spread.rows[k], moment, -moment.at[k] / volume);
    PsQuat turn;
    ps_mat3_principal(&spread, &turn);
    return ps_mat3_from_quat(ps_quat_inverse(turn));
}

static double area_of(PsOrientedBox box)
{
    return box.half.x * box.half.y + box.half.y * box.half.z + box.half.z * box.half.x;
}

static int compare_items(const void *first, const void *second)
{
    const Item *a = first, *b = second;
    if (a->place != b->place)
        return a->place < b->place ? -1 : 1;
    return (a->piece > b->piece) - (a->piece < b->piece);
}

/* Sorts the items along the axis of the box in which their centres spread most, and gives the
 * number before the middle. */
static uint32_t partition(const Builder *builder, Item *items, uint32_t count,
                          const PsOrientedBox *box)
{
    PsBounds spread = {box->half, ps_negate(box->half)};
    for (uint32_t i = 0; i < count; i++) {
        PsVec3 center = builder->pieces[items[i].piece].hull->volume.centroid;
        center = ps_mat3_apply(&box->axes, ps_subtract(center, box->center));
        spread = ps_extent_join(spread, (PsBounds){center, center});
    }
    int axis = ps_main_axis(ps_subtract(spread.high, spread.low));
    uint32_t before = 0;
    for (uint32_t i = 0; i < count; i++) {
        PsVec3 center = builder->pieces[items[i].piece].hull->volume.centroid;
        items[i].place = ps_dot(box->axes.rows[axis], ps_subtract(center, box->center));
        before += 2 * items[i].place < spread.low.at[axis] + spread.high.at[axis];
    }
    qsort(items, count, sizeof *items, compare_items);
    return before;
}

typedef struct Group {
    Item *items;
    uint32_t count;
    PsOrientedBox box;
} Group;

static Group group_of(const Builder *builder, Item *items, uint32_t count)
{
    PsOrientedBox upright = box_along(builder, items, count, ps_mat3_diagonal(ps_vec3(1, 1, 1)));
    PsOrientedBox turned = box_along(builder, items, count, principal_axes(builder, items, count));
    return (Group){items, count, area_of(turned) < area_of(upright) ? turned : upright};
}

/* Halves the group with the most pieces until there are enough groups, and gives their number. */
static int split(const Builder *builder, Group groups[PS_BOXES], int depth)
{
    for (int count = 1; count < PS_BOXES; count++) {
        Group *most = groups;
        for (int i = 1; i < count; i++)
            most = groups[i].count > most->count ? &groups[i] : most;
        if (most->count == 1)
            return count;
        uint32_t left = partition(builder, most->items, most->count, &most->box);
        if (left == 0 || left == most->count || depth >= EVEN_SPLIT_DEPTH)
            left = most->count / 2;
        groups[count] = group_of(builder, most->items + left, most->count - left);
        *most = group_of(builder, most->items, left);
    }
    return PS_BOXES;
}

static void add_box(Builder *builder, PsPieceNode *node, int lane, const Group *group, int depth)
{
    ps_boxes_set(&node->boxes, lane, &group->box);
    node->used |= 1 << lane;
    if (group->count == 1) {
        node->leaves |= 1 << lane;
        node->contents[lane] = group->items->piece;
        builder->pieces[group->items->piece].box = group->box;
        return;
    }
    node->contents[lane] = builder->node_count++;
    Group groups[PS_BOXES] = {*group};
    for (int i = 0, count = split(builder, groups, depth); i < count; i++)
        add_box(builder, &builder->nodes[node->contents[lane]], i, &groups[i], depth + 1);
}

typedef struct Neighbourhood {
    const PsSolid *solid;
    const PsPiece *piece;
    double reach;
    PS_ARRAY(PsNeighbour) found;
    PsStatus status;
} Neighbourhood;

static bool is_beyond_a_cut(const PsPiece *piece, const PsPiece *other, double reach)
{
    for (const PsHalfSpace *cut = piece->cuts; cut < piece->cuts + piece->cut_count; cut++) {
        uint32_t lowest = ps_hull_support(other->hull, ps_negate(cut->normal));
        if (ps_height_over(cut, other->hull->surface.vertices[lowest]) > reach)
            return true;
    }
    return false;
}

static uint32_t sealed_cut(const Neighbourhood *near, const PsPiece *other)
{
    const PsPiece *piece = near->piece;
    const PsSurface *surface = &piece->hull->surface;
    uint32_t held = 0, open = 0;
    for (size_t i = 0; i < surface->vertex_count; i++)
        if ((piece->vertex_cuts[i] & ~open) == 0)
            continue;
        else if (ps_piece_holds(near->solid, other, surface->vertices[i], piece->excess))
            held |= piece->vertex_cuts[i];
        else
            open |= piece->vertex_cuts[i];
    return held & ~open ? (uint32_t)__builtin_ctz(held & ~open) : PS_NONE;
}

static PsStatus find_vertex_cuts(PsArena *arena, PsPiece *piece, double reach)
{
    const PsSurface *surface = &piece->hull->surface;
    uint32_t *cuts = ps_arena_allocate(arena, surface->vertex_count, sizeof *cuts);
    if (!cuts)
        return PS_NO_MEMORY;
    for (size_t i = 0; i < surface->vertex_count; i++)
        for (uint32_t k = 0; k < piece->cut_count && k < 32; k++)
            cuts[i] |= (uint32_t)(ps_height_over(&piece->cuts[k], surface->vertices[i]) >= -reach)
                       << k;
    piece->vertex_cuts = cuts;
    return PS_OK;
}

static void note_neighbour(void *context, uint32_t index, uint32_t unused)
{
    (void)unused;
    Neighbourhood *near = context;
    const PsPiece *other = &near->solid->pieces[index];
    if (near->status == PS_OK && other != near->piece &&
        !is_beyond_a_cut(near->piece, other, near->reach) &&
        !is_beyond_a_cut(other, near->piece, near->reach))
        near->status = ps_array_push(&near->found, (PsNeighbour){index, sealed_cut(near, other)});
}

static PsStatus find_neighbours(PsArena *arena, Neighbourhood *near, PsPiece *piece)
{
    PS_TRY(find_vertex_cuts(arena, piece, near->reach));
    PsPieceNode alone = ps_lone_node(piece->box);
    near->piece = piece;
    near->found.count = 0;
    ps_search_pieces(&(PsPieceSearch){.trees = {near->solid->nodes, &alone},
                                      .rotation = ps_mat3_diagonal(ps_vec3(1, 1, 1)),
                                      .reach = &near->reach,
                                      .visit = note_neighbour,
                                      .context = near});
    if (near->status != PS_OK || near->found.count == 0)
        return near->status;
    PsNeighbour *list = ps_arena_allocate(arena, near->found.count, sizeof *list);
    if (!list)
        return PS_NO_MEMORY;
    piece->neighbours = memcpy(list, near->found.items, near->found.count * sizeof *list);
    piece->neighbour_count = (uint32_t)near->found.count;
    return PS_OK;
}

PsStatus ps_arrange_pieces(PsArena *arena, const PsPieceArray *pieces, PsSolid *solid)
{
    uint32_t count = (uint32_t)pieces->count;
    Builder builder = {ps_arena_allocate(arena, count, sizeof(PsPiece)),
                       ps_arena_allocate(arena, count, sizeof(PsPieceNode)), 1};
    Item *items = builder.pieces && builder.nodes ? calloc(count, sizeof *items) : NULL;
    if (!items)
        return PS_NO_MEMORY;
    solid->pieces = memcpy(builder.pieces, pieces->items, count * sizeof(PsPiece));
    solid->piece_count = count;
    solid->nodes = builder.nodes;
    for (uint32_t i = 0; i < count; i++)
        items[i].piece = i;
    Group whole = group_of(&builder, items, count);
    solid->breadth = whole.box.half.at[ps_main_axis(whole.box.half)];
    add_box(&builder, builder.nodes, 0, &whole, 0);
    free(items);

    Neighbourhood near = {solid, .reach = PS_SOLID_PROBE * solid->resolution};
    PsStatus status = PS_OK;
    for (uint32_t i = 0; i < count && status == PS_OK; i++)
        status = find_neighbours(arena, &near, &builder.pieces[i]);
    ps_array_free(&near.found);
    return status;
}
