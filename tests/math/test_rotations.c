#include "math/matrix.h"
#include "support/check.h"

TEST(series_and_trigonometry_agree)
{
    uint64_t seed = 1;
    for (int i = 0; i < 200; i++) {
        PsVec3 rotation = random_vector(&seed, 0.3);
        PsQuat exact = ps_quat_from_axis_angle(ps_normalize(rotation), ps_length(rotation));
        for (int k = 0; k < 4; k++)
            assert_near(ps_quat_from_rotation(rotation).at[k], exact.at[k], 1e-15);
        assert_near_vector(ps_quat_to_rotation(exact), rotation, 1e-15);
    }
}

TEST(axes_give_back_their_orientation)
{
    uint64_t seed = 2;
    for (int i = 0; i < 200; i++) {
        PsQuat orientation = random_orientation(&seed);
        PsMat3 m = ps_mat3_from_quat(orientation);
        PsQuat found =
            ps_quat_from_axes(ps_mat3_column(&m, 0), ps_mat3_column(&m, 1), ps_mat3_column(&m, 2));
        assert_near(fabs(ps_quat_dot(found, orientation)), 1, 1e-14);
    }
}

TEST(principal_axes_rebuild_the_tensor)
{
    uint64_t seed = 3;
    for (int i = 0; i < 200; i++) {
        PsMat3 diagonal = ps_mat3_diagonal(ps_absolute(random_vector(&seed, 5)));
        PsMat3 tensor = ps_mat3_rotate_tensor(random_orientation(&seed), &diagonal);
        PsQuat axes;
        PsMat3 found = ps_mat3_diagonal(ps_mat3_principal(&tensor, &axes));
        found = ps_mat3_rotate_tensor(axes, &found);
        for (int k = 0; k < 3; k++)
            assert_near_vector(found.rows[k], tensor.rows[k], 1e-12);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(series_and_trigonometry_agree),
        cmocka_unit_test(axes_give_back_their_orientation),
        cmocka_unit_test(principal_axes_rebuild_the_tensor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
