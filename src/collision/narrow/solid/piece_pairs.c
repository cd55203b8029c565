#include "collision/narrow/solid/piece_pairs.h"

#include "collision/narrow/solid/tolerances.h"

typedef struct Walk {
    const PsPiecePairs *pairs;
    PsPieceSearch search;
    PsConvex parts[2]; /* of the host and the guest, as they are visited */
} Walk;

static void take_part(Walk *walk, int side, const PsConvex *part)
{
    walk->parts[side] = *part;
    if (side == 1 && walk->pairs->places_guest)
        ps_convex_move(&walk->parts[1], &walk->search.rotation, walk->search.position);
}

static void take_piece(PsConvex *part, const PsSolid *solid, uint32_t piece)
{
    if (!solid)
        return;
    part->index = piece;
    part->hull = solid->pieces[piece].hull;
}

static void visit_leaves(void *context, uint32_t host_piece, uint32_t guest_piece)
{
    Walk *walk = context;
    take_piece(&walk->parts[0], walk->pairs->host->solid, host_piece);
    take_piece(&walk->parts[1], walk->pairs->guest->solid, guest_piece);
    walk->pairs->visit(walk->pairs->context, &walk->parts[0], &walk->parts[1]);
}

static void search_near_part(void *context, const PsConvex *part)
{
    Walk *walk = context;
    PsPieceNode node = ps_lone_node(ps_convex_box(part));
    int side = walk->pairs->host->solid != NULL;
    take_part(walk, side, part);
    walk->search.trees[side] = &node;
    ps_search_pieces(&walk->search);
}

void ps_visit_piece_pairs(const PsPiecePairs *pairs)
{
    const PsSolid *host = pairs->host->solid, *guest = pairs->guest->solid;
    PsPose pose = pairs->guest_pose;
    Walk walk = {pairs,
                 {.trees = {host ? host->nodes : NULL, guest ? guest->nodes : NULL},
                  .rotation = ps_mat3_from_quat(pose.orientation),
                  .position = pose.position,
                  .reach = pairs->swept ? NULL : pairs->reach,
                  .motion = pairs->motion,
                  .filter = pairs->filter,
                  .visit = visit_leaves,
                  .context = &walk},
                 {{0}}};
    for (int side = 0; side < 2; side++)
        if (side ? guest : host) {
            PsConvex piece = ps_solid_part(side ? guest : host, 0);
            take_part(&walk, side, &piece);
        }
    if (host && guest) {
        ps_search_pieces(&walk.search);
        return;
    }
    if (ps_shape_type(pairs->host)->structure == PS_HALF_SPACE) {
        PsConvex plane = ps_convex_of(pairs->host, ps_pose_identity());
        walk.parts[1].hull = guest->hull.hull;
        pairs->visit(pairs->context, &plane, &walk.parts[1]);
        return;
    }
    const PsGeometry *other = host ? pairs->guest : pairs->host;
    PsPartSearch search = {.reach = pairs->reach, .visit = search_near_part, .context = &walk};
    if (pairs->swept)
        search.bounds = pairs->swept[host != NULL];
    else if (ps_geometry_has_parts(other))
        search.bounds =
            host ? ps_geometry_bounds(pairs->host, ps_pose_relative(pose, ps_pose_identity()))
                 : ps_geometry_bounds(pairs->guest, pose);
    ps_visit_parts(other, &search);
}

/* A point that is r from its pivot leaves its tangent by at most r turn^2 / 2. Two points that meet
 * start up to `apart` from each other, and their velocities are compared at one of them. A shape
 * that spins faster is taken as still, and as reaching wherever its points can get. */
PsTreeMotion ps_swept_tree_motion(const PsSweptShape *const shapes[2], double gap,
                                  const double *end)
{
    PsPose frame = shapes[0]->start.pose;
    PsTreeMotion motion = {.reach = gap, .end = end};
    double apart = ps_distance(shapes[0]->travel, shapes[1]->travel), fastest = 0;
    for (int side = 0; side < 2; side++) {
        const PsSweptShape *shape = shapes[side];
        double angle = ps_length(shape->turn), sign = side ? 1 : -1;
        motion.travel = ps_add_scaled(motion.travel, shape->travel, sign);
        if (angle == 0)
            continue;
        double radius = ps_geometry_radius(shape->start.geometry) +
                        ps_distance(shape->start.pose.position, shape->pivot);
        if (angle > PS_STRAIGHT_TURN) {
            motion.reach += ps_min(angle, 2) * radius;
            continue;
        }
        motion.travel = ps_add_scaled(
            motion.travel, ps_cross(shape->turn, ps_subtract(frame.position, shape->pivot)), sign);
        motion.turn = ps_add_scaled(motion.turn, shape->turn, sign);
        motion.bend += angle * angle * radius / 2;
        apart += angle * radius;
        fastest = ps_max(fastest, angle);
    }
    motion.reach *= 1 + fastest;
    motion.bend += fastest * apart;
    motion.travel = ps_unrotate(frame.orientation, motion.travel);
    motion.turn = ps_unrotate(frame.orientation, motion.turn);
    return motion;
}
