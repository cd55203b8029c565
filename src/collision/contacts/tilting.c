/* A manifold has the corners of one face that the present velocities bring down. A thin shape that
 * lands on its rim is tilted by the blow, by up to its travel over its radius, and other corners
 * arrive within the same substep. They are its support points in a ring of directions around the
 * normal. narrow/solid/bracing.c does the same for the pieces of a solid. */
#include "collision/contacts/tilting.h"

#include "collision/narrow/convex.h"

enum { RING = 8 };

typedef struct Landing {
    const PsPairQuery *query;
    int guest;   /* the side whose corners land */
    PsVec3 down; /* from it to the other */
    PsVec3 directions[RING];
    double reached[RING]; /* m along each, by the points that it has so far */
} Landing;

static bool has_corners(const PsCollider *collider)
{
    const PsShapeType *type = ps_collider_type(collider);
    return ps_geometry_is_solid(&collider->shape->geometry) &&
           !ps_geometry_has_parts(&collider->shape->geometry) && !type->is_rounded &&
           !type->has_curved_core;
}

static void note_point(Landing *landing, const PsManifoldPoint *point)
{
    for (int k = 0; k < RING; k++)
        landing->reached[k] = ps_max(
            landing->reached[k], ps_dot(landing->directions[k], point->offsets[landing->guest]));
}

static void start_landing(Landing *landing, const PsPairQuery *query, const PsManifold *manifold)
{
    landing->query = query;
    landing->guest = ps_query_smaller_side(query);
    landing->down = ps_scale(manifold->normal, landing->guest == 0 ? 1 : -1);
    PsVec3 spoke = ps_scale(ps_perpendicular(landing->down),
                            ps_min(query->motion / query->colliders[landing->guest]->radius, 1));
    for (int k = 0; k < RING; k++) {
        landing->directions[k] = ps_add(landing->down, spoke);
        landing->reached[k] = -INFINITY;
        spoke = ps_scale(ps_add(spoke, ps_cross(landing->down, spoke)), sqrt(0.5));
    }
    for (uint32_t k = 0; k < manifold->point_count; k++)
        note_point(landing, &manifold->points[k]);
}

/* The height of a place over the other shape, if that turns a face to it along the normal. */
static bool find_height(const Landing *landing, PsVec3 place, double *height)
{
    const PsPairQuery *query = landing->query;
    PsPlacedShape host = ps_collider_placed(query->colliders[1 - landing->guest]);
    double back = query->motion + query->size;
    PsRay ray = {ps_add_scaled(place, landing->down, -back), landing->down,
                 2 * (back + query->colliders[landing->guest]->radius)};
    PsRayHit hit;
    if (!ps_cast_ray(&host, &ray, &hit))
        return false;
    *height = hit.distance - back;
    return *height > -query->size &&
           -ps_dot(hit.normal, landing->down) > 1 - PS_FLAT_SLOPE * PS_FLAT_SLOPE / 2;
}

/* False for a corner that is not over a face all the way, which it might pass. */
static bool land_corner(const Landing *landing, PsVec3 arm, PsManifoldPoint *point)
{
    const PsPairQuery *query = landing->query;
    const PsBody *guest = query->bodies[landing->guest], *host = query->bodies[1 - landing->guest];
    PsVec3 place = ps_add(guest->pose.position, arm);
    PsVec3 from_host = ps_subtract(place, host->pose.position);
    PsVec3 velocity = ps_subtract(ps_point_velocity(&guest->velocity, arm),
                                  ps_point_velocity(&host->velocity, from_host));
    PsVec3 sideways = ps_add_scaled(velocity, landing->down, -ps_dot(velocity, landing->down));
    double later;
    if (!find_height(landing, place, &point->separation) ||
        !find_height(landing, ps_add_scaled(place, sideways, query->duration), &later) ||
        fabs(later - point->separation) > query->tolerance)
        return false;
    point->offsets[landing->guest] = arm;
    point->offsets[1 - landing->guest] = ps_add_scaled(from_host, landing->down, point->separation);
    return true;
}

/* The direction whose corner lies farthest beyond the points so far; RING if none matters. */
static int most_wanted(const Landing *landing, const PsVec3 corners[RING])
{
    int wanted = RING;
    double most = PS_OVERLOOKED_CORNER * landing->query->size;
    for (int k = 0; k < RING; k++) {
        double beyond = ps_dot(landing->directions[k], corners[k]) - landing->reached[k];
        wanted = beyond > most ? k : wanted;
        most = ps_max(most, beyond);
    }
    return wanted;
}

PsStatus ps_add_tilting_corners(const PsPairQuery *query, PsManifoldArray *manifolds)
{
    int side = ps_query_smaller_side(query);
    if (manifolds->count != 1 || ps_query_has_pieces(query) || !has_corners(query->colliders[side]))
        return PS_OK;
    const PsManifold *first = manifolds->items;
    Landing landing;
    start_landing(&landing, query, first);
    PsPlacedShape shape = ps_collider_placed(query->colliders[side]);
    shape.pose.position = ps_subtract(shape.pose.position, query->bodies[side]->pose.position);
    PsConvex convex = ps_convex_of(shape.geometry, shape.pose);
    PsVec3 corners[RING];
    for (int k = 0; k < RING; k++)
        corners[k] = ps_convex_support(&convex, landing.directions[k]);
    PsManifold spare = {
        .normal = first->normal, .part = PS_NONE - 1, .on_triangle = first->on_triangle};
    while (spare.point_count < PS_MOST_MANIFOLD_POINTS) {
        int k = most_wanted(&landing, corners);
        if (k == RING)
            break;
        landing.reached[k] = INFINITY;
        PsManifoldPoint point = {.feature = (uint32_t)k};
        if (!land_corner(&landing, corners[k], &point))
            continue;
        note_point(&landing, &point);
        spare.points[spare.point_count++] = point;
    }
    return spare.point_count > 0 ? ps_array_push(manifolds, spare) : PS_OK;
}
