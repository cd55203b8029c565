/* Spheres and capsules, against each other and against boxes, in closed form: each is a point or a
 * segment thickened by a radius, so separation = distance between the cores - the radii. */
#include "collision/narrow/primitives.h"
#include "collision/tolerances.h"

enum { NEAREST_FEATURE = 2 };

static inline void add_if_deeper(PsPatch *patch, const PsNearest *nearest, double radius)
{
    if (nearest->distance < ps_patch_separation(patch) - PS_NOTABLY_DEEPER * radius)
        ps_patch_add(patch, nearest->position, nearest->distance, NEAREST_FEATURE);
}

static void add_overlap_ends(const PsRounded *a, const PsRounded *b, double margin, PsPatch *patch)
{
    double first = ps_segment_nearest(a->core, b->core.start);
    double last = ps_segment_nearest(a->core, ps_segment_at(b->core, 1));
    if (fabs(first - last) < PS_CAPSULE_LEAST_STRETCH)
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
    return ps_length_squared(normal) > PS_CAPSULE_LEAST_CROSSING
               ? ps_normalize(normal)
               : ps_negate(ps_perpendicular(along));
}

static inline bool nearest_rounded(const PsRounded *a, const PsRounded *b, double limit,
                                   PsNearest *nearest)
{
    PsVec3 on_b = b->core.start;
    if (!ps_is_zero(b->core.span))
        on_b = ps_segment_at(b->core, ps_segments_nearest(b->core, a->core));
    PsVec3 on_a = ps_segment_at(a->core, ps_segment_nearest(a->core, on_b));
    PsVec3 between = ps_subtract(on_b, on_a);
    double radii = a->radius + b->radius, distance = ps_length(between);
    if (!(distance - radii <= limit))
        return false;
    PsVec3 normal = distance > PS_CORES_MEET * radii ? ps_scale(between, 1 / distance)
                                                     : across_cores(a->core, b->core);
    *nearest = (PsNearest){distance - radii, normal, ps_add_scaled(on_a, normal, a->radius)};
    return true;
}

bool ps_nearest_rounded(const PsRounded *a, const PsRounded *b, double limit, PsNearest *nearest)
{
    return nearest_rounded(a, b, limit, nearest);
}

void ps_touch_rounded(const PsRounded *a, const PsRounded *b, double margin, PsPatch *patch)
{
    PsNearest nearest;
    patch->count = 0;
    if (!nearest_rounded(a, b, margin, &nearest))
        return;
    patch->normal = nearest.normal;
    double lengths = ps_length_squared(a->core.span) * ps_length_squared(b->core.span);
    if (lengths > 0 &&
        ps_length_squared(ps_cross(a->core.span, b->core.span)) < PS_PARALLEL_CAPSULES * lengths)
        add_overlap_ends(a, b, margin, patch);
    add_if_deeper(patch, &nearest, a->radius + b->radius);
}

static PsVec3 clamp_to_box(PsVec3 half, PsVec3 point)
{
    return ps_lesser(half, ps_greater(ps_negate(half), point));
}

/* Half the derivative of the squared distance from the box, along the segment. */
static double distance_slope(PsVec3 half, PsSegment segment, double t)
{
    PsVec3 point = ps_segment_at(segment, t);
    return ps_dot(ps_subtract(point, clamp_to_box(half, point)), segment.span);
}

/* The slope never falls, and is linear between the planes of the box's faces. */
static double nearest_on_segment(PsVec3 half, PsSegment segment)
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
        double start = shadow.start.at[k], span = shadow.span.at[k],
               edge = half.at[k] * (1 + PS_CLIP_EDGE_WIDTH);
        if (k == axis || (fabs(start) <= edge && fabs(start + span) <= edge))
            continue;
        if (span == 0)
            return;
        ends[0] = ps_max(ends[0], (-copysign(edge, span) - start) / span);
        ends[1] = ps_min(ends[1], (copysign(edge, span) - start) / span);
    }
    double stretch = ends[1] - ends[0], least = PS_CAPSULE_LEAST_STRETCH * capsule->radius;
    if (stretch < 0 || stretch * stretch * ps_length_squared(shadow.span) < least * least)
        return;
    for (uint32_t end = 0; end < 2; end++) {
        double separation = height + rise * ends[end] - capsule->radius;
        if (separation <= margin)
            ps_patch_add(patch, ps_segment_at(shadow, ends[end]), separation, end);
    }
}

static inline bool nearest_of_box(PsVec3 half, const PsRounded *b, double limit, PsNearest *nearest)
{
    PsVec3 on_core = b->core.start;
    if (!ps_is_zero(b->core.span))
        on_core = ps_segment_at(b->core, nearest_on_segment(half, b->core));
    PsVec3 on_box = clamp_to_box(half, on_core), between = ps_subtract(on_core, on_box), normal;
    double distance = ps_length(between);
    if (distance > PS_CORE_MEETS_BOX * b->radius) {
        if (distance - b->radius > limit)
            return false;
        normal = ps_scale(between, 1 / distance);
    } else {
        distance = way_out_of_box(half, b->core, &normal);
        PsSegment freed = {ps_add_scaled(b->core.start, normal, -distance), b->core.span};
        on_box = ps_segment_at(freed, nearest_on_segment(half, freed));
    }
    *nearest = (PsNearest){distance - b->radius, normal, on_box};
    return nearest->distance <= limit;
}

bool ps_nearest_to_box(PsVec3 half, const PsRounded *b, double limit, PsNearest *nearest)
{
    return nearest_of_box(half, b, limit, nearest);
}

void ps_touch_box_rounded(PsVec3 half, const PsRounded *b, double margin, PsPatch *patch)
{
    PsNearest nearest;
    patch->count = 0;
    if (!nearest_of_box(half, b, margin, &nearest))
        return;
    patch->normal = nearest.normal;
    if (!ps_is_zero(b->core.span))
        add_ends_over_face(half, b, margin, patch);
    add_if_deeper(patch, &nearest, b->radius);
}

/* The ends of an upright capsule are one point. */
void ps_touch_plane_capsule(PsVec3 normal, const PsRounded *b, double margin, PsPatch *patch)
{
    ps_patch_start(patch, normal);
    double spacing = PS_CONVEX_POINT_SPACING * b->radius;
    bool is_upright = ps_length_squared(ps_cross(normal, b->core.span)) <= spacing * spacing;
    uint32_t lower = ps_dot(normal, b->core.span) < 0;
    for (uint32_t end = 0; end < 2; end++) {
        PsVec3 center = ps_segment_at(b->core, end);
        double height = ps_dot(normal, center);
        if (height - b->radius <= margin && !(is_upright && end != lower))
            ps_patch_add(patch, ps_add_scaled(center, normal, -height), height - b->radius, end);
    }
}
