/* What the system's scheduler has done with the calling thread since it started. */
#pragma once

#include <stdint.h>

typedef struct cc_schedule {
    uint64_t ran;    /* nanoseconds on a core */
    uint64_t queued; /* nanoseconds ready to run, but without a core; 0 if the system won't say */
    uint64_t blocks; /* how often it gave up its core to wait for something */
} cc_schedule;

/* Makes several system calls. It keeps errno, and is safe in a signal handler. */
cc_schedule cc_read_schedule(void);

/* The time that all threads of the process have spent on a core. It keeps errno. */
uint64_t cc_processor_nanoseconds(void);
