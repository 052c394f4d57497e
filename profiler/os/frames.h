/* The system's own unwinder, for native code. Safe in a signal handler. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A function as it will be when its call returns. */
typedef struct cc_native_frame {
    uintptr_t return_address, stack_pointer, frame_pointer;
    bool was_interrupted; /* by a signal or a fault, so it made no call */
} cc_native_frame;

/* Returns whether the walk goes on. */
typedef bool cc_frame_visitor(const cc_native_frame *frame, void *context);

/* The calling thread's, innermost first, up to and including the first that has no unwind table. */
void cc_each_native_frame(cc_frame_visitor *visit, void *context);

/* Where the function starts that has this address, by its unwind table; 0 if it has none. */
uintptr_t cc_function_around(uintptr_t address);
