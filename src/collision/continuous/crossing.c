/* Whether a body's centre of mass has gone through a wall. Each wall is looked at in its own frame,
 * so it may move. */
#include "collision/state.h"
#include "collision/tolerances.h"

typedef struct Crossing {
    const PsCollision *collision;
    const PsBodies *bodies;
    const PsProxy *mover;
    PsWaypoint from, to;
    double share; /* of the way that is clear */
    PsVec3 stop;
} Crossing;

/* Where the wall has taken the point by now, or brings it from. */
static PsVec3 carried_by(const PsBody *wall, PsWaypoint point)
{
    if (wall->type == PS_STATIC)
        return point.position;
    PsPose then = ps_body_drifted_pose(wall, &wall->velocity, point.time);
    return ps_to_world(wall->pose, ps_to_local(then, point.position));
}

/* Seen from a turning wall the way is an arc, whose chord may cut what the arc does not. */
static bool turns_too_far(const Crossing *crossing, const PsBody *wall)
{
    double turn = ps_length(wall->velocity.angular) * (crossing->to.time - crossing->from.time);
    double sag = ps_distance(wall->pose.position, crossing->to.position) * turn * turn / 8;
    return sag > PS_PROBE_RADIUS * crossing->mover->inner_radius;
}

static void test_wall(void *context, uint32_t index)
{
    Crossing *crossing = context;
    const PsCollision *collision = crossing->collision;
    const PsProxy *other = &collision->proxies.items[index];
    if (other->flags & (PS_PROXY_DYNAMIC | PS_PROXY_SENSOR | PS_PROXY_REMOVED))
        return;
    const PsBody *wall = &crossing->bodies->states.items[other->body];
    if (!ps_colliders_may_meet(collision, crossing->bodies, crossing->mover, other) ||
        turns_too_far(crossing, wall))
        return;
    PsVec3 from = carried_by(wall, crossing->from);
    PsVec3 way = ps_subtract(carried_by(wall, crossing->to), from);
    double length = ps_length(way), size = crossing->mover->inner_radius;
    PsRay ray = {from, ps_normalize(way), length + PS_WALL_REACHED_GAP * size};
    PsPlacedShape shape = ps_collider_placed_now(&collision->colliders.items[index], wall);
    PsRayHit hit;
    if (!(length > 0) || !ps_cast_ray(&shape, &ray, &hit) || !(hit.distance > 0))
        return;
    double share = ps_max((hit.distance - PS_PROBE_RADIUS * size) / length, 0);
    if (share < crossing->share) {
        crossing->share = share;
        crossing->stop = ps_add_scaled(from, way, share);
    }
}

/* Leaves `to` at the first of the tree's walls. True if there is one. */
static bool stop_at_walls(Crossing *crossing, const PsTree *tree)
{
    PsVec3 way = ps_subtract(crossing->to.position, crossing->from.position);
    PsRay ray = {crossing->from.position, ps_direction_or(way, ps_vec3(0, 1, 0)),
                 ps_length(way) + PS_WALL_REACHED_GAP * crossing->mover->inner_radius};
    crossing->share = 1;
    ps_tree_search_ray(tree, &ray, test_wall, crossing);
    if (crossing->share < 1)
        crossing->to.position = crossing->stop;
    return crossing->share < 1;
}

static const PsProxy *central_proxy(const PsCollision *collision, uint32_t body)
{
    if (ps_collider_count(collision, body) == 0)
        return NULL;
    const PsTrackedBody *tracked = &collision->tracked.items[body];
    return tracked->central == PS_NONE
               ? NULL
               : &collision->proxies.items[tracked->first + tracked->central];
}

bool ps_collision_is_impaled(const PsCollision *collision, uint32_t body)
{
    return ps_collider_count(collision, body) > 0 && collision->tracked.items[body].is_impaled;
}

bool ps_collision_crosses_wall(const PsCollision *collision, const PsBodies *bodies, uint32_t body,
                               PsWaypoint from, PsWaypoint to, PsVec3 *stop)
{
    Crossing crossing = {collision, bodies, central_proxy(collision, body), .from = from, .to = to};
    if (!crossing.mover || !isfinite(ps_distance(from.position, to.position)))
        return false;
    /* Static walls come last, so that a press cannot put the body through its bed. */
    bool crosses = bodies->kinematic.count > 0 && stop_at_walls(&crossing, &collision->moving_tree);
    crosses |= stop_at_walls(&crossing, &collision->static_tree);
    *stop = crossing.to.position;
    return crosses;
}
