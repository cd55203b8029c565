/* Mass properties, hulls, gears and what lies under water. */
#include "geometry/gear.h"
#include "support/check.h"
#include "support/shapes.h"

static bool contains(const PsGeometry *geometry, PsVec3 point)
{
    PsGeometry dot = {.type = PS_SPHERE};
    PsPlacedShape shape = placed_at(geometry, 0, 0, 0), probe = {&dot, {point, ps_quat_identity()}};
    PsSeparation found;
    return ps_separation(&shape, &probe, 0, &found);
}

typedef struct Sums {
    double volume, wet_volume;
    PsVec3 first, wet_first, moments;
} Sums;

/* Integrates over evenly spread points (an additive recurrence) within the bounds. */
static Sums integrate(const PsGeometry *geometry, PsVec3 up, double level)
{
    const int count = 30000;
    const PsVec3 steps = ps_vec3(0.8191725133961645, 0.6710436067037893, 0.5497004779019703);
    PsBounds bounds = ps_geometry_bounds(geometry, ps_pose_identity());
    PsVec3 size = ps_subtract(bounds.high, bounds.low);
    double share = size.x * size.y * size.z / count;
    Sums sums = {0};
    for (int i = 0; i < count; i++) {
        PsVec3 point = bounds.low;
        for (int k = 0; k < 3; k++)
            point.at[k] += size.at[k] * fmod(0.5 + i * steps.at[k], 1);
        if (!contains(geometry, point))
            continue;
        double wet = ps_dot(up, point) < level ? share : 0;
        PsVec3 square = ps_multiply(point, point);
        sums.volume += share;
        sums.wet_volume += wet;
        sums.first = ps_add_scaled(sums.first, point, share);
        sums.wet_first = ps_add_scaled(sums.wet_first, point, wet);
        sums.moments = ps_add_scaled(
            sums.moments, ps_vec3(square.y + square.z, square.x + square.z, square.x + square.y),
            share);
    }
    return sums;
}

TEST(every_solid_agrees_with_counting_points)
{
    uint64_t seed = 5;
    for (PsGeometryType type = PS_SPHERE; type <= PS_GEAR; type++) {
        PsArena arena = {0};
        PsGeometry geometry = random_geometry(&arena, type, &seed);
        PsPose pose = {ps_vec3(1e6, 3, 0), random_orientation(&seed)};
        PsVec3 up = ps_vec3(0, 1, 0);
        Sums sums = integrate(&geometry, ps_unrotate(pose.orientation, up), 0.05);
        PsVolume found = ps_geometry_volume(&geometry);
        assert_near(found.volume / sums.volume, 1, 0.01);
        assert_near_vector(found.centroid, ps_scale(sums.first, 1 / sums.volume), 0.005);
        for (int k = 0; k < 3; k++) {
            double arm =
                ps_length_squared(found.centroid) - found.centroid.at[k] * found.centroid.at[k];
            assert_near((found.inertia.rows[k].at[k] + found.volume * arm) / sums.moments.at[k], 1,
                        0.015);
        }
        PsSubmerged wet = ps_geometry_submerged(&geometry, pose, up, 3.05);
        assert_near(wet.volume / sums.wet_volume, 1, 0.01);
        assert_near_vector(wet.centroid,
                           ps_to_world(pose, ps_scale(sums.wet_first, 1 / sums.wet_volume)), 0.005);
        ps_arena_free(&arena);
    }
}

TEST(wet_and_dry_parts_make_the_whole)
{
    uint64_t seed = 6;
    for (int i = 0; i < 300; i++) {
        PsArena arena = {0};
        PsGeometry geometry = random_geometry(&arena, i % (PS_GEAR + 1), &seed);
        PsPose pose = {.orientation = i < 30 ? ps_quat_identity() : random_orientation(&seed)};
        PsVec3 up = i % 5 ? ps_vec3(0, 1, 0) : ps_vec3(1, 0, 0);
        double level = random_between(&seed, -0.7, 0.7);
        PsSubmerged wet = ps_geometry_submerged(&geometry, pose, up, level);
        PsSubmerged dry = ps_geometry_submerged(&geometry, pose, ps_negate(up), -level);
        PsVolume whole = ps_geometry_volume(&geometry);
        PsVec3 first = ps_add_scaled(ps_scale(wet.centroid, wet.volume), dry.centroid, dry.volume);
        assert_near((wet.volume + dry.volume) / whole.volume, 1, 1e-9);
        assert_near_vector(ps_scale(first, 1 / whole.volume), ps_to_world(pose, whole.centroid),
                           1e-9);
        ps_arena_free(&arena);
    }
}

