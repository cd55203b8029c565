/* Which copy of the vector kernels to run. Every *_kernels.c is compiled twice, for baseline
 * x86-64 and for AVX2, and both copies give the same bits. */
#ifndef PS_MATH_SIMD_H
#define PS_MATH_SIMD_H

#include <stdbool.h>

/* Gives the one symbol that a kernel file exports its name in this copy. */
#ifdef __AVX2__
#define PS_KERNEL(name) name##_avx2
#else
#define PS_KERNEL(name) name##_baseline
#endif

/* True when the processor has AVX2 and the environment does not say PHYSSIM_SIMD=baseline. */
bool ps_simd_use_avx2(void);

#endif
