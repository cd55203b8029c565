/* The scene language, through the definitions that it gives. */
#include <string.h>

#include "scene/scene.h"
#include "support/check.h"

#define OVERRIDES(...) ((const char *const[]){__VA_ARGS__, NULL})

static PsLoadOptions options_for(const char *const *overrides)
{
    PsLoadOptions options = {.overrides = overrides};
    while (overrides && overrides[options.override_count])
        options.override_count++;
    return options;
}

static PsScene *load(const char *text, const char *const *overrides)
{
    PsLoadOptions options = options_for(overrides);
    PsScene *scene;
    PsError error;
    if (ps_scene_load_text("scene.yaml", text, strlen(text), &options, &scene, &error) != PS_OK)
        fail_msg("%s", error.message);
    return scene;
}

static const void *def_of(const PsScene *scene, const char *name)
{
    const PsSceneItem *item = ps_scene_find(scene, name);
    assert_non_null(item);
    return item->def;
}

static PsPose pose_of(const PsScene *scene, const char *name)
{
    const PsSceneItem *item = ps_scene_find(scene, name);
    assert_non_null(item);
    return item->pose;
}

static const PsBodyDef *body_of(const PsScene *scene, const char *name)
{
    return def_of(scene, name);
}

TEST(counters_nest_and_conditions_filter)
{
    PsScene *scene =
        load("params: {n: 3}\n"
             "bodies:\n"
             "  - {repeat: {i: n, k: i + 1}, if: k != 1, name: b$(i)_$(k), mass: 1 + k}\n"
             "  - {mass: 1}\n",
             NULL);
    const char *names[] = {"b0_0", "b1_0", "b2_0", "b2_2", "body4"};
    assert_int_equal(scene->items.count, PS_COUNT_OF(names));
    for (size_t i = 0; i < PS_COUNT_OF(names); i++)
        assert_string_equal(scene->items.items[i].name, names[i]);
    assert_near(body_of(scene, "b2_2")->mass, 3, 0);
    ps_scene_destroy(scene);
}

TEST(commas_within_parentheses_are_rejoined)
{
    PsScene *scene = load("bodies: [{name: b$(max(1, 2)), mass: clamp(9, 1, min(4, 5)),\n"
                          "          position: [min(3, 1), 2, if(0, 1, 3)]}]",
                          NULL);
    assert_near(body_of(scene, "b2")->mass, 4, 0);
    assert_near_vector(pose_of(scene, "b2").position, ps_vec3(1, 2, 3), 0);
    ps_scene_destroy(scene);
}

TEST(own_keys_beat_merged_ones_however_spelled)
{
    PsScene *scene = load("x-a: &a {mass: 1, gravity_scale: 2, shape: {type: sphere, radius: 1}}\n"
                          "x-b: &b {mass: 5, gravity_scale: 6, linear_damping: 7}\n"
                          "bodies: [{Mass: 3, <<: [*a, *b], name: b, shapes: []}]",
                          NULL);
    const PsBodyDef *body = body_of(scene, "b");
    assert_near_vector(ps_vec3(body->mass, body->gravity_scale, body->linear_damping),
                       ps_vec3(3, 2, 7), 0);
    assert_int_equal(body->shape_count, 0);
    ps_scene_destroy(scene);
}

TEST(the_three_forms_of_orientation_agree)
{
    PsScene *scene = load("params: {turn: {axis: [0, 0, 2], angle: 90 deg}}\n"
                          "bodies:\n"
                          "  - {mass: 1, orientation: [0, 0, 3, 3]}\n"
                          "  - {mass: 1, orientation: turn}\n"
                          "  - {mass: 1, orientation: {euler: [0, 0, pi / 2]}}\n",
                          NULL);
    for (size_t i = 0; i < 3; i++) {
        assert_near_vector(ps_rotate(scene->items.items[i].pose.orientation, ps_vec3(1, 0, 0)),
                           ps_vec3(0, 1, 0), 1e-15);
    }
    ps_scene_destroy(scene);
}

