/* What the stages of collision detection share. Private to collision/.
 *
 * Results depend only on what a checkpoint keeps. Colliders lie in the order of their bodies and
 * shapes, pairs in the order of their colliders, and a pair remembers something only while the
 * reaches of its colliders overlap. The padded boxes and the trees just find such pairs quickly. */
#ifndef PS_COLLISION_STATE_H
#define PS_COLLISION_STATE_H

#include "base/arena.h"
#include "collision/broad/tree.h"
#include "collision/collision.h"
#include "collision/store/filter.h"

enum {
    PS_PROXY_STATIC = 1 << 0,
    PS_PROXY_DYNAMIC = 1 << 1,
    PS_PROXY_SENSOR = 1 << 2,
    PS_PROXY_PLAIN = 1 << 3,       /* see ps_filter_is_plain */
    PS_PROXY_FIXED_PLANE = 1 << 4, /* a plane of a static body */
    PS_PROXY_CONVEYOR = 1 << 5,
    PS_PROXY_MOVING = 1 << 6,  /* kinematic or awake at the last pass */
    PS_PROXY_ACTIVE = 1 << 7,  /* its pairs need a look in this pass */
    PS_PROXY_CHANGED = 1 << 8, /* by the user, so nothing known of its pairs still holds */
    PS_PROXY_SEARCH = 1 << 9,  /* its pairs must be found again */
    PS_PROXY_PARTS = 1 << 10,  /* see ps_geometry_has_parts */
    PS_PROXY_BOUNCY = 1 << 11,
    PS_PROXY_REMOVED = 1 << 12,
    PS_PROXY_STALE = 1 << 13, /* it has left its predicted path since the last full pass */
};

/* The part of a collider that settles most of its pairs, in the size of one cache line. */
typedef struct PsProxy {
    PsBox reach; /* all it may sweep in this pass, and half the tolerance */
    uint32_t body, flags;
    float travel[3], distance; /* m in this pass, of its centre of mass */
    float spin;                /* m in this pass: the most that turning moves its surface */
    float moved;               /* m: the most that its surface moved between the last two passes */
    float inner_radius, gravity_scale;
} PsProxy;

/* One shape of one body, in three cache lines. Its pairs read the first two. */
typedef struct PsCollider {
    PsPose pose; /* in the world, at the last pass */
    double radius;
    PsQuat turned; /* between the last two passes */
    const PsShapeDef *shape;
    uint8_t type, solver; /* the shape's PsGeometryType, and a PsSolverType */
    uint32_t group;
    PsPose local; /* from the centre of mass, body axes */
    PsBox padded; /* holds the reach for several passes */
} PsCollider;

typedef struct PsTrackedBody {
    uint32_t first, count;   /* its colliders */
    PsVec3 predicted_travel; /* the travel that the contacts were found for */
    PsVec3 predicted_spin;
    double turn_margin;       /* rad by which it may turn otherwise than predicted */
    double ccd_margin;        /* m by which it may deviate without crossing anything */
    uint32_t central;         /* which of its solid shapes holds its centre of mass, or PS_NONE */
    bool is_impaled;          /* one of its pairs is */
    bool path_may_be_blocked; /* it has a partial pair, which may miss an obstacle */
} PsTrackedBody;

/* A spent patch is not to be reused. A bygone one has ended within the frame, and stays only so
 * that its impulses are reported. Nothing else may see it, or the length of a frame would change
 * the motion. */
enum { PS_SPENT_AGE = UINT16_MAX, PS_BYGONE_AGE = UINT16_MAX - 1 };

/* How far a forecast has moved a contact from where it was found. */
typedef struct PsLead {
    PsFloats3 normal;
    PsFloats3 arm; /* of its nearest point, on the side that is not dynamic */
    uint8_t point;
} PsLead;

/* One manifold of a pair. It is allocated with room for `capacity` points only. */
typedef struct PsContactPatch {
    struct PsContactPatch *next;
    uint16_t capacity;
    uint16_t age;  /* passes since the narrow phase made it */
    uint32_t slot; /* while tidying: where it belongs */
    uint32_t part;
    union {
        float relative[7]; /* the pose, then, of the smaller shape within the larger */
        PsLead lead;       /* of a contact that curves, which is never reused */
    };
    PsContact contact;
} PsContactPatch;

/* The first, from this one on, that is not bygone. */
static inline PsContactPatch *ps_current_patch(PsContactPatch *patch)
{
    while (patch && patch->age == PS_BYGONE_AGE)
        patch = patch->next;
    return patch;
}

