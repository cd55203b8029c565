/* Spheres and capsules, against each other and against boxes. */
#include "collision/narrow/primitives.h"

/* Capsules at an angle whose squared sine is below this lie along each other, on two points. */
#define NEARLY_PARALLEL 0.01

/* The nearest point adds nothing unless it is deeper than the others by this share of a radius. */
#define NOTABLY_DEEPER 1e-4

enum { NEAREST_FEATURE = 2 };

static void add_overlap_ends(const PsRounded *a, const PsRounded *b, double margin, PsPatch *patch)
{
    double first = ps_segment_nearest(a->core, b->core.start);
    double last = ps_segment_nearest(a->core, ps_segment_at(b->core, 1));
    if (fabs(first - last) < 1e-3)
        return;
    for (uint32_t end = 0; end < 2; end++) {
        PsVec3 on_a = ps_segment_at(a->core, end ? last : first);
        PsVec3 on_b = ps_segment_at(b->core, ps_segment_nearest(b->core, on_a));
        double separation = ps_distance(on_a, on_b) - a->radius - b->radius;
        if (separation <= margin)
            ps_patch_add(patch, ps_add_scaled(on_a, patch->normal, a->radius), separation, end);
    }
}

/* A direction in which to part two cores that meet. */
static PsVec3 across_cores(PsSegment a, PsSegment b)
{
    PsVec3 along = ps_direction_or(a.span, ps_direction_or(b.span, ps_vec3(0, 0, 1)));
    PsVec3 normal = ps_cross(along, ps_normalize(b.span));
    return ps_length_squared(normal) > 1e-20 ? ps_normalize(normal)
                                             : ps_negate(ps_perpendicular(along));
}

void ps_touch_rounded(const PsRounded *a, const PsRounded *b, double margin, PsPatch *patch)
{
    PsVec3 on_a = a->core.start, on_b = b->core.start;
    bool both_long = !ps_is_zero(b->core.span);
    if (both_long)
        on_b = ps_segment_at(b->core, ps_segments_nearest(b->core, a->core));
    on_a = ps_segment_at(a->core, ps_segment_nearest(a->core, on_b));
    PsVec3 between = ps_subtract(on_b, on_a);
    double radii = a->radius + b->radius, square = ps_length_squared(between);
    patch->count = 0;
    if (!(square <= (radii + margin) * (radii + margin)))
        return;
    double distance = sqrt(square);
    patch->normal =
        distance > 1e-9 * radii ? ps_scale(between, 1 / distance) : across_cores(a->core, b->core);
    if (both_long &&
        ps_length_squared(ps_cross(a->core.span, b->core.span)) <
            NEARLY_PARALLEL * ps_length_squared(a->core.span) * ps_length_squared(b->core.span))
        add_overlap_ends(a, b, margin, patch);
    if (distance - radii < ps_patch_separation(patch) - NOTABLY_DEEPER * radii)
        ps_patch_add(patch, ps_add_scaled(on_a, patch->normal, a->radius), distance - radii,
                     NEAREST_FEATURE);
}

static PsVec3 clamp_to_box(PsVec3 half, PsVec3 point)
{
    return ps_lesser(half, ps_greater(ps_negate(half), point));
}

void ps_touch_box_sphere(PsVec3 half, PsVec3 center, double radius, double margin, PsPatch *patch)
{
    PsVec3 on_box = clamp_to_box(half, center), between = ps_subtract(center, on_box);
    double square = ps_length_squared(between);
    patch->count = 0;
    if (!(square <= (radius + margin) * (radius + margin)))
        return;
    double distance = sqrt(square);
    if (distance > 0) {
        patch->normal = ps_scale(between, 1 / distance);
    } else {
        PsVec3 depths = ps_subtract(half, ps_absolute(center));
        int axis = depths.x < depths.y ? 0 : 1;
        axis = depths.z < depths.at[axis] ? 2 : axis;
        patch->normal = ps_vec3(0, 0, 0);
        patch->normal.at[axis] = center.at[axis] < 0 ? -1 : 1;
        on_box.at[axis] = patch->normal.at[axis] * half.at[axis];
        distance = -depths.at[axis];
    }
    ps_patch_add(patch, on_box, distance - radius, 0);
}

/* Half the derivative of the squared distance from the box, along the segment. */
static double distance_slope(PsVec3 half, PsSegment segment, double t)
{
    PsVec3 point = ps_segment_at(segment, t);
    return ps_dot(ps_subtract(point, clamp_to_box(half, point)), segment.span);
}

