/* Two boxes, by the separating axis test (SAT). With half sizes a and b along the boxes' axes A and
 * B, and c from centre to centre, the separation along a unit axis n is
 *   s(n) = |c.n| - sum a_i |A_i.n| - sum b_j |B_j.n|.
 * The normal is the best of the 6 face normals and the 9 cross products of edges. For a face, the
 * manifold is the other box's incident face, clipped to the sides of that reference face. */
#include "collision/narrow/primitives.h"
#include "collision/tolerances.h"

/* Axes 0 to 2 are the first box's faces, 3 to 5 the second's, and 6 + 3 i + j crosses edges. */
enum { FIRST_EDGE_AXIS = 6, AXIS_COUNT = 15 };

static const int next_axis[3] = {1, 2, 0}, last_axis[3] = {2, 0, 1};

/* The second box as the first sees it. */
typedef struct Boxes {
    PsVec3 half_a, half_b, center;
    PsMat3 rotation;
} Boxes;

/* A point's shadow on the reference face, and how far along the normal it lies from there. */
typedef struct Corner {
    double at[2], separation;
    uint32_t feature;
} Corner;

static inline double first_face_separation(const Boxes *boxes, int i)
{
    return fabs(boxes->center.at[i]) - boxes->half_a.at[i] -
           ps_dot(ps_absolute(boxes->rotation.rows[i]), boxes->half_b);
}

static inline double second_face_separation(const Boxes *boxes, int j)
{
    PsVec3 axis = ps_mat3_column(&boxes->rotation, j);
    return fabs(ps_dot(boxes->center, axis)) - boxes->half_b.at[j] -
           ps_dot(ps_absolute(axis), boxes->half_a);
}

/* Minus infinity for parallel edges, and where it is plainly no more than `floor`. */
static inline double edge_separation(const Boxes *boxes, int i, int j, double floor)
{
    const PsVec3 *rows = boxes->rotation.rows;
    int p = next_axis[i], q = last_axis[i], r = next_axis[j], s = last_axis[j];
    double u = rows[p].at[j], v = rows[q].at[j], square = u * u + v * v;
    double scaled = fabs(boxes->center.at[q] * u - boxes->center.at[p] * v) -
                    boxes->half_a.at[p] * fabs(v) - boxes->half_a.at[q] * fabs(u) -
                    boxes->half_b.at[r] * fabs(rows[i].at[s]) -
                    boxes->half_b.at[s] * fabs(rows[i].at[r]);
    if (scaled * fabs(scaled) <= floor * fabs(floor) * square || square < PS_SAT_PARALLEL_EDGES)
        return -INFINITY;
    return scaled / sqrt(square);
}

static double axis_separation(const Boxes *boxes, int axis)
{
    if (axis < 3)
        return first_face_separation(boxes, axis);
    if (axis < FIRST_EDGE_AXIS)
        return second_face_separation(boxes, axis - 3);
    return edge_separation(boxes, axis / 3 - 2, axis % 3, -INFINITY);
}

/* Improves on an axis and its separation; stops early at one that is beyond the margin. */
static double find_best_axis(const Boxes *boxes, double margin, double tolerance, int *axis,
                             double separation)
{
    double to_beat = *axis < FIRST_EDGE_AXIS ? separation + tolerance : separation - tolerance;
#pragma GCC unroll 6
    for (int k = 0; k < FIRST_EDGE_AXIS; k++) {
        double found =
            k < 3 ? first_face_separation(boxes, k) : second_face_separation(boxes, k - 3);
        if (found > to_beat) {
            to_beat = separation = found;
            *axis = k;
        }
    }
    if (separation > margin)
        return separation;
    to_beat = separation + tolerance;
#pragma GCC unroll 9
    for (int k = 0; k < AXIS_COUNT - FIRST_EDGE_AXIS; k++) {
        double found = edge_separation(boxes, k / 3, k % 3, to_beat);
        if (found > to_beat) {
            to_beat = separation = found;
            *axis = FIRST_EDGE_AXIS + k;
        }
    }
    return separation;
}

