/* Which C library the build is for. os/linux/libc.h has the functions that differ. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef CC_MUSL
#define CC_ON_MUSL 1
#else
#define CC_ON_MUSL 0
#endif

/* musl's dlclose does nothing: the library keeps its variables, and its destructors run at exit. */
#define CC_LIBRARIES_UNLOAD (!CC_ON_MUSL)
