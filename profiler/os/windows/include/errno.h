/* On Windows, what a call must keep for the app is the thread's last error: each C library there
 * has an errno of its own, and the app never sees ours. So in our code, errno is the last error. */
#pragma once

#include_next <errno.h>

#include <stddef.h>
#include <stdlib.h> /* these two would define errno again */

static inline int *cc_last_error(void)
{
    char *environment_block;
    __asm__("mov %%gs:0x30, %0" : "=r"(environment_block));
    return (int *)(environment_block + 0x68);
}

#undef errno
#define errno (*cc_last_error())
