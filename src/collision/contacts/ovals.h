/* Shapes whose core is smooth all over, as an ellipsoid's is. Private to collision/. */
#ifndef PS_COLLISION_CONTACTS_OVALS_H
#define PS_COLLISION_CONTACTS_OVALS_H

#include "collision/state.h"

static inline bool ps_is_oval(const PsShapeType *type)
{
    return type->has_curved_core && !type->has_rims;
}

static inline bool ps_has_oval(const PsCollider *a, const PsCollider *b)
{
    return ps_is_oval(ps_collider_type(a)) || ps_is_oval(ps_collider_type(b));
}

/* rad in a pass, from which an oval is followed. Its contact runs far for a slight turn, and so it
 * rocks too fast for a longer forecast. */
#define PS_OVAL_TURN 1e-3

/* An oval's centre of curvature depends on the normal, which is therefore found in rounds. */
enum { PS_OVAL_ROUNDS = 8 };

/* From the body's centre of mass, like the points below. */
static inline PsVec3 ps_oval_origin(const PsCollider *oval, const PsBody *body)
{
    return ps_subtract(oval->pose.position, body->pose.position);
}

/* Where the contact at `arm` has run to, once the body has turned by `turn` and the way out of the
 * shape has become `end_outward`. */
PsVec3 ps_oval_end_arm(const PsCollider *oval, const PsBody *body, PsQuat turn, PsVec3 arm,
                       PsVec3 outward, PsVec3 end_outward);

/* About the centre of curvature under that point. */
PsVec3 ps_oval_end_center(const PsCollider *oval, const PsBody *body, PsQuat turn, PsVec3 arm,
                          PsVec3 outward, PsVec3 end_outward);

#endif
