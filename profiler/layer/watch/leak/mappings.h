/* The pages that the subject has mapped. Any part of a mapping may be unmapped, moved or mapped
 * over. */
#pragma once

#include "os/stacks/stacks.h"

/* Gives the pages to `stack`, or to nobody if that is 0, and returns whose they were. */
cc_stack cc_assign_pages(const void *address, size_t size, cc_stack stack);
/* Gives the whole mapping that has this address to nobody. */
void cc_release_mapping_at(const void *address);
