/* Cloning and restoring, and the values and metrics that a controller reads. */
#include <pthread.h>
#include <stdio.h>

#include "api/calls.h"
#include "base/array.h"
#include "base/hash.h"

static PhyssimWorld *clone_of(PhyssimWorld *world)
{
    PhyssimWorld *clone = NULL;
    assert_done(physsim_clone(world, &clone, &error));
    return clone;
}

/* Every bit of the bodies, the joints, the metrics and the energy account. */
static uint64_t digest(PhyssimWorld *world)
{
    PhyssimValues values;
    assert_done(physsim_get_values(world, &values, &error));
    uint64_t hash = PS_HASH_START;
    hash = ps_hash_bytes(hash, values.bodies, values.body_count * sizeof *values.bodies);
    hash = ps_hash_bytes(hash, values.joints, values.joint_count * sizeof *values.joints);
    hash = ps_hash_bytes(hash, values.axes, values.axis_count * sizeof *values.axes);
    PhyssimMetric metrics[32];
    size_t count;
    assert_done(physsim_get_metrics(world, metrics, 32, &count, &error));
    for (size_t i = 0; i < count; i++)
        hash = ps_hash_bytes(hash, &metrics[i].value, sizeof(double));
    double energies[] = {number(world, "energy.total"), number(world, "energy.numerical")};
    return ps_hash_bytes(hash, energies, sizeof energies);
}

/* One world is left alone. The other is replaced by its clone again and again. */
static void assert_clones_go_on_alike(const char *path, int rounds, int frames)
{
    PhyssimWorld *plain, *cloned;
    assert_done(physsim_load_file(path, NULL, &plain, &error));
    assert_done(physsim_load_file(path, NULL, &cloned, &error));
    for (int round = 0; round < rounds; round++) {
        PhyssimWorld *original = cloned;
        cloned = clone_of(original);
        physsim_destroy(original);
        step(plain, frames);
        step(cloned, frames);
        if (digest(plain) != digest(cloned))
            fail_msg("%s differs at %g s", path, physsim_time(plain));
    }
    physsim_destroy(plain);
    physsim_destroy(cloned);
}

TEST(a_clone_goes_on_bit_for_bit)
{
    assert_clones_go_on_alike("scenes/feeder.yaml", 4, 5);
    static const char *const scenes[] = {"chain_and_gears", "conveyor", "floating",    "gripper",
                                         "newtons_cradle",  "ragdoll",  "terrain_car", "crane"};
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++) {
        char path[64];
        (void)snprintf(path, sizeof path, "scenes/%s.yaml", scenes[i]);
        assert_clones_go_on_alike(path, 6, 11);
    }
    assert_clones_go_on_alike("scenes/stitched_panels.yaml", 2, 2);
}

static void spring(void *context, PhyssimForceCall *call)
{
    *(PhyssimWorld **)context = call->world;
    call->force[0] = -4 * call->state.position[0];
}

TEST(a_clone_keeps_the_edits_and_shares_no_later_ones)
{
    PhyssimWorld *world =
        load("params: {size: 0.1}\nworld: {gravity: [0, 0, 0]}\n"
             "bodies: [{name: bead, mass: 1, position: [1, 0, 0]}]\n"
             "timeline: [{every: 0.25, add: {bodies: [{position: [0, 5 + 4 * t, 0], "
             "shape: {type: sphere, radius: size}}]}}]",
             &(PhyssimOptions){.variables = (const char *[]){"size", NULL}});
    PhyssimWorld *caller = NULL;
    PhyssimItem bead = find(world, "bead");
    assert_done(physsim_add_force(world, "spring", bead, 0, spring, &caller, NULL, &error));
    assert_done(physsim_set_variable(world, "size", (double[]){0.2}, 1, &error));
    assert_done(physsim_apply(world,
                              "add: {bodies: [{name: wedge, position: [0, -9, 0], shape: {type: "
                              "convex, points: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]}}]}",
                              &error));
    step(world, 20);
    double mass = number(world, "wedge.mass");

    PhyssimWorld *clone = clone_of(world);
    assert_done(physsim_apply(world, "add: {bodies: [{name: late, mass: 1}]}", &error));
    assert_done(physsim_remove(world, bead, &error));
    physsim_destroy(world);
    PhyssimItem late;
    assert_refused(physsim_find(clone, "late", &late, &error), PHYSSIM_REMOVED, "late");
    assert_done(physsim_apply(clone, "add: {bodies: [{name: late, mass: 3}]}", &error));
    step(clone, 40);
    assert_ptr_equal(caller, clone);
    assert_string_equal(physsim_name(clone, bead), "bead");
    assert_near(number(clone, "bead.position.x"), cos(2), 1e-3);
    assert_near(number(clone, "wedge.mass + late.mass"), mass + 3, 1e-9);
    assert_near(number(clone, "min_of('body*', self.mass)"), 1000 * 4 * M_PI / 3 * 0.008, 1e-9);
    physsim_destroy(clone);
}

