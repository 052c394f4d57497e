/* Windows cannot list such functions, so watch/handlers_windows.c records them here. */
#pragma once

#include "layer/state/handlers.h"

typedef enum cc_handler_kind {
    CC_EXCEPTION_HANDLER,
    CC_CONTINUE_HANDLER,
    CC_EXCEPTION_FILTER,
    CC_CONSOLE_HANDLER,
    CC_FIBER_CALLBACK,
    CC_POOL_TIMER,
    CC_QUEUE_TIMER,
} cc_handler_kind;

#define CC_FOREVER UINT64_MAX

/* `key` is what the subject later names it by, and `group` is the queue of a timer. Windows may
 * call it until `until`, a time from cc_nanoseconds. */
void cc_handler_added(cc_handler_kind kind, uintptr_t key, uintptr_t group, void *function,
                      uint64_t until);
void cc_handler_lasts(cc_handler_kind kind, uintptr_t key, uint64_t until);
void cc_handler_removed(cc_handler_kind kind, uintptr_t key);
void cc_handlers_removed(cc_handler_kind kind, uintptr_t group);
