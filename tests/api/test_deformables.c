#include <stdio.h>
#include <string.h>

#include "physsim.h"
#include "support/check.h"

enum { MOST = 2000 };

static PhyssimError error;

#define assert_done(call) assert_string_equal((call) == PHYSSIM_OK ? "" : error.message, "")

typedef struct Snapshot {
    PhyssimParticle particles[MOST];
    int links[MOST][2], triangles[MOST][3];
    size_t particle_count, link_count, triangle_count;
    double mass;
    PsVec3 momentum;
} Snapshot;

static void look(const PhyssimWorld *world, PhyssimItem item, Snapshot *seen)
{
    assert_done(
        physsim_get_particles(world, item, seen->particles, MOST, &seen->particle_count, &error));
    assert_done(physsim_get_links(world, item, seen->links, MOST, &seen->link_count, &error));
    assert_done(
        physsim_get_triangles(world, item, seen->triangles, MOST, &seen->triangle_count, &error));
    assert_true(seen->link_count < MOST && seen->particle_count < MOST);
    seen->mass = 0;
    seen->momentum = ps_vec3(0, 0, 0);
    for (size_t i = 0; i < seen->particle_count; i++) {
        const double *velocity = seen->particles[i].velocity;
        seen->mass += seen->particles[i].mass;
        seen->momentum =
            ps_add_scaled(seen->momentum, ps_vec3(velocity[0], velocity[1], velocity[2]),
                          seen->particles[i].mass);
    }
}

static size_t find_only_link(const Snapshot *seen, int a, int b)
{
    size_t found = 0, matches = 0;
    for (size_t i = 0; i < seen->link_count; i++) {
        const int *ends = seen->links[i];
        if ((ends[0] == a && ends[1] == b) || (ends[0] == b && ends[1] == a)) {
            found = i;
            matches++;
        }
    }
    assert_int_equal(matches, 1);
    return found;
}

/* Links join two particles, once; every side of a triangle is a link; no link has three. */
static void assert_valid(const Snapshot *seen)
{
    int uses[MOST] = {0};
    for (size_t i = 0; i < seen->link_count; i++) {
        const int *ends = seen->links[i];
        if (ends[0] < 0)
            continue;
        assert_in_range(ends[0], 0, seen->particle_count - 1);
        assert_in_range(ends[1], 0, seen->particle_count - 1);
        assert_int_not_equal(ends[0], ends[1]);
        assert_int_equal(find_only_link(seen, ends[0], ends[1]), i);
    }
    for (size_t i = 0; i < seen->triangle_count; i++)
        for (int k = 0; k < 3; k++) {
            size_t side =
                find_only_link(seen, seen->triangles[i][k], seen->triangles[i][(k + 1) % 3]);
            assert_in_range(++uses[side], 1, 2);
        }
}

static PhyssimWorld *load(const char *text, const char *name, PhyssimItem *item)
{
    PhyssimWorld *world = NULL;
    assert_done(physsim_load_text(text, NULL, &world, &error));
    assert_done(physsim_find(world, name, item, &error));
    return world;
}

static void tear_at_random(PhyssimWorld *world, PhyssimItem item, uint64_t *seed, Snapshot *seen)
{
    look(world, item, seen);
    int link = (int)random_between(seed, 0, (double)seen->link_count - 1e-9);
    if (seen->links[link][0] < 0)
        return;
    PsVec3 momentum = seen->momentum;
    size_t particles = seen->particle_count, triangles = seen->triangle_count;
    assert_done(physsim_tear(world, item, link, &error));
    look(world, item, seen);
    assert_near(seen->mass, 2, 1e-12);
    assert_near_vector(seen->momentum, momentum, 1e-12);
    assert_valid(seen);
    bool was_removed = seen->links[link][0] < 0;
    assert_int_equal(seen->particle_count, particles + !was_removed);
    assert_true(was_removed || seen->triangle_count == triangles);
}

