#include <stdio.h>

#include "base/arena.h"
#include "base/names.h"
#include "base/pool.h"
#include "base/text.h"
#include "support/check.h"

enum { COUNT = 3000 };

TEST(names_survive_their_neighbours_removal)
{
    PsArena arena = {0};
    PsNameTable table = {0};
    char *names[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        names[i] = ps_arena_allocate(&arena, 16, 1);
        snprintf(names[i], 16, "item%u", i);
        assert_ok(ps_names_put(&table, names[i], i));
    }
    for (uint32_t i = 0; i < COUNT; i += 3)
        ps_names_remove(&table, names[i]);
    for (uint32_t i = 0; i < COUNT; i++)
        assert_int_equal(ps_names_find(&table, names[i]), i % 3 ? i : PS_NONE);
    ps_names_free(&table);
    ps_arena_free(&arena);
}

TEST(only_the_star_is_special_in_a_pattern)
{
    assert_true(ps_name_matches("link*", "link"));
    assert_true(ps_name_matches("*a*b", "xaxbab"));
    assert_true(ps_name_matches("[a]?", "[a]?"));
    assert_false(ps_name_matches("*a*b", "xaxba"));
    assert_false(ps_name_matches("a?", "ab"));
}

TEST(text_is_exact_and_escaped)
{
    PsText text = {0};
    ps_text_number(&text, 0.1 + 0.2, 0);
    ps_text_json_string(&text, "a\"\\\n");
    ps_text_number(&text, -0.0, 0);
    ps_text_format(&text, " %s ", "and");
    ps_text_number(&text, 1234.5678, 6);
    assert_string_equal(ps_text_string(&text),
                        "0.30000000000000004\"a\\\"\\\\\\u000a\"0 and 1234.57");
    ps_text_free(&text);
}

static void count_visits(void *context, size_t begin, size_t end, int worker)
{
    (void)worker;
    for (size_t i = begin; i < end; i++)
        ((int *)context)[i]++;
}

TEST(pool_visits_each_item_once)
{
    int visits[COUNT] = {0};
    PsPool *pool;
    assert_ok(ps_pool_create(3, &pool));
    for (size_t count = 1; count <= COUNT; count++)
        ps_pool_for(pool, count, 7, count_visits, visits);
    ps_pool_destroy(pool);
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(visits[i], COUNT - i);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_survive_their_neighbours_removal),
        cmocka_unit_test(only_the_star_is_special_in_a_pattern),
        cmocka_unit_test(text_is_exact_and_escaped),
        cmocka_unit_test(pool_visits_each_item_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
