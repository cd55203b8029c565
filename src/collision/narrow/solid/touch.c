/* Each pair of convex parts gives a contact, unless it lies on a seam (cover.h). Those are set
 * aside until the true ones are known, and then serve in one of three ways, or not at all:
 *
 * - With the normal of a true contact they widen it, as the far side of a ring does on a table.
 * - Behind a valley, their piece has a face that the other part is heading for.
 * - An overlap that no true contact accounts for is too deep for the seams to be told. */
#include "collision/narrow/solid/touch.h"

#include <string.h>

#include "collision/narrow/face.h"
#include "collision/narrow/gather.h"
#include "collision/narrow/primitives.h"
#include "collision/narrow/solid/bracing.h"
#include "collision/narrow/solid/piece_distance.h"
#include "collision/narrow/solid/piece_pairs.h"
#include "collision/narrow/solid/shadow.h"
#include "collision/narrow/solid/thinning.h"
#include "collision/narrow/solid/tolerances.h"
#include "collision/narrow/triangle.h"

enum { MET_SLOT_BITS = 8, MET_SLOTS = 1 << MET_SLOT_BITS, MOST_REMEMBERED = 96 };

/* Pairs are indexed by side: the host, then the guest. All is in the host's frame. */
typedef struct Meeting {
    PsConvex parts[2];
    PsNearest nearest;
    int side; /* that is covered */
    PsSummit summit;
    PsCover cover;
} Meeting;

/* A patch that has been gathered. */
typedef struct Found {
    uint32_t parts[2];
    PsVec3 normal;
    double separation;
} Found;

typedef struct Job {
    const PsGeometry *shapes[2];
    uint32_t guest_parts;
    double margin, size;
    PS_ARRAY(Meeting) covered;
    PS_ARRAY(Found) found;
    size_t true_count; /* of those found */
    PsStatus status;
    size_t met_count;
    uint8_t met_slots[MET_SLOTS]; /* a hash table of places in `met`, from 1 */
    PsPassing *passing;
    /* What follows is not zeroed. */
    uint32_t met[MOST_REMEMBERED][2]; /* the first pairs of parts */
    PsRelativeMotion motion;          /* with `passing` */
    PsBracing bracing;
    PsShadows shadows;
    PsGatherer gatherer;
} Job;

static PsVec3 out_of(int side, PsVec3 normal)
{
    return side ? ps_negate(normal) : normal;
}

static bool is_on_mesh(const Meeting *meeting)
{
    return meeting->parts[0].core == &ps_triangle_core;
}

/* The patch that the motion calls for, which may be the hit's; null if none. A seam is never the
 * first thing hit. */
static PsPatch *foresee(const Job *job, const Meeting *meeting, PsPatch *patch, PsPartsHit *hit)
{
    double distance = meeting->nearest.distance;
    if (!job->passing || is_on_mesh(meeting))
        return patch;
    PsCourse course = ps_course_of_parts(&job->motion, meeting->parts, distance, patch, hit);
    if (course == PS_AS_FORESEEN)
        return patch;
    job->passing->least_gap = ps_min(job->passing->least_gap, distance);
    const PsConvex *parts[2] = {&meeting->parts[0], &hit->guest};
    return course == PS_PASSES || ps_is_on_solid_seam(job->shapes, parts, &hit->nearest)
               ? NULL
               : &hit->patch;
}

/* False if the patch would stand in the way of the parts' true course, and is not taken. */
static bool gather(Job *job, const Meeting *meeting, PsPatch *present, PsFooting footing)
{
    if (present->count == 0)
        return true;
    PsPartsHit hit;
    PsPatch *patch = foresee(job, meeting, present, &hit);
    if (!patch)
        return false;
    uint32_t host = meeting->parts[0].index, guest = meeting->parts[1].index;
    uint32_t part = host * job->guest_parts + guest;
    for (uint32_t i = 0; i < patch->count; i++)
        patch->points[i].feature += part * 0x9e3779b4U;
    ps_gather(&job->gatherer, patch, part, footing);
    if (job->status == PS_OK)
        job->status = ps_array_push(
            &job->found, (Found){{host, guest}, patch->normal, ps_patch_separation(patch)});
    return patch == present;
}

static PsFooting make_patch(const Job *job, const Meeting *meeting, PsPatch *patch)
{
    PsNearest seam;
    if (is_on_mesh(meeting))
        return ps_touch_triangle(job->shapes[0]->mesh, &meeting->parts[0], &meeting->parts[1],
                                 job->margin, patch, &seam);
    ps_convex_patch(&meeting->parts[0], &meeting->parts[1], &meeting->nearest, job->margin, patch);
    return PS_ON_EDGE;
}

