/* What the files of this folder share. None of it outlives a frame. Private to world/. */
#ifndef PS_WORLD_IMPACTS_PARTS_H
#define PS_WORLD_IMPACTS_PARTS_H

#include "solver/impact/impact_problem.h"
#include "world/impacts/impacts.h"

/* A link is a contact's index in the world's list, or a constraint's after all the contacts. */
typedef struct PsImpactLink {
    double time;      /* of the contact's next impact in this substep; infinite if none */
    uint32_t impacts; /* in this substep */
    uint32_t substep; /* the one that those two are for */
    uint32_t seen_in; /* the number of the last impact that looked at it */
} PsImpactLink;

typedef struct PsImpactBody {
    uint32_t first_link;   /* in `body_links`; the next body's ends the run */
    uint32_t seen_in;      /* the number of the last impact that took it in */
    uint32_t substep;      /* the one that the next five are for */
    bool held;             /* by a joint or a resting contact, so that `kick` is an estimate */
    PsVelocity kick;       /* its change of velocity in half the substep, but for impacts */
    double last_impact_at; /* before this, its straight line is not where it truly was */
    double stops_at;       /* infinite unless it is held back */
    PsWaypoint came_from;  /* the last on its path that it is known to have reached freely */
    PsVelocity change;
} PsImpactBody;

typedef struct PsImpactEvent {
    double time;
    uint32_t contact;
} PsImpactEvent;

typedef struct PsPathCheck {
    double deviation;
    bool has_new_spin;
    bool may_cross; /* it deviates, is impaled, or is so fast that one false contact would do */
} PsPathCheck;

typedef struct PsWatchedBody {
    uint32_t body;
    PsWaypoint came_from; /* timed from the substep's start */
} PsWatchedBody;

typedef struct PsImpacts {
    const PsContactList *contacts;
    PsIndexArray bouncy;
    PsStaleBodies stale;

    /* Made at the first impact after a collision pass. */
    bool linked;
    PS_ARRAY(PsImpactLink) links;
    PS_ARRAY(PsImpactBody) bodies;
    PsIndexArray body_links;
    uint32_t substep, impact_number; /* both count from 1 */

    PS_ARRAY(PsImpactEvent) queue;     /* a binary heap */
    PS_ARRAY(PsPathCheck) path_checks; /* of each moving body */
    PsIndexArray stopped;              /* the bodies that are held back */
    PS_ARRAY(PsWatchedBody) watched;   /* those that are hit or may cross in this substep */
    PsImpactProblem *problem;
    uint32_t members[PS_IMPACT_MOST_BODIES]; /* of the last impact */
    int member_count;
} PsImpacts;

/* How a contact point moves along its normal at some time in the substep. */
typedef struct PsApproach {
    double gap, speed, acceleration; /* the last two are positive when closing */
    PsVec3 velocity;                 /* of the second body's point over the first's */
} PsApproach;

/* The gap now, with all that the curving adds in this substep. An impact is then found for each gap
 * that the solvers would see close. */
static inline double ps_impacts_gap(const PsWorld *world, const PsContact *contact,
                                    const PsContactPoint *point)
{
    const PsProblem *problem = &world->stepper.problem;
    return ps_contact_separation_at(contact, point, world->state.bodies.states.items,
                                    problem->time + problem->step);
}

/* approach.c */

PsStatus ps_impacts_link(PsWorld *world);
/* Gives their number. */
int ps_impacts_link_bodies(const PsWorld *world, size_t link, const uint32_t **bodies);
PsImpactBody *ps_impacts_body(const PsWorld *world, uint32_t body);
bool ps_impacts_contact_is_loaded(const PsWorld *world, const PsContact *contact);
PsApproach ps_impacts_approach(const PsWorld *world, const PsContact *contact,
                               const PsContactPoint *point, double time);

/* m/s: slower approaches are left to the solvers. */
double ps_impacts_threshold(const PsWorld *world, const PsContact *contact);

/* landings.c */

/* Whether one impact can solve all the bodies that touch or are jointed to those of a contact. It
 * needs the links. */
bool ps_impacts_can_land(const PsWorld *world, const PsContact *contact);

/* deviation.c */

void ps_impacts_mark_stale(PsImpacts *impacts, uint32_t body);

/* Whether the body gets as far as `time` before it meets something that it has no contact with.
 * If not, it waits there for the rest of the substep. */
bool ps_impacts_arrives(PsWorld *world, uint32_t body, double time);

/* Before an impact bends the body's path at `time`. */
void ps_impacts_note_corner(PsWorld *world, uint32_t index, double time);

/* assemble.c */

/* Solves and applies the impact that starts at a contact, and lists the bodies that took part as
 * `members`. False if it could change nothing. */
bool ps_impacts_apply(PsWorld *world, uint32_t contact, double time);

#endif
