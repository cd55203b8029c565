/* Wall-clock time, for progress and timings. Nothing simulated may depend on it. */
#ifndef PS_BASE_CLOCK_H
#define PS_BASE_CLOCK_H

#include <time.h>

/* From some fixed moment; it never goes back. */
static inline double ps_clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#endif