static PsCover cover_of_point(const Meeting *meeting, PsVec3 position, double separation)
{
    PsVec3 point = ps_add_scaled(position, meeting->nearest.normal, meeting->side * separation);
    return ps_cover_at(&meeting->summit, ps_in_solid_frame(&meeting->parts[meeting->side], point));
}

/* A face may be covered in part, as a wall is by the floor. Then the patch decides. */
static bool find_cover(const Job *job, Meeting *meeting, int side)
{
    const PsNearest *nearest = &meeting->nearest;
    const PsSolid *solid = job->shapes[side]->solid;
    if (!solid || solid->pieces[meeting->parts[side].index].neighbour_count == 0)
        return false;
    meeting->side = side;
    meeting->summit = ps_summit_of(solid, &meeting->parts[side], out_of(side, nearest->normal));
    meeting->cover = cover_of_point(meeting, nearest->position, nearest->distance);
    if (meeting->cover.piece == PS_NONE || !meeting->summit.is_face)
        return meeting->cover.piece != PS_NONE;
    PsPatch patch;
    make_patch(job, meeting, &patch);
    for (const PsPatchPoint *point = patch.points; point < patch.points + patch.count; point++)
        if (cover_of_point(meeting, point->position, point->separation).piece == PS_NONE)
            return false;
    return true;
}

static PsNearest deepest_of(const PsPatch *patch)
{
    const PsPatchPoint *deepest = patch->points;
    for (uint32_t i = 1; i < patch->count; i++)
        deepest = patch->points[i].separation < deepest->separation ? &patch->points[i] : deepest;
    return (PsNearest){deepest->separation, patch->normal, deepest->position};
}

static bool is_new_pair(Job *job, uint32_t host, uint32_t guest)
{
    uint32_t slot = (host * 0x9e3779b1U + guest * 0x85ebca6bU) >> (32 - MET_SLOT_BITS);
    for (; job->met_slots[slot]; slot = (slot + 1) % MET_SLOTS) {
        const uint32_t *met = job->met[job->met_slots[slot] - 1];
        if (met[0] == host && met[1] == guest)
            return false;
    }
    if (job->met_count < MOST_REMEMBERED) {
        job->met[job->met_count][0] = host;
        job->met[job->met_count++][1] = guest;
        job->met_slots[slot] = (uint8_t)job->met_count;
    }
    return true;
}

static void meet(void *context, const PsConvex *host_part, const PsConvex *guest_part);

/* The covering piece is nearer to the true contact, whose shadow saves the more the sooner it is
 * known. */
static void go_on_to_cover(Job *job, Meeting *meeting)
{
    PsConvex *part = &meeting->parts[meeting->side];
    part->index = meeting->cover.piece;
    part->hull = meeting->summit.solid->pieces[part->index].hull;
    if (job->met_count < MOST_REMEMBERED)
        meet(job, &meeting->parts[0], &meeting->parts[1]);
}

static double width_of(const Job *job, int side, const PsConvex *part)
{
    const PsSolid *solid = job->shapes[side]->solid;
    return solid ? 2 * ps_length(solid->pieces[part->index].box.half) : INFINITY;
}

/* False if there can be no contact. */
static bool find_nearest(const Job *job, const PsConvex *host, const PsConvex *guest,
                         PsNearest *nearest)
{
    double resolution = ps_shared_resolution(job->shapes[0], job->shapes[1]);
    bool has_reach = job->passing && resolution > 0;
    PsReach reach;
    if (has_reach)
        reach = ps_reach_of_pieces(&job->motion, host, guest, job->passing->reach);
    if (!ps_pieces_nearest(host, guest, job->margin, has_reach ? &reach : NULL, resolution,
                           nearest))
        return false;
    return !job->passing ||
           !ps_parts_keep_apart(&job->motion, nearest,
                                ps_min(width_of(job, 0, host), width_of(job, 1, guest)),
                                job->passing->reach);
}

/* rad. How far the shapes may tilt about a contact: by their own turn, and by what it stops. */
static double likely_turn(const Job *job, const PsNearest *contact)
{
    if (!job->passing)
        return job->margin / ps_smaller_breadth(job->shapes[0], job->shapes[1]);
    const PsRelativeMotion *motion = &job->motion;
    PsReach reach = ps_reach_near(motion, contact->position, 0, job->passing->reach);
    double stopped = ps_reach_along(&reach, contact->normal) - ps_max(contact->distance, 0);
    return ps_length(ps_cross(motion->turn, contact->normal)) / PS_SWEPT_AHEAD +
           ps_max(stopped, 0) / motion->breadth;
}

