/* A contact on a seam serves in one of three ways, or not at all:
 *
 * - With the normal of a true contact they widen it, as the far side of a ring does on a table.
 * - Behind a valley, their piece has a face that the other part is heading for.
 * - An overlap that no true contact accounts for is too deep for the seams to be told. */
#include "collision/narrow/closest.h"
#include "collision/narrow/face.h"
#include "collision/narrow/solid/meeting.h"
#include "collision/narrow/solid/tolerances.h"

/* The surface rises from a seam, so a true contact that is farther apart lies on another face: a
 * nut's crest faces the bolt's core, but must not catch on the seams of its flank. */
static bool has_a_true_normal(const PsPieceJob *job, const PsMeeting *meeting)
{
    double widest = ps_max(meeting->nearest.distance, 0) + PS_PIECE_SAME_PLANE * job->size;
    for (size_t i = 0; i < job->true_count; i++)
        if (ps_dot(job->found.items[i].normal, meeting->nearest.normal) > PS_SHARED_NORMAL &&
            job->found.items[i].separation <= widest)
            return true;
    return false;
}

static bool is_in_or_beside(const PsSolid *solid, const PsPiece *piece, PsVec3 point)
{
    bool is_in = ps_piece_holds(solid, piece, point, 0);
    for (uint32_t i = 0; i < piece->neighbour_count && !is_in; i++)
        is_in = ps_piece_holds(solid, &solid->pieces[piece->neighbours[i].piece], point, 0);
    return is_in;
}

/* The covering piece lies toward the other part, which may be two facets from a slope ahead. */
static bool is_within_solid(const PsMeeting *meeting, PsVec3 point)
{
    const PsSolid *solid = meeting->summit.solid;
    return is_in_or_beside(solid, meeting->summit.piece, point) ||
           is_in_or_beside(solid, &solid->pieces[meeting->cover.piece], point);
}

static bool is_covered_corner(const PsSolid *solid, const PsConvex *part, PsVec3 corner,
                              PsVec3 outward)
{
    if (!solid)
        return false;
    PsSummit summit = {solid, &solid->pieces[part->index], ps_convex_local_direction(part, outward),
                       .inner = ps_in_solid_frame(part, corner)};
    return ps_cover_at(&summit, summit.inner).piece != PS_NONE;
}

/* Adds a point of the other part's core if it is over a face of the covered piece, or over its
 * plane where that runs on within the solid. */
static void add_if_over(const PsPieceJob *job, const PsMeeting *meeting, const PsHalfSpace *plane,
                        PsVec3 point, uint32_t feature, PsPatch *patch)
{
    int side = meeting->side;
    const PsConvex *own = &meeting->parts[side], *other = &meeting->parts[!side];
    double height = ps_height_over(plane, point), gap = height - other->rounding;
    PsVec3 foot = ps_add_scaled(point, plane->normal, -height);
    if (gap <= job->margin && is_within_solid(meeting, ps_in_solid_frame(own, foot)) &&
        !is_covered_corner(job->shapes[!side]->solid, other, point, ps_negate(plane->normal)))
        ps_patch_add(patch, ps_add_scaled(foot, plane->normal, side * gap), gap, feature);
}

static PsSegment nearest_edge(const PsFace *face, PsVec3 point)
{
    PsSegment best = {0};
    double least = INFINITY;
    for (int i = 0; i < face->count; i++) {
        PsSegment edge = {face->points[i],
                          ps_subtract(face->points[(i + 1) % face->count], face->points[i])};
        double distance = ps_distance(ps_segment_at(edge, ps_segment_nearest(edge, point)), point);
        best = distance < least ? edge : best;
        least = ps_min(distance, least);
    }
    return best;
}

/* Both ends of the stretch of an edge that is abreast of the face: one point alone would tip it. */
static void add_edge_across(const PsPieceJob *job, const PsMeeting *meeting, const PsHullFace *face,
                            const PsHalfSpace *plane, PsSegment edge, PsPatch *patch)
{
    const PsConvex *own = &meeting->parts[meeting->side];
    double ends[2] = {1, 0};
    for (uint32_t k = 0; k < face->count; k++) {
        PsVec3 corner = own->hull->surface.vertices[own->hull->corners[face->first + k]];
        double along = ps_segment_nearest(edge, ps_convex_placed_point(own, corner));
        ends[0] = ps_min(ends[0], along);
        ends[1] = ps_max(ends[1], along);
    }
    for (uint32_t k = 0; k < 2; k++) {
        double along = ends[k] + PS_STEP_BESIDE * (ends[!k] - ends[k]);
        add_if_over(job, meeting, plane, ps_segment_at(edge, along),
                    ps_face_feature(PS_FROM_CROSSING, 0, k), patch);
    }
}

/* Gathers the other part's corners that are over a face of the covered piece and no deeper than
 * `depth`, or else the edge that lies across it, as a shaft's does. False if there is neither. */
