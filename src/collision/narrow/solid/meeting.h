/* The work on one pair with a solid, and on two of its convex parts. Private to
 * collision/narrow/solid/. */
#ifndef PS_COLLISION_NARROW_SOLID_MEETING_H
#define PS_COLLISION_NARROW_SOLID_MEETING_H

#include "collision/narrow/gather.h"
#include "collision/narrow/solid/bracing.h"
#include "collision/narrow/solid/shadow.h"

enum { PS_MET_SLOT_BITS = 8, PS_MET_SLOTS = 1 << PS_MET_SLOT_BITS, PS_MOST_REMEMBERED = 96 };

/* Pairs are indexed by side: the host, then the guest. All is in the host's frame. */
typedef struct PsMeeting {
    PsConvex parts[2];
    PsNearest nearest;
    int side; /* that is covered */
    PsSummit summit;
    PsCover cover;
} PsMeeting;

/* A patch that has been gathered. */
typedef struct PsFoundPatch {
    uint32_t parts[2];
    PsVec3 normal;
    double separation;
} PsFoundPatch;

typedef struct PsPieceJob {
    const PsGeometry *shapes[2];
    uint32_t guest_parts;
    double margin, size;
    PS_ARRAY(PsMeeting) covered, passed;
    PS_ARRAY(PsFoundPatch) found;
    size_t true_count; /* of those found */
    PsStatus status;
    size_t met_count;
    uint8_t met_slots[PS_MET_SLOTS]; /* a hash table of places in `met`, from 1 */
    PsPassing *passing;
    bool is_struck; /* a contact is about to change the velocities, so they foretell no miss */
    /* What follows is not zeroed. */
    uint32_t met[PS_MOST_REMEMBERED][2]; /* the first pairs of parts */
    PsRelativeMotion motion;             /* with `passing` */
    PsBracing bracing;
    PsShadows shadows;
    PsGatherer gatherer;
} PsPieceJob;

static inline PsVec3 ps_out_of(int side, PsVec3 normal)
{
    return side ? ps_negate(normal) : normal;
}

static inline bool ps_is_on_mesh(const PsMeeting *meeting)
{
    return meeting->parts[0].core == &ps_triangle_core;
}

PsFooting ps_patch_of_meeting(const PsPieceJob *job, const PsMeeting *meeting, PsPatch *patch);

/* Whether it lies on a seam. If so, it gets its side, summit and cover. */
bool ps_meeting_is_covered(const PsPieceJob *job, PsMeeting *meeting);

/* False if the patch would stand in the way of the parts' true course, and is not taken. */
bool ps_gather_meeting(PsPieceJob *job, const PsMeeting *meeting, PsPatch *present,
                       PsFooting footing);

/* With the patch of its own normal. */
void ps_gather_as_found(PsPieceJob *job, const PsMeeting *meeting);

/* Once all the true contacts are gathered: see covered.c. */
void ps_use_covered_meetings(PsPieceJob *job);

#endif
