/* A fault on a thread that blocks its signal kills the process, and no handler hears of it. Many
 * profilers block all signals on their own threads and in their handlers.
 *
 * So a set that blocks everything is given to the kernel without the signals of faults, and
 * SIGSTKFLT, which Linux never raises, stands for SIGSEGV in it. The mask is the only state, so it
 * passes to new threads and survives siglongjmp. The app reads back the mask that it asked for. */
#pragma once

#include <signal.h>
#include <stdbool.h>

#define CC_STANDS_FOR_SIGSEGV SIGSTKFLT

/* Finds the C library's functions, which is not safe in the signal handlers that call them. */
void cc_masks_start(void);
/* Until this is called, faults stay blocked, as they do in programs with no runtime. */
void cc_masks_watch(void);

/* From a set that the app blocks to the one for the kernel, and back. */
void cc_mask_for_kernel(sigset_t *set);
void cc_mask_for_app(sigset_t *set);

/* Sets the thread's real mask, the C library's own signals included. `earlier` may be null. */
void cc_mask_really(int how, const sigset_t *set, sigset_t *earlier);
void cc_mask_block_all(sigset_t *earlier);