static bool gather_over_face(PsPieceJob *job, const PsMeeting *meeting, const PsHullFace *face,
                             double depth)
{
    int side = meeting->side;
    const PsConvex *own = &meeting->parts[side], *other = &meeting->parts[!side];
    PsVec3 normal = ps_mat3_apply(&own->rotation, face->normal);
    PsHalfSpace plane = {normal, face->offset + ps_dot(normal, own->position)};
    double lowest =
        ps_height_over(&plane, ps_convex_support(other, ps_negate(normal))) - other->rounding;
    if (lowest < -depth || lowest > job->margin)
        return false;
    PsFace corners;
    PsPatch patch;
    ps_face_towards(other, ps_negate(normal), &corners);
    ps_patch_start(&patch, ps_out_of(side, normal));
    uint32_t source = side ? PS_FROM_FIRST_CORNER : PS_FROM_SECOND_CORNER;
    for (int i = 0; i < corners.count; i++)
        add_if_over(job, meeting, &plane, corners.points[i],
                    ps_face_feature(source, 0, corners.ids[i]), &patch);
    if (patch.count == 0 && corners.count > 1)
        add_edge_across(job, meeting, face, &plane,
                        nearest_edge(&corners, meeting->nearest.position), &patch);
    ps_gather_meeting(job, meeting, &patch, PS_ON_EDGE);
    return patch.count > 0;
}

static PsVec3 middle_of_face(const PsHull *hull, const PsHullFace *face)
{
    PsVec3 sum = {0};
    for (size_t k = 0; k < 3; k++)
        sum = ps_add(sum, hull->surface.vertices[hull->corners[face->first + k * face->count / 3]]);
    return ps_scale(sum, 1.0 / 3);
}

/* At a point of it, or in its middle if that is null. */
static bool is_exposed(const PsMeeting *meeting, const PsHullFace *face, const PsVec3 *point)
{
    PsSummit summit = meeting->summit;
    summit.outward = face->normal;
    summit.inner = middle_of_face(summit.piece->hull, face);
    return ps_cover_at(&summit, point ? *point : summit.inner).piece == PS_NONE;
}

/* A face that runs on under a neighbour counts as covered on the line where it does so. */
static bool is_exposed_beside(const PsMeeting *meeting, const PsHullFace *face, PsVec3 point)
{
    const PsHull *hull = meeting->summit.piece->hull;
    for (uint32_t k = 0; k < face->count; k++) {
        PsVec3 corner = hull->surface.vertices[hull->corners[face->first + k]];
        PsVec3 beside = ps_add_scaled(point, ps_subtract(corner, point), PS_STEP_BESIDE);
        if (is_exposed(meeting, face, &beside))
            return true;
    }
    return false;
}

/* Of the exposed faces at the covered point, the one that is turned most to the other part. */
static bool gather_slope_ahead(PsPieceJob *job, const PsMeeting *meeting)
{
    const PsSummit *summit = &meeting->summit;
    const PsHull *hull = summit->piece->hull;
    const PsNearest *nearest = &meeting->nearest;
    PsVec3 point = ps_in_solid_frame(
        &meeting->parts[meeting->side],
        ps_add_scaled(nearest->position, nearest->normal, meeting->side * nearest->distance));
    const PsHullFace *best = NULL;
    double most = PS_GENTLEST_VALLEY, rounding = PS_SOLID_PROBE * summit->solid->resolution;
    /* In the very bottom of a valley the normal is any of many, and tells nothing of the faces. */
    bool is_seated = fabs(nearest->distance) <= PS_PIECE_SEATED * job->size;
    uint32_t first = hull->first_edge[summit->vertex];
    size_t count = is_seated ? hull->face_count : hull->first_edge[summit->vertex + 1] - first;
    for (size_t i = 0; i < count; i++) {
        const PsHullFace *face = &hull->faces[is_seated ? i : hull->edges[first + i].face];
        double cosine = ps_dot(face->normal, summit->outward);
        if (cosine > most && face->offset - ps_dot(face->normal, point) <= rounding &&
            (is_exposed(meeting, face, &point) ||
             (is_seated && is_exposed_beside(meeting, face, point)))) {
            most = cosine;
            best = face;
        }
    }
    return best && gather_over_face(job, meeting, best, PS_PIECE_SUNK_DEPTH * job->size);
}

/* m. How far the two parts together may stand out of their shapes. */
static double excess_of(const PsPieceJob *job, const PsMeeting *meeting)
{
    double excess = 0;
    for (int side = 0; side < 2; side++)
        if (job->shapes[side]->solid)
            excess += job->shapes[side]->solid->pieces[meeting->parts[side].index].excess;
    return excess;
}

/* By a contact of the covering piece. Or by any other that touches, if the overlap is about
 * what the pieces stand out by: a seam's normal would then jam parts that fit each other. */
