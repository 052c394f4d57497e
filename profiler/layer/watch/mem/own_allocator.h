/* Tells the user of memory that does not come from the C library's malloc, and so is not watched.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether the subject has a heap of its own, as far as is known. */
bool cc_subject_has_allocator(void);

/* The subject maps memory that is neither a file's nor a stack. */
void cc_note_private_mapping(size_t size);
/* For whichever of `mem` and `leak` is watched. */
void cc_say_heap_unwatched(const char *what);
