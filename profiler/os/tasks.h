/* The process's other threads, seen from outside. */
#pragma once

#include "base/buffer.h"
#include "os/loader.h"

/* The IDs of all threads, as uint32_t. */
cc_buffer cc_list_threads(void);

/* Whether the thread is inside `code`: blocked with a frame there, which `at` is then set to, or
 * running for so long that we cannot look. */
bool cc_thread_is_inside(uint32_t thread, cc_code_range code, uintptr_t *at);
