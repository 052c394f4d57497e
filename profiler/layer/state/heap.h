/* Where in the managed heap an address lies. */
#pragma once

#include "api/api.h"

/* The first three are the generations' numbers. */
typedef enum cc_heap_part {
    CC_HEAP_OLDEST = 2,
    CC_HEAP_LARGE,
    CC_HEAP_PINNED,
    CC_HEAP_FROZEN,
    CC_HEAP_OUTSIDE,
    CC_HEAP_UNKNOWN,
} cc_heap_part;

/* The part whose memory, used or not, has this address. During a collection the answer is that
 * from before it. */
cc_heap_part cc_heap_part_at(ICorProfilerInfo12 *info, uintptr_t address);