/* A destroyed clone's joints are reused: more of them than the next needs, fewer, and other kinds.
 */
TEST(a_clone_takes_nothing_from_the_one_destroyed_before_it)
{
    static const char *const changes[] = {
        "remove: pin0",
        "add: {joints: [{type: distance, bodies: [world, bob0]}, {type: fixed, bodies: [bob0, "
        "bob1]}]}",
        "set: {joints.pin1.limits: [-0.1, 0.1]}",
    };
    PhyssimWorld *world = load("bodies: [{repeat: {i: 2}, name: bob$(i), position: [1, 0, i], "
                               "shape: {type: sphere, radius: 0.1}}]\n"
                               "joints: [{repeat: {i: 2}, name: pin$(i), type: hinge, bodies: "
                               "[world, bob$(i)], anchor: [0, 0, i], axis: [0, 0, 1]}]",
                               NULL);
    for (size_t i = 0; i < 2 * PS_COUNT_OF(changes); i++) {
        PhyssimWorld *before = clone_of(world);
        PhyssimWorld *changed = i < PS_COUNT_OF(changes) ? before : world;
        assert_done(physsim_apply(changed, changes[i % PS_COUNT_OF(changes)], &error));
        step(before, 2);
        physsim_destroy(before);
        PhyssimWorld *clone = clone_of(world);
        step(world, 5);
        step(clone, 5);
        assert_int_equal(digest(world), digest(clone));
        physsim_destroy(clone);
    }
    physsim_destroy(world);
}

static const char pendulum[] =
    "params: {push: 0}\n"
    "bodies: [{name: bob, mass: 2, position: [1, 0, 0], shape: {type: sphere, radius: 0.1}}]\n"
    "joints: [{name: pivot, type: hinge, bodies: [world, bob], anchor: [0, 0, 0], "
    "axis: [0, 0, 1], motor: {speed: 0}}]\n"
    "forces: [{body: bob, force: [sqrt(push), 0, 0]}]\n"
    "metrics: {top: {value: pivot.speed, reduce: max, expect: {max: 1}}}";

TEST(restoring_undoes_even_a_failed_step)
{
    PhyssimWorld *world = load(
        pendulum, &(PhyssimOptions){.variables = (const char *[]){"push", NULL}, .threads = 2});
    step(world, 5);
    PhyssimWorld *saved = clone_of(world), *none;
    step(world, 5);
    uint64_t later = digest(world);
    assert_done(physsim_set(world, "push", (double[]){-1}, 1, &error));
    assert_int_equal(physsim_step(world, &error), PHYSSIM_DIVERGED);
    assert_refused(physsim_clone(world, &none, &error), PHYSSIM_BAD_INPUT, "has ended");
    assert_done(physsim_restore(world, saved, &error));
    physsim_destroy(saved);
    step(world, 5);
    assert_int_equal(digest(world), later);
    physsim_destroy(world);
}

