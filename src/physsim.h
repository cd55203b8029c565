/* physsim as a library. The manual's page is library.md.
 *
 * A world is described in the scene language, so whatever a scene or its timeline can say works
 * here. What a control loop needs in every frame has a function of its own.
 *
 * Units are SI and radians; a quaternion is x, y, z, w. Worlds are independent, so different
 * threads may use different worlds. The library never prints and never exits. */
#ifndef PHYSSIM_H
#define PHYSSIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define PHYSSIM_API __attribute__((visibility("default")))
#else
#define PHYSSIM_API
#endif

typedef enum PhyssimStatus {
    PHYSSIM_OK = 0,
    PHYSSIM_STOPPED = 1, /* no failure: the scene's timeline says `stop` */
    PHYSSIM_BAD_INPUT = 2,
    PHYSSIM_DIVERGED = 3,
    PHYSSIM_REMOVED = 4, /* the item is not in the world, or no longer */
    PHYSSIM_IO_ERROR = 5,
    PHYSSIM_NO_MEMORY = 6,
} PhyssimStatus;

/* Every call that fails says why here. The pointer may always be null. */
typedef struct PhyssimError {
    char message[1024];
} PhyssimError;

typedef struct PhyssimWorld PhyssimWorld;

/* A body, joint, force, rope, cloth, pin or stitch of one world. Once the item is removed or
 * breaks, its handle gives PHYSSIM_REMOVED, even if another item takes its name. A zeroed handle is
 * no item. */
typedef struct PhyssimItem {
    uint32_t kind, index, generation;
} PhyssimItem;

/* Zero all of it, then set what you need. */
typedef struct PhyssimOptions {
    const char *const *overrides; /* each PATH=VALUE, as for --set; ended by null */
    const char *const *variables; /* the parameters that you will change; ended by null */
    int threads;                  /* 0 means 1; the results are the same for any count */
    void (*warn)(void *context, const char *message);
    void *context;
    void *reserved[8];
} PhyssimOptions;

/* Such as "1.2.0". */
PHYSSIM_API const char *physsim_version(void);

/* `options` may be null. On failure `*world` is null. */
PHYSSIM_API PhyssimStatus physsim_load_file(const char *path, const PhyssimOptions *options,
                                            PhyssimWorld **world, PhyssimError *error);

/* The same from YAML or JSON in memory; "{}" is an empty world. */
PHYSSIM_API PhyssimStatus physsim_load_text(const char *text, const PhyssimOptions *options,
                                            PhyssimWorld **world, PhyssimError *error);

/* Takes null. */
PHYSSIM_API void physsim_destroy(PhyssimWorld *world);

/* Fires what is due in the scene's timeline and advances one frame. The scene's duration is no
 * limit. After a failure the world can be read and destroyed, but no more. */
PHYSSIM_API PhyssimStatus physsim_step(PhyssimWorld *world, PhyssimError *error);

/* Makes an independent world that goes on exactly as this one would, with its timeline, edits,
 * metrics, warnings and options. Handles hold in both. Force functions and `warn` keep their
 * contexts, which the two then share. On failure `*clone` is null. */
PHYSSIM_API PhyssimStatus physsim_clone(PhyssimWorld *world, PhyssimWorld **clone,
                                        PhyssimError *error);

/* To save a world, clone it. This makes `world` a clone of `saved` again, even after a failed step.
 * It keeps its own threads, and texts that it gave out earlier end here. After a failure it is
 * unchanged. Both worlds count as in use during the call. */
PHYSSIM_API PhyssimStatus physsim_restore(PhyssimWorld *world, PhyssimWorld *saved,
                                          PhyssimError *error);

PHYSSIM_API double physsim_time(const PhyssimWorld *world);

/* Whether a fault has been measured so far; `physsim run --strict` would fail such a run. */
PHYSSIM_API bool physsim_is_suspect(const PhyssimWorld *world);

/* The texts last as long as the world. */
typedef struct PhyssimWarning {
    const char *code, *message;
    bool is_fault; /* otherwise it is a note on the input, and its time is NaN */
    double time;
    const char *names[8];
    size_t name_count;
} PhyssimWarning;

