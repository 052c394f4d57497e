/* The witness is a library that corcheck preloads into an app, to learn how each process ends. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a thread is doing for the profiler. */
typedef struct cc_whereabouts {
    const char *during; /* the callback, hook or step of a load; empty if there is none */
    uintptr_t entry;    /* the profiler's function for it, or 0 */
    uint32_t thread;    /* its number in the trace, or 0 */
    bool is_after_shutdown;
} cc_whereabouts;

/* The first frame that the native unwinder could not get past. It may be managed. */
typedef struct cc_last_frame {
    uintptr_t address, stack_pointer, frame_pointer;
    uintptr_t link; /* on arm64, for a function that was interrupted before it saved this */
} cc_last_frame;

/* A stored stack. `kind` is that of its note: "holds" or "awaits", with a lock; or "injected". */
typedef void cc_stack_listener(const char *kind, uintptr_t lock, const uintptr_t *frames,
                               size_t count);
typedef void cc_name_listener(const char *name);

/* What the layer tells the witness. Each answers for the calling thread, in a signal handler. */
typedef struct cc_informant {
    cc_whereabouts (*whereabouts)(void);
    bool (*is_subjects_code)(uintptr_t address);
    /* Whether some other thread has been in one callback for seconds. */
    bool (*is_another_stuck)(void);
    /* Whether the layer is ending the process, having found it deadlocked. */
    bool (*is_deadlocked)(void);
    void (*list_locks)(cc_stack_listener *listener);
    void (*tell_injected_call)(cc_stack_listener *listener);
    /* Called only in a copy of the process, which it may change, crash or deadlock. */
    void (*list_managed_frames)(const cc_last_frame *last, cc_name_listener *listener);
    /* On Windows, the last thing before ExitProcess kills the other threads. */
    void (*before_threads_die)(void);
} cc_informant;

/* The witness will ask `informant` as the process dies. Does nothing if there is no witness. */
void cc_witness_consult(const cc_informant *informant);

/* Sees each SIGSEGV that a fault raises before any handler does, even if the thread has blocked
 * the signal. If it returns true, the access is made again, and no handler hears of it. */
typedef bool cc_trap(const void *address, const void *context);
/* False if there is no witness. */
bool cc_witness_set_trap(cc_trap *trap);
