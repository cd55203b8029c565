#include <string.h>

#include "expr/run.h"
#include "support/check.h"

static const double table[] = {5, 6, 7, 8, 9};

static PsStatus evaluate(const char *text, uint64_t seed, double *number, PsExprError *error)
{
    PsSymbol symbols[] = {{"length", ps_value_number(9), 0},
                          {"up", ps_value_vec3(ps_vec3(0, 2, 0)), 0},
                          {"mode", ps_value_word("fast"), 0},
                          {"masses", ps_value_vector(table, 5), 0},
                          {"length", ps_value_number(3), 0}};
    PsExprScope scope = {symbols, PS_COUNT_OF(symbols), .seed = seed};
    PsArena arena = {0};
    const PsExpr *expr = NULL;
    PsStatus status = ps_expr_parse(&arena, text, strlen(text), &expr, error);
    if (status == PS_OK)
        status = ps_expr_numbers(expr, &scope, number, 1, error);
    ps_arena_free(&arena);
    return status;
}

static double value_of(const char *text, uint64_t seed)
{
    double number = NAN;
    PsExprError error;
    if (evaluate(text, seed, &number, &error) != PS_OK)
        fail_msg("%s: %s", text, error.message);
    return number;
}

TEST(expressions_have_their_values)
{
    static const struct {
        const char *text;
        double value;
    } cases[] = {
        {"1 + 2 * 3 - 8 / 4 / 2", 6},
        {"-2^2", -4},
        {"2^3^2", 512},
        {"2^-1", 0.5},
        {"-1 % 3", 2},
        {"1_000.5e-1 + .5", 100.55},
        {"1e3-1", 999},
        {"180deg", PS_PI},
        {"(100 + 80) deg", PS_PI},
        {"pi / 1 deg", 180},
        {"not 1 > 2 and 2 >= 2 or 0", 1},
        {"1 / inf + 1 / .inf", 0},
        {"if(length > 2, 1, masses[99])", 1},
        {"min(3, 1, 2) + max(1, 5) + clamp(7, 0, 2)", 8},
        {"floor(-1.5) + ceil(1.2) + sign(-3) + abs(-4)", 3},
        {"atan2(1, 1) - atan(1) + log(exp(2)) + sqrt(16)", 6},
        {"length * length(up)", 6},
        {"(2 * up - [1, 0, 0] / 2).x + up[1] + up.y", 3.5},
        {"cross([1, 0, 0], up).z + dot(up, up)", 6},
        {"rotate([0, 0, 1, 1], [1, 0, 0]).y", 1},
        {"angle_between(up, [1, 0, 0])", PS_PI / 2},
        {"masses[4] + masses[-2] + [1, 2, 3, 4, -5][4]", 12},
        {"(mode == 'fast') + (mode != \"fast\")", 1},
    };
    for (size_t i = 0; i < PS_COUNT_OF(cases); i++)
        assert_near(value_of(cases[i].text, 0), cases[i].value, 1e-13);
}

TEST(faults_have_a_column_and_a_cause)
{
    static const struct {
        const char *text;
        size_t offset;
        const char *words;
    } cases[] = {
        {"2 * lenght", 4, "did you mean 'length'"},
        {"sqr(2)", 0, "did you mean 'sqrt'"},
        {"0,5", 1, "decimal comma"},
        {"2 ** 3", 3, "^"},
        {"5 kg", 2, "SI units"},
        {"(1 + 2", 6, "')'"},
        {"", 0, "ends"},
        {"1e999", 0, "out of range"},
        {"1 < 2 < 3", 6, "chain"},
        {"sin(1, 2)", 0, "takes 1 argument"},
        {"sqrt(-1)", 0, "not a number"},
        {"up + 1", 3, "vector"},
        {"up * up", 3, "dot()"},
        {"up", 0, "one number"},
        {"up.w", 3, ".w"},
        {"masses[5]", 6, "out of range"},
        {"mode + 1", 0, "'fast'"},
        {"1 + t", 4, "while the scene runs"},
        {"touching(a, b)", 0, "while the scene runs"},
    };
    for (size_t i = 0; i < PS_COUNT_OF(cases); i++) {
        double number;
        PsExprError error;
        assert_int_equal(evaluate(cases[i].text, 0, &number, &error), PS_BAD_INPUT);
        if (!strstr(error.message, cases[i].words) || error.offset != cases[i].offset)
            fail_msg("%s: at %zu: %s", cases[i].text, error.offset, error.message);
    }
}

