/* Collision detection for one world: the broad phase, the pairs and their contacts. */
#ifndef PS_COLLISION_COLLISION_H
#define PS_COLLISION_COLLISION_H

#include "base/pool.h"
#include "collision/contact.h"
#include "collision/narrow/narrow.h"
#include "formats/archive.h"

typedef struct PsCollision PsCollision;

PsStatus ps_collision_create(PsCollision **collision);
void ps_collision_destroy(PsCollision *collision);

PsStatus ps_collision_add_body(PsCollision *collision, const PsBodies *bodies, uint32_t body);
void ps_collision_remove_body(PsCollision *collision, uint32_t body);

/* Call it after each change of the body's definition, into which its colliders point, and after
 * setting the pose of a body that does not move. */
PsStatus ps_collision_change_body(PsCollision *collision, const PsBodies *bodies, uint32_t body);

/* Two bodies pass through each other until every exclusion of the pair has been lifted. */
PsStatus ps_collision_exclude(PsCollision *collision, uint32_t a, uint32_t b);
void ps_collision_lift_exclusion(PsCollision *collision, uint32_t a, uint32_t b);

/* m, at full scale. */
#define PS_DEFAULT_COLLISION_TOLERANCE 0.02

/* m, for a contact of that scale. */
static inline double ps_scaled_tolerance(double stated, double scale)
{
    return ps_is_set(stated) ? stated : PS_DEFAULT_COLLISION_TOLERANCE * scale;
}

typedef struct PsCollisionPass {
    double time;      /* s since the last full pass */
    double duration;  /* s until the next */
    double substep;   /* s */
    double tolerance; /* m; if unset, the default, which shrinks with the shapes */
    PsVec3 gravity;
    PsSolverType default_solver;
    bool direct_enabled;
    bool starts_frame;
    PsPool *pool;
    PsError *error; /* may be null */
} PsCollisionPass;

/* A full pass. Finds the contacts at the present poses, and zeroes each moving body's `travel` and
 * `turn`. */
PsStatus ps_collision_update(PsCollision *collision, PsBodies *bodies, const PsCollisionPass *pass);

/* Whether some pair moves so fast that it must be collided for each substep. */
bool ps_collision_has_followed_pairs(const PsCollision *collision);

/* Whether a solid has been collided since the last full pass. It may have sunk where it has no
 * contact. */
bool ps_collision_has_met_pieces(const PsCollision *collision);

/* Between substeps: collides those pairs again, and does the work of a full pass for the `stale`
 * bodies alone. Every other contact stays as it is, and where it is in memory. */
PsStatus ps_collision_follow(PsCollision *collision, PsBodies *bodies, const PsCollisionPass *pass,
                             const PsIndexArray *stale);

/* Those with at least one point, sleeping ones included, in an order that no thread count changes.
 * The pointers hold until the next update or change. */
const PsContactList *ps_collision_contacts(PsCollision *collision);

/* The same, and then those that have pushed in this frame and ended since. */
const PsContactList *ps_collision_frame_contacts(PsCollision *collision);

/* False when no contact has restitution or needs a time of impact. */
bool ps_collision_has_impacts(const PsCollision *collision);

/* Call it once the bodies are restored. Exclusions are not kept: whoever holds one makes it again.
 */
void ps_collision_archive(PsCollision *collision, const PsBodies *bodies, PsArchive *archive);

/* Queries. They see the bodies at their present poses. */

typedef void PsContactVisitor(void *context, const PsContact *contact);

/* The solvers' contacts are a forecast. This collides the shapes anew, and visits true normals,
 * arms and separations: each point that is within the tolerance, or has pushed in this frame. A
 * point has the total impulse of the solvers' points that are nearest to it. It changes no later
 * result. */
PsStatus ps_collision_visit_true_contacts(PsCollision *collision, const PsBodies *bodies,
                                          const PsCollisionPass *pass, PsContactVisitor *visit,
                                          void *context);

typedef struct PsWorldRayHit {
    uint32_t body;
    double distance;
    PsVec3 point, normal;
    const PsMaterial *material; /* of the shape; it lasts until the body changes */
} PsWorldRayHit;

/* As for a contact between `other` and a material with this friction and rule. */
double ps_combine_friction(double friction, PsCombineRule rule, const PsMaterial *other);

