/* What collision detection hands to the solvers: a forecast of a contact over a stretch of time.
 * The normal and the arms are those of the middle of the stretch, and give the Jacobian J. What J
 * misses of the motion is the contact's curving (see contacts/midpoint.c). Times are in seconds
 * since the last full collision pass. */
#ifndef PS_COLLISION_CONTACT_H
#define PS_COLLISION_CONTACT_H

#include "bodies/body.h"

enum { PS_MOST_CONTACT_POINTS = 4 };

/* m. The built-in lengths of contacts, such as the slop, are made for shapes of this inner radius
 * and more. For a smaller one they shrink in proportion. */
#define PS_FULL_SCALE_RADIUS 0.0625

/* A landing is faster than by a fall of this many substeps. A slower one comes back too slowly to
 * be seen. */
#define PS_LANDING_FALL 8.0

/* From this ratio of masses on, `auto` looks for a blow between two bodies. */
#define PS_BLOW_MASS_RATIO 4.0

static inline double ps_scale_of_size(double inner_radius)
{
    return inner_radius > 0 ? ps_min(inner_radius * (1 / PS_FULL_SCALE_RADIUS), 1) : 1;
}

typedef struct PsFloats3 {
    float x, y, z;
} PsFloats3;

static inline PsFloats3 ps_narrowed(PsVec3 v)
{
    return (PsFloats3){(float)v.x, (float)v.y, (float)v.z};
}

static inline PsVec3 ps_widened(PsFloats3 v)
{
    return ps_vec3(v.x, v.y, v.z);
}

/* Impulses act on the second body. Those of the last half substep start the next one, so a
 * collision pass carries them over to the points that persist. */
typedef struct PsContactPoint {
    PsVec3 arms[2];    /* from each centre of mass to that body's surface, world axes */
    double separation; /* m along the normal; negative when they overlap */
    double normal_impulse;
    PsVec3 friction_impulse; /* direct and bridging contacts */
    PsVec3 total_impulse;    /* over the frame so far; zeroed by the frame's first pass */
    float drift, bend;       /* m/s and m/s^2 along the normal: see PsCurving */
    uint32_t feature;        /* tells this point from the others between passes */
} PsContactPoint;

/* At the time t, the true relative velocity is J v + bend (t - the middle of the stretch). Its mean
 * over a substep has `drift` on top. Those here are along the surface at the first point, and about
 * the normal. Each point has its own along the normal. */
typedef struct PsCurving {
    float start, end; /* s */
    PsFloats3 drift, bend;
    float twist_drift, twist_bend;
} PsCurving;

/* Only `point_count` points have memory behind them, so never copy one whole. */
typedef struct PsContact {
    uint32_t bodies[2];
    uint8_t point_count;
    uint8_t solver;             /* a PsSolverType; ps_problem_sort settles `auto` */
    bool needs_time_of_impact;  /* too fast for a speculative contact, even without a bounce */
    bool intrudes;              /* a body that is not dynamic has just been put here */
    bool is_followed;           /* it is found anew for each substep */
    bool is_curving;            /* else every drift and bend is zero */
    bool is_soft : 1;           /* its materials have a stiffness */
    bool on_triangle : 1;       /* as in its manifold, until the next pass */
    bool is_landing : 1;        /* one loose body comes down on another that does not give way */
    bool is_packed;             /* the iterative solver holds its impulses */
    PsFloats3 friction_impulse; /* the iterative solver's, at the centre of the points */
    float scale;                /* of its built-in lengths, up to 1: see ps_scale_of_size */
    PsVec3 normal;              /* from the first body to the second */
    double friction, static_friction, rolling_friction, restitution;
    PsVec3 surface_velocity; /* of the second body over the first, at which nothing slides */
    PsVec3 angular_impulse;  /* against twisting and rolling */
    PsCurving curving;
    float stiffness, damping; /* N/m and N s/m of each point; infinite and 0 unless it is soft */
    float spinning_friction;  /* m; 0: rolling friction resists spinning too */
    float face_share;         /* of the way from the centre of pressure to each point, at which
                                 friction acts: see store/faces.h */
    PsContactPoint points[PS_MOST_CONTACT_POINTS];
} PsContact;