/* The warnings so far, from index 0; false after the last. Five of each code are kept. */
PHYSSIM_API bool physsim_get_warning(const PhyssimWorld *world, size_t index,
                                     PhyssimWarning *warning);

/* One of the scene's `metrics`, over the frames so far. */
typedef struct PhyssimMetric {
    const char *name;
    double value; /* NaN where a summary has null */
    bool passed;  /* true if it has no `expect` */
} PhyssimMetric;

/* Gives the whole count, and fills in as many as `capacity`, which may be 0. */
PHYSSIM_API PhyssimStatus physsim_get_metrics(PhyssimWorld *world, PhyssimMetric *metrics,
                                              size_t capacity, size_t *count, PhyssimError *error);

/* Does one action of the timeline now: "set: {joints.axle.motor.speed: 2}", "add: {bodies: [..]}",
 * "remove: ball", and so on. The world keeps each different text, so for a value that changes in
 * every frame use physsim_set. */
PHYSSIM_API PhyssimStatus physsim_apply(PhyssimWorld *world, const char *action,
                                        PhyssimError *error);

/* As the action "set: {PATH: VALUE}", with one number or a vector of up to 4. Each different path
 * is read once, unless its key takes no live expression, like a body's `inertia`. */
PHYSSIM_API PhyssimStatus physsim_set(PhyssimWorld *world, const char *path, const double *values,
                                      size_t count, PhyssimError *error);

/* Changes a parameter that is among the options' `variables`: one number, or all of a vector. */
PHYSSIM_API PhyssimStatus physsim_set_variable(PhyssimWorld *world, const char *name,
                                               const double *values, size_t count,
                                               PhyssimError *error);

/* Evaluates a live expression for `count` numbers, 1 to 4: "pivot.force", "energy.total". Each
 * different text is compiled once. */
PHYSSIM_API PhyssimStatus physsim_read(PhyssimWorld *world, const char *expression, double *values,
                                       size_t count, PhyssimError *error);

PHYSSIM_API PhyssimStatus physsim_find(const PhyssimWorld *world, const char *name,
                                       PhyssimItem *item, PhyssimError *error);

/* Null once the item is gone. The text lasts as long as the world. */
PHYSSIM_API const char *physsim_name(const PhyssimWorld *world, PhyssimItem item);

/* Moves `body` to the next body; start from a zeroed handle. False after the last. */
PHYSSIM_API bool physsim_next_body(const PhyssimWorld *world, PhyssimItem *body);

/* A body takes its joints and its own forces with it. */
PHYSSIM_API PhyssimStatus physsim_remove(PhyssimWorld *world, PhyssimItem item,
                                         PhyssimError *error);

typedef struct PhyssimState {
    double position[3], orientation[4];      /* of the body's frame */
    double velocity[3], angular_velocity[3]; /* of the centre of mass, world axes */
} PhyssimState;

PHYSSIM_API PhyssimStatus physsim_get_state(PhyssimWorld *world, PhyssimItem body,
                                            PhyssimState *state, PhyssimError *error);

/* Loads are means over the last frame, as in a trajectory. */
typedef struct PhyssimJointValues {
    double force[3], torque[3];
} PhyssimJointValues;

typedef struct PhyssimAxisValues {
    double position, speed, motor_force;
} PhyssimAxisValues;

typedef struct PhyssimAxisName {
    const char *joint, *axis; /* `axis` is null where the joint has only one */
} PhyssimAxisName;

typedef struct PhyssimActuatorValues {
    double control, force;
} PhyssimActuatorValues;

typedef struct PhyssimValues {
    size_t body_count, joint_count, axis_count, actuator_count;
    const PhyssimState *bodies;
    const PhyssimJointValues *joints;
    const PhyssimAxisValues *axes; /* those of all joints, one joint after another */
    const PhyssimActuatorValues *actuators;
    const char *const *body_names, *const *joint_names, *const *actuator_names;
    const PhyssimAxisName *axis_names;
    void *reserved[8];
} PhyssimValues;

/* Everything at once. The arrays are the world's, and last until this is next called on it. */
PHYSSIM_API PhyssimStatus physsim_get_values(PhyssimWorld *world, PhyssimValues *values,
                                             PhyssimError *error);

/* Gives every actuator a constant control, in the order of physsim_get_values. */
PHYSSIM_API PhyssimStatus physsim_set_controls(PhyssimWorld *world, const double *controls,
                                               size_t count, PhyssimError *error);

