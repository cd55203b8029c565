/* Each pair of convex parts gives a contact, unless it lies on a seam (cover.h). Those are set
 * aside until the true ones are known (covered.c). */
#include "collision/narrow/solid/touch.h"

#include <string.h>

#include "collision/narrow/solid/meeting.h"
#include "collision/narrow/solid/piece_distance.h"
#include "collision/narrow/solid/piece_pairs.h"
#include "collision/narrow/solid/thinning.h"
#include "collision/narrow/solid/tolerances.h"

static PsNearest deepest_of(const PsPatch *patch)
{
    const PsPatchPoint *deepest = patch->points;
    for (uint32_t i = 1; i < patch->count; i++)
        deepest = patch->points[i].separation < deepest->separation ? &patch->points[i] : deepest;
    return (PsNearest){deepest->separation, patch->normal, deepest->position};
}

static bool is_new_pair(PsPieceJob *job, uint32_t host, uint32_t guest)
{
    uint32_t slot = (host * 0x9e3779b1U + guest * 0x85ebca6bU) >> (32 - PS_MET_SLOT_BITS);
    for (; job->met_slots[slot]; slot = (slot + 1) % PS_MET_SLOTS) {
        const uint32_t *met = job->met[job->met_slots[slot] - 1];
        if (met[0] == host && met[1] == guest)
            return false;
    }
    if (job->met_count < PS_MOST_REMEMBERED) {
        job->met[job->met_count][0] = host;
        job->met[job->met_count++][1] = guest;
        job->met_slots[slot] = (uint8_t)job->met_count;
    }
    return true;
}

static void meet(void *context, const PsConvex *host_part, const PsConvex *guest_part);

/* The covering piece is nearer to the true contact, whose shadow saves the more the sooner it is
 * known. */
static void go_on_to_cover(PsPieceJob *job, PsMeeting *meeting)
{
    PsConvex *part = &meeting->parts[meeting->side];
    part->index = meeting->cover.piece;
    part->hull = meeting->summit.solid->pieces[part->index].hull;
    if (job->met_count < PS_MOST_REMEMBERED)
        meet(job, &meeting->parts[0], &meeting->parts[1]);
}

static double width_of(const PsPieceJob *job, int side, const PsConvex *part)
{
    const PsSolid *solid = job->shapes[side]->solid;
    return solid ? 2 * ps_length(solid->pieces[part->index].box.half) : INFINITY;
}

/* False if there can be no contact. */
static bool find_nearest(const PsPieceJob *job, const PsConvex *host, const PsConvex *guest,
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
static double likely_turn(const PsPieceJob *job, const PsNearest *contact)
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
    PsPieceJob *job = context;
    if (ps_parts_in_shadow(&job->shadows, host_part, guest_part) ||
        !is_new_pair(job, host_part->index, guest_part->index))
        return;
    PsNearest nearest;
    bool on_mesh = host_part->core == &ps_triangle_core;
    if (!on_mesh && !find_nearest(job, host_part, guest_part, &nearest))
        return;
    PsMeeting meeting;
    PsPatch patch;
    meeting.parts[0] = *host_part;
    meeting.parts[1] = *guest_part;
    PsFooting footing = on_mesh ? ps_patch_of_meeting(job, &meeting, &patch) : PS_ON_EDGE;
    if (on_mesh && patch.count == 0)
        return;
    meeting.nearest = on_mesh ? deepest_of(&patch) : nearest;
    if (ps_meeting_is_covered(job, &meeting)) {
        if (job->status == PS_OK)
            job->status = ps_array_push(&job->covered, meeting);
        go_on_to_cover(job, &meeting);
        return;
    }
    if (!on_mesh)
        ps_patch_of_meeting(job, &meeting, &patch);
    job->is_struck |= job->passing && ps_is_a_blow(&job->motion, &meeting.nearest);
    if (ps_gather_meeting(job, &meeting, &patch, footing))
        ps_shadows_add(&job->shadows, &meeting.nearest, likely_turn(job, &meeting.nearest));
    else if (job->status == PS_OK)
        job->status = ps_array_push(&job->passed, meeting);
}

static void meet_plane(void *context, const PsConvex *plane, const PsConvex *hull)
{
    PsPieceJob *job = context;
    PsPatch patch;
    ps_touch_tilting_hull(&job->bracing, plane, hull, job->margin, &patch);
    ps_gather(&job->gatherer, &patch, 0, PS_ON_EDGE);
}

static void gather_pieces(PsPieceJob *job, PsPose pose)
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
    for (size_t i = 0; i < job->passed.count && job->is_struck; i++)
        ps_gather_as_found(job, &job->passed.items[i]);
    job->true_count = job->found.count;
    ps_use_covered_meetings(job);
    ps_array_free(&job->covered);
    ps_array_free(&job->passed);
    ps_array_free(&job->found);
}

/* Their parts count down from the top, where no pair of pieces has its own. */
static PsStatus add_spare_manifolds(PsPieceJob *job)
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
    PsPieceJob job;
    memset(&job, 0, offsetof(PsPieceJob, met));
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
    PsPose pose = ps_pose_relative(pair->host->pose, pair->guest->pose);
    if (ps_shape_type(host)->structure == PS_HALF_SPACE)
        ps_visit_piece_pairs(&(PsPiecePairs){host, guest, pose, &margin, .places_guest = true,
                                             .visit = meet_plane, .context = &job});
    else
        gather_pieces(&job, pose);
    PS_TRY(job.status);
    if (passing)
        PS_TRY(add_spare_manifolds(&job));
    PS_TRY(ps_gather_finish(&job.gatherer));
    ps_thin_manifolds(manifolds, first);
    return PS_OK;
}
