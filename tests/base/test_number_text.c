#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/hash.h"
#include "base/number_text.h"
#include "support/check.h"

enum { SAMPLES = 60000 };

/* Any bits, short decimals, and the sizes that trajectories hold. */
static double sample(uint64_t *seed, int kind)
{
    double value;
    uint64_t bits = ps_hash_mix(++*seed);
    if (kind == 0) {
        memcpy(&value, &bits, sizeof value);
        return isfinite(value) ? value : 1;
    }
    if (kind == 1)
        return (double)(bits % 100000 + 1) / pow(10, (double)(bits >> 60));
    return random_between(seed, -1, 1) * pow(10, floor(random_between(seed, -20, 8)));
}

static int significant_digits(const char *text)
{
    int count = 0, last_nonzero = 0;
    for (text += strspn(text, "-0."); *text && *text != 'e'; text++) {
        count += *text != '.';
        last_nonzero = *text > '0' ? count : last_nonzero;
    }
    return last_nonzero;
}

TEST(known_numbers_have_their_usual_text)
{
    const struct {
        double value;
        const char *text;
    } cases[] = {{0.1 + 0.2, "0.30000000000000004"},
                 {-0.0, "0"},
                 {1, "1"},
                 {-9.81, "-9.81"},
                 {0.001, "0.001"},
                 {0.0001, "1e-04"},
                 {0.00012, "0.00012"},
                 {10000, "10000"},
                 {123456.5, "123456.5"},
                 {5e-324, "5e-324"}};
    for (size_t i = 0; i < PS_COUNT_OF(cases); i++) {
        char text[PS_NUMBER_TEXT_SIZE];
        assert_int_equal(ps_number_format(text, cases[i].value, 0), strlen(cases[i].text));
        assert_string_equal(text, cases[i].text);
    }
}

TEST(text_reads_back_exactly_and_no_shorter_text_does)
{
    uint64_t seed = 1;
    for (int i = 0; i < SAMPLES; i++) {
        char text[PS_NUMBER_TEXT_SIZE], shorter[400];
        double value = sample(&seed, i % 3);
        ps_number_format(text, value, 0);
        assert_true(strtod(text, NULL) == value);
        int digits = significant_digits(text);
        if (digits < 2 || fabs(value) > 1e15)
            continue;
        snprintf(shorter, sizeof shorter, "%.*g", digits - 1, value);
        assert_true(strtod(shorter, NULL) != value);
    }
}

TEST(rounding_agrees_with_printf)
{
    uint64_t seed = 2;
    for (int i = 0; i < SAMPLES; i++) {
        char text[PS_NUMBER_TEXT_SIZE], wanted[400];
        double value = sample(&seed, i % 3);
        int digits = 1 + i % 16;
        ps_number_format(text, value, digits);
        snprintf(wanted, sizeof wanted, "%.*g", digits, value);
        assert_string_equal(text, wanted);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_numbers_have_their_usual_text),
        cmocka_unit_test(text_reads_back_exactly_and_no_shorter_text_does),
        cmocka_unit_test(rounding_agrees_with_printf),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