TEST(values_and_metrics_follow_what_is_set)
{
    PhyssimWorld *world = load(pendulum, NULL);
    PhyssimValues values;
    step(world, 2);
    assert_done(physsim_get_values(world, &values, &error));
    assert_int_equal(values.body_count * values.joint_count * values.axis_count, 1);
    assert_string_equal(values.body_names[0], "bob");
    assert_string_equal(values.axis_names[0].joint, "pivot");
    assert_near(values.joints[0].force[1], 2 * 9.81, 1e-2);
    assert_near(values.axes[0].motor_force, 2 * 9.81, 1e-2);

    PhyssimMetric top;
    size_t count;
    for (int speed = 1; speed <= 3; speed++) {
        assert_done(
            physsim_set(world, "joints.pivot.motor.speed", (double[]){0.4 * speed}, 1, &error));
        step(world, 1);
        assert_done(physsim_get_values(world, &values, &error));
        assert_near(values.axes[0].speed, 0.4 * speed, 1e-4);
        assert_done(physsim_get_metrics(world, &top, 1, &count, &error));
        assert_near(top.value, 0.4 * speed, 1e-4);
        assert_int_equal(top.passed, speed < 3);
    }
    assert_done(physsim_set(world, "bodies.bob.velocity", (double[]){1, 2, 3}, 3, &error));
    assert_near(number(world, "dot(bob.velocity, [100, 10, 1])"), 123, 1e-12);
    assert_refused(physsim_set(world, "bodies.bob.mass", (double[]){-1}, 1, &error),
                   PHYSSIM_BAD_INPUT, "mass");
    assert_refused(physsim_set(world, "bodies.bob.mass", (double[]){NAN}, 1, &error),
                   PHYSSIM_BAD_INPUT, "not a number");
    physsim_destroy(world);
}

TEST(controls_drive_a_clone_through_its_armature_and_tendon)
{
    PhyssimWorld *world =
        load("world: {gravity: [0, 0, 0]}\nsolver: {type: direct}\n"
             "bodies: [{repeat: {i: 2}, name: cart$(i), mass: 2, position: [0, i, 0]}]\n"
             "joints: [{repeat: {i: 2}, name: rail$(i), type: slider, bodies: [world, cart$(i)], "
             "axis: [1, 0, 0], armature: 1}]\n"
             "tendons: [{name: belt, joints: [{joint: rail1, weight: 2}]}]\n"
             "actuators: [{name: direct, joint: rail0, gear: 3}, {name: belted, tendon: belt}]",
             NULL);
    assert_refused(physsim_set_controls(world, (double[]){1}, 1, &error), PHYSSIM_BAD_INPUT,
                   "has 2 actuators");
    assert_done(physsim_set_controls(world, (double[]){1, 6}, 2, &error));
    step(world, 30);
    PhyssimWorld *clone = clone_of(world);
    step(world, 30);
    step(clone, 30);
    assert_int_equal(digest(world), digest(clone));
    PhyssimValues values;
    assert_done(physsim_get_values(clone, &values, &error));
    assert_string_equal(values.actuator_names[1], "belted");
    assert_near(values.actuators[0].force, 3, 1e-9);
    assert_near(values.actuators[1].control, 6, 0);
    assert_near(values.axes[0].speed, 1, 1e-9);
    assert_near(values.axes[1].speed, 4, 1e-9);
    physsim_destroy(world);
    physsim_destroy(clone);
}

static void *edit_and_step(void *world)
{
    double height;
    bool is_sound = !physsim_apply(world, "set: {joints.pivot.motor.speed: 1}", NULL);
    for (int i = 0; i < 20 && is_sound; i++)
        is_sound =
            !physsim_step(world, NULL) && !physsim_read(world, "bob.position.y", &height, 1, NULL);
    physsim_destroy(world);
    return is_sound && fabs(height - sin(1.0 / 3)) < 1e-2 ? world : NULL;
}

TEST(clones_run_on_threads_of_their_own)
{
    PhyssimWorld *world = load(pendulum, NULL);
    assert_near(number(world, "bob.mass"), 2, 0);
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        assert_ok(pthread_create(&threads[i], NULL, edit_and_step, clone_of(world)));
    physsim_destroy(world);
    for (int i = 0; i < 4; i++) {
        void *result;
        assert_ok(pthread_join(threads[i], &result));
        assert_non_null(result);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clone_goes_on_bit_for_bit),
        cmocka_unit_test(a_clone_keeps_the_edits_and_shares_no_later_ones),
        cmocka_unit_test(a_clone_takes_nothing_from_the_one_destroyed_before_it),
        cmocka_unit_test(restoring_undoes_even_a_failed_step),
        cmocka_unit_test(values_and_metrics_follow_what_is_set),
        cmocka_unit_test(controls_drive_a_clone_through_its_armature_and_tendon),
        cmocka_unit_test(clones_run_on_threads_of_their_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