static PsVec3 axis_normal(const Boxes *boxes, int axis)
{
    PsVec3 normal = {0};
    if (axis < 3) {
        normal.at[axis] = 1;
    } else if (axis < FIRST_EDGE_AXIS) {
        normal = ps_mat3_column(&boxes->rotation, axis - 3);
    } else {
        normal.at[axis / 3 - 2] = 1;
        normal = ps_normalize(ps_cross(normal, ps_mat3_column(&boxes->rotation, axis % 3)));
    }
    return ps_dot(normal, boxes->center) < 0 ? ps_negate(normal) : normal;
}

/* Keeps what has sign * at[axis] <= limit. A feature's low byte names the two lines that meet in
 * the corner, arriving and leaving: 0 to 3 are the clipped face's edges, 4 to 7 these limits. */
static inline int clip_side(const Corner *from, int count, int side, double limit, double flush,
                            Corner *to)
{
    int kept = 0, axis = side & 1;
    double sign = side & 2 ? -1 : 1;
    const Corner *last = &from[count - 1];
    double last_over = sign * last->at[axis] - limit;
    for (const Corner *corner = from; corner < from + count; last = corner++) {
        double over = sign * corner->at[axis] - limit;
        bool leaves = over > flush;
        /* Both are written, and counted only if they are due: a branch would often be wrong. */
        double t = last_over / (last_over - over);
        uint32_t line = last->feature & 15, border = 4 + (uint32_t)side;
        to[kept] = (Corner){{last->at[0] + t * (corner->at[0] - last->at[0]),
                             last->at[1] + t * (corner->at[1] - last->at[1])},
                            last->separation + t * (corner->separation - last->separation),
                            line << 4 * leaves | border << 4 * !leaves};
        kept += (leaves != (last_over > flush)) & (ps_min(over, last_over) < -flush);
        to[kept] = *corner;
        kept += !leaves;
        last_over = over;
    }
    return kept;
}

/* Clips four corners to a rectangle, in place. */
static int clip_to_face(Corner corners[16], double half_u, double half_v, double flush)
{
    Corner spare[16];
    int count = 4;
    for (int axis = 0; axis < 2 && count > 0; axis++) {
        double limit = axis ? half_v : half_u, reach = 0;
        for (int i = 0; i < count; i++)
            reach = ps_max(reach, fabs(corners[i].at[axis]));
        if (reach <= limit + flush)
            continue;
        count = clip_side(corners, count, axis, limit, flush, spare);
        if (count > 0)
            count = clip_side(spare, count, axis + 2, limit, flush, corners);
    }
    return count;
}

/* Clips the second box's face by the first one's face on `axis`, both as seen along the normal. */
static void clip_faces(const Boxes *boxes, int axis, int other_axis, double margin, double flush,
                       PsPatch *patch)
{
    PsVec3 normal = patch->normal, facing = ps_mat3_column(&boxes->rotation, other_axis);
    int u = next_axis[axis], v = last_axis[axis];
    int r = next_axis[other_axis], s = last_axis[other_axis];
    double inverse = 1 / normal.at[axis], level = copysign(boxes->half_a.at[axis], inverse);
    double side = copysign(boxes->half_b.at[other_axis], -ps_dot(facing, normal));
    PsVec3 middle = ps_add_scaled(boxes->center, facing, side);
    PsVec3 along = ps_scale(ps_mat3_column(&boxes->rotation, r), boxes->half_b.at[r]);
    PsVec3 across = ps_scale(ps_mat3_column(&boxes->rotation, s), boxes->half_b.at[s]);
    Corner corners[16];
#pragma GCC unroll 4
    for (uint32_t i = 0; i < 4; i++) {
        double a = i == 0 || i == 3 ? 1 : -1, b = i < 2 ? 1 : -1;
        double height =
            (middle.at[axis] + a * along.at[axis] + b * across.at[axis] - level) * inverse;
        corners[i] =
            (Corner){{middle.at[u] + a * along.at[u] + b * across.at[u] - height * normal.at[u],
                      middle.at[v] + a * along.at[v] + b * across.at[v] - height * normal.at[v]},
                     height,
                     ((i + 3) & 3) << 4 | i};
    }
    int count = clip_to_face(corners, boxes->half_a.at[u], boxes->half_a.at[v], flush);
    uint32_t faces =
        (uint32_t)(2 * axis + (level < 0)) << 8 | (uint32_t)(2 * other_axis + (side < 0)) << 11;
    for (const Corner *corner = corners; corner < corners + count; corner++) {
        PsPatchPoint *point = &patch->points[patch->count];
        point->position.at[axis] = level;
        point->position.at[u] = corner->at[0];
        point->position.at[v] = corner->at[1];
        point->separation = corner->separation;
        point->feature = faces | corner->feature;
        patch->count += corner->separation <= margin;
    }
}

