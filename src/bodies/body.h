/* The state of bodies, and their motion when nothing holds them. */
#ifndef PS_BODIES_BODY_H
#define PS_BODIES_BODY_H

#include "bodies/body_def.h"

/* A static body at the origin with no shape, present in every world. */
enum { PS_WORLD_BODY = 0 };

typedef struct PsVelocity {
    PsVec3 linear, angular; /* world axes */
} PsVelocity;

/* What every substep reads. */
typedef struct PsBody {
    PsPose pose; /* the centre of mass, and the orientation of the body's frame */
    PsVelocity velocity;
    PsVec3 inverse_mass;    /* along each world axis: 0 where locked, or if not dynamic */
    PsMat3 inverse_inertia; /* world axes, at `pose`, with locks and `inertia_floor` applied */
    PsVec3 travel, turn;    /* displacement and rotation vector since contacts were found */
    PsVelocity start;       /* the velocity before this substep's first kick */
    PsVec3 force, torque;   /* of the force models, for the coming kick; gravity is apart */
    double mass;
    PsVec3 moments; /* principal, rising; zero for a particle */
    PsQuat principal_axes;
    double inertia_floor; /* moments are raised to this to steady a taut chain */
    double gravity_scale;
    double linear_decay, angular_decay; /* share of the speed that half a substep leaves */
    PsBodyType type;
    uint8_t lock;
    bool alive, asleep;
    bool displaced; /* moved other than by a drift, so its constraints must be measured again */
} PsBody;

/* What is read seldom. */
typedef struct PsBodyRecord {
    PsBodyDef def; /* owns its shapes; its pose and velocities are those at the last change */
    PsMassProperties mass;
    uint32_t generation; /* grows each time the slot is freed */
    uint32_t joint_count;
    double rest_time;    /* s spent slower than the sleep thresholds */
    PsVec3 acceleration; /* of the centre of mass, mean over the last frame */
} PsBodyRecord;

/* A body keeps its index for life, and a removed body's index is used again. */
typedef struct PsBodies {
    PS_ARRAY(PsBody) states;
    PS_ARRAY(PsBodyRecord) records;
    PsIndexArray free_slots;
    PsIndexArray moving;    /* kinematic and awake dynamic bodies, rising; made anew each frame */
    PsIndexArray kinematic; /* those of them that are kinematic */
} PsBodies;

PsStatus ps_bodies_add(PsBodies *bodies, const PsBodyDef *def, uint32_t *index);
PsStatus ps_bodies_change(PsBodies *bodies, uint32_t index, const PsBodyDef *def);
void ps_bodies_remove(PsBodies *bodies, uint32_t index);
PsStatus ps_bodies_list_moving(PsBodies *bodies);
void ps_bodies_free(PsBodies *bodies);

/* The pose of the body's frame, which is what users see. */
PsPose ps_bodies_frame(const PsBodies *bodies, uint32_t index);

static inline bool ps_body_is_simulated(const PsBody *body)
{
    return body->alive && body->type == PS_DYNAMIC && !body->asleep;
}

static inline bool ps_body_is_particle(const PsBody *body)
{
    return body->type == PS_DYNAMIC && body->moments.x == 0;
}

/* `arm` leads from the centre of mass to the point, in world axes. */
static inline PsVec3 ps_point_velocity(const PsVelocity *velocity, PsVec3 arm)
{
    return ps_add(velocity->linear, ps_cross(velocity->angular, arm));
}

/* The change of velocity that an impulse and an angular impulse about the centre of mass make. */
static inline PsVelocity ps_body_response(const PsBody *body, PsVec3 linear, PsVec3 angular)
{
    return (PsVelocity){ps_multiply(body->inverse_mass, linear),
                        ps_mat3_apply(&body->inverse_inertia, angular)};
}

static inline void ps_velocity_add(PsVelocity *velocity, PsVelocity change, double factor)
{
    velocity->linear = ps_add_scaled(velocity->linear, change.linear, factor);
    velocity->angular = ps_add_scaled(velocity->angular, change.angular, factor);
}

/* Brings `inverse_inertia` up to date with the orientation and `inertia_floor`. */
void ps_body_refresh_inertia(PsBody *body);

/* The rate, in 1/s, at which a raised inertia sinks back. */
#define PS_STEADYING_DECAY 2.0

/* A light link under high tension has a sideways mode far faster than the step. An inertia of
 * step^2 x stiffness slows that mode to what the step can carry, and changes slow motion only to
 * second order. Sets `inertia_floor` to `wanted`, or to `decay` times itself if that is more; when
 * it rises, `spin` slows so that no energy appears. Gives true if it changed. */
bool ps_body_steady(PsBody *body, double wanted, double decay, PsVec3 *spin);

/* Where a drift of `step` seconds at `velocity` would take the body. */
PsPose ps_body_drifted_pose(const PsBody *body, const PsVelocity *velocity, double step);

/* The two halves of a substep's push from gravity, force models and damping. */
void ps_body_first_kick(PsBody *body, PsVec3 gravity, double step);
void ps_body_second_kick(PsBody *body, PsVec3 gravity, double step);

/* Moves freely for `step` seconds, keeping the world angular momentum. */
void ps_body_drift(PsBody *body, double step);

/* Moves by a displacement and a rotation vector, and leaves the velocity alone. */
void ps_body_displace(PsBody *body, PsVec3 displacement, PsVec3 rotation);

/* Displaces for post-stabilization. The spin turns with the body, which keeps its energy. */
void ps_body_correct(PsBody *body, PsVec3 displacement, PsVec3 rotation);

double ps_body_kinetic_energy(const PsBody *body);

#endif
