#include "collision/narrow/closest.h"

PsVec3 ps_triangle_nearest(PsVec3 a, PsVec3 b, PsVec3 c, double weights[3])
{
    const PsSegment opposite[3] = {
        {b, ps_subtract(c, b)}, {c, ps_subtract(a, c)}, {a, ps_subtract(b, a)}};
    PsVec3 normal = ps_cross(opposite[1].span, opposite[2].span);
    double areas[3], total = 0;
    for (int k = 0; k < 3; k++) {
        areas[k] = ps_dot(normal, ps_cross(opposite[k].start, opposite[k].span));
        total += areas[k];
    }
    if (areas[0] > 0 && areas[1] > 0 && areas[2] > 0) {
        for (int k = 0; k < 3; k++)
            weights[k] = areas[k] / total;
        /* Unlike the weighted sum, this keeps its direction however short it is. */
        return ps_scale(normal, ps_dot(normal, a) / ps_length_squared(normal));
    }
    PsVec3 best = a;
    double least = INFINITY;
    weights[0] = 1;
    weights[1] = weights[2] = 0;
    for (int k = 0; k < 3; k++) {
        if (areas[k] > 0)
            continue;
        double t = ps_segment_nearest(opposite[k], ps_vec3(0, 0, 0));
        PsVec3 point = ps_segment_at(opposite[k], t);
        if (ps_length_squared(point) < least) {
            least = ps_length_squared(point);
            best = point;
            weights[k] = 0;
            weights[(k + 1) % 3] = 1 - t;
            weights[(k + 2) % 3] = t;
        }
    }
    return best;
}
