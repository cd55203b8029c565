/* GJK (see gjk.c) in single precision, and nearly without branches. The simplex is always three
 * points, which may repeat. With a new point they span a cone, whose three edges and three faces
 * are tried at once. The cone's nearest point never lies beyond the old triangle, so signs alone
 * tell where it is. The answer is then worked out from the last triangle in double precision, and
 * gjk.c takes over if the two disagree. */
#include "collision/narrow/solid/piece_distance.h"

#include <string.h>

#include "collision/narrow/closest.h"
#include "collision/narrow/simplex.h"
#include "collision/narrow/solid/tolerances.h"

enum { MOST_STEPS = 16, THREE_LANES = 7 };

typedef int32_t Bits __attribute__((vector_size(16)));

typedef struct Search {
    const PsConvex *a, *b;
    PsQuad rows[3];        /* of the second hull's rotation */
    PsQuad3 points;        /* of the simplex, in three lanes */
    PsDifference exact[4]; /* the same, and the newest */
    PsQuad foot;           /* its point that is nearest to the origin */
} Search;

PS_INLINE PsQuad four_at(const float *first)
{
    PsQuad quad;
    memcpy(&quad, first, sizeof quad);
    return quad;
}

PS_INLINE PsVec3 farthest_vertex(const PsHull *hull, PsQuad direction)
{
    size_t count = hull->surface.vertex_count;
    if (count > PS_FEW_HULL_VERTICES)
        return hull->surface.vertices[ps_hull_support(hull, ps_quad_vector(direction))];
    PsQuad3 along = ps_quad3_spread(direction);
    PsQuad most = ps_quad_of(-INFINITY), index = {0, 1, 2, 3}, best = {0};
    for (size_t i = 0; i < count; i += 4, index += 4) {
        PsQuad reach = four_at(&hull->columns[0][i]) * along.x +
                       four_at(&hull->columns[1][i]) * along.y +
                       four_at(&hull->columns[2][i]) * along.z;
        best = ps_quad_max(best, (PsQuad)((Bits)index & (reach > most)));
        most = ps_quad_max(reach, most);
    }
    PsQuad top = ps_quad_max(most, __builtin_shufflevector(most, most, 2, 3, 0, 1));
    top = ps_quad_max(top, __builtin_shufflevector(top, top, 1, 0, 3, 2));
    size_t vertex =
        (size_t)(int)best[__builtin_ctz((unsigned)ps_quad_signs((PsQuad)(most == top)) | 8)];
    return hull->surface
        .vertices[vertex < count ? vertex : vertex - count]; /* the columns end with copies */
}

/* Makes the newest point the one that lies least far along a direction. */
PS_INLINE PsQuad add_point(Search *search, PsQuad direction)
{
    PsQuad3 along = ps_quad3_spread(-direction);
    PsVec3 on_a = farthest_vertex(search->a->hull, direction);
    PsVec3 on_b =
        farthest_vertex(search->b->hull, search->rows[0] * along.x + search->rows[1] * along.y +
                                             search->rows[2] * along.z);
    PsVec3 point = ps_subtract(ps_convex_placed_point(search->b, on_b), on_a);
    search->exact[3] = (PsDifference){point, on_a};
    return ps_quad(point);
}

PS_INLINE PsQuad next_lane(PsQuad a)
{
    return __builtin_shufflevector(a, a, 1, 2, 0, 3);
}

PS_INLINE PsQuad3 next_lanes(PsQuad3 a)
{
    return (PsQuad3){next_lane(a.x), next_lane(a.y), next_lane(a.z)};
}

