/* Decides which blocks get guard pages. Those cost system calls and memory, so a subject that
 * allocates a great deal gets them where a bug is likeliest to show for the first time. */
#pragma once

#include "layer/watch/mem/pages.h"
#include "os/stacks/stacks.h"

typedef enum cc_placement {
    CC_PACKED,         /* among other blocks, with a few marked bytes on each side */
    CC_BEFORE_A_GUARD, /* so that an overrun faults */
    CC_AFTER_A_GUARD,  /* so that an underrun does */
} cc_placement;

void cc_ration_start(void);

/* Unless the answer is CC_PACKED, the block counts as open. */
cc_placement cc_ration_place(cc_stack stack, size_t size, cc_closure closure, bool cannot_pack);
void cc_ration_count_open(cc_closure closure, int change);
/* Whether there is time to touch so many more pages. */
bool cc_ration_allows(size_t pages);

/* Counts a block that was left to the C library. */
void cc_ration_count_unwatched(void);
/* Tells the user what went without. */
void cc_ration_tell(void);