static void meet(void *context, const PsConvex *host_part, const PsConvex *guest_part)
{
    Job *job = context;
    if (ps_parts_in_shadow(&job->shadows, host_part, guest_part) ||
        !is_new_pair(job, host_part->index, guest_part->index))
        return;
    PsNearest nearest;
    bool on_mesh = host_part->core == &ps_triangle_core;
    if (!on_mesh && !find_nearest(job, host_part, guest_part, &nearest))
        return;
    Meeting meeting;
    PsPatch patch;
    meeting.parts[0] = *host_part;
    meeting.parts[1] = *guest_part;
    PsFooting footing = on_mesh ? make_patch(job, &meeting, &patch) : PS_ON_EDGE;
    if (on_mesh && patch.count == 0)
        return;
    meeting.nearest = on_mesh ? deepest_of(&patch) : nearest;
    if (find_cover(job, &meeting, 0) || find_cover(job, &meeting, 1)) {
        if (job->status == PS_OK)
            job->status = ps_array_push(&job->covered, meeting);
        go_on_to_cover(job, &meeting);
        return;
    }
    if (!on_mesh)
        make_patch(job, &meeting, &patch);
    if (gather(job, &meeting, &patch, footing))
        ps_shadows_add(&job->shadows, &meeting.nearest, likely_turn(job, &meeting.nearest));
}