/* The slope never falls, and is linear between the planes of the box's faces. */
static double nearest_to_box(PsVec3 half, PsSegment segment)
{
    double low = 0, low_slope = distance_slope(half, segment, 0);
    if (low_slope >= 0)
        return 0;
    double high = 1, high_slope = distance_slope(half, segment, 1);
    if (high_slope <= 0)
        return 1;
    for (int k = 0; k < 6; k++) {
        double plane = k < 3 ? half.at[k] : -half.at[k - 3];
        double t = (plane - segment.start.at[k % 3]) / segment.span.at[k % 3];
        if (!(t > low && t < high))
            continue;
        double slope = distance_slope(half, segment, t);
        if (slope < 0) {
            low = t;
            low_slope = slope;
        } else {
            high = t;
            high_slope = slope;
        }
    }
    return low + (high - low) * low_slope / (low_slope - high_slope);
}

/* For a segment that meets the box: the shortest way out, and the (negative) distance along it. */
static double way_out_of_box(PsVec3 half, PsSegment segment, PsVec3 *normal)
{
    PsVec3 middle = ps_segment_at(segment, 0.5);
    double best = -INFINITY;
    *normal = ps_vec3(0, 1, 0);
    for (int k = 0; k < 6; k++) {
        PsVec3 axis = {0};
        axis.at[k % 3] = 1;
        if (k >= 3)
            axis = ps_normalize(ps_cross(axis, segment.span));
        double along = ps_dot(axis, middle);
        double distance =
            fabs(along) - ps_dot(ps_absolute(axis), half) - fabs(ps_dot(axis, segment.span)) / 2;
        if (distance > best && !ps_is_zero(axis)) {
            best = distance;
            *normal = along < 0 ? ps_negate(axis) : axis;
        }
    }
    return best;
}

/* Adds the ends of the stretch of the capsule that lies over a face, as seen along the normal. */
static void add_ends_over_face(PsVec3 half, const PsRounded *capsule, double margin, PsPatch *patch)
{
    PsVec3 normal = patch->normal;
    int axis = ps_main_axis(normal);
    double inverse = 1 / normal.at[axis];
    double height = (capsule->core.start.at[axis] - copysign(half.at[axis], inverse)) * inverse;
    double rise = capsule->core.span.at[axis] * inverse, ends[2] = {0, 1};
    PsSegment shadow = {ps_add_scaled(capsule->core.start, normal, -height),
                        ps_add_scaled(capsule->core.span, normal, -rise)};
    for (int k = 0; k < 3; k++) {
        double start = shadow.start.at[k], span = shadow.span.at[k], edge = half.at[k] * (1 + 1e-9);
        if (k == axis || (fabs(start) <= edge && fabs(start + span) <= edge))
            continue;
        if (span == 0)
            return;
        ends[0] = ps_max(ends[0], (-copysign(edge, span) - start) / span);
        ends[1] = ps_min(ends[1], (copysign(edge, span) - start) / span);
    }
    double stretch = ends[1] - ends[0], least = 1e-3 * capsule->radius;
    if (stretch < 0 || stretch * stretch * ps_length_squared(shadow.span) < least * least)
        return;
    for (uint32_t end = 0; end < 2; end++) {
        double separation = height + rise * ends[end] - capsule->radius;
        if (separation <= margin)
            ps_patch_add(patch, ps_segment_at(shadow, ends[end]), separation, end);
    }
}

void ps_touch_box_capsule(PsVec3 half, const PsRounded *capsule, double margin, PsPatch *patch)
{
    double t = nearest_to_box(half, capsule->core), radius = capsule->radius;
    PsVec3 on_core = ps_segment_at(capsule->core, t), on_box = clamp_to_box(half, on_core);
    PsVec3 between = ps_subtract(on_core, on_box);
    double square = ps_length_squared(between);
    patch->count = 0;
    if (!(square <= (radius + margin) * (radius + margin)))
        return;
    double distance = sqrt(square);
    if (distance > 1e-7 * radius) {
        patch->normal = ps_scale(between, 1 / distance);
    } else {
        distance = way_out_of_box(half, capsule->core, &patch->normal);
        t = ps_dot(patch->normal, capsule->core.span) < 0;
        on_box = ps_add_scaled(ps_segment_at(capsule->core, t), patch->normal, -distance);
    }
    add_ends_over_face(half, capsule, margin, patch);
    if (distance - radius < ps_patch_separation(patch) - NOTABLY_DEEPER * radius)
        ps_patch_add(patch, on_box, distance - radius,
                     patch->count == 0 && (t == 0 || t == 1) ? (uint32_t)t : NEAREST_FEATURE);
}
