/* A descent of both trees at once. The larger of two boxes is opened, and its four are tested
 * against the other, in their own frame. They are tested along the six normals of their faces: the
 * nine other axes of an exact test cost more than the pairs that they would save. */
#include "geometry/solid/piece_search.h"

#include "geometry/extent.h"
#include "geometry/tolerances.h"

/* The other tree as one of them sees it. */
typedef struct View {
    PsQuad columns[3], position;
    PsQuad travel, turn;
} View;

typedef struct Descent {
    const PsPieceSearch *search;
    View views[2];
    float rounding;   /* m */
    float turn_angle; /* rad */
} Descent;

typedef struct Box {
    const PsPieceNode *node;
    int lane;
} Box;

PS_INLINE PsQuad turned(const View *view, const PsQuad3 *vectors, int lane)
{
    return view->columns[0] * vectors->x[lane] + view->columns[1] * vectors->y[lane] +
           view->columns[2] * vectors->z[lane];
}

PS_INLINE void place(const View *view, Box box, PsBoxes *placed)
{
    const PsBoxes *own = &box.node->boxes;
    placed->center = ps_quad3_spread(turned(view, &own->center, box.lane) + view->position);
    for (int k = 0; k < 3; k++)
        placed->axes[k] = ps_quad3_spread(turned(view, &own->axes[k], box.lane));
    placed->half = (PsQuad3){ps_quad_of(own->half.x[box.lane]), ps_quad_of(own->half.y[box.lane]),
                             ps_quad_of(own->half.z[box.lane])};
    placed->radius = ps_quad_of(own->radius[box.lane]);
}

/* Half the width of both boxes together, along the axes of each. */
PS_INLINE void find_widths(const PsBoxes *a, const PsBoxes *b, PsQuad3 widths[2])
{
    PsQuad3 x = ps_boxes_measure(b, a->axes[0]), y = ps_boxes_measure(b, a->axes[1]),
            z = ps_boxes_measure(b, a->axes[2]);
    widths[0] =
        (PsQuad3){a->half.x + ps_quad3_dot(x, b->half), a->half.y + ps_quad3_dot(y, b->half),
                  a->half.z + ps_quad3_dot(z, b->half)};
    widths[1] = ps_quad3_add_scaled(
        ps_quad3_add_scaled(ps_quad3_add_scaled(b->half, x, a->half.x), y, a->half.y), z,
        a->half.z);
}

PS_INLINE PsQuad beyond_squared(PsQuad3 offset, PsQuad3 width)
{
    PsQuad zero = {0};
    PsQuad3 beyond = {ps_quad_max(offset.x - width.x, zero), ps_quad_max(offset.y - width.y, zero),
                      ps_quad_max(offset.z - width.z, zero)};
    return ps_quad3_dot(beyond, beyond);
}

/* Half the way that `b` goes. It is taken at the centre of the smaller box, where they would meet.
 */
PS_INLINE PsQuad3 half_sweep(const View *view, const PsBoxes *a, const PsBoxes *b, float end)
{
    typedef int32_t Bits __attribute__((vector_size(16)));
    PsQuad share = (PsQuad)((Bits)ps_quad_of(1) & (b->radius < a->radius));
    PsQuad3 at = ps_quad3_add_scaled(a->center, ps_quad3_subtract(b->center, a->center), share);
    PsQuad3 travel = ps_quad3_spread(view->travel * (end / 2));
    PsQuad3 turn = ps_quad3_spread(view->turn * (end / 2));
    return (PsQuad3){travel.x + turn.y * at.z - turn.z * at.y,
                     travel.y + turn.z * at.x - turn.x * at.z,
                     travel.z + turn.x * at.y - turn.y * at.x};
}

/* The boxes that a long, slanting sweep goes past. */
static int passed_by(const PsBoxes *a, const PsBoxes *b, PsQuad3 middle, PsQuad3 sweep,
                     PsQuad reach)
{
    PsQuad3 aside = ps_quad3_add_scaled(middle, sweep,
                                        -ps_quad3_dot(middle, sweep) / ps_quad3_dot(sweep, sweep));
    return ps_quad_exceeds(ps_quad3_dot(aside, middle) - ps_quad_abs(ps_quad3_dot(aside, sweep)),
                           reach * ps_quad3_length(aside) + ps_boxes_reach(a, aside) +
                               ps_boxes_reach(b, aside));
}