/* A new pose is a teleport. */
PHYSSIM_API PhyssimStatus physsim_set_state(PhyssimWorld *world, PhyssimItem body,
                                            const PhyssimState *state, PhyssimError *error);

/* All in world coordinates. Any may be null: no impulse, or at the centre of mass. */
PHYSSIM_API PhyssimStatus physsim_impulse(PhyssimWorld *world, PhyssimItem body,
                                          const double linear[3], const double angular[3],
                                          const double point[3], PhyssimError *error);

/* One evaluation of a force, which holds for `dt` seconds. */
typedef struct PhyssimForceCall {
    PhyssimWorld *world; /* may be read, where it shows its estimates, but not changed */
    PhyssimItem body;
    double time, dt; /* `time` is the middle of the interval */
    PhyssimState
        state; /* estimated: the velocity at the interval's start, the pose at its middle */
    double force[3],
        torque[3]; /* the result, zeroed before: world axes, about the centre of mass */
} PhyssimForceCall;

typedef void PhyssimForceFunction(void *context, PhyssimForceCall *call);

/* Calls `function` for `body` at least every `substep` seconds of simulated time, or with 0 once in
 * each solver step. The intervals never overlap, so the function can integrate state of its own.
 * It runs on the thread that steps, and keeps the body awake. `force` may be null. */
PHYSSIM_API PhyssimStatus physsim_add_force(PhyssimWorld *world, const char *name, PhyssimItem body,
                                            double substep, PhyssimForceFunction *function,
                                            void *context, PhyssimItem *force, PhyssimError *error);

/* Ropes and cloths. Stiffness, length, pins and stitches change through physsim_apply. */

typedef struct PhyssimParticle {
    double position[3], velocity[3], mass;
} PhyssimParticle;

/* These three give the whole count, and fill in as many as `capacity`, which may be 0. Links are
 * listed by number, and a removed one joins particles -1 and -1. */
PHYSSIM_API PhyssimStatus physsim_get_particles(const PhyssimWorld *world, PhyssimItem item,
                                                PhyssimParticle *particles, size_t capacity,
                                                size_t *count, PhyssimError *error);
PHYSSIM_API PhyssimStatus physsim_get_links(const PhyssimWorld *world, PhyssimItem item,
                                            int (*links)[2], size_t capacity, size_t *count,
                                            PhyssimError *error);
PHYSSIM_API PhyssimStatus physsim_get_triangles(const PhyssimWorld *world, PhyssimItem item,
                                                int (*triangles)[3], size_t capacity, size_t *count,
                                                PhyssimError *error);

/* As the timeline's actions. Any number of them before a step cost one rebuild. */
PHYSSIM_API PhyssimStatus physsim_tear(PhyssimWorld *world, PhyssimItem item, int link,
                                       PhyssimError *error);
PHYSSIM_API PhyssimStatus physsim_remove_link(PhyssimWorld *world, PhyssimItem item, int link,
                                              PhyssimError *error);

/* A `length` of 0 is the particles' present distance. The link gets the next number. */
PHYSSIM_API PhyssimStatus physsim_add_link(PhyssimWorld *world, PhyssimItem item, int first,
                                           int second, double length, PhyssimError *error);

typedef struct PhyssimRayHit {
    PhyssimItem body; /* zeroed for a rope or cloth */
    double distance, point[3], normal[3];
} PhyssimRayHit;

/* Finds the first solid surface within `length` metres, which may be infinite. The ray passes
 * through the body `caster` and all that it does not collide with; that handle may be zeroed. */
PHYSSIM_API bool physsim_cast_ray(const PhyssimWorld *world, const double origin[3],
                                  const double direction[3], double length, PhyssimItem caster,
                                  PhyssimRayHit *hit);

/* Writes a trajectory file of any version as a table, as `physsim export` does. `only` holds its
 * --only patterns, ended by null, or is null. `is_complete` tells whether the run wrote its end. */
PHYSSIM_API PhyssimStatus physsim_export_csv(const char *trajectory, const char *table,
                                             const char *const *only, bool *is_complete,
                                             PhyssimError *error);

#ifdef __cplusplus
}
#endif

#endif