enum {
    PS_PAIR_NEAR = 1 << 0,     /* the reaches overlap */
    PS_PAIR_PARTED = 1 << 1,   /* its patches are to be freed */
    PS_PAIR_SEVERAL = 1 << 2,  /* it has more than one patch */
    PS_PAIR_ON_FIXED = 1 << 3, /* it has patches, and one side is not dynamic */
    PS_PAIR_CROSSED = 1 << 4,  /* a sensor that was passed through in this frame */
    PS_PAIR_REMADE = 1 << 5,   /* its patches come from this pass's narrow phase */
    PS_PAIR_PARTIAL = 1 << 6,  /* its patches cover the first impact on a mesh, and no later one */
    PS_PAIR_FOLLOWED = 1 << 7, /* it is collided for each substep, until the next full pass */
    PS_PAIR_BYGONE = 1 << 8,   /* some of its patches may be */
    PS_PAIR_IMPALED = 1 << 9,  /* a mesh cuts deep into the other shape */
    PS_PAIR_WIDE = 1 << 10,    /* its first patch has room for all points: only for prefetching */
};

typedef struct PsProxyPair {
    uint32_t colliders[2]; /* rising */
    PsContactPatch *patches;
    float clearance; /* m that the shapes are apart at least */
    PsNarrowCache cache;
    uint16_t flags;
} PsProxyPair;

typedef PS_ARRAY(PsProxyPair) PsPairArray;
typedef PS_ARRAY(uint64_t) PsKeyArray;

/* A patch that does not fit in place. Threads cannot allocate patches, so it waits here. */
typedef struct PsStagedPatch {
    size_t pair;
    PsContactPatch patch;
} PsStagedPatch;

typedef struct PsWorker {
    PsKeyArray found;
    PsManifoldArray manifolds;
    PS_ARRAY(PsStagedPatch) staged;
    PsStatus status;
    bool needs_time_of_impact, has_followed_pairs; /* since the last full pass */
    bool has_met_pieces;                           /* the same: it has collided a solid */
    bool may_have_seams;                           /* it has just remade a pair with a fixed side */
    char apart[PS_CACHE_LINE];                     /* keeps threads off each other's cache lines */
} PsWorker;

/* The patches of one capacity. */
typedef struct PsPatchStore {
    PS_ARRAY(char *) blocks;
    PsContactPatch *unused;
} PsPatchStore;

typedef PS_ARRAY(PsTouch) PsTouchArray;

/* The most items that the last few passes have put in the scratch arrays. */
typedef struct PsScratchUse {
    size_t passes, keys, staged;
} PsScratchUse;

struct PsCollision {
    PS_ARRAY(PsTrackedBody) tracked; /* by body */
    PS_ARRAY(PsProxy) proxies;
    PS_ARRAY(PsCollider) colliders;
    PsExclusions exclusions;
    bool layout_stale; /* bodies have come or gone since the colliders were laid out */
    bool trees_stale;
    bool has_removed_pairs;
    bool changed;                      /* some collider is not where its reach says */
    bool has_sensors, has_restitution; /* or has had */
    double tolerance;                  /* of the last pass; it may be unset */

    PsTree static_tree, moving_tree;
    PsIndexArray searching;
    PsKeyArray keys;
    PsPairArray pairs;

    PsArena patch_memory;
    PsPatchStore stores[PS_MOST_CONTACT_POINTS + 1]; /* by capacity */
    size_t untidy_patches;                           /* taken since they were last put in order */
    PsContactList contacts, bygone;                  /* the first ends with a copy of the second */
    PsContactList current;                           /* a view of `contacts` without those */
    PS_ARRAY(PsWorker) workers;
    PsScratchUse recent;

    PsTouchArray touches, spare_touches; /* by rising bodies */
    PsTouchArray ended_touches;          /* of removed bodies, still to be reported */
};

static inline uint64_t ps_key_of_pair(const PsProxyPair *pair)
{
    return (uint64_t)pair->colliders[0] << 32 | pair->colliders[1];
}

/* Those that the body has, and those that the next layout will give it. */
static inline uint32_t ps_collider_count(const PsCollision *collision, uint32_t body)
{
    return body < collision->tracked.count ? collision->tracked.items[body].count : 0;
}

static inline uint32_t ps_wanted_colliders(const PsBodies *bodies, size_t body)
{
    const PsBodyDef *def = bodies->records.items[body].def;
    if (!bodies->states.items[body].alive || !def->filter.enabled)
        return 0;
    uint32_t count = 0;
    for (size_t i = 0; i < def->shape_count; i++)
        count += def->shapes[i].collides;
    return count;
}

static inline const PsShapeType *ps_collider_type(const PsCollider *collider)
{
    return ps_shape_types[collider->type];
}

/* m by which its surface lies outside its core. */
static inline double ps_collider_rounding(const PsCollider *collider)
{
    return ps_collider_type(collider)->is_rounded ? collider->shape->geometry.radius : 0;
}

