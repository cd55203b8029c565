/* cmocka, with tolerance checks that fail on NaN. */
#ifndef TESTS_SUPPORT_CHECK_H
#define TESTS_SUPPORT_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "math/quaternion.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_ok(call) assert_int_equal((call), 0)
#define assert_near(got, want, tolerance) check_near(got, want, tolerance, #got, __FILE__, __LINE__)
#define assert_near_vector(got, want, tolerance)                                                   \
    check_near_vector(got, want, tolerance, #got, __FILE__, __LINE__)

void check_near(double got, double want, double tolerance, const char *what, const char *file,
                int line);
void check_near_vector(PsVec3 got, PsVec3 want, double tolerance, const char *what,
                       const char *file, int line);

/* Seeded samples for property tests. */
double random_between(uint64_t *seed, double low, double high);
PsVec3 random_vector(uint64_t *seed, double largest_component);
PsQuat random_orientation(uint64_t *seed);

#endif
