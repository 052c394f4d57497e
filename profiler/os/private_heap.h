/* A heap that takes no lock, so that a signal handler may use it whatever it has interrupted.
 * Blocks come in powers of two. One of up to 128 KiB is kept, when it is freed, for the next of its
 * size. A larger one has a mapping of its own. */
#pragma once

#include <stddef.h>

/* Null if there is no memory. */
void *cc_private_take(size_t size);
void *cc_private_take_zeroed(size_t size);
/* The block's size, or 0 if it is not of this heap. */
size_t cc_private_size(const void *block);
void cc_private_give_back(void *block);
