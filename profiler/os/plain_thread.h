/* Threads as any profiler would make them: each function is one call of the system's, with its
 * defaults. The faults and the tests' subjects use them, so the layer sees what it would see of a
 * stranger. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "os/monitor.h"

bool cc_plain_thread_start(cc_own_thread *thread, void *(*run)(void *), void *argument);

/* One of these two gives the thread's resources back. Only the first waits for it to end. */
void cc_plain_thread_join(cc_own_thread thread);
void cc_plain_thread_release(cc_own_thread thread);

/* Where the main thread's stack grows on demand. On Windows the program's file has fixed its size.
 */
bool cc_limit_main_stack(size_t size);

/* `work` runs when main has returned, while other threads still do. On Windows a DLL's own atexit
 * comes too late for that, so this needs a program that uses msvcrt.dll, as corcheck's host does.
 */
bool cc_at_program_exit(void (*work)(void));