/* The first solid surface along the ray. The ray is part of `caster`, which may be PS_NONE: it
 * passes through that body, and through all that the body's filter lets it pass through. */
bool ps_collision_cast_ray(const PsCollision *collision, const PsBodies *bodies, const PsRay *ray,
                           uint32_t caster, PsWorldRayHit *hit);

/* Whether two bodies touch or overlap now, or did at some time in the last frame. Sensors count. */
bool ps_collision_touching(const PsCollision *collision, const PsBodies *bodies, uint32_t a,
                           uint32_t b);

typedef struct PsSunkPair {
    uint32_t bodies[2];
    double depth;     /* m */
    double excess;    /* m beyond the slop */
    double thickness; /* m: twice the inner radius of the thinner shape */
    PsSolverType solver;
    bool is_soft; /* by its materials */
} PsSunkPair;

typedef struct PsSunkSearch {
    double least_share;  /* of the thickness, that the excess must reach */
    double slop;         /* m */
    bool slop_is_scaled; /* it shrinks with the shapes */
    PsStatus (*visit)(void *context, const PsSunkPair *pair);
    void *context;
} PsSunkSearch;

/* Visits the pairs of shapes that have a contact and truly overlap by so much, unless they sleep or
 * one is a particle of a rope or cloth. It changes no later result. */
PsStatus ps_collision_visit_sunk_pairs(const PsCollision *collision, const PsBodies *bodies,
                                       const PsSunkSearch *search);

/* Names the bodies that lie deep inside each other. It changes no later result. */
PsStatus ps_collision_warn_of_overlaps(PsCollision *collision, const PsBodies *bodies,
                                       const PsWarningSink *warnings);

/* The continuous-collision margin, in m: half the inner radius of the body's thinnest solid shape;
 * infinite if it has none. */
double ps_collision_ccd_margin(const PsCollision *collision, uint32_t body);

/* m. The collision tolerance of that shape. */
double ps_collision_tolerance_of(const PsCollision *collision, uint32_t body);

/* How far, in units of the continuous-collision margin, a `travel`, and a `turn` on one
 * set of contacts, are from the
 * predicted path, for which the body's contacts were found. Up to 1 the body cannot have crossed
 * anything that it has no contact with. */
double ps_collision_deviation(const PsCollision *collision, uint32_t body, PsVec3 travel,
                              PsVec3 turn);

/* A quick test, which errs towards no: that at its present velocity the body has, `ahead` seconds
 * from now, a deviation of at most 1 and no new spin, and that its speed is under `rate` margins a
 * second. */
bool ps_collision_keeps_to_path(const PsCollision *collision, uint32_t index, const PsBody *body,
                                double ahead, double rate);

/* Whether a `spin` that lasts for `time` turns the body so far from what was predicted that its
 * contacts no longer fit it. */
bool ps_collision_has_new_spin(const PsCollision *collision, uint32_t body, PsVec3 spin,
                               double time);

typedef struct PsWaypoint {
    PsVec3 position;
    double time; /* s from now */
} PsWaypoint;

/* Whether a mesh has cut deep into the body since its path was predicted. */
bool ps_collision_is_impaled(const PsCollision *collision, uint32_t body);

/* Whether the body's centre of mass, going straight, meets a static or kinematic shape. If so,
 * `stop` is a place just short of that shape as it stands now. Always false if no shape of the body
 * is around that centre. */
bool ps_collision_crosses_wall(const PsCollision *collision, const PsBodies *bodies, uint32_t body,
                               PsWaypoint from, PsWaypoint to, PsVec3 *stop);

/* When the body would next run into something, between `from` and `to` seconds from now, if every
 * body kept its velocity; infinite if it would not. What it only slides along does not count. */
double ps_collision_time_of_obstacle(const PsCollision *collision, const PsBodies *bodies,
                                     uint32_t body, double from, double to);

/* Two named bodies that touch. */
typedef struct PsTouch {
    uint32_t bodies[2];
    const char *names[2];
    bool sensor; /* the first body's shape is a sensor */
} PsTouch;

typedef PsStatus (*PsTouchListener)(void *context, const PsTouch *touch, bool began);

/* At the end of a frame: tells of each touch that has begun or ended since the last call. Those
 * without a sensor are followed only `with_solids`. */
PsStatus ps_collision_report_touches(PsCollision *collision, const PsBodies *bodies,
                                     bool with_solids, PsTouchListener listener, void *context);

#endif