TEST(a_cylinder_cut_through_the_middle_of_its_base_leaves_a_hoof)
{
    /* Archimedes: the hoof of radius r and height h has the volume 2 r^2 h / 3. */
    PsGeometry cylinder = {.type = PS_CYLINDER, .radius = 1, .length = 2};
    PsVec3 up = ps_normalize(ps_vec3(1.5, 1, 0));
    assert_near(ps_geometry_submerged(&cylinder, ps_pose_identity(), up, -up.y).volume, 1, 1e-8);
}

TEST(a_turned_box_far_away_with_rounded_coordinates_has_six_faces)
{
    uint64_t seed = 7;
    PsArena arena = {0};
    PsGeometry box = box_geometry(1, 2, 3), hull;
    PsPose pose = {ps_vec3(3, 2, 1), random_orientation(&seed)};
    PsVec3 points[27];
    for (int i = 0; i < 27; i++) {
        int x = i % 3, y = i / 3 % 3, z = i / 9;
        PsVec3 point = ps_to_world(
            pose, ps_multiply(box.size, ps_vec3((x - 1) / 2.0, (y - 1) / 2.0, (z - 1) / 2.0)));
        points[i] = ps_vec3((float)point.x + 1e6, (float)point.y, (float)point.z);
    }
    assert_ok(ps_hull_build(&arena, points, 27, &hull, NULL));
    assert_int_equal(hull.hull->face_count, 6);
    PsVolume found = ps_geometry_volume(&hull), exact = ps_geometry_volume(&box);
    PsMat3 inertia = ps_mat3_rotate_tensor(pose.orientation, &exact.inertia);
    assert_near(found.volume, 6, 1e-5);
    assert_near_vector(found.centroid, ps_vec3(1e6 + 3, 2, 1), 1e-6);
    for (int k = 0; k < 3; k++)
        assert_near_vector(found.inertia.rows[k], inertia.rows[k], 1e-5);
    assert_near(ps_geometry_inner_radius(&hull), 0.5, 1e-6);
    ps_arena_free(&arena);
}

TEST(points_without_volume_are_refused)
{
    PsVec3 points[] = {{{0, 0, 0}}, {{1, 1, 0}}, {{0, 1, 1}}, {{1, 2, 1}}, {{NAN, 0, 0}}};
    PsArena arena = {0};
    PsGeometry hull;
    for (size_t count = 0; count <= PS_COUNT_OF(points); count++)
        assert_int_equal(ps_hull_build(&arena, points, count, &hull, NULL), PS_BAD_INPUT);
    ps_arena_free(&arena);
}

/* The distance between two gears of module 1 when the second lags its ideal angle by `lag` along
 * the pitch circle. */
static double gear_gap(const PsGeometry *first, const PsGeometry *second, double pitches,
                       double lag)
{
    PsPlacedShape a = placed_at(first, 0, 0, 0),
                  b = placed_at(second, first->radius + second->radius, 0, 0);
    PsVec3 axis = ps_vec3(0, 0, 1);
    a.pose.orientation = ps_quat_from_axis_angle(axis, pitches * PS_PI / first->radius);
    b.pose.orientation =
        ps_quat_from_axis_angle(axis, PS_PI + (lag - (pitches + 0.5) * PS_PI) / second->radius);
    PsSeparation found;
    assert_true(ps_separation(&a, &b, 1, &found));
    return found.distance;
}

TEST(gears_of_one_module_turn_freely_and_drive_each_other)
{
    static const uint32_t counts[] = {6, 7, 8, 10, 12, 14, 17, 24, 60, 1000};
    PsArena arena = {0};
    PsGeometry gears[PS_COUNT_OF(counts)];
    for (size_t i = 0; i < PS_COUNT_OF(counts); i++) {
        assert_ok(ps_gear_build(&arena, counts[i], counts[i] / 2.0, 5, &gears[i], NULL));
        for (size_t k = 0; k <= i; k++) {
            double play = counts[k] >= 12 ? 0.08 : 0.25;
            for (int step = 0; step < 24; step++) {
                assert_true(gear_gap(&gears[k], &gears[i], step / 24.0, 0) > 0.01);
                assert_true(gear_gap(&gears[k], &gears[i], step / 24.0, play) < 0);
            }
        }
    }
    ps_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_solid_agrees_with_counting_points),
        cmocka_unit_test(wet_and_dry_parts_make_the_whole),
        cmocka_unit_test(a_cylinder_cut_through_the_middle_of_its_base_leaves_a_hoof),
        cmocka_unit_test(a_turned_box_far_away_with_rounded_coordinates_has_six_faces),
        cmocka_unit_test(points_without_volume_are_refused),
        cmocka_unit_test(gears_of_one_module_turn_freely_and_drive_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
