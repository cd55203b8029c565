/* The short cuts between the pieces of two solids, against the long way round. */
#include "collision/narrow/solid/piece_distance.h"
#include "support/check.h"
#include "support/shapes.h"

enum { SIDES = 12, AROUND = 5, VERTICES = SIDES * AROUND, MOMENTS = 40 };

/* Of radius 1, about a point that is `aside` from its origin. */
static PsGeometry ring(PsArena *arena, double wire, double aside)
{
    PsVec3 vertices[VERTICES];
    uint32_t triangles[2 * VERTICES][3];
    for (uint32_t i = 0; i < VERTICES; i++) {
        uint32_t side = i / AROUND, step = i % AROUND;
        double along = 2 * M_PI * side / SIDES, across = 2 * M_PI * step / AROUND;
        double radius = 1 + wire * cos(across);
        vertices[i] = ps_vec3(aside + radius * cos(along), wire * sin(across), radius * sin(along));
        uint32_t next = side * AROUND + (step + 1) % AROUND;
        uint32_t quad[4] = {i, next, (next + AROUND) % VERTICES, (i + AROUND) % VERTICES};
        for (uint32_t half = 0; half < 2; half++)
            for (uint32_t k = 0; k < 3; k++)
                triangles[2 * i + half][k] = quad[k ? k + half : 0];
    }
    PsSolidSource source = {
        {vertices, (const uint32_t(*)[3])triangles, VERTICES, PS_COUNT_OF(triangles)},
        0,
        ps_vec3(1, 1, 1)};
    PsGeometry geometry;
    assert_ok(ps_solid_build(arena, &source, &geometry, &(PsError){0}));
    return geometry;
}

static PsPose random_pose(uint64_t *seed, double spread, PsVec3 center)
{
    PsPose pose = {.position = random_vector(seed, spread)};
    pose.orientation = random_orientation(seed);
    pose.position = ps_subtract(pose.position, ps_rotate(pose.orientation, center));
    return pose;
}

static PsConvex placed_piece(const PsSolid *solid, uint32_t piece, PsPose pose)
{
    PsConvex part = ps_solid_part(solid, piece);
    part.rotation = ps_mat3_from_quat(pose.orientation);
    part.position = pose.position;
    return part;
}

static void check_nearest(const PsConvex *a, const PsConvex *b, double resolution)
{
    PsNearest want, got, own;
    assert_true(ps_convex_nearest(a, b, INFINITY, &want));
    assert_true(ps_pieces_nearest(a, b, want.distance + resolution, NULL, resolution, &got));
    assert_near(got.distance, want.distance, resolution);
    PsVec3 between =
        ps_subtract(ps_convex_support(b, ps_negate(got.normal)), ps_convex_support(a, got.normal));
    assert_near(ps_dot(got.normal, between), want.distance, 2 * resolution);
    PsPose point = {ps_add_scaled(got.position, got.normal, got.distance), ps_quat_identity()};
    PsConvex dot = ps_convex_of(&(PsGeometry){.type = PS_SPHERE}, point);
    assert_true(ps_convex_nearest(b, &dot, resolution, &own));
    assert_false(ps_pieces_nearest(a, b, want.distance - 2 * resolution, NULL, resolution, &got));
}

/* Every third pair is not turned, so that its faces and edges are parallel. */
TEST(pieces_are_as_far_apart_as_any_convex_parts)
{
    uint64_t seed = 1;
    PsArena arena = {0};
    const PsSolid *solid = ring(&arena, 0.2, 0).solid;
    for (uint32_t i = 0; i < 3000; i++) {
        PsPose pose = random_pose(&seed, 2, ps_vec3(0, 0, 0));
        pose.orientation = i % 3 ? pose.orientation : ps_quat_identity();
        PsConvex a = ps_solid_part(solid, i / 7 % solid->piece_count);
        PsConvex b = placed_piece(solid, i / 11 % solid->piece_count, pose);
        check_nearest(&a, &b, solid->resolution);
        PsNearest nearest;
        assert_true(ps_convex_nearest(&a, &b, INFINITY, &nearest));
        double gap = (i % 2 ? 1 : -1) * pow(10, random_between(&seed, -9, -1));
        b.position = ps_add_scaled(b.position, nearest.normal, gap - nearest.distance);
        check_nearest(&a, &b, solid->resolution);
    }
    ps_arena_free(&arena);
}

static double least_distance(const PsPlacedShape *a, const PsPlacedShape *b)
{
    const PsSolid *own = a->geometry->solid, *other = b->geometry->solid;
    PsPose pose = ps_pose_relative(a->pose, b->pose);
    PsNearest nearest;
    double least = INFINITY;
    for (uint32_t i = 0; i < own->piece_count * other->piece_count; i++) {
        PsConvex first = ps_solid_part(own, i % own->piece_count);
        PsConvex second = placed_piece(other, i / own->piece_count, pose);
        least = ps_convex_nearest(&first, &second, least, &nearest) ? nearest.distance : least;
    }
    return least;
}

TEST(the_trees_find_the_nearest_or_deepest_pieces)
{
    uint64_t seed = 2;
    PsArena arena = {0};
    PsGeometry rings[2] = {ring(&arena, 0.2, 0), ring(&arena, 0.1, 300)};
    for (int i = 0; i < 300; i++) {
        PsPlacedShape a = {rings, random_pose(&seed, 1, ps_vec3(0, 0, 0))};
        PsPlacedShape b = {&rings[i % 2], random_pose(&seed, 1, ps_vec3(300 * (i % 2), 0, 0))};
        double want = least_distance(&a, &b);
        PsSeparation got;
        assert_true(ps_separation(&a, &b, want + 1e-5, &got));
        assert_near(got.distance, want, 1e-5);
    }
    ps_arena_free(&arena);
}

static PsSweptShape random_sweep(const PsGeometry *geometry, uint64_t *seed, double turn)
{
    PsSweptShape shape = {.start = {geometry, random_pose(seed, 1.2, ps_vec3(0, 0, 0))}};
    shape.pivot = ps_add(shape.start.pose.position, random_vector(seed, 0.3));
    shape.travel = random_vector(seed, 0.5);
    shape.turn = random_vector(seed, turn);
    return shape;
}

TEST(a_sweep_of_tumbling_solids_passes_no_overlap)
{
    uint64_t seed = 3;
    PsArena arena = {0};
    PsGeometry thin = ring(&arena, 0.03, 0);
    int hits = 0;
    for (int i = 0; i < 400; i++) {
        PsSweptShape a = random_sweep(&thin, &seed, i % 2 ? 0.3 : 1.5);
        PsSweptShape b = random_sweep(&thin, &seed, i % 3 ? 0.3 : 1.5);
        PsSeparation overlap;
        if (ps_separation(&a.start, &b.start, 0.01, &overlap))
            continue;
        PsSweepHit hit = {.fraction = 1};
        hits += ps_sweep(&a, &b, 0, 1e-4, &hit);
        for (int k = 1; k <= MOMENTS; k++) {
            PsPlacedShape first = ps_swept_shape_at(&a, hit.fraction * k / MOMENTS);
            PsPlacedShape second = ps_swept_shape_at(&b, hit.fraction * k / MOMENTS);
            assert_false(ps_separation(&first, &second, -1e-4, &overlap));
        }
    }
    assert_true(hits > 50);
    ps_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_are_as_far_apart_as_any_convex_parts),
        cmocka_unit_test(the_trees_find_the_nearest_or_deepest_pieces),
        cmocka_unit_test(a_sweep_of_tumbling_solids_passes_no_overlap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
