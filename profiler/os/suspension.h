/* Which threads keep which others stopped, as Windows' SuspendThread does. The layer keeps this
 * list, so it is empty in any other library; and on Linux. None of this takes a lock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether the calling thread has stopped another, which has not been resumed. */
bool cc_has_stopped_others(void);
/* The same, for the profiler, and outside managed code, where the thread may hold any lock. */
bool cc_has_stopped_native_code(void);
/* A number that tells this stop of the thread from others; 0 if it runs. */
uint64_t cc_stop_of(uint32_t thread);
bool cc_is_stopped_by_caller(uint32_t thread);

void cc_note_stop(uint32_t thread, bool is_in_native_code);
void cc_note_resumption(uint32_t thread);