static bool is_accounted_for(const PsPieceJob *job, const PsMeeting *meeting)
{
    double distance = meeting->nearest.distance;
    if (distance > -PS_PIECE_OVERLOOKED_DEPTH * job->size)
        return true;
    double excess = excess_of(job, meeting);
    for (const PsFoundPatch *found = job->found.items; found < job->found.items + job->found.count;
         found++)
        if ((found->parts[meeting->side] == meeting->cover.piece &&
             found->separation <= distance / 2) ||
            (-distance <= 2 * excess && found->separation <= distance / 2 + excess))
            return true;
    return false;
}

/* The exposed face of the covered piece through which the other part gets out soonest. */
static const PsHullFace *nearest_way_out(const PsMeeting *meeting)
{
    const PsConvex *own = &meeting->parts[meeting->side], *other = &meeting->parts[!meeting->side];
    const PsHullFace *best = NULL, *faces = own->hull->faces;
    double most = -INFINITY;
    for (const PsHullFace *face = faces; face < faces + own->hull->face_count; face++) {
        PsVec3 inward = ps_negate(ps_mat3_apply(&own->rotation, face->normal));
        PsVec3 lowest = ps_in_solid_frame(own, ps_convex_support(other, inward));
        double gap = ps_dot(face->normal, lowest) - face->offset;
        if (gap > most && is_exposed(meeting, face, NULL)) {
            most = gap;
            best = face;
        }
    }
    return best;
}

/* A true contact is kept for any push that may come. It leaves little of such a push for a slope.
 */
static bool may_reach_slope(const PsPieceJob *job, const PsMeeting *meeting)
{
    const PsNearest *nearest = &meeting->nearest;
    if (!job->passing)
        return true;
    PsReach reach = ps_reach_near(&job->motion, nearest->position, 0, 0);
    return nearest->distance <= job->passing->slope_reach + ps_length(reach.travel);
}

/* Parts that just touch at a seam have many normals, and all that were found may be false. A hair's
 * breadth onto the covered piece there is only one. */
static bool gather_beside_seam(PsPieceJob *job, const PsMeeting *meeting)
{
    const PsSolid *solid = meeting->summit.solid;
    if (fabs(meeting->nearest.distance) > PS_SOLID_PROBE * solid->resolution)
        return false;
    PsVec3 away = ps_subtract(meeting->summit.piece->hull->volume.centroid,
                              solid->pieces[meeting->cover.piece].hull->volume.centroid);
    away = ps_out_of(meeting->side, ps_mat3_apply(&meeting->parts[meeting->side].rotation, away));
    PsMeeting beside = *meeting;
    beside.parts[1].position = ps_add_scaled(beside.parts[1].position, ps_normalize(away),
                                             PS_HAIRS_BREADTH * solid->resolution);
    if (!ps_convex_nearest(&beside.parts[0], &beside.parts[1], INFINITY, &beside.nearest) ||
        ps_meeting_is_covered(job, &beside))
        return false;
    beside.parts[1] = meeting->parts[1];
    beside.nearest =
        (PsNearest){meeting->nearest.distance, beside.nearest.normal, meeting->nearest.position};
    ps_gather_as_found(job, &beside);
    return true;
}

static void use_covered(PsPieceJob *job, const PsMeeting *meeting)
{
    if (has_a_true_normal(job, meeting)) {
        ps_gather_as_found(job, meeting);
        return;
    }
    if (ps_is_on_mesh(meeting) || !may_reach_slope(job, meeting) ||
        gather_slope_ahead(job, meeting) || gather_beside_seam(job, meeting) ||
        is_accounted_for(job, meeting))
        return;
    if (meeting->cover.slope < PS_MILD_COVER) {
        ps_gather_as_found(job, meeting);
        return;
    }
    const PsHullFace *way_out = nearest_way_out(meeting);
    if (way_out)
        gather_over_face(job, meeting, way_out, INFINITY);
}

/* Deep within a solid, every contact is covered and no piece may have an exposed face. */
static void gather_deepest_if_lost(PsPieceJob *job)
{
    const PsMeeting *deepest = NULL;
    double least = -PS_PIECE_SUNK_DEPTH * job->size;
    for (size_t i = 0; i < job->covered.count; i++)
        if (job->covered.items[i].nearest.distance < least) {
            deepest = &job->covered.items[i];
            least = deepest->nearest.distance;
        }
    for (size_t i = 0; i < job->found.count && deepest; i++)
        if (job->found.items[i].separation < least / 2)
            return;
    if (deepest)
        ps_gather_as_found(job, deepest);
}

void ps_use_covered_meetings(PsPieceJob *job)
{
    for (size_t i = 0; i < job->covered.count; i++)
        use_covered(job, &job->covered.items[i]);
    gather_deepest_if_lost(job);
}
