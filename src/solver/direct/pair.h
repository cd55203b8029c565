/* Two doubles at a time, which every x86-64 processor can do. The text fixes the order of each
 * sum, so all give the same bits. */
#ifndef PS_SOLVER_DIRECT_PAIR_H
#define PS_SOLVER_DIRECT_PAIR_H

#include <stddef.h>

/* For loops that are written once and compiled for each of a few constant sizes. */
#define PS_SPECIALIZED static inline __attribute__((always_inline))
#ifdef __clang__ /* which would also unroll the loops of unknown length, and take minutes over it  \
                  */
#define PS_UNROLLED
#else
#define PS_UNROLLED _Pragma("GCC unroll 6")
#endif

typedef double PsPair __attribute__((vector_size(16), aligned(8), may_alias));

PS_SPECIALIZED PsPair ps_pair_at(const double *place)
{
    return *(const PsPair *)place;
}

PS_SPECIALIZED double ps_dot_product(size_t count, const double *a, const double *b)
{
    if (count < 2)
        return count ? a[0] * b[0] : 0;
    PsPair sums = ps_pair_at(a) * ps_pair_at(b);
    size_t k = 2;
    for (; k + 4 <= count; k += 4)
        sums +=
            ps_pair_at(&a[k]) * ps_pair_at(&b[k]) + ps_pair_at(&a[k + 2]) * ps_pair_at(&b[k + 2]);
    if (k + 2 <= count)
        sums += ps_pair_at(&a[k]) * ps_pair_at(&b[k]);
    double sum = sums[0] + sums[1];
    return count % 2 ? sum + a[count - 1] * b[count - 1] : sum;
}

/* result = first - factor * second. The result may be `first` itself. */
PS_SPECIALIZED void ps_subtract_scaled(size_t count, const double *first, double factor,
                                       const double *second, double *result)
{
    size_t k = 0;
    PS_UNROLLED
    for (; k + 2 <= count; k += 2)
        *(PsPair *)&result[k] = ps_pair_at(&first[k]) - factor * ps_pair_at(&second[k]);
    if (count % 2)
        result[count - 1] = first[count - 1] - factor * second[count - 1];
}

/* A velocity or a Jacobian. */
typedef struct PsSix {
    PsPair first, second, third;
} PsSix;

PS_SPECIALIZED PsSix ps_six_at(const void *place)
{
    const PsPair *pairs = place;
    return (PsSix){pairs[0], pairs[1], pairs[2]};
}

PS_SPECIALIZED void ps_six_store(void *place, PsSix six)
{
    PsPair *pairs = place;
    pairs[0] = six.first;
    pairs[1] = six.second;
    pairs[2] = six.third;
}

/* The two halves of a dot product. */
PS_SPECIALIZED PsPair ps_six_products(PsSix a, PsSix b)
{
    return a.first * b.first + a.second * b.second + a.third * b.third;
}

PS_SPECIALIZED double ps_six_dot(PsSix a, PsSix b)
{
    PsPair halves = ps_six_products(a, b);
    return halves[0] + halves[1];
}

PS_SPECIALIZED PsSix ps_six_add_scaled(PsSix a, PsSix b, double factor)
{
    return (PsSix){a.first + b.first * factor, a.second + b.second * factor,
                   a.third + b.third * factor};
}

#endif
