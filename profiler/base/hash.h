/* FNV-1a, for keys that must be the same in every run. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define CC_HASH_START UINT64_C(0xcbf29ce484222325)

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
