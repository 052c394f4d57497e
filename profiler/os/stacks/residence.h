/* Which pages of the calling thread's stack it has touched. These use very little stack. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
#define CC_PAGES_AT_ONCE 128
typedef struct cc_residence { /* a PSAPI_WORKING_SET_EX_INFORMATION */
    uintptr_t page, flags;
} cc_residence;
#else
#define CC_PAGES_AT_ONCE 512
typedef struct cc_residence {
    unsigned char flags;
} cc_residence;
#endif

/* For at most CC_PAGES_AT_ONCE pages. */
bool cc_read_residence(uintptr_t start, size_t size, cc_residence *pages);

static inline bool cc_is_resident(cc_residence page)
{
    return page.flags & 1;
}

/* How far the stack has grown, from `known` down to `bottom`. `room` is for as many pages. */
uintptr_t cc_lowest_mapped(uintptr_t known, uintptr_t bottom, cc_residence *room);
