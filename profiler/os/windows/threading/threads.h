/* A thread of this process, by any handle to it, whatever the handle's rights. It keeps errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct cc_thread_identity {
    uint32_t id; /* 0 if the handle is to something else */
    const void *environment_block;
} cc_thread_identity;

cc_thread_identity cc_identify_thread(void *handle);

/* SuspendThread only asks for a stop. This waits for it, and says where the thread is; or 0. */
uintptr_t cc_await_stop(void *handle);
/* For a thread that is stopped: whether it is between cc_hold_signals and cc_release_signals. */
bool cc_is_in_held_step(cc_thread_identity thread);

bool cc_is_on_own_stack(const void *address);
/* The calling thread's return addresses, managed ones included. Call it only where the runtime
 * could unwind an exception. */
size_t cc_whole_backtrace(uintptr_t *addresses, size_t room);
