/* Hashes that are the same on every machine. None resists an adversary. */
#ifndef PS_BASE_HASH_H
#define PS_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

#define PS_HASH_START UINT64_C(0xcbf29ce484222325)

/* FNV-1a: continues `hash` over more bytes. */
static inline uint64_t ps_hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/* SplitMix64's finaliser: every input bit reaches every output bit. */
static inline uint64_t ps_hash_mix(uint64_t value)
{
    value = (value ^ (value >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ (value >> 27)) * UINT64_C(0x94d049bb133111eb);
    return value ^ (value >> 31);
}

/* The next number of the seeded stream in `state`, uniform in [0, 1). */
static inline double ps_random_next(uint64_t *state)
{
    *state += UINT64_C(0x9e3779b97f4a7c15);
    return (double)(ps_hash_mix(*state) >> 11) * 0x1p-53;
}

#endif
