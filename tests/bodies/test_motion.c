#include "bodies/kicks.h"
#include "support/check.h"

static PsBody spinning_body(PsMat3 inertia, PsQuat orientation, PsVec3 spin, unsigned lock)
{
    PsBodyDef def = ps_default_body_def();
    def.mass = 1;
    def.inertia = inertia;
    def.pose.orientation = orientation;
    def.angular_velocity = spin;
    def.lock = lock;
    PsBodies bodies = {0};
    uint32_t index;
    assert_ok(ps_bodies_add(&bodies, &def, &index));
    PsBody body = bodies.states.items[index];
    ps_bodies_free(&bodies);
    return body;
}

static PsVec3 momentum(const PsBody *body, const PsMat3 *inertia)
{
    PsMat3 in_world = ps_mat3_rotate_tensor(body->pose.orientation, inertia);
    return ps_mat3_apply(&in_world, body->velocity.angular);
}

TEST(tumbling_keeps_momentum_and_energy)
{
    uint64_t seed = 5;
    for (int trial = 0; trial < 20; trial++) {
        PsMat3 principal =
            ps_mat3_diagonal(ps_add(ps_absolute(random_vector(&seed, 1)), ps_vec3(1, 1, 1)));
        PsMat3 inertia = ps_mat3_rotate_tensor(random_orientation(&seed), &principal);
        PsBody body = spinning_body(inertia, random_orientation(&seed), random_vector(&seed, 4), 0);
        PsVec3 first_momentum = momentum(&body, &inertia);
        double energy = ps_body_kinetic_energy(&body);
        for (int step = 0; step < 2000; step++)
            ps_body_drift(&body, 1.0 / 240);
        assert_near_vector(momentum(&body, &inertia), first_momentum, 1e-9);
        assert_near(ps_body_kinetic_energy(&body), energy, 1e-5 * energy);
    }
}

/* The axis of a symmetric top circles the momentum at |L| / I, I being the repeated moment. */
TEST(thin_rod_precesses_exactly_in_one_long_step)
{
    PsMat3 inertia = ps_mat3_diagonal(ps_vec3(2, 0.001, 2));
    PsBody body = spinning_body(inertia, ps_quat_identity(), ps_vec3(3, 500, 0), 0);
    ps_body_drift(&body, 0.7);
    PsQuat precession = ps_quat_from_rotation(ps_scale(ps_vec3(6, 0.5, 0), 0.7 / 2));
    assert_near_vector(ps_rotate(body.pose.orientation, ps_vec3(0, 1, 0)),
                       ps_rotate(precession, ps_vec3(0, 1, 0)), 1e-10);
}

TEST(tumbling_many_turns_in_a_step_keeps_its_energy)
{
    PsBody body = spinning_body(ps_mat3_diagonal(ps_vec3(1, 2, 2.8)), ps_quat_identity(),
                                ps_vec3(900, 1200, 300), 0);
    double energy = ps_body_kinetic_energy(&body);
    for (int step = 0; step < 500; step++)
        ps_body_drift(&body, 1.0 / 240);
    assert_near(ps_body_kinetic_energy(&body), energy, 2e-3 * energy);
}

TEST(one_free_axis_turns_steadily)
{
    uint64_t seed = 6;
    PsBody body = spinning_body(ps_mat3_diagonal(ps_vec3(1, 2, 3)), random_orientation(&seed),
                                ps_vec3(9, 9, 2), 8 | 16);
    for (int step = 0; step < 100; step++)
        ps_body_drift(&body, 0.01);
    assert_near_vector(body.velocity.angular, ps_vec3(0, 0, 2), 1e-12);
}

TEST(damped_fall_reaches_its_terminal_speed)
{
    const double step = 1.0 / 240, damping = 4;
    PsBody body =
        spinning_body(ps_mat3_diagonal(ps_vec3(1, 1, 1)), ps_quat_identity(), ps_vec3(0, 0, 0), 0);
    body.linear_decay = ps_exp(-damping * step / 2);
    for (int i = 0; i < 2400; i++) {
        ps_body_first_kick(&body, ps_vec3(0, -10, 0), step);
        ps_body_second_kick(&body, ps_vec3(0, -10, 0), step);
    }
    assert_near(body.velocity.linear.y, -10 / damping, 1e-4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tumbling_keeps_momentum_and_energy),
        cmocka_unit_test(thin_rod_precesses_exactly_in_one_long_step),
        cmocka_unit_test(tumbling_many_turns_in_a_step_keeps_its_energy),
        cmocka_unit_test(one_free_axis_turns_steadily),
        cmocka_unit_test(damped_fall_reaches_its_terminal_speed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
