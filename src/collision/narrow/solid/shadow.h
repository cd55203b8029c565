/* A true contact stops two shapes at its plane. Pieces that fall away behind that plane can then
 * meet only if the shapes turn, and need no test unless they are far enough from the contact for a
 * turn to bring them there. Around a contact of two round parts that is most of the near pairs. */
#ifndef PS_COLLISION_NARROW_SOLID_SHADOW_H
#define PS_COLLISION_NARROW_SOLID_SHADOW_H

#include "collision/narrow/solid/cover.h"
#include "geometry/solid/piece_search.h"

enum { PS_MOST_SHADOWS = 4, PS_REMEMBERED_STANCES = 32 };

/* How a part lies behind a contact's plane. */
typedef struct PsStance {
    uint32_t part;
    uint32_t top; /* a piece's vertex at its summit */
    double drop;  /* m from the plane to its summit */
    double spare; /* m: the least, over its top corners, of the drop less what a turn takes. NaN
                     until it is needed */
} PsStance;

typedef struct PsShadow {
    PsNearest contact;
    PsVec3 outward[2], points[2]; /* the same for each side, in its own frame */
    double turn;                  /* rad that is allowed for */
    double allowance;             /* m by which it may take a piece in the shadow past the plane */
    float least_drop;             /* m: boxes that are more level than this may bear weight */
    PsStance stances[2][PS_REMEMBERED_STANCES]; /* by side */
} PsShadow;

typedef struct PsShadows {
    const PsSolid *solids[2]; /* of the host and the guest; one may be null */
    PsPose guest_pose;
    double breadth, size; /* m: half the length of the smaller shape, and its inner radius */
    PsBoxFilter filter;   /* of the boxes that are in shadow */
    int count;
    PsShadow list[PS_MOST_SHADOWS];
} PsShadows;

void ps_shadows_start(PsShadows *shadows, const PsGeometry *const shapes[2], PsPose guest_pose,
                      double breadth, double size);

/* `turn` is how far the shapes may tilt about the contact. */
void ps_shadows_add(PsShadows *shadows, const PsNearest *contact, double turn);

/* In the host's frame. */
bool ps_parts_in_shadow(PsShadows *shadows, const PsConvex *host, const PsConvex *guest);

#endif
