/* The manifolds of any two shapes. */
#include "collision/narrow/face.h"
#include "collision/narrow/gather.h"
#include "collision/narrow/gears.h"
#include "collision/narrow/parts.h"
#include "collision/narrow/solid/piece_pairs.h"
#include "collision/narrow/solid/touch.h"
#include "collision/narrow/triangle.h"
#include "collision/tolerances.h"

typedef struct Collision {
    const PsPair *pair;
    uint32_t guest_parts;
    double margin;
    double deepest; /* of the points gathered */
    PsNearest seam; /* the deepest contact that was left out */
    uint32_t seam_part;
    PsGatherer gatherer;
} Collision;

/* Makes features differ between parts. A corner of the guest keeps its name from one triangle to
 * the next, so that its impulse carries over. */
static void name_points(PsPatch *patch, uint32_t part, uint32_t guest_part, bool on_mesh)
{
    for (PsPatchPoint *point = patch->points; point < patch->points + patch->count; point++) {
        bool guest_corner = (point->feature & PS_FROM_MASK) == PS_FROM_SECOND_CORNER;
        point->feature += (on_mesh && guest_corner ? guest_part : part) * 0x9e3779b4U;
    }
}

static void touch_parts(void *context, const PsConvex *host_part, const PsConvex *guest_part)
{
    Collision *collision = context;
    const PsMesh *mesh = collision->pair->host->geometry->mesh;
    bool on_mesh = host_part->core == &ps_triangle_core;
    PsFooting footing = PS_ON_EDGE;
    PsPatch patch;
    PsNearest seam = {.distance = INFINITY};
    if (on_mesh)
        footing = ps_touch_triangle(mesh, host_part, guest_part, collision->margin, &patch, &seam);
    else
        ps_convex_touch(host_part, guest_part, collision->margin, &patch);
    uint32_t part = host_part->index * collision->guest_parts + guest_part->index;
    name_points(&patch, part, guest_part->index, on_mesh);
    ps_gather(&collision->gatherer, &patch, part, footing);
    collision->deepest = ps_min(collision->deepest, ps_patch_separation(&patch));
    if (patch.count == 0 && seam.distance < collision->seam.distance) {
        collision->seam = seam;
        collision->seam_part = part;
    }
}

/* Where an overlap spans a crease, each triangle may leave it to its neighbour. */
static void gather_overlooked_seam(Collision *collision)
{
    const PsNearest *seam = &collision->seam;
    if (!(seam->distance < collision->deepest - collision->gatherer.spacing / 100))
        return;
    PsPatch patch;
    ps_patch_start(&patch, seam->normal);
    ps_patch_add(&patch, seam->position, seam->distance, PS_FROM_NEAREST);
    ps_gather(&collision->gatherer, &patch, collision->seam_part, PS_ON_EDGE);
}

static PsVec3 center_of(const PsPlacedShape *shape)
{
    if (ps_geometry_has_parts(shape->geometry))
        return ps_to_world(shape->pose, ps_geometry_core(shape->geometry));
    PsConvex whole = ps_convex_of(shape->geometry, shape->pose);
    return ps_convex_center(&whole);
}

/* A heightfield is solid below. For a guest whose centre has got there, gives the plane of the
 * ground above it, since each triangle alone would push it further down. */
static bool find_ground_above(const PsPair *pair, PsGeometry *plane, PsPlacedShape *ground)
{
    const PsPlacedShape *host = pair->host, *guest = pair->guest;
    if (!ps_shape_type(host->geometry)->is_solid_below)
        return false;
    PsRay up = {center_of(guest), ps_rotate(host->pose.orientation, ps_vec3(0, 1, 0)),
                ps_geometry_radius(guest->geometry)};
    PsRayHit hit;
    if (!ps_cast_ray(host, &up, &hit))
        return false;
    *plane = (PsGeometry){.type = PS_PLANE, .normal = ps_negate(hit.normal)};
    *ground = (PsPlacedShape){
        plane, {ps_add_scaled(up.origin, up.direction, hit.distance), ps_quat_identity()}};
    return true;
}

