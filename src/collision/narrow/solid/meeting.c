#include "collision/narrow/solid/meeting.h"

#include "collision/narrow/triangle.h"

/* The patch that the motion calls for, which may be the hit's; null if none. A seam is never the
 * first thing hit. */
static PsPatch *foresee(const PsPieceJob *job, const PsMeeting *meeting, PsPatch *patch,
                        PsPartsHit *hit)
{
    double distance = meeting->nearest.distance;
    if (!job->passing || job->is_struck || ps_is_on_mesh(meeting))
        return patch;
    PsCourse course = ps_course_of_parts(&job->motion, meeting->parts, distance, patch, hit);
    job->passing->is_running |= hit->parts[0].index != meeting->parts[0].index ||
                                hit->parts[1].index != meeting->parts[1].index;
    if (course == PS_AS_FORESEEN)
        return patch;
    job->passing->least_gap = ps_min(job->passing->least_gap, distance);
    return course == PS_PASSES || hit->is_on_seam ? NULL : &hit->patch;
}

bool ps_gather_meeting(PsPieceJob *job, const PsMeeting *meeting, PsPatch *present,
                       PsFooting footing)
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
            &job->found, (PsFoundPatch){{host, guest}, patch->normal, ps_patch_separation(patch)});
    return patch == present;
}

PsFooting ps_patch_of_meeting(const PsPieceJob *job, const PsMeeting *meeting, PsPatch *patch)
{
    PsNearest seam;
    if (ps_is_on_mesh(meeting))
        return ps_touch_triangle(job->shapes[0]->mesh, &meeting->parts[0], &meeting->parts[1],
                                 job->margin, patch, &seam);
    ps_convex_patch(&meeting->parts[0], &meeting->parts[1], &meeting->nearest, job->margin, patch);
    return PS_ON_EDGE;
}

static PsCover cover_of_point(const PsMeeting *meeting, PsVec3 position, double separation)
{
    PsVec3 point = ps_add_scaled(position, meeting->nearest.normal, meeting->side * separation);
    return ps_cover_at(&meeting->summit, ps_in_solid_frame(&meeting->parts[meeting->side], point));
}

/* A face may be covered in part, as a wall is by the floor. Then the patch decides. */
static bool find_cover(const PsPieceJob *job, PsMeeting *meeting, int side)
{
    const PsNearest *nearest = &meeting->nearest;
    const PsSolid *solid = job->shapes[side]->solid;
    if (!solid || solid->pieces[meeting->parts[side].index].neighbour_count == 0)
        return false;
    meeting->side = side;
    meeting->summit = ps_summit_of(solid, &meeting->parts[side], ps_out_of(side, nearest->normal));
    meeting->cover = cover_of_point(meeting, nearest->position, nearest->distance);
    if (meeting->cover.piece == PS_NONE || !meeting->summit.is_face)
        return meeting->cover.piece != PS_NONE;
    PsPatch patch;
    ps_patch_of_meeting(job, meeting, &patch);
    for (const PsPatchPoint *point = patch.points; point < patch.points + patch.count; point++)
        if (cover_of_point(meeting, point->position, point->separation).piece == PS_NONE)
            return false;
    return true;
}

bool ps_meeting_is_covered(const PsPieceJob *job, PsMeeting *meeting)
{
    return find_cover(job, meeting, 0) || find_cover(job, meeting, 1);
}

void ps_gather_as_found(PsPieceJob *job, const PsMeeting *meeting)
{
    PsPatch patch;
    PsFooting footing = ps_patch_of_meeting(job, meeting, &patch);
    ps_gather_meeting(job, meeting, &patch, footing);
}
