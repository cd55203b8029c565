/* Nearest points of segments and triangles. */
#ifndef PS_COLLISION_NARROW_CLOSEST_H
#define PS_COLLISION_NARROW_CLOSEST_H

#include "math/vector.h"

/* The points start + t * span for t from 0 to 1. */
typedef struct PsSegment {
    PsVec3 start, span;
} PsSegment;

static inline PsVec3 ps_segment_at(PsSegment segment, double t)
{
    return ps_add_scaled(segment.start, segment.span, t);
}

static inline double ps_segment_nearest(PsSegment segment, PsVec3 point)
{
    double along = ps_dot(ps_subtract(point, segment.start), segment.span);
    double square = ps_length_squared(segment.span);
    return along <= 0 ? 0 : along >= square ? 1 : along / square;
}

/* Where on `a` it comes nearest to `b`. */
static inline double ps_segments_nearest(PsSegment a, PsSegment b)
{
    PsVec3 normal = ps_cross(a.span, b.span);
    double square = ps_length_squared(normal), t = 0;
    if (square > 0)
        t = ps_dot(ps_cross(ps_subtract(b.start, a.start), b.span), normal) / square;
    PsVec3 on_a = ps_segment_at(a, ps_clamp(t, 0, 1));
    return ps_segment_nearest(a, ps_segment_at(b, ps_segment_nearest(b, on_a)));
}

/* The point of a triangle nearest to the origin, and the weights of the corners that make it. */
PsVec3 ps_triangle_nearest(PsVec3 a, PsVec3 b, PsVec3 c, double weights[3]);

#endif
