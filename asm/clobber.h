/* Broken hooks for the misbehaving profiler. Each runs the correct stub, then overwrites one
 * register that had to survive. */
#pragma once

typedef struct cc_clobber {
    const char *register_name; /* null ends a list */
    void (*hook)(void);
} cc_clobber;

/* The first of a list is the one to use when no register is named. */
extern const cc_clobber cc_enter_clobbers[];
extern const cc_clobber cc_leave_clobbers[];
extern const cc_clobber cc_tailcall_clobbers[];
