/* The functions of the subject's that the system would call by itself: on Linux a signal's handler,
 * and on Windows a handler of exceptions, a timer's callback and the like. */
#pragma once

#include "os/loader.h"

enum {
    CC_MOST_HANDLERS_LISTED = 8
};

typedef struct cc_handler {
    uintptr_t function;
    char name[64]; /* such as "handler for signal 27" */
} cc_handler;

/* Those that lie in `code`. Returns how many. */
size_t cc_handlers_in(cc_code_range code, cc_handler found[CC_MOST_HANDLERS_LISTED]);
