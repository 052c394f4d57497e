/* The process's other threads, seen from outside. */
#pragma once

#include "base/buffer.h"
#include "os/loader.h"

/* Whether DoStackSnapshot can walk another thread while the runtime is not suspended. */
#ifdef _WIN32
#define CC_RUNTIME_STOPS_SINGLE_THREADS 1
#else
#define CC_RUNTIME_STOPS_SINGLE_THREADS 0
#endif

/* The IDs of all threads, as uint32_t. */
cc_buffer cc_list_threads(void);

/* Appends the system's name for the thread, which has at most 15 bytes. */
void cc_append_thread_name(cc_buffer *out, uint32_t thread);

/* Whether the thread has a frame in `code`, which `at` is then set to; or else blocks signals, and
 * runs for so long that we cannot look. A thread that may be there is sent SIGURG. One caller at a
 * time. */
bool cc_thread_is_inside(uint32_t thread, cc_code_range code, uintptr_t *at);
/* The stack pointer of a thread that is blocked; 0 if it runs, or is gone. */
uintptr_t cc_blocked_threads_stack(uint32_t thread);
/* Gives a thread that is ending a moment to do so. */
bool cc_thread_has_ended(uint32_t thread);

/* Windows kills a process's other threads before it runs the DLLs' destructors, which may need our
 * locks. This stops each of them for good, at a moment when it holds none. */
void cc_make_others_safe_to_kill(void);