PS_INLINE PsQuad3 cross(PsQuad3 a, PsQuad3 b)
{
    return (PsQuad3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

PS_INLINE float dot(PsQuad a, PsQuad b)
{
    PsQuad product = a * b;
    return product[0] + product[1] + product[2];
}

PS_INLINE PsQuad lane_of(PsQuad3 vectors, PsQuad scales, int lane)
{
    return (PsQuad){vectors.x[lane], vectors.y[lane], vectors.z[lane], 0} * scales[lane];
}

PS_INLINE PsQuad blend(Bits mask, PsQuad yes, PsQuad no)
{
    return (PsQuad)(((Bits)yes & mask) | ((Bits)no & ~mask));
}

/* The newest point takes the place of the one that is not on face `lane`. */
PS_INLINE void keep_face(Search *search, int lane, PsQuad3 apex)
{
    int spare = lane == 0 ? 2 : lane - 1;
    Bits mask = (Bits){0, 1, 2, 3} == spare;
    PsQuad3 *points = &search->points;
    *points = (PsQuad3){blend(mask, apex.x, points->x), blend(mask, apex.y, points->y),
                        blend(mask, apex.z, points->z)};
    search->exact[spare] = search->exact[3];
}

/* Face k lies between the edges to point k and the next. False if the cone holds the origin. */
PS_INLINE bool move_foot(Search *search, PsQuad newest)
{
    PsQuad zero = {0};
    PsQuad3 apex = ps_quad3_spread(newest), edges = ps_quad3_subtract(search->points, apex);
    PsQuad3 normals = cross(edges, next_lanes(edges)), moments = cross(apex, edges);
    PsQuad heights = ps_quad3_dot(normals, apex);
    float volume =
        normals.x[0] * edges.x[2] + normals.y[0] * edges.y[2] + normals.z[0] * edges.z[2];
    int behind = ps_quad_exceeds(zero, heights * copysignf(1, volume)) & THREE_LANES;
    if (behind == THREE_LANES)
        return false;
    int past_first = ps_quad_exceeds(ps_quad3_dot(normals, moments), zero);
    int past_second =
        ps_quad_exceeds(zero, ps_quad3_dot(normals, next_lanes(moments))) & THREE_LANES;
    int faces = past_first & past_second & ~behind;
    int sides = ps_quad_exceeds(zero, ps_quad3_dot(edges, apex)) & ~past_first &
                ~(past_second << 1 | past_second >> 2) & THREE_LANES;
    int lane = __builtin_ctz((unsigned)(faces ? faces : sides ? sides : 1));
    if (faces)
        search->foot = lane_of(normals, heights / ps_quad3_dot(normals, normals), lane);
    else if (sides)
        search->foot = lane_of(cross(edges, moments), 1 / ps_quad3_dot(edges, edges), lane);
    else
        search->foot = newest;
    keep_face(search, lane, apex);
    return true;
}

/* False if rounding has misled the search. */
static bool finish(const Search *search, PsVec3 normal, double gap, double rounding,
                   PsNearest *nearest)
{
    const PsDifference *exact = search->exact;
    double weights[3];
    PsVec3 foot = ps_triangle_nearest(exact[0].point, exact[1].point, exact[2].point, weights);
    double distance = ps_length(foot);
    *nearest = (PsNearest){.distance = distance, .normal = ps_scale(foot, 1 / distance)};
    for (int k = 0; k < 3; k++)
        nearest->position = ps_add_scaled(nearest->position, exact[k].on_a, weights[k]);
    return distance - gap <= 2 * rounding &&
           ps_length_squared(ps_subtract(nearest->normal, normal)) <=
               PS_FLOAT_NORMAL_ERROR * PS_FLOAT_NORMAL_ERROR;
}

static bool find_depth(const Search *search, double limit, PsNearest *nearest)
{
    PsSimplex simplex = {.count = 4};
    memcpy(simplex.vertices, search->exact, sizeof simplex.vertices);
    double size = ps_convex_reach(search->a) + ps_convex_reach(search->b);
    *nearest = ps_epa_depth(search->a, search->b, simplex, PS_GJK_TOLERANCE * size);
    return nearest->distance <= limit;
}

/* Gives the direction that the first point was sought along. */
static PsQuad start(Search *search, const PsConvex *a, const PsConvex *b)
{
    search->a = a;
    search->b = b;
    for (int k = 0; k < 3; k++)
        search->rows[k] = ps_quad(b->rotation.rows[k]);
    PsVec3 center = ps_convex_placed_point(b, b->hull->volume.centroid);
    PsQuad between = ps_quad(ps_subtract(center, a->hull->volume.centroid));
    search->foot = add_point(search, between);
    search->points = ps_quad3_spread(search->foot);
    for (int k = 0; k < 3; k++)
        search->exact[k] = search->exact[3];
    return between * (1 / sqrtf(dot(between, between)));
}

PS_INLINE bool is_too_far(double gap, PsQuad normal, double limit, const PsReach *reach)
{
    return gap > limit || (reach && gap > 0 && gap > ps_reach_along(reach, ps_quad_vector(normal)));
}

bool ps_pieces_nearest(const PsConvex *a, const PsConvex *b, double limit, const PsReach *reach,
                       double resolution, PsNearest *nearest)
{
    double rounding = resolution > 0 ? PS_FLOAT_GAP_ERROR * (a->hull->radius + b->hull->radius) : 0;
    if (rounding > resolution || rounding < PS_LEAST_FLOAT_GAP || rounding > 1)
        return ps_convex_nearest(a, b, limit, nearest);
    Search search;
    PsQuad normal = start(&search, a, b);
    if (is_too_far(dot(normal, search.foot) - rounding, normal, limit, reach))
        return false;
    for (int step = 0; step < MOST_STEPS; step++) {
        float distance = sqrtf(dot(search.foot, search.foot));
        if (!(distance > 2 * rounding))
            break;
        PsQuad newest = add_point(&search, search.foot);
        normal = search.foot * (1 / distance);
        float gap = dot(normal, newest);
        if (is_too_far(gap - rounding, normal, limit, reach))
            return false;
        if (distance - gap <= rounding) {
            if (!finish(&search, ps_quad_vector(normal), gap, rounding, nearest))
                break;
            return nearest->distance <= limit;
        }
        if (!move_foot(&search, newest)) {
            if (gap > 0)
                break;
            return find_depth(&search, limit, nearest);
        }
    }
    return ps_convex_nearest(a, b, limit, nearest);
}