PS_INLINE int missed_by_motion(const Descent *descent, int side, const PsBoxes *a, const PsBoxes *b,
                               const PsQuad3 widths[2])
{
    const PsTreeMotion *motion = descent->search->motion;
    float end = (float)*motion->end;
    PsQuad reach = ps_quad_min(a->radius, b->radius) * (descent->turn_angle * end) +
                   ((float)motion->reach + (float)motion->bend * end * end + descent->rounding);
    PsQuad3 sweep = half_sweep(&descent->views[side], a, b, end);
    PsQuad3 middle =
        ps_quad3_add_scaled(ps_quad3_subtract(b->center, a->center), sweep, ps_quad_of(1));
    PsQuad first = beyond_squared(
        ps_quad3_subtract(ps_boxes_measure(a, middle), ps_boxes_measure(a, sweep)), widths[0]);
    PsQuad second = beyond_squared(
        ps_quad3_subtract(ps_boxes_measure(b, middle), ps_boxes_measure(b, sweep)), widths[1]);
    int missed = ps_quad_exceeds(ps_quad_max(first, second), reach * reach);
    return descent->search->reach ? missed : missed | passed_by(a, b, middle, sweep, reach);
}

/* Those of the `wanted` boxes that may meet `b`. Each gets a rank, which is low if it seems near.
 */
PS_INLINE int near_boxes(const Descent *descent, int side, const PsBoxes *a, const PsBoxes *b,
                         int wanted, PsQuad *ranks)
{
    const PsPieceSearch *search = descent->search;
    PsQuad3 widths[2], between = ps_quad3_subtract(b->center, a->center);
    find_widths(a, b, widths);
    if (search->reach && *search->reach + descent->rounding < 0) {
        PsQuad3 depth = ps_quad3_spread(-ps_quad_of((float)*search->reach + descent->rounding));
        for (int k = 0; k < 2; k++)
            widths[k] = ps_quad3_subtract(widths[k], depth);
    }
    PsQuad3 seen = ps_boxes_measure(b, between);
    PsQuad gaps = ps_quad_max(beyond_squared(ps_boxes_measure(a, between), widths[0]),
                              beyond_squared(seen, widths[1]));
    if (search->reach) {
        float reach = (float)ps_max(*search->reach, 0) + descent->rounding;
        wanted &= ~ps_quad_exceeds(gaps, ps_quad_of(reach * reach));
    }
    if (wanted && search->motion)
        wanted &= ~missed_by_motion(descent, side, a, b, widths);
    *ranks = 64 * gaps + beyond_squared(seen, b->half) + ps_quad3_dot(between, between) / 64;
    return wanted;
}

static int best_lane(PsQuad ranks, int lanes)
{
    int best = __builtin_ctz((unsigned)lanes);
    while (lanes &= lanes - 1) {
        int lane = __builtin_ctz((unsigned)lanes);
        best = ranks[lane] < ranks[best] ? lane : best;
    }
    return best;
}

static bool is_leaf(Box box)
{
    return box.node->leaves >> box.lane & 1;
}

static void open_node(const Descent *descent, int side, const PsPieceNode *node, Box other);

/* `own` is of tree `side`. */
static void go_down(const Descent *descent, int side, Box own, Box other)
{
    const PsPieceSearch *search = descent->search;
    uint32_t own_content = own.node->contents[own.lane];
    uint32_t other_content = other.node->contents[other.lane];
    if (!is_leaf(own) && (is_leaf(other) || own.node->boxes.radius[own.lane] >=
                                                other.node->boxes.radius[other.lane])) {
        open_node(descent, side, &search->trees[side][own_content], other);
    } else if (!is_leaf(other)) {
        open_node(descent, !side, &search->trees[!side][other_content], own);
    } else {
        search->visit(search->context, side ? other_content : own_content,
                      side ? own_content : other_content);
    }
}

