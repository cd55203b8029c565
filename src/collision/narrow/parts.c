#include "collision/narrow/parts.h"

#include "geometry/extent.h"
#include "geometry/gear.h"
#include "geometry/mesh.h"

static bool within_reach(const PsPartSearch *search, double gap_squared)
{
    double reach = ps_max(*search->reach, 0);
    return gap_squared <= reach * reach;
}

static void visit_leaf(const PsMesh *mesh, const PsMeshNode *leaf, const PsPartSearch *search)
{
    for (uint32_t i = leaf->first; i < leaf->first + leaf->count; i++) {
        PsVec3 corners[3];
        ps_mesh_corners(mesh, i, corners);
        if (within_reach(search,
                         ps_extent_gap_squared(search->bounds, ps_extent_of_points(corners, 3)))) {
            PsConvex triangle = ps_convex_triangle(corners, i);
            search->visit(search->context, &triangle);
        }
    }
}

/* The nearer child goes first, so that a search for the nearest triangle soon has a short reach. */
static void visit_triangles(const PsMesh *mesh, const PsPartSearch *search)
{
    struct Waiting {
        const PsMeshNode *node;
        double gap_squared;
    } stack[PS_DEEPEST_MESH_NODE + 2];
    int count = 0;
    stack[count++] =
        (struct Waiting){mesh->nodes, ps_extent_gap_squared(search->bounds, mesh->bounds)};
    while (count > 0) {
        struct Waiting next = stack[--count];
        if (!within_reach(search, next.gap_squared))
            continue;
        if (next.node->count > 0) {
            visit_leaf(mesh, next.node, search);
            continue;
        }
        const PsMeshNode *children = &mesh->nodes[next.node->first];
        double gaps[2];
        for (int k = 0; k < 2; k++)
            gaps[k] = ps_extent_gap_squared(search->bounds, ps_mesh_node_bounds(&children[k]));
        int nearer = gaps[1] < gaps[0];
        stack[count++] = (struct Waiting){&children[!nearer], gaps[!nearer]};
        stack[count++] = (struct Waiting){&children[nearer], gaps[nearer]};
    }
}

/* Whether a disc about z may be within reach. */
static bool disc_within_reach(const PsPartSearch *search, PsVec3 center, double radius)
{
    PsBounds bounds = search->bounds;
    double x = ps_max(0, ps_max(bounds.low.x - center.x, center.x - bounds.high.x));
    double y = ps_max(0, ps_max(bounds.low.y - center.y, center.y - bounds.high.y));
    double reach = radius + ps_max(*search->reach, 0);
    return x * x + y * y <= reach * reach;
}

/* The hub is part 0. */
static void visit_gear(const PsGeometry *geometry, const PsPartSearch *search)
{
    const PsGear *gear = geometry->gear;
    PsVec3 origin = {0}, half = ps_vec3(gear->tip_radius, gear->tip_radius, geometry->length / 2);
    if (!within_reach(search,
                      ps_extent_gap_squared(search->bounds, ps_extent_around(origin, half))) ||
        !disc_within_reach(search, origin, gear->tip_radius))
        return;
    if (disc_within_reach(search, origin, gear->root_radius)) {
        PsConvex hub = {.kind = PS_CONVEX_CYLINDER,
                        .rotation = ps_mat3(ps_vec3(1, 0, 0), ps_vec3(0, 0, -1), ps_vec3(0, 1, 0)),
                        .half = ps_vec3(gear->root_radius, half.z, gear->root_radius)};
        search->visit(search->context, &hub);
    }
    for (uint32_t i = 0; i < geometry->teeth; i++) {
        PsVec3 out = gear->directions[i];
        if (!disc_within_reach(search, ps_scale(out, gear->tooth_center), gear->tooth_radius))
            continue;
        PsConvex tooth = {.kind = PS_CONVEX_HULL,
                          .index = i + 1,
                          .hull = gear->tooth,
                          .rotation = ps_mat3(ps_vec3(out.x, -out.y, 0), ps_vec3(out.y, out.x, 0),
                                              ps_vec3(0, 0, 1))};
        search->visit(search->context, &tooth);
    }
}

void ps_visit_parts(const PsGeometry *geometry, const PsPartSearch *search)
{
    if (geometry->type == PS_GEAR) {
        visit_gear(geometry, search);
    } else if (ps_geometry_has_parts(geometry)) {
        visit_triangles(geometry->mesh, search);
    } else {
        PsConvex whole = ps_convex_of(geometry, ps_pose_identity());
        search->visit(search->context, &whole);
    }
}

bool ps_pair_up(const PsPlacedShape *a, const PsPlacedShape *b, PsPair *pair)
{
    bool swapped = b->geometry->type > a->geometry->type;
    pair->host = swapped ? b : a;
    pair->guest = swapped ? a : b;
    pair->frame = ps_pair_frame(pair->host->pose, pair->guest->pose, swapped);
    return pair->guest->geometry->type <= PS_GEAR;
}

typedef struct PairSearch {
    const PsPair *pair;
    PsPose guest_pose; /* in the host's frame */
    const double *reach;
    PsPairVisit *visit;
    void *context;
    PsConvex guest_part;
} PairSearch;

static void visit_host_part(void *context, const PsConvex *part)
{
    const PairSearch *search = context;
    search->visit(search->context, part, &search->guest_part);
}

static void search_host(PairSearch *search)
{
    PsPartSearch in_host = {ps_convex_bounds(&search->guest_part), search->reach, visit_host_part,
                            search};
    ps_visit_parts(search->pair->host->geometry, &in_host);
}

static void visit_guest_part(void *context, const PsConvex *part)
{
    PairSearch *search = context;
    PsMat3 rotation = ps_mat3_from_quat(search->guest_pose.orientation);
    search->guest_part = *part;
    ps_convex_move(&search->guest_part, &rotation, search->guest_pose.position);
    search_host(search);
}

void ps_visit_part_pairs(const PsPair *pair, const double *reach, PsPairVisit *visit, void *context)
{
    const PsPlacedShape *host = pair->host, *guest = pair->guest;
    PairSearch search = {.pair = pair,
                         .guest_pose = ps_pose_relative(host->pose, guest->pose),
                         .reach = reach,
                         .visit = visit,
                         .context = context};
    if (!ps_geometry_has_parts(guest->geometry)) {
        search.guest_part = ps_convex_of(guest->geometry, search.guest_pose);
        search_host(&search);
        return;
    }
    PsBounds host_bounds =
        ps_geometry_bounds(host->geometry, ps_pose_relative(guest->pose, host->pose));
    ps_visit_parts(guest->geometry, &(PsPartSearch){host_bounds, reach, visit_guest_part, &search});
}

PsSeparation ps_pair_separation(const PsPairFrame *frame, const PsNearest *nearest)
{
    PsPatch patch;
    PsManifold manifold;
    ps_patch_start(&patch, nearest->normal);
    ps_patch_add(&patch, nearest->position, nearest->distance, 0);
    ps_patch_finish(&patch, frame, &manifold);
    const PsVec3 *offsets = manifold.points[0].offsets;
    return (PsSeparation){nearest->distance, manifold.normal, {offsets[0], offsets[1]}};
}
