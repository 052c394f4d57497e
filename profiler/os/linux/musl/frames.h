/* musl is built with no unwind tables, so a walk would end at the first frame of the C library:
 * at abort, at a wait for a lock, or at the strdup that called malloc. This works the frames out
 * from the machine code, by following each function from its entry. Safe in a signal handler. */
#pragma once

#include <stdint.h>

enum {
    CC_RBP_UNTOUCHED = 0,
    CC_RBP_IS_FRAME_POINTER = 7,
    CC_MOST_FRAME_WORDS = (1 << 12) - 1,
};

/* A frame, as it is before an instruction. */
typedef union cc_frame_shape {
    struct {
        unsigned short words : 12; /* between the stack pointer and the return address */
        unsigned short rbp : 3;    /* which of those words holds the caller's, counted from 1 */
        unsigned short is_known : 1;
    };
    uint16_t bits;
} cc_frame_shape;

/* The first call takes some milliseconds. Outside musl's code, nothing is known. */
cc_frame_shape cc_musl_frame_at(uintptr_t address);
