/* A heap that takes no lock, so that a signal handler may use it whatever it has interrupted.
 * Blocks come in powers of two, and a freed block is kept for the next of its size. */
#pragma once

#include <stddef.h>

/* Null if the size is above 128 KiB, or if 32 MiB of such blocks are in use. Not zeroed. */
void *cc_private_take(size_t size);
/* The block's size, or 0 if it is not of this heap. */
size_t cc_private_size(const void *block);
void cc_private_give_back(void *block);
