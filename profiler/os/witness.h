/* The witness is a library that corcheck preloads into an app, to learn how each process ends. */
#pragma once

#include <stdint.h>

/* What a thread is doing for the profiler. */
typedef struct cc_whereabouts {
    const char *during; /* the callback, hook or step of a load; empty if there is none */
    uintptr_t entry;    /* the profiler's function for it, or 0 */
    uint32_t thread;    /* its number in the trace, or 0 */
} cc_whereabouts;

/* Answers for the calling thread, in a signal handler. */
typedef cc_whereabouts cc_informant(void);

/* The witness will ask `informant` as the process dies. Does nothing if there is no witness. */
void cc_witness_consult(cc_informant *informant);