static bool has_a_true_normal(const Job *job, const Meeting *meeting)
{
    for (size_t i = 0; i < job->true_count; i++)
        if (ps_dot(job->found.items[i].normal, meeting->nearest.normal) > PS_SHARED_NORMAL)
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
static bool is_within_solid(const Meeting *meeting, PsVec3 point)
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
static void add_if_over(const Job *job, const Meeting *meeting, const PsHalfSpace *plane,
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
static void add_edge_across(const Job *job, const Meeting *meeting, const PsHullFace *face,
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
static bool gather_over_face(Job *job, const Meeting *meeting, const PsHullFace *face, double depth)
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
    ps_patch_start(&patch, out_of(side, normal));
    uint32_t source = side ? PS_FROM_FIRST_CORNER : PS_FROM_SECOND_CORNER;
    for (int i = 0; i < corners.count; i++)
        add_if_over(job, meeting, &plane, corners.points[i],
                    ps_face_feature(source, 0, corners.ids[i]), &patch);
    if (patch.count == 0 && corners.count > 1)
        add_edge_across(job, meeting, face, &plane,
                        nearest_edge(&corners, meeting->nearest.position), &patch);
    gather(job, meeting, &patch, PS_ON_EDGE);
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
static bool is_exposed(const Meeting *meeting, const PsHullFace *face, const PsVec3 *point)
{
    PsSummit summit = meeting->summit;
    summit.outward = face->normal;
    summit.inner = middle_of_face(summit.piece->hull, face);
    return ps_cover_at(&summit, point ? *point : summit.inner).piece == PS_NONE;
}

/* A face that runs on under a neighbour counts as covered on the line where it does so. */
static bool is_exposed_beside(const Meeting *meeting, const PsHullFace *face, PsVec3 point)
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
static bool gather_slope_ahead(Job *job, const Meeting *meeting)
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

static bool is_accounted_for(const Job *job, const Meeting *meeting)
{
    double distance = meeting->nearest.distance;
    if (distance > -PS_PIECE_OVERLOOKED_DEPTH * job->size)
        return true;
    for (const Found *found = job->found.items; found < job->found.items + job->found.count;
         found++)
        if (found->parts[meeting->side] == meeting->cover.piece &&
            found->separation <= distance / 2)
            return true;
    return false;
}

/* The exposed face of the covered piece through which the other part gets out soonest. */
static const PsHullFace *nearest_way_out(const Meeting *meeting)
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

static void gather_as_found(Job *job, const Meeting *meeting)
{
    PsPatch patch;
    PsFooting footing = make_patch(job, meeting, &patch);
    gather(job, meeting, &patch, footing);
}

/* A true contact is kept for any push that may come. It leaves little of such a push for a slope.
 */
static bool may_reach_slope(const Job *job, const Meeting *meeting)
{
    const PsNearest *nearest = &meeting->nearest;
    if (!job->passing)
        return true;
    PsReach reach = ps_reach_near(&job->motion, nearest->position, 0, 0);
    return nearest->distance <= job->passing->slope_reach + ps_length(reach.travel);
}

static void use_covered(Job *job, const Meeting *meeting)
{
    if (has_a_true_normal(job, meeting)) {
        gather_as_found(job, meeting);
        return;
    }
    if (is_on_mesh(meeting) || !may_reach_slope(job, meeting) || gather_slope_ahead(job, meeting) ||
        is_accounted_for(job, meeting))
        return;
    if (meeting->cover.slope < PS_MILD_COVER) {
        gather_as_found(job, meeting);
        return;
    }
    const PsHullFace *way_out = nearest_way_out(meeting);
    if (way_out)
        gather_over_face(job, meeting, way_out, INFINITY);
}

/* Deep within a solid, every contact is covered and no piece may have an exposed face. */
static void gather_deepest_if_lost(Job *job)
{
    const Meeting *deepest = NULL;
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
        gather_as_found(job, deepest);
}

static void meet_plane(void *context, const PsConvex *plane, const PsConvex *hull)
{
    Job *job = context;
    PsPatch patch;
    ps_touch_tilting_hull(&job->bracing, plane, hull, job->margin, &patch);
    ps_gather(&job->gatherer, &patch, 0, PS_ON_EDGE);
}

static void gather_pieces(Job *job, PsPose pose)
{
    ps_shadows_start(&job->shadows, job->shapes, pose,
                     ps_smaller_breadth(job->shapes[0], job->shapes[1]), job->size);
    PsTreeMotion motion;
    if (job->passing)
        motion = ps_passing_tree_motion(&job->motion, job->passing->reach);
    ps_visit_piece_pairs(&(PsPiecePairs){
        job->shapes[0], job->shapes[1], pose, &job->margin,
        job->passing && motion.reach < PS_WORTH_SWEEPING * job->margin ? &motion : NULL,
        .places_guest = true, .visit = meet, .context = job, &job->shadows.filter});
    job->true_count = job->found.count;
    for (size_t i = 0; i < job->covered.count; i++)
        use_covered(job, &job->covered.items[i]);
    gather_deepest_if_lost(job);
    ps_array_free(&job->covered);
    ps_array_free(&job->found);
}

/* Their parts count down from the top, where no pair of pieces has its own. */
static PsStatus add_spare_manifolds(Job *job)
{
    PsGatherer *gatherer = &job->gatherer;
    for (PsGroup *group = gatherer->groups; group < gatherer->groups + gatherer->count; group++) {
        if (group->patch.count <= PS_MOST_MANIFOLD_POINTS)
            continue;
        PsPatch spare;
        ps_patch_brace_with_spare(&job->bracing, &group->patch, gatherer->spacing, &spare);
        if (spare.count == 0)
            continue;
        PsManifold manifold = {0};
        ps_patch_finish(&spare, gatherer->frame, &manifold);
        manifold.part = PS_NONE - 1 - group->part;
        manifold.on_triangle = group->footing != PS_ON_EDGE;
        PS_TRY(ps_array_push(gatherer->manifolds, manifold));
    }
    return PS_OK;
}

PsStatus ps_touch_pieces(const PsPair *pair, double margin, PsPassing *passing,
                         PsManifoldArray *manifolds)
{
    const PsGeometry *host = pair->host->geometry, *guest = pair->guest->geometry;
    Job job;
    memset(&job, 0, offsetof(Job, met));
    job.shapes[0] = host;
    job.shapes[1] = guest;
    job.guest_parts = ps_geometry_has_parts(guest) ? ps_shape_type(guest)->part_count(guest) : 1;
    job.margin = margin;
    job.size = ps_geometry_inner_radius(guest);
    if (ps_geometry_is_solid(host))
        job.size = ps_min(job.size, ps_geometry_inner_radius(host));
    job.passing = passing;
    size_t first = manifolds->count;
    ps_gather_start(&job.gatherer, &pair->frame, PS_PARTS_POINT_SPACING * job.size, manifolds);
    if (passing) {
        job.motion = ps_relative_motion(&passing->shapes[pair->frame.swapped],
                                        &passing->shapes[!pair->frame.swapped], job.size);
        job.gatherer.reduce = ps_patch_brace;
        job.bracing = (PsBracing){&job.motion, passing};
        job.gatherer.context = &job.bracing;
    }
    if (ps_shape_type(host)->structure == PS_HALF_SPACE)
        ps_visit_part_pairs(pair, &margin, meet_plane, &job);
    else
        gather_pieces(&job, ps_pose_relative(pair->host->pose, pair->guest->pose));
    PS_TRY(job.status);
    if (passing)
        PS_TRY(add_spare_manifolds(&job));
    PS_TRY(ps_gather_finish(&job.gatherer));
    ps_thin_manifolds(manifolds, first);
    return PS_OK;
}
