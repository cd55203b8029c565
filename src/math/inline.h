/* For functions that must be compiled into each caller: those on lanes, and loops that are written
 * once for a few constant sizes. */
#ifndef PS_MATH_INLINE_H
#define PS_MATH_INLINE_H

#define PS_INLINE static inline __attribute__((always_inline))

#endif
