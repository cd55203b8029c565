#include "bodies/body.h"
#include "support/check.h"

static uint32_t add_ball(PsBodies *bodies, const char *name, double x)
{
    PsShapeDef shape = ps_default_shape_def();
    shape.geometry = (PsGeometry){.type = PS_SPHERE, .radius = 0.5};
    PsBodyDef def = ps_default_body_def();
    def.name = name;
    def.mass = 2;
    def.pose.position.x = def.velocity.y = x;
    def.shapes = &shape;
    def.shape_count = 1;
    uint32_t index;
    assert_ok(ps_bodies_add(bodies, &def, &index));
    return index;
}

TEST(a_definition_comes_back_whole)
{
    PsBodies bodies = {0};
    add_ball(&bodies, "first", 1);
    PsBodyDef def = ps_bodies_def(&bodies, add_ball(&bodies, "second", 3));
    assert_string_equal(def.name, "second");
    assert_true(def.pose.position.x == 3 && def.velocity.y == 3 && def.mass == 2);
    assert_true(def.shapes[0].geometry.radius == 0.5);
    ps_bodies_free(&bodies);
}

TEST(bodies_that_are_alike_share_a_definition_until_one_changes)
{
    PsBodies bodies = {0};
    add_ball(&bodies, "first", 1);
    PsBodyDef def = ps_bodies_def(&bodies, 0);
    uint32_t second, third;
    assert_ok(ps_bodies_add(&bodies, &def, &second));
    assert_ok(ps_bodies_add(&bodies, &def, &third));
    const PsBodyRecord *records = bodies.records.items;
    assert_ptr_equal(records[second].def, records[third].def);

    def.gravity_scale = 0;
    assert_ok(ps_bodies_change(&bodies, second, &def));
    assert_true(records[second].def->gravity_scale == 0 && records[third].def->gravity_scale == 1);
    assert_ptr_equal(records[second].def->shapes, records[third].def->shapes);

    ps_bodies_remove(&bodies, 0);
    ps_bodies_remove(&bodies, second);
    assert_true(records[third].def->shapes[0].geometry.radius == 0.5);
    ps_bodies_free(&bodies);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_definition_comes_back_whole),
        cmocka_unit_test(bodies_that_are_alike_share_a_definition_until_one_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
