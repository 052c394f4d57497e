/* The misbehaving profiler is the reference with one of its parts replaced. */
#pragma once

#include <stdbool.h>

typedef struct cc_fault {
    const char *name; /* null ends a family's list */
    /* Replaces the part, before the reference initialises. Returns false, having logged why, if
     * the fault's own settings are wrong. */
    bool (*install)(void);
} cc_fault;

extern const cc_fault cc_app_faults[];
extern const cc_fault cc_hook_faults[];
extern const cc_fault cc_il_faults[];

/* Logs, the first time, that the fault has struck. A run in which it never does tests nothing. */
void cc_fault_fires(void);
