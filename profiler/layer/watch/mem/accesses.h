/* Checks the buffers that are given to the C library, the kernel and the runtime. That is exact to
 * the byte for any block, and a system call would only fail where the subject's code would fault.
 */
#pragma once

void cc_accesses_start(void);
