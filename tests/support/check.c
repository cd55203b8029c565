#include "support/check.h"

#include "base/hash.h"

void check_near(double got, double want, double tolerance, const char *what, const char *file,
                int line)
{
    if (fabs(got - want) <= tolerance)
        return;
    print_error("%s is %.17g, want %.17g within %g\n", what, got, want, tolerance);
    _fail(file, line);
}

void check_near_vector(PsVec3 got, PsVec3 want, double tolerance, const char *what,
                       const char *file, int line)
{
    if (ps_distance(got, want) <= tolerance)
        return;
    print_error("%s is [%.12g, %.12g, %.12g], want [%.12g, %.12g, %.12g] within %g\n", what, got.x,
                got.y, got.z, want.x, want.y, want.z, tolerance);
    _fail(file, line);
}

double random_between(uint64_t *seed, double low, double high)
{
    return low + (high - low) * ps_random_next(seed);
}

PsVec3 random_vector(uint64_t *seed, double largest_component)
{
    PsVec3 vector;
    for (int k = 0; k < 3; k++)
        vector.at[k] = random_between(seed, -largest_component, largest_component);
    return vector;
}

PsQuat random_orientation(uint64_t *seed)
{
    return ps_quat_from_rotation(random_vector(seed, PS_PI));
}
