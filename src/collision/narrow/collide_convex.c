/* Two shapes without parts: by a closed form if the table of pairs has one, else by GJK and EPA. */
#include "collision/narrow/parts.h"
#include "collision/narrow/primitives.h"

typedef struct Request {
    double margin;
    PsSieve *sieve;
    PsNarrowCache *cache;
} Request;

/* Sets the pair's frame, and fills an empty patch in it. */
typedef void PairMethod(PsPair *pair, const Request *request, PsPatch *patch);

static inline PsRounded rounded_at(const PsGeometry *geometry, PsVec3 center, PsQuat orientation)
{
    if (geometry->type == PS_SPHERE)
        return (PsRounded){{center, ps_vec3(0, 0, 0)}, geometry->radius};
    PsMat3 rotation = ps_mat3_from_quat(orientation);
    PsVec3 span = ps_scale(ps_mat3_column(&rotation, 1), geometry->length);
    return (PsRounded){{ps_add_scaled(center, span, -0.5), span}, geometry->radius};
}

/* For the methods that need no frame of their own. */
static inline void use_world_axes(PsPair *pair)
{
    pair->frame.rotation = ps_mat3_diagonal(ps_vec3(1, 1, 1));
}

/* Gives the guest's pose in the host's frame. */
static inline PsPose use_host_axes(PsPair *pair)
{
    PsQuat host = pair->host->pose.orientation;
    pair->frame.rotation = ps_mat3_from_quat(host);
    PsPose pose = {ps_mat3_apply_transposed(&pair->frame.rotation, pair->frame.offset),
                   ps_quat_identity()};
    if (ps_shape_type(pair->guest->geometry)->symmetry != PS_SPHERICAL)
        pose.orientation = ps_quat_multiply(ps_quat_inverse(host), pair->guest->pose.orientation);
    return pose;
}

static void touch_any(PsPair *pair, const Request *request, PsPatch *patch)
{
    PsConvex host = ps_convex_of(pair->host->geometry, ps_pose_identity());
    PsConvex guest = ps_convex_of(pair->guest->geometry, use_host_axes(pair));
    PsNearest nearest;
    patch->count = 0;
    if (host.core == &ps_half_space_core)
        ps_convex_touch(&host, &guest, request->margin, patch);
    else if (ps_convex_nearest(&host, &guest, request->margin, &nearest) &&
             !ps_sieve_settles(request->sieve, &pair->frame, nearest.normal, nearest.distance))
        ps_convex_patch(&host, &guest, &nearest, request->margin, patch);
}

static void touch_rounded(PsPair *pair, const Request *request, PsPatch *patch)
{
    use_world_axes(pair);
    const PsPlacedShape *a = pair->host, *b = pair->guest;
    PsRounded first = rounded_at(a->geometry, ps_vec3(0, 0, 0), a->pose.orientation);
    PsRounded second = rounded_at(b->geometry, pair->frame.offset, b->pose.orientation);
    ps_touch_rounded(&first, &second, request->margin, patch);
}

/* The particles of a cloth on the ground make this pair very common. */
static void touch_plane_sphere(PsPair *pair, const Request *request, PsPatch *patch)
{
    use_world_axes(pair);
    ps_patch_start(patch, ps_rotate(pair->host->pose.orientation, pair->host->geometry->normal));
    PsVec3 center = pair->frame.offset;
    double height = ps_dot(patch->normal, center), radius = pair->guest->geometry->radius;
    if (height - radius <= request->margin)
        ps_patch_add(patch, ps_add_scaled(center, patch->normal, -height), height - radius, 0);
}

static void touch_plane_capsule(PsPair *pair, const Request *request, PsPatch *patch)
{
    use_world_axes(pair);
    PsRounded capsule =
        rounded_at(pair->guest->geometry, pair->frame.offset, pair->guest->pose.orientation);
    ps_touch_plane_capsule(ps_rotate(pair->host->pose.orientation, pair->host->geometry->normal),
                           &capsule, request->margin, patch);
}

static void touch_box_rounded(PsPair *pair, const Request *request, PsPatch *patch)
{
    PsPose pose = use_host_axes(pair);
    PsRounded rounded = rounded_at(pair->guest->geometry, pose.position, pose.orientation);
    ps_touch_box_rounded(ps_scale(pair->host->geometry->size, 0.5), &rounded, request->margin,
                         patch);
}

static void touch_boxes(PsPair *pair, const Request *request, PsPatch *patch)
{
    PsVec3 host = ps_scale(pair->host->geometry->size, 0.5);
    PsVec3 guest = ps_scale(pair->guest->geometry->size, 0.5);
    if (!ps_touch_boxes(host, guest, use_host_axes(pair), request->margin, request->sieve,
                        &pair->frame, request->cache, patch))
        touch_any(pair, request, patch);
}

/* By host, then guest: see ps_is_host_of. */
static PairMethod *const closed_forms[PS_GEOMETRY_TYPE_COUNT][PS_GEOMETRY_TYPE_COUNT] = {
    [PS_SPHERE] = {[PS_SPHERE] = touch_rounded},
    [PS_CAPSULE] = {[PS_SPHERE] = touch_rounded, [PS_CAPSULE] = touch_rounded},
    [PS_BOX] =
        {[PS_SPHERE] = touch_box_rounded, [PS_CAPSULE] = touch_box_rounded, [PS_BOX] = touch_boxes},
    [PS_PLANE] = {[PS_SPHERE] = touch_plane_sphere, [PS_CAPSULE] = touch_plane_capsule},
};

bool ps_collide_sifted(const PsPlacedShape *a, const PsPlacedShape *b, double margin,
                       PsSieve *sieve, PsNarrowCache *cache, PsManifold *manifold)
{
    Request request = {margin, sieve, cache};
    PsPair pair;
    pair.frame.swapped = ps_is_host_of(b->geometry, a->geometry);
    pair.host = pair.frame.swapped ? b : a;
    pair.guest = pair.frame.swapped ? a : b;
    pair.frame.offset = ps_subtract(pair.guest->pose.position, pair.host->pose.position);
    PsPatch patch;
    patch.count = manifold->point_count = 0;
    PairMethod *closed_form = closed_forms[pair.host->geometry->type][pair.guest->geometry->type];
    if (closed_form)
        closed_form(&pair, &request, &patch);
    else if (ps_geometry_is_solid(pair.guest->geometry))
        touch_any(&pair, &request, &patch);
    if (patch.count == 0)
        return false;
    ps_patch_finish(&patch, &pair.frame, manifold);
    return true;
}

bool ps_collide_convex(const PsPlacedShape *a, const PsPlacedShape *b, double margin,
                       PsNarrowCache *cache, PsManifold *manifold)
{
    return ps_collide_sifted(a, b, margin, &(PsSieve){.least_gap = INFINITY}, cache, manifold);
}