/* Where the collider is now. `body` is its own. */
static inline PsPlacedShape ps_collider_placed_now(const PsCollider *collider, const PsBody *body)
{
    return (PsPlacedShape){&collider->shape->geometry,
                           ps_pose_compose(body->pose, collider->local)};
}

/* Where it was at the last pass. */
static inline PsPlacedShape ps_collider_placed(const PsCollider *collider)
{
    return (PsPlacedShape){&collider->shape->geometry, collider->pose};
}

/* The smaller inner radius. A mesh has none, and does not count. */
static inline double ps_smaller_size(const PsProxy *a, const PsProxy *b)
{
    double least = ps_min(a->inner_radius, b->inner_radius);
    return least > 0 ? least : ps_max(a->inner_radius, b->inner_radius);
}

static inline double ps_pair_scale(const PsProxy *a, const PsProxy *b)
{
    return ps_scale_of_size(ps_smaller_size(a, b));
}

/* store/colliders.c */

/* Takes a body's definition into the colliders that it already has. */
void ps_colliders_describe(PsCollision *collision, const PsBodies *bodies, uint32_t body);

/* Makes room for bodies that have come, and closes up after those that have gone. */
PsStatus ps_colliders_lay_out(PsCollision *collision, const PsBodies *bodies);

/* Drops the pairs of all the colliders removed since the last call, in one sweep. */
void ps_colliders_drop_removed_pairs(PsCollision *collision);

/* The most that a turn about the centre of mass moves the surface, if it went straight on. */
double ps_collider_arc(const PsCollider *collider, PsVec3 turn);

/* m. The most that the body's spin moves the surface in `duration`. */
double ps_collider_spin(const PsCollider *collider, const PsBody *body, double duration);

/* Does the work of ps_colliders_place for one moving body. */
void ps_colliders_place_body(PsCollision *collision, PsBodies *bodies, const PsCollisionPass *pass,
                             uint32_t body);

/* Brings poses, reaches and padded boxes up to date. */
void ps_colliders_place(PsCollision *collision, PsBodies *bodies, const PsCollisionPass *pass);

/* broad/broad_phase.c */

/* Groups are left to the trees. */
bool ps_colliders_may_meet(const PsCollision *collision, const PsBodies *bodies, const PsProxy *a,
                           const PsProxy *b);
PsStatus ps_broad_phase_build_trees(PsCollision *collision);

/* Makes `pairs` those whose padded boxes overlap. */
PsStatus ps_broad_phase_update(PsCollision *collision, const PsBodies *bodies,
                               const PsCollisionPass *pass);

/* Sorts `keys`, and spoils what the workers have found. */
PsStatus ps_collision_sort_keys(PsCollision *collision);

/* The first pair whose key is not below `key`. */
size_t ps_broad_phase_find(const PsCollision *collision, uint64_t key);

/* store/patches.c */

/* Copies the patch to the end of the pair's. */
PsStatus ps_patches_append(PsCollision *collision, PsProxyPair *pair, const PsContactPatch *patch);
void ps_patches_release(PsCollision *collision, PsProxyPair *pair);
void ps_patches_remove(PsCollision *collision, PsProxyPair *pair, PsContactPatch *patch);
void ps_patch_copy(PsContactPatch *to, const PsContactPatch *from);

/* Makes it bygone. */
void ps_patch_retire(PsProxyPair *pair, PsContactPatch *patch);

/* Gives the points of `fresh` the impulses of the points of `before` that they continue. */
void ps_patch_inherit(PsContact *fresh, const PsContactPatch *before);

/* Moves the staged patches to their pairs. */
PsStatus ps_patches_commit(PsCollision *collision);
PsStatus ps_patches_list_contacts(PsCollision *collision);

/* Once enough have come and gone, puts the patches in the order in which they are read. */
void ps_patches_tidy(PsCollision *collision);

/* contacts/pair_update.c */

void ps_pairs_update(PsCollision *collision, const PsBodies *bodies, const PsCollisionPass *pass);

/* Only those that are followed, or have a stale collider. */
void ps_pairs_follow(PsCollision *collision, const PsBodies *bodies, const PsCollisionPass *pass,
                     bool has_stale);

/* contacts/seams.c */

PsStatus ps_seams_smooth(PsCollision *collision, const PsBodies *bodies);

/* contacts/touches.c */

/* Marks the sensors that something has passed through since it was last placed. Only the pairs
 * that have all of the proxy flags `among` count. */
void ps_touches_note_crossings(PsCollision *collision, const PsBodies *bodies, uint32_t among);
void ps_touches_forget_body(PsCollision *collision, uint32_t body);

#endif