/* What a visit has found may rule out the boxes that wait. */
static void open_node(const Descent *descent, int side, const PsPieceNode *node, Box other)
{
    const PsPieceSearch *search = descent->search;
    PsBoxes placed;
    PsQuad ranks = {0};
    place(&descent->views[side], other, &placed);
    const PsBoxFilter *filter = search->filter;
    int waiting = node->used, revision = 0;
    for (double tested = NAN;;) {
        double limit = search->reach ? *search->reach : *search->motion->end;
        if (waiting && limit != tested)
            waiting = near_boxes(descent, side, &node->boxes, &placed, waiting, &ranks);
        tested = limit;
        if (waiting && filter && filter->revision != revision) {
            waiting &= ~filter->hidden(filter->context, side, &node->boxes, &placed);
            revision = filter->revision;
        }
        if (!waiting)
            return;
        int lane = best_lane(ranks, waiting);
        waiting &= ~(1 << lane);
        go_down(descent, side, (Box){node, lane}, other);
    }
}

static double extent_of(const PsPieceNode *tree)
{
    const PsBoxes *whole = &tree->boxes;
    return (double)fabsf(whole->center.x[0]) + fabsf(whole->center.y[0]) +
           fabsf(whole->center.z[0]) + whole->radius[0];
}

static void set_motion(Descent *descent, const PsTreeMotion *motion, double extent)
{
    const PsMat3 *rotation = &descent->search->rotation;
    PsVec3 at_second = ps_add(motion->travel, ps_cross(motion->turn, descent->search->position));
    descent->views[0].travel = ps_quad(motion->travel);
    descent->views[0].turn = ps_quad(motion->turn);
    descent->views[1].travel = -ps_quad(ps_mat3_apply_transposed(rotation, at_second));
    descent->views[1].turn = -ps_quad(ps_mat3_apply_transposed(rotation, motion->turn));
    descent->turn_angle = (float)ps_length(motion->turn);
    descent->rounding +=
        (float)(PS_BOX_FLOAT_ROUNDING * (ps_length(motion->travel) + descent->turn_angle * extent));
}

void ps_search_pieces(const PsPieceSearch *search)
{
    double extent =
        extent_of(search->trees[0]) + extent_of(search->trees[1]) + ps_length(search->position);
    Descent descent = {search, .rounding = (float)(PS_BOX_FLOAT_ROUNDING * extent)};
    for (int k = 0; k < 3; k++) {
        descent.views[0].columns[k] = ps_quad(ps_mat3_column(&search->rotation, k));
        descent.views[1].columns[k] = ps_quad(search->rotation.rows[k]);
    }
    descent.views[0].position = ps_quad(search->position);
    descent.views[1].position =
        -ps_quad(ps_mat3_apply_transposed(&search->rotation, search->position));
    if (search->motion)
        set_motion(&descent, search->motion, extent);
    open_node(&descent, 0, search->trees[0], (Box){search->trees[1], 0});
}

static PsOrientedBox triangle_box(const PsConvex *triangle)
{
    const PsVec3 *corners = triangle->corners;
    PsVec3 along = ps_normalize(ps_subtract(corners[1], corners[0])), seen[3];
    PsMat3 axes = ps_mat3(along, ps_cross(triangle->normal, along), triangle->normal);
    for (int k = 0; k < 3; k++)
        seen[k] = ps_mat3_apply(&axes, corners[k]);
    PsBounds bounds = ps_extent_of_points(seen, 3);
    PsVec3 center = ps_scale(ps_add(bounds.low, bounds.high), 0.5);
    return (PsOrientedBox){ps_mat3_apply_transposed(&axes, center),
                           ps_subtract(bounds.high, center), axes};
}

PsOrientedBox ps_convex_box(const PsConvex *part)
{
    if (part->core == &ps_triangle_core)
        return triangle_box(part);
    PsConvex upright = *part;
    upright.rotation = ps_mat3_diagonal(ps_vec3(1, 1, 1));
    upright.position = ps_vec3(0, 0, 0);
    PsBounds bounds = ps_convex_bounds(&upright);
    PsVec3 center = ps_scale(ps_add(bounds.low, bounds.high), 0.5);
    return (PsOrientedBox){ps_convex_placed_point(part, center), ps_subtract(bounds.high, center),
                           ps_mat3_transpose(&part->rotation)};
}
