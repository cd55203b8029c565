/* Pieces that pass each other. A contact that is still apart acts as a plane, which can stand in
 * the way of a near miss. A sweep of the whole shapes cannot tell that while they touch elsewhere,
 * as a nut does on its bolt, so each pair of pieces answers for itself. */
#ifndef PS_COLLISION_NARROW_SOLID_PASSING_H
#define PS_COLLISION_NARROW_SOLID_PASSING_H

#include "collision/narrow/convex.h"
#include "geometry/solid/piece_search.h"

typedef struct PsPassing {
    PsSweptShape shapes[2]; /* over PS_SWEPT_AHEAD times the stretch that the contacts serve */
    double reach;       /* m: a gap that no likely motion makes less than this does not matter */
    double slope_reach; /* m: the same for the next facet of a valley */
    double least_gap;   /* m, of the pieces that were found to pass; start it infinite */
    bool is_running;    /* set if a contact runs along the shapes as they move */
} PsPassing;

/* The guest's motion as the host sees it. */
typedef struct PsRelativeMotion {
    const PsSweptShape *host, *guest;
    PsPose start;
    PsVec3 travel, turn; /* at the start, of the point at the host's origin */
    PsVec3 alone[2];     /* the guest's travel in the stretch, if a third body stops either dead */
    double size;         /* m: the smaller inner radius */
    double breadth;      /* m: see ps_smaller_breadth */
} PsRelativeMotion;

/* m. Half the length of the shorter of two shapes. */
double ps_smaller_breadth(const PsGeometry *a, const PsGeometry *b);

PsRelativeMotion ps_relative_motion(const PsSweptShape *host, const PsSweptShape *guest,
                                    double size);

/* For the pieces that a likely motion brings within `reach` at some time in the stretch. */
PsTreeMotion ps_passing_tree_motion(const PsRelativeMotion *motion, double reach);

/* How much a gap can close in the stretch, near some point. */
typedef struct PsReach {
    const PsRelativeMotion *motion;
    PsVec3 travel;
    double arc, reach; /* m */
} PsReach;

/* Within `radius` of a point. */
PsReach ps_reach_near(const PsRelativeMotion *motion, PsVec3 point, double radius, double reach);

/* Two pieces can meet only where the smaller is. The first is in its own frame. */
PsReach ps_reach_of_pieces(const PsRelativeMotion *motion, const PsConvex *host,
                           const PsConvex *guest, double reach);

static inline double ps_reach_along(const PsReach *reach, PsVec3 normal)
{
    const PsVec3 *alone = reach->motion->alone;
    double stopped = -ps_min(ps_dot(alone[0], normal), ps_dot(alone[1], normal));
    return reach->reach + ps_max(ps_clamp(stopped, 0, reach->motion->size),
                                 reach->arc - ps_dot(reach->travel, normal));
}

/* Whether they leave two parts too far apart. One is at most `width` across. */
bool ps_parts_keep_apart(const PsRelativeMotion *motion, const PsNearest *nearest, double width,
                         double reach);

/* Whether a contact touches already, and stops much of the motion. */
bool ps_is_a_blow(const PsRelativeMotion *motion, const PsNearest *contact);

typedef enum PsCourse {
    PS_AS_FORESEEN, /* the patch's plane is not crossed, or else it is the one that is hit */
    PS_PASSES,      /* it is crossed, and yet the parts do not meet */
    PS_HITS_ELSEWHERE
} PsCourse;

/* Where parts meet with another normal than they have now. */
typedef struct PsPartsHit {
    PsConvex parts[2]; /* that are nearest then, as they lie */
    bool is_on_seam;
    PsNearest nearest;
    PsPatch patch; /* that stops them there, if it acts from now on */
} PsPartsHit;

/* Tests the patch between the host's part and the guest's, which are `distance` apart. All is in
 * the host's frame. `hit` always gets its parts, and the rest for PS_HITS_ELSEWHERE. */
PsCourse ps_course_of_parts(const PsRelativeMotion *motion, const PsConvex parts[2],
                            double distance, const PsPatch *patch, PsPartsHit *hit);

#endif