TEST(depth_is_limited_in_every_form)
{
    static const char *const pieces[] = {"(", "-", "not ", "2^", "1+", "[", "abs(", "up["};
    for (size_t i = 0; i < PS_COUNT_OF(pieces); i++) {
        PsText text = {0};
        for (int k = 0; k < 50000; k++)
            ps_text_append(&text, pieces[i]);
        double number;
        PsExprError error;
        assert_int_equal(evaluate(text.items, 0, &number, &error), PS_BAD_INPUT);
        assert_non_null(strstr(error.message, "nesting limit"));
        ps_text_free(&text);
    }
}

static double sample(const char *function, double argument, uint64_t seed)
{
    PsText text = {0};
    ps_text_format(&text, "%s%.17g)", function, argument);
    double value = value_of(text.items, seed);
    ps_text_free(&text);
    return value;
}

TEST(random_is_uniform_and_follows_the_seed)
{
    int bins[10] = {0};
    for (int k = 0; k < 5000; k++) {
        double value = sample("random(", k, 0);
        assert_true(value >= 0 && value < 1);
        bins[(int)(value * 10)]++;
    }
    for (int i = 0; i < 10; i++)
        assert_near(bins[i], 500, 85); /* four standard deviations */
    assert_true(value_of("random(0)", 7) == value_of("random(-0)", 7));
    assert_true(value_of("random(0)", 7) != value_of("random(0)", 8));
}

TEST(noise_is_bounded_and_smooth)
{
    double low = 1, high = -1, step = 1.0 / 64;
    for (int k = -1000; k < 1000; k++) {
        double here = sample("noise(0.3, ", k * step, 0);
        double around =
            sample("noise(0.3, ", (k - 1) * step, 0) + sample("noise(0.3, ", (k + 1) * step, 0);
        assert_near((around - 2 * here) / (step * step), 0, 12);
        low = ps_min(low, here);
        high = ps_max(high, here);
    }
    assert_true(low >= -1 && low < -0.4 && high <= 1 && high > 0.4);
}

TEST(inserts_print_whole_numbers_plainly)
{
    const char *text = "a$(1e5)_$(max(1, 2) / 4)$(')')$x";
    PsText result = {0};
    PsExprError error;
    assert_ok(ps_expr_interpolate(text, strlen(text), NULL, &result, &error));
    assert_string_equal(result.items, "a100000_0.5)$x");
    assert_int_equal(ps_expr_interpolate("ab$(1", 5, NULL, &result, &error), PS_BAD_INPUT);
    assert_int_equal(error.offset, 2);
    ps_text_free(&result);
}

TEST(constants_fold_and_the_rest_runs)
{
    PsPrograms programs = {0};
    PsSymbol symbols[] = {{"fixed", ps_value_number(2), 0}, {"gain", ps_value_number(1), 0}};
    assert_ok(ps_programs_add_parameter(&programs, &symbols[1]));
    const char *texts[] = {"if(fixed, [fixed, 3, 4], ball.position)", "gain * [t, dt, fixed]"};
    PsLive lives[2][3];
    PsExprError error;
    for (int i = 0; i < 2; i++) {
        PsArena arena = {0};
        const PsExpr *expr = NULL;
        assert_ok(ps_expr_parse(&arena, texts[i], strlen(texts[i]), &expr, &error));
        assert_ok(ps_programs_compile(&programs, expr, &(PsExprScope){symbols, .symbol_count = 2},
                                      &(PsCompileOptions){0}, lives[i], 3, &error));
        ps_arena_free(&arena);
    }
    assert_int_equal(lives[0][2].program + programs.references.count, 0);
    assert_near(lives[0][2].value, 4, 0);
    PsValue gain = ps_value_number(10);
    PsRun run = {.time = 5, .step = 0.5, .parameters = &gain};
    double got[PS_SHORT_VECTOR];
    assert_ok(ps_program_run(&programs.programs.items[lives[1][0].program - 1], &run, got, &error));
    assert_near_vector(ps_vec3(got[0], got[1], got[2]), ps_vec3(50, 5, 20), 0);
    ps_programs_free(&programs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_have_their_values),
        cmocka_unit_test(faults_have_a_column_and_a_cause),
        cmocka_unit_test(depth_is_limited_in_every_form),
        cmocka_unit_test(random_is_uniform_and_follows_the_seed),
        cmocka_unit_test(noise_is_bounded_and_smooth),
        cmocka_unit_test(inserts_print_whole_numbers_plainly),
        cmocka_unit_test(constants_fold_and_the_rest_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
