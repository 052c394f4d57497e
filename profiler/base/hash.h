/* Hashes that are the same in every run. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define CC_HASH_START UINT64_C(0xcbf29ce484222325)

/* FNV-1a. */
static inline uint64_t cc_hash(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static inline uint64_t cc_hash_text(uint64_t hash, const char *text)
{
    return cc_hash(hash, text, strlen(text));
}

/* Folds a number into a key. The result is never 0, so it can be the key of a cc_map. */
static inline uint64_t cc_mix(uint64_t key, uint64_t value)
{
    key = (key ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return (key ^ key >> 32) | 1;
}
