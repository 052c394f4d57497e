/* The last moment of a thread, after the thread-local destructors of the libraries that were loaded
 * later. cc_at_thread_exit may come before those. */
#pragma once

#include <stdbool.h>

/* Call it once, early. `handler` runs on each thread that has called cc_await_thread_end. */
void cc_watch_thread_ends(void (*handler)(void));
/* It does not allocate. */
void cc_await_thread_end(void);

/* Whether the process is ending, and all other threads are gone from wherever they were. Windows
 * kills them before it runs any destructor. Linux never does. */
bool cc_were_threads_killed(void);