/* The same with the roles of the boxes exchanged. */
static void clip_faces_reversed(const Boxes *boxes, int axis, int other_axis, PsVec3 own_normal,
                                double margin, double flush, PsPatch *patch)
{
    Boxes reversed = {boxes->half_b, boxes->half_a,
                      ps_negate(ps_mat3_apply_transposed(&boxes->rotation, boxes->center)),
                      ps_mat3_transpose(&boxes->rotation)};
    PsVec3 normal = patch->normal;
    patch->normal = ps_negate(own_normal);
    clip_faces(&reversed, axis, other_axis, margin, flush, patch);
    patch->normal = normal;
    for (PsPatchPoint *point = patch->points; point < patch->points + patch->count; point++) {
        PsVec3 on_second = ps_add(boxes->center, ps_mat3_apply(&boxes->rotation, point->position));
        point->position = ps_add_scaled(on_second, normal, -point->separation);
        point->feature |= 1U << 14;
    }
}

bool ps_touch_boxes(PsVec3 half_a, PsVec3 half_b, PsPose pose_b, double margin, PsSieve *sieve,
                    const PsPairFrame *frame, PsNarrowCache *cache, PsPatch *patch)
{
    Boxes boxes = {half_a, half_b, pose_b.position, ps_mat3_from_quat(pose_b.orientation)};
    int axis = cache->axis < AXIS_COUNT ? (int)cache->axis : 0;
    double separation = axis_separation(&boxes, axis);
    patch->count = 0;
    if (separation > margin) {
        sieve->gap = separation;
        return true;
    }
    PsVec3 least = ps_lesser(half_a, half_b);
    double thinnest = ps_min(least.x, ps_min(least.y, least.z));
    separation =
        find_best_axis(&boxes, margin, PS_SAT_AXIS_HYSTERESIS * thinnest, &axis, separation);
    cache->axis = (uint16_t)axis;
    if (!(separation <= margin)) {
        sieve->gap = separation;
        return true;
    }
    patch->normal = axis_normal(&boxes, axis);
    if (ps_sieve_settles(sieve, frame, patch->normal, separation))
        return true;
    PsVec3 normal_in_b = ps_mat3_apply_transposed(&boxes.rotation, patch->normal);
    int face_a = ps_main_axis(patch->normal), face_b = ps_main_axis(normal_in_b);
    if (axis >= 3 && axis < FIRST_EDGE_AXIS)
        clip_faces_reversed(&boxes, face_b, face_a, normal_in_b, margin,
                            PS_SAT_UNCLIPPED_OVERHANG * thinnest, patch);
    else
        clip_faces(&boxes, face_a, face_b, margin, PS_SAT_UNCLIPPED_OVERHANG * thinnest, patch);
    /* Boxes that are apart can be nearest outside the part where their faces lie over each other.
     */
    if (ps_patch_separation(patch) > 2 * ps_max(separation, 0) + PS_SAT_OVERSTATED_GAP * thinnest)
        return false;
    if (patch->count > PS_MOST_MANIFOLD_POINTS)
        ps_patch_reduce(patch, 0, true);
    return true;
}
