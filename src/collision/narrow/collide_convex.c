/* Picks the method for two shapes without parts. */
#include "collision/narrow/convex.h"
#include "collision/narrow/primitives.h"

static inline PsRounded rounded_at(const PsGeometry *geometry, PsVec3 center, PsQuat orientation)
{
    if (geometry->type == PS_SPHERE)
        return (PsRounded){{center, ps_vec3(0, 0, 0)}, geometry->radius};
    PsMat3 rotation = ps_mat3_from_quat(orientation);
    PsVec3 span = ps_scale(ps_mat3_column(&rotation, 1), geometry->length);
    return (PsRounded){{ps_add_scaled(center, span, -0.5), span}, geometry->radius};
}

/* These need no frame of their own, so the patch is in world axes. */
static void touch_rounded(const PsPlacedShape *a, const PsPlacedShape *b, PsVec3 offset,
                          double margin, PsPatch *patch)
{
    PsRounded first = rounded_at(a->geometry, ps_vec3(0, 0, 0), a->pose.orientation);
    PsRounded second = rounded_at(b->geometry, offset, b->pose.orientation);
    ps_touch_rounded(&first, &second, margin, patch);
}

/* In world axes too. The particles of a cloth on the ground make this pair very common. */
static void touch_plane_sphere(const PsPlacedShape *plane, double radius, PsVec3 offset,
                               double margin, PsPatch *patch)
{
    ps_patch_start(patch, ps_rotate(plane->pose.orientation, plane->geometry->normal));
    double height = ps_dot(patch->normal, offset);
    if (height - radius <= margin)
        ps_patch_add(patch, ps_add_scaled(offset, patch->normal, -height), height - radius, 0);
}

static void touch_in_frame(const PsPlacedShape *a, const PsPlacedShape *b, const PsPairFrame *frame,
                           double margin, PsNarrowCache *cache, PsPatch *patch)
{
    bool on_box = a->geometry->type == PS_BOX;
    PsVec3 half = ps_scale(a->geometry->size, 0.5);
    PsVec3 center = ps_mat3_apply_transposed(&frame->rotation, frame->offset);
    PsPose pose = {center, ps_quat_identity()};
    if (b->geometry->type != PS_SPHERE)
        pose.orientation =
            ps_quat_multiply(ps_quat_inverse(a->pose.orientation), b->pose.orientation);
    if (on_box && b->geometry->type <= PS_CAPSULE) {
        PsRounded rounded = rounded_at(b->geometry, center, pose.orientation);
        ps_touch_box_rounded(half, &rounded, margin, patch);
        return;
    }
    if (on_box &&
        ps_touch_boxes(half, ps_scale(b->geometry->size, 0.5), pose, margin, cache, patch))
        return;
    PsConvex first = ps_convex_of(a->geometry, ps_pose_identity());
    PsConvex second = ps_convex_of(b->geometry, pose);
    ps_convex_touch(&first, &second, margin, patch);
}

bool ps_collide_convex(const PsPlacedShape *a, const PsPlacedShape *b, double margin,
                       PsNarrowCache *cache, PsManifold *manifold)
{
    /* The type that comes later in PsGeometryType goes first. */
    bool swapped = b->geometry->type > a->geometry->type;
    const PsPlacedShape *first = swapped ? b : a, *second = swapped ? a : b;
    PsPairFrame frame;
    PsPatch patch;
    patch.count = manifold->point_count = 0;
    bool ball_on_plane = first->geometry->type == PS_PLANE && second->geometry->type == PS_SPHERE;
    if (first->geometry->type <= PS_CAPSULE || ball_on_plane) {
        frame = (PsPairFrame){ps_mat3_diagonal(ps_vec3(1, 1, 1)),
                              ps_subtract(second->pose.position, first->pose.position), swapped};
        if (ball_on_plane)
            touch_plane_sphere(first, second->geometry->radius, frame.offset, margin, &patch);
        else
            touch_rounded(first, second, frame.offset, margin, &patch);
    } else if (second->geometry->type != PS_PLANE) {
        frame = ps_pair_frame(first->pose, second->pose, swapped);
        touch_in_frame(first, second, &frame, margin, cache, &patch);
    }
    if (patch.count == 0)
        return false;
    ps_patch_finish(&patch, &frame, manifold);
    return true;
}
