/* Tells the user of memory that does not come from the C library's malloc, and so is not watched.
 */
#pragma once

#include <stdbool.h>

/* Whether the app has put an allocator in front of the watch, by LD_PRELOAD or in its program. */
bool cc_is_malloc_replaced(void);
/* Whether the subject has a heap of its own, as far as is known. */
bool cc_subject_has_allocator(void);