static PsStatus collide_with_ground(const PsPair *pair, const PsPlacedShape *ground, double margin,
                                    PsNarrowCache *cache, PsManifoldArray *manifolds)
{
    size_t first = manifolds->count;
    bool swapped = pair->frame.swapped;
    PS_TRY(ps_collide(swapped ? pair->guest : ground, swapped ? ground : pair->guest, margin, cache,
                      manifolds));
    PsVec3 shift = ps_subtract(ground->pose.position, pair->host->pose.position);
    for (size_t i = first; i < manifolds->count; i++) {
        PsManifoldPoint *points = manifolds->items[i].points;
        manifolds->items[i].on_triangle = true;
        for (uint32_t k = 0; k < manifolds->items[i].point_count; k++)
            points[k].offsets[swapped] = ps_add(points[k].offsets[swapped], shift);
    }
    return PS_OK;
}

static PsStatus collide_parts(const PsPair *pair, double margin, PsManifoldArray *manifolds)
{
    Collision collision;
    collision.pair = pair;
    const PsGeometry *guest = pair->guest->geometry;
    collision.guest_parts =
        ps_geometry_has_parts(guest) ? ps_shape_type(guest)->part_count(guest) : 1;
    collision.margin = margin;
    collision.deepest = collision.seam.distance = INFINITY;
    double size = ps_geometry_inner_radius(guest);
    if (ps_geometry_is_solid(pair->host->geometry))
        size = ps_min(size, ps_geometry_inner_radius(pair->host->geometry));
    ps_gather_start(&collision.gatherer, &pair->frame, PS_PARTS_POINT_SPACING * size, manifolds);
    ps_visit_part_pairs(pair, &margin, touch_parts, &collision);
    gather_overlooked_seam(&collision);
    return ps_gather_finish(&collision.gatherer);
}

static PsStatus collide_gears(const PsPair *pair, double margin, PsManifoldArray *manifolds)
{
    PsPatch patches[2];
    if (!ps_touch_meshing_gears(pair, margin, patches))
        return collide_parts(pair, margin, manifolds);
    PS_TRY(ps_array_reserve(manifolds, manifolds->count + 2));
    for (uint32_t sense = 0; sense < 2; sense++) {
        PsManifold *manifold = &manifolds->items[manifolds->count];
        ps_patch_finish(&patches[sense], &pair->frame, manifold);
        manifold->part = sense;
        manifold->in_mesh = true;
        manifolds->count += manifold->point_count > 0;
    }
    return PS_OK;
}

static PsStatus collide(const PsPlacedShape *a, const PsPlacedShape *b, double margin,
                        PsPassing *passing, PsNarrowCache *cache, PsManifoldArray *manifolds)
{
    if (!ps_geometry_has_parts(a->geometry) && !ps_geometry_has_parts(b->geometry)) {
        PS_TRY(ps_array_reserve(manifolds, manifolds->count + 1));
        manifolds->count +=
            ps_collide_convex(a, b, margin, cache, &manifolds->items[manifolds->count]);
        return PS_OK;
    }
    PsPair pair;
    PsGeometry plane;
    PsPlacedShape ground;
    if (!ps_pair_up(a, b, &pair))
        return PS_OK;
    if (a->geometry->type == PS_GEAR && b->geometry->type == PS_GEAR)
        return collide_gears(&pair, margin, manifolds);
    if (find_ground_above(&pair, &plane, &ground))
        return collide_with_ground(&pair, &ground, margin, cache, manifolds);
    if (ps_has_pieces(a->geometry, b->geometry) &&
        (passing || ps_shape_type(pair.host->geometry)->structure != PS_HALF_SPACE))
        return ps_touch_pieces(&pair, margin, passing, manifolds);
    return collide_parts(&pair, margin, manifolds);
}

PsStatus ps_collide(const PsPlacedShape *a, const PsPlacedShape *b, double margin,
                    PsNarrowCache *cache, PsManifoldArray *manifolds)
{
    return collide(a, b, margin, NULL, cache, manifolds);
}

PsStatus ps_collide_passing(PsPassing *passing, double margin, PsNarrowCache *cache,
                            PsManifoldArray *manifolds)
{
    return collide(&passing->shapes[0].start, &passing->shapes[1].start, margin, passing, cache,
                   manifolds);
}