TEST(parameters_may_be_words_and_vectors)
{
    PsScene *scene =
        load("params: {on: 2, start: [1, on, 3], kind: direct, stuff: ice, end: 2 * start}\n"
             "materials: {ice: {friction: 0.02}}\n"
             "bodies: [{name: $(kind), position: end, solver_type: kind, material: $(stuff),\n"
             "          shape: {type: sphere, radius: start.y}}]",
             OVERRIDES("start.z=5"));
    const PsBodyDef *body = body_of(scene, "direct");
    assert_near_vector(pose_of(scene, "direct").position, ps_vec3(2, 4, 10), 0);
    assert_int_equal(body->solver, PS_SOLVER_DIRECT);
    assert_near(body->shapes->material.friction, 0.02, 0);
    assert_near(body->shapes->geometry.radius, 2, 0);
    ps_scene_destroy(scene);
}

TEST(parameters_see_the_seed_that_they_give)
{
    const char *text = "params: {s: 1, r: random(0)}\nworld: {seed: s}\n"
                       "bodies: [{name: b, mass: 1, position: [r, random(0), 0]}]";
    PsScene *first = load(text, NULL), *second = load(text, OVERRIDES("s=2"));
    PsVec3 a = pose_of(first, "b").position, b = pose_of(second, "b").position;
    assert_true(a.x == a.y && b.x == b.y && a.x != b.x);
    ps_scene_destroy(first);
    ps_scene_destroy(second);
}

TEST(overrides_reach_defaults_and_keep_their_neighbours)
{
    PsScene *scene =
        load("params: {at: [1, 2, 3]}\nworld: {duration: 9}\nmaterials: {m: {density: 5}}\n"
             "bodies: [{name: a.b, position: at, material: m, shape: {type: sphere, radius: 1}},\n"
             "         {name: c, shape: {type: box, size: [1, 1, 1]}}]\n"
             "joints: [{name: j, type: hinge, bodies: [a.b, c], axis: [0, 0, 1],\n"
             "          motor: {speed: 1, max_force: 2}}]",
             OVERRIDES("bodies.a.b.position.y=7", "bodies.c.velocity[2]=4", "world.frames=3",
                       "bodies.a.b.shape.material.friction=0.1", "materials.m.restitution=1",
                       "bodies.*.shape.radius=2", "joints.j.motor.position=5",
                       "joints.j.motor.max_torque=6", "joints.j.limits.1=8", "world.gravity.x=1",
                       "PhysicsSolverConfig.blocks.revolute.slop=0"));
    const PsBodyDef *body = body_of(scene, "a.b");
    assert_near_vector(pose_of(scene, "a.b").position, ps_vec3(1, 7, 3), 0);
    assert_near_vector(body_of(scene, "c")->velocity, ps_vec3(0, 0, 4), 0);
    PsMaterial material = body->shapes->material;
    assert_near_vector(ps_vec3(material.density, material.friction, material.restitution),
                       ps_vec3(5, 0.1, 1), 0);
    assert_near(body->shapes->geometry.radius, 2, 0);
    const PsAxisDef *axis = ((const PsJointDef *)def_of(scene, "j"))->axes;
    assert_false(ps_live_is_set(axis->motor.speed));
    assert_near_vector(
        ps_vec3(axis->motor.position.value, axis->motor.max_force, axis->limits[1].value),
        ps_vec3(5, 6, 8), 0);
    assert_true(axis->limits[0].value == -INFINITY);
    assert_int_equal(scene->world.frames, 3);
    assert_near_vector(scene->world.settings.gravity, ps_vec3(1, -9.81, 0), 0);
    assert_near(scene->world.settings.solver.blocks[PS_HINGE_JOINT].correction.slop[0], 0, 0);
    ps_scene_destroy(scene);
}

TEST(one_component_of_a_derived_default_keeps_the_others)
{
    PsScene *scene =
        load("bodies: [{name: b, position: [1, 2, 3], shape: {type: sphere, radius: 1,\n"
             "          position: [4, 5, 6]}}]\n"
             "joints: [{name: j, type: ball, bodies: [world, b]}]",
             OVERRIDES("bodies.b.center_of_mass.x=0", "joints.j.anchor.y=9"));
    assert_near_vector(body_of(scene, "b")->center_of_mass, ps_vec3(0, 5, 6), 1e-15);
    assert_near_vector(((const PsJointDef *)def_of(scene, "j"))->anchor, ps_vec3(1, 9, 3), 0);
    ps_scene_destroy(scene);
}

