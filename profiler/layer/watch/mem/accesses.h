/* Checks the buffers that are given to the C library, the kernel and the runtime. That is exact to
 * the byte for any block, and a system call would only fail where the subject's code would fault.
 */
#pragma once

#include <stddef.h>

/* Intercepts memcpy and its kin. */
void cc_accesses_start(void);

/* For the wrappers of a system's own functions. These two return the size to pass on. A buffer for
 * input may be smaller than was said, as long as what arrives fits. */
size_t cc_before_output(const void *from, size_t size, const char *function);
size_t cc_before_input(void *to, size_t size, const char *function);
/* `size` is what has arrived. */
void cc_after_input(void *to, size_t size, const char *function);
const char *cc_checked_text(const char *text, const char *function);
