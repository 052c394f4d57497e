/* A profiler that attaches again has usually been unloaded, and so has fresh variables. These give
 * our own profilers the same on musl. Elsewhere they do nothing. */
#pragma once

#include "os/libc.h"

/* Call it first whenever the runtime has opened the library. If the library has retired, this puts
 * its static variables back as they were at the first call. */
void cc_start_afresh(void);
/* The runtime is about to close the library, and none of its threads is left. */
void cc_retire(void);
/* Fresh starts are to put back the value that this static variable has now. */
void cc_outlast_fresh_starts(const void *variable, size_t size);

/* Thread-local variables are not put back. One that lasts between calls is compared with this. */
#if CC_LIBRARIES_UNLOAD
#define cc_fresh_starts 0U
#else
extern unsigned cc_fresh_starts;
#endif
