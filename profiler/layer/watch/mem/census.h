/* The subject's live blocks, by the stack that allocated them. It is kept while `mem` or `leak` is
 * watched. Nothing here takes a lock. */
#pragma once

#include "os/stacks/stacks.h"

typedef struct cc_tally {
    int64_t blocks, bytes; /* as asked for, whoever frees them */
} cc_tally;

/* To read it all, ask about each stack below cc_stack_limit(). A block that is reallocated moves to
 * the stack of that call. */
cc_tally cc_census_of(cc_stack stack);
/* How many blocks the stack has allocated, freed or not. */
uint64_t cc_census_allocated(cc_stack stack);

/* For the allocator. */
void cc_census_add(cc_stack stack, size_t size);
void cc_census_remove(cc_stack stack, size_t size);
