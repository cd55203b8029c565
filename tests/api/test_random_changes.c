/* Adds and removes bodies, joints and forces at random between steps, and compares the world with
 * a plain record of what should be in it. */
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "physsim.h"
#include "support/check.h"

enum { BODY, JOINT, FORCE, KINDS, NAMES = 12, ROUNDS = 250 };

typedef struct Entry {
    bool present;
    PhyssimItem handle; /* the latest under this name */
    int bodies[2];      /* that it goes with, or -1 */
} Entry;

typedef struct Trial {
    PhyssimWorld *world;
    uint64_t seed;
    Entry entries[KINDS][NAMES];
    PsText action;
} Trial;

static int pick(Trial *trial, int count)
{
    return (int)(ps_random_next(&trial->seed) * count);
}

static void describe_body(Trial *trial, int number)
{
    static const char *const shapes[] = {"sphere, radius: 0.3", "box, size: [0.5, 0.4, 0.6]",
                                         "capsule, radius: 0.2, length: 0.4"};
    int x = pick(trial, 4), z = pick(trial, 4), shape = pick(trial, 3);
    ps_text_format(&trial->action,
                   "bodies: [{name: b%d, position: [%d.%d, 1.%d, %d], mass: 5, solver_type: %s,"
                   " shape: {type: %s}}]",
                   number, x, number, number, z, pick(trial, 2) ? "direct" : "iterative",
                   shapes[shape]);
}

static void describe_joint(Trial *trial, int number, const Entry *entry)
{
    static const char *const types[] = {"ball", "hinge, axis: [0, 0, 1]", "fixed",
                                        "distance, limits: [0, 20 + sin(t)]"};
    const char *type = types[pick(trial, 4)];
    ps_text_format(
        &trial->action, "joints: [{name: j%d, bodies: [b%d, b%d], solver_type: %s, type: %s}]",
        number, entry->bodies[0], entry->bodies[1], pick(trial, 2) ? "direct" : "iterative", type);
}

static void describe_force(Trial *trial, int number, Entry *entry)
{
    static const char *const types[] = {
        "drag, linear: 1",
        "buoyancy, level: 0.5, density: 50",
        "force, force: -self.velocity, substep: 1/500, state: {clock: {rate: 1}}",
        "raycast_wheel, suspension: {stiffness: 300, damping: 20}, substep: 1/1000",
    };
    int type = pick(trial, 4);
    ps_text_format(&trial->action, "forces: [{name: f%d, type: %s", number, types[type]);
    entry->bodies[1] = -1;
    if (type == 3 || pick(trial, 2))
        ps_text_format(&trial->action, ", body: b%d", entry->bodies[0]);
    else
        entry->bodies[0] = -1;
    ps_text_append(&trial->action, "}]");
}

static PhyssimStatus find(const Trial *trial, int kind, int number, PhyssimItem *item)
{
    PsText name = {0};
    ps_text_format(&name, "%c%d", "bjf"[kind], number);
    PhyssimStatus status = physsim_find(trial->world, name.items, item, NULL);
    ps_text_free(&name);
    return status;
}

static void add(Trial *trial, int kind, int number)
{
    Entry entry = {.present = true, .bodies = {-1, -1}};
    for (int i = 0; kind != BODY && i < 2; i++) {
        entry.bodies[i] = pick(trial, NAMES);
        if (!trial->entries[BODY][entry.bodies[i]].present || entry.bodies[0] == entry.bodies[1])
            return;
    }
    ps_text_clear(&trial->action);
    ps_text_append(&trial->action, "add:\n  ");
    if (kind == BODY)
        describe_body(trial, number);
    else if (kind == JOINT)
        describe_joint(trial, number, &entry);
    else
        describe_force(trial, number, &entry);
    PhyssimError error;
    if (physsim_apply(trial->world, trial->action.items, &error) != PHYSSIM_OK)
        fail_msg("%s", error.message);
    assert_ok(find(trial, kind, number, &entry.handle));
    assert_null(physsim_name(trial->world, trial->entries[kind][number].handle));
    trial->entries[kind][number] = entry;
}

static void take_out(Trial *trial, int kind, int number)
{
    assert_ok(physsim_remove(trial->world, trial->entries[kind][number].handle, NULL));
    trial->entries[kind][number].present = false;
    for (int other = JOINT; kind == BODY && other < KINDS; other++)
        for (Entry *entry = trial->entries[other]; entry < trial->entries[other] + NAMES; entry++)
            entry->present &= entry->bodies[0] != number && entry->bodies[1] != number;
}

static void check_names(const Trial *trial)
{
    for (int kind = 0; kind < KINDS; kind++) {
        for (int number = 0; number < NAMES; number++) {
            const Entry *entry = &trial->entries[kind][number];
            PhyssimItem item;
            assert_int_equal(find(trial, kind, number, &item) == PHYSSIM_OK, entry->present);
            assert_int_equal(physsim_name(trial->world, entry->handle) != NULL, entry->present);
        }
    }
}

/* Gives the sum of every frame's energy. */
static double run_trial(uint64_t seed, int threads)
{
    Trial trial = {.seed = seed};
    const char *scene = seed % 2 ? "{world: {sleep: {speed: 1, angular_speed: 3, time: 0.05}},"
                                   " bodies: [{type: static, shape: {type: plane}}]}"
                                 : "bodies: [{type: static, shape: {type: plane}}]";
    assert_ok(physsim_load_text(scene, &(PhyssimOptions){.threads = threads}, &trial.world, NULL));
    double total = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (int changes = pick(&trial, 4); changes > 0; changes--) {
            int kind = pick(&trial, KINDS), number = pick(&trial, NAMES);
            if (!trial.entries[kind][number].present)
                add(&trial, kind, number);
            else if (pick(&trial, 3) == 0)
                take_out(&trial, kind, number);
        }
        PhyssimError error;
        if (physsim_step(trial.world, &error) != PHYSSIM_OK)
            fail_msg("seed %d, round %d: %s", (int)seed, round, error.message);
        check_names(&trial);
        double energy;
        assert_ok(physsim_read(trial.world, "energy.total", &energy, 1, NULL));
        assert_near(energy, 0, 1e4); /* twelve bodies of 5 kg start with under 1200 J */
        total += energy;
    }
    physsim_destroy(trial.world);
    ps_text_free(&trial.action);
    return total;
}

TEST(random_changes_keep_names_handles_and_energy_sound)
{
    for (uint64_t seed = 1; seed <= 6; seed++)
        run_trial(seed, 1);
}

TEST(random_changes_repeat_on_any_threads)
{
    assert_near(run_trial(7, 1), run_trial(7, 2), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_changes_keep_names_handles_and_energy_sound),
        cmocka_unit_test(random_changes_repeat_on_any_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