typedef PS_ARRAY(PsContact *) PsContactList;

/* m: the torque about the normal that a unit of load can resist, beside that of sliding friction.
 */
static inline double ps_spin_resistance(const PsContact *contact)
{
    return contact->spinning_friction > 0 ? contact->spinning_friction : contact->rolling_friction;
}

/* The same about whichever axis resists most. */
static inline double ps_turn_resistance(const PsContact *contact)
{
    return ps_max(contact->rolling_friction, contact->spinning_friction);
}

/* Contacts lie scattered in memory, so a loop asks for the first `size` bytes of a later one. */
static inline void ps_contacts_look_ahead(const PsContactList *list, size_t index, size_t size)
{
    if (index + 12 < list->count)
        ps_prefetch(list->items[index + 12], size);
}

/* Without the curving, which adds nothing at the end of the stretch, and so between frames. */
static inline double ps_contact_separation(const PsContact *contact, const PsContactPoint *point,
                                           const PsBody *bodies)
{
    const PsBody *a = &bodies[contact->bodies[0]], *b = &bodies[contact->bodies[1]];
    PsVec3 moved_a = ps_add(a->travel, ps_cross(a->turn, point->arms[0]));
    PsVec3 moved_b = ps_add(b->travel, ps_cross(b->turn, point->arms[1]));
    return point->separation + ps_dot(contact->normal, ps_subtract(moved_b, moved_a));
}

/* At a time in the stretch, by which the bodies have made their `travel` and `turn`. */
static inline double ps_contact_separation_at(const PsContact *contact, const PsContactPoint *point,
                                              const PsBody *bodies, double time)
{
    const PsCurving *curving = &contact->curving;
    return ps_contact_separation(contact, point, bodies) +
           (time - curving->end) * (point->drift + point->bend * (time - curving->start) / 2);
}

/* What the curving adds to J v, on average over the `step` that follows `time`. With no step it is
 * that of the instant. */
static inline double ps_curving_speed(const PsCurving *curving, double drift, double bend,
                                      double time, double step)
{
    double middle = ((double)curving->start + curving->end) / 2;
    return (step > 0 ? drift : 0) + bend * (time + step / 2 - middle);
}

/* The same along the surface, at the end of an arm of the first body. */
static inline PsVec3 ps_curving_slip_at(const PsContact *contact, PsVec3 arm, double time,
                                        double step)
{
    const PsCurving *curving = &contact->curving;
    PsVec3 across = ps_cross(contact->normal, ps_subtract(arm, contact->points[0].arms[0]));
    PsVec3 slip = ps_scale(
        across, ps_curving_speed(curving, curving->twist_drift, curving->twist_bend, time, step));
    slip = ps_add_scaled(slip, ps_widened(curving->drift),
                         ps_curving_speed(curving, 1, 0, time, step));
    return ps_add_scaled(slip, ps_widened(curving->bend),
                         ps_curving_speed(curving, 0, 1, time, step));
}

static inline void ps_contact_straighten(PsContact *contact)
{
    contact->is_curving = false;
    contact->curving = (PsCurving){0};
    for (uint32_t k = 0; k < contact->point_count; k++)
        contact->points[k].drift = contact->points[k].bend = 0;
}

/* Makes a point's separation, measured now, count from the bodies' `travel` and `turn` so far. */
static inline void ps_contact_rebase(const PsContact *contact, PsContactPoint *point,
                                     const PsBody *bodies)
{
    point->separation += point->separation - ps_contact_separation(contact, point, bodies);
}

/* Whether it has pushed in this frame. */
static inline bool ps_contact_has_acted(const PsContact *contact)
{
    for (uint32_t k = 0; k < contact->point_count; k++)
        if (!ps_is_zero(contact->points[k].total_impulse))
            return true;
    return false;
}

/* Whether it has pushed in this frame, or some point is within `gap`, in m at full scale. */
static inline bool ps_contact_touches(const PsContact *contact, const PsBody *bodies, double gap)
{
    if (ps_contact_has_acted(contact))
        return true;
    for (uint32_t k = 0; k < contact->point_count; k++)
        if (ps_contact_separation(contact, &contact->points[k], bodies) <= gap * contact->scale)
            return true;
    return false;
}

#endif