/* A ball stirs it first, and is then taken away, so that nothing outside acts on it. */
static void check_random_tears(const char *layout, const char *solver, uint64_t seed)
{
    static Snapshot seen;
    char text[1024];
    snprintf(text, sizeof text,
             "world: {gravity: [0, 0, 0]}\nsolver: {type: %s}\n"
             "bodies: [{name: ball, position: [0.3, 0.15, 0], velocity: [0.2, -2, 0.1], mass: 1,"
             " shape: {type: sphere, radius: 0.12}}]\n"
             "%s, name: it, mass: 2, stretch_stiffness: 2000, bend_stiffness: 0.001}]",
             solver, layout);
    PhyssimItem item;
    PhyssimWorld *world = load(text, "it", &item);
    for (int frame = 0; frame < 6; frame++)
        assert_done(physsim_step(world, &error));
    assert_done(physsim_apply(world, "remove: ball", &error));
    look(world, item, &seen);
    PsVec3 momentum = seen.momentum;
    size_t particles = seen.particle_count;
    assert_true(ps_length(momentum) > 0.05);
    for (int frame = 0; frame < 12; frame++) {
        for (int k = (int)random_between(&seed, 0, 9); k > 0; k--)
            tear_at_random(world, item, &seed, &seen);
        assert_done(physsim_step(world, &error));
    }
    look(world, item, &seen);
    assert_true(seen.particle_count > particles + 5);
    assert_near_vector(seen.momentum, momentum, 1e-4);
    physsim_destroy(world);
}

TEST(random_tears_keep_mass_momentum_and_a_valid_mesh)
{
    const char *const layouts[] = {"cloths: [{u: [0.7, 0, 0], v: [0.2, 0, 0.6], resolution: [7, 6]",
                                   "ropes: [{from: [0, 0, 0], to: [1, 0, 0], segments: 30"};
    for (uint64_t seed = 0; seed < 12; seed++)
        check_random_tears(layouts[seed % 2], seed % 6 < 4 ? "iterative" : "direct", seed);
}

TEST(links_pins_and_stitches_change_through_the_library)
{
    static Snapshot seen;
    PhyssimItem line, hook;
    PhyssimWorld *world =
        load("ropes: [{name: line, from: [0, 0, 0], to: [0, -1, 0], segments: 4}]", "line", &line);
    assert_done(physsim_apply(world, "add: {pins: [{name: hook, of: line, particle: 0}]}", &error));
    assert_done(physsim_add_link(world, line, 1, 3, 0, &error));
    assert_done(physsim_remove_link(world, line, 2, &error));
    for (int frame = 0; frame < 30; frame++)
        assert_done(physsim_step(world, &error));
    look(world, line, &seen);
    assert_int_equal(seen.links[2][0], -1);
    assert_int_equal(seen.links[4][1], 3);
    assert_near(seen.particles[4].position[1], -1, 1e-3);
    double force[3];
    assert_done(physsim_read(world, "hook.force", force, 3, &error));
    assert_near(force[1], 9.81, 0.01);

    assert_int_equal(physsim_tear(world, line, 2, &error), PHYSSIM_BAD_INPUT);
    assert_string_equal(error.message, "rope 'line': its link 2 was removed");
    assert_int_equal(physsim_add_link(world, line, 0, 9, 0, &error), PHYSSIM_BAD_INPUT);
    assert_done(physsim_find(world, "hook", &hook, &error));
    assert_int_equal(physsim_tear(world, hook, 0, &error), PHYSSIM_BAD_INPUT);
    assert_done(physsim_remove(world, line, &error));
    assert_null(physsim_name(world, hook));
    assert_done(physsim_apply(world, "add: {ropes: [{points: [[0, 0, 0], [1, 0, 0]]}]}", &error));
    assert_int_equal(physsim_tear(world, line, 0, &error), PHYSSIM_REMOVED);
    assert_done(physsim_step(world, &error));
    physsim_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_tears_keep_mass_momentum_and_a_valid_mesh),
        cmocka_unit_test(links_pins_and_stitches_change_through_the_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