TEST(a_source_is_unchanged_by_the_overrides_of_one_load)
{
    const char *text = "params: {m: 1}\nbodies: [{name: b, mass: 2 * m}]";
    PsSceneSource *source;
    assert_ok(ps_source_open_text("scene.yaml", text, strlen(text), &source, NULL));
    PsScene *scenes[3];
    PsLoadOptions options = options_for(OVERRIDES("m=3"));
    for (int i = 0; i < 3; i++)
        assert_ok(ps_scene_load(source, i == 1 ? &options : NULL, &scenes[i], NULL));
    assert_near(body_of(scenes[1], "b")->mass, 6, 0);
    assert_near(body_of(scenes[2], "b")->mass, 2, 0);
    assert_true(scenes[0]->fingerprint == scenes[2]->fingerprint);
    assert_true(scenes[0]->fingerprint != scenes[1]->fingerprint);
    for (int i = 0; i < 3; i++)
        ps_scene_destroy(scenes[i]);
    ps_source_destroy(source);
}

TEST(a_wrong_path_is_told_from_a_wrong_value)
{
    const char *text = "params: {m: 1}\nbodies: [{name: b, mass: m}]";
    const char *overrides[] = {
        "n=1",  "bodies.c.mass=1",  "bodies.b.mas=1",  "bodies.b.position.q=1",
        "m=-1", "bodies.b.mass=-1", "bodies.b.mass=[", "bodies.b.type=stiff"};
    for (size_t i = 0; i < PS_COUNT_OF(overrides); i++) {
        bool path_is_wrong = false;
        PsLoadOptions options = {&overrides[i], 1, .path_is_wrong = &path_is_wrong};
        PsScene *scene;
        assert_int_equal(
            ps_scene_load_text("scene.yaml", text, strlen(text), &options, &scene, NULL),
            PS_BAD_INPUT);
        assert_int_equal(path_is_wrong, i < 4);
    }
}

TEST(a_gear_follows_the_joints_that_it_ties)
{
    PsScene *scene =
        load("bodies: [{repeat: {i: 2}, mass: 1, inertia: [1, 1, 1]}]\n"
             "joints:\n"
             "  - {name: g, type: gear, joints: [h0, h1]}\n"
             "  - {repeat: {i: 2}, name: h$(i), type: hinge, bodies: [world, body$(i)],\n"
             "     axis: [0, 0, 1]}\n",
             NULL);
    assert_ptr_equal(ps_scene_find(scene, "g"), &scene->items.items[4]);
    assert_string_equal(ps_scene_find(scene, "h1")->name, "h1");
    ps_scene_destroy(scene);
}

TEST(only_parameters_that_the_timeline_sets_stay_live)
{
    PsScene *scene = load("params: {steady: 1, changing: 2}\n"
                          "bodies: [{name: b, mass: 1, inertia: [1, 1, 1]}]\n"
                          "joints: [{name: j, type: hinge, bodies: [world, b], axis: [0, 0, 1],\n"
                          "          limits: [steady, changing]}]\n"
                          "timeline: [{at: 1, set: {changing: 3}}]",
                          NULL);
    const PsLive *limits = ((const PsJointDef *)def_of(scene, "j"))->axes[0].limits;
    assert_int_equal(limits[0].program, 0);
    assert_int_not_equal(limits[1].program, 0);
    ps_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counters_nest_and_conditions_filter),
        cmocka_unit_test(commas_within_parentheses_are_rejoined),
        cmocka_unit_test(own_keys_beat_merged_ones_however_spelled),
        cmocka_unit_test(the_three_forms_of_orientation_agree),
        cmocka_unit_test(parameters_may_be_words_and_vectors),
        cmocka_unit_test(parameters_see_the_seed_that_they_give),
        cmocka_unit_test(overrides_reach_defaults_and_keep_their_neighbours),
        cmocka_unit_test(one_component_of_a_derived_default_keeps_the_others),
        cmocka_unit_test(a_source_is_unchanged_by_the_overrides_of_one_load),
        cmocka_unit_test(a_wrong_path_is_told_from_a_wrong_value),
        cmocka_unit_test(a_gear_follows_the_joints_that_it_ties),
        cmocka_unit_test(only_parameters_that_the_timeline_sets_stay_live),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
