/* Stored stacks of the subject's. Each distinct one is kept once, for as long as the process lasts.
 * All of this is safe in a signal handler, takes no lock, and keeps errno. */
#pragma once

#include "os/stacks/unwinder.h"

enum {
    CC_DEEPEST_STACK = 24,
    CC_MOST_STACKS = 1 << 18
};

/* Numbered from 1, below CC_MOST_STACKS. 0 is no stack, or one that there was no room for. */
typedef uint32_t cc_stack;

/* The subject's frames on this thread; 0 if it is not the subject that has called the layer. */
cc_stack cc_stack_here(void);
/* Only the innermost `depth` of them, which is quicker. */
cc_stack cc_stack_top(size_t depth);
/* The same from `caller`, with a trail by which the stack can be known again at little cost. */
cc_stack cc_stack_with_trail(cc_caller caller, size_t depth, cc_trail *trail);
/* From addresses of instructions, innermost first: return addresses less 1. */
cc_stack cc_stack_of(const uintptr_t *addresses, size_t count);

/* Points `frames` at them, innermost first, and returns how many there are. */
size_t cc_stack_frames(cc_stack stack, const cc_frame **frames);
/* One more than the highest number so far. */
cc_stack cc_stack_limit(void);
