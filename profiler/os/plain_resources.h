/* Files, timers and address space as any profiler would get them, for the faults. Each function
 * only calls the system, as in os/plain_thread.h. */
#pragma once

#include <stdio.h>

#include "os/file.h"

/* For the calling thread's processor time: a file of /proc, or a handle to the thread. */
cc_file cc_plain_open_own_thread(void);
cc_file cc_plain_open_null_device(void);
cc_file cc_plain_duplicate(cc_file file);
/* For writing. The stream takes the file over. */
FILE *cc_plain_stream(cc_file file);
void cc_plain_close(cc_file file);

/* It does nothing when it is due. */
bool cc_plain_timer_create(void **timer);
void cc_plain_timer_stop(void *timer);
void cc_plain_timer_delete(void *timer);

/* Null if there is no room. */
void *cc_plain_reserve(size_t size);
/* Gives back the memory of the first `size` bytes, and leaves the rest of the mapping. */
void cc_plain_release_start(void *start, size_t size);
void cc_plain_release(void *start, size_t size);
