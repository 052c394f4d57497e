/* How compiled code calls a direct hook on Linux arm64, for enter, leave and tailcall alike:
 *
 *   client ID   caller's SP   must survive, beside x19 to x29 and the low halves of v8 to v15
 *   x10         x11           x0 to x8, and all 128 bits of v0 to v7
 *
 * x8 points at the buffer for a large result. A vector, or a struct of up to four floats or
 * vectors, travels in as many v registers. */

#include "function.inc"

/* A stub's frame, above the frame record. */
        .set    VECTORS, 16
        .set    INTEGERS, VECTORS + 8 * 16
        .set    CLIENT, INTEGERS + 9 * 8
        .set    ERRNO, CLIENT + 8 /* its address, then its value */
        .set    FRAME_SIZE, ERRNO + 16

/* The members of cc_hook_target_table. */
        .set    ENTER_TARGET, 0
        .set    LEAVE_TARGET, 8
        .set    TAILCALL_TARGET, 16
        .set    TARGET_TABLE_SIZE, 24

/* The method's own values, which C code is free to overwrite. The client ID fills the last pair. */
.macro METHODS_VALUES move
        PAIRS   \move, 16, sp, VECTORS, q0, q1, q2, q3, q4, q5, q6, q7
        PAIRS   \move, 8, sp, INTEGERS, x0, x1, x2, x3, x4, x5, x6, x7, x8, x10
.endm

.macro STUB name, target
FUNCTION \name
        ENTER_FRAME FRAME_SIZE
        METHODS_VALUES stp

        /* The runtime does not keep errno, and a P/Invoke's caller may be about to read it. */
        adrp    x9, :got:__errno_location
        ldr     x9, [x9, #:got_lo12:__errno_location]
        blr     x9
        ldr     w1, [x0]
        stp     x0, x1, [sp, #ERRNO]

        ldr     x0, [sp, #CLIENT]
        LOAD_GLOBAL x9, cc_hook_targets+\target
        blr     x9

        ldp     x0, x1, [sp, #ERRNO]
        str     w1, [x0]
        METHODS_VALUES ldp
        LEAVE_FRAME FRAME_SIZE
        ret
END_FUNCTION \name
.endm

STUB cc_enter_stub, ENTER_TARGET
STUB cc_leave_stub, LEAVE_TARGET
STUB cc_tailcall_stub, TAILCALL_TARGET

        .bss
        .globl  cc_hook_targets
        .hidden cc_hook_targets
        .type   cc_hook_targets, %object
        .p2align 3
cc_hook_targets:
        .zero   TARGET_TABLE_SIZE
        .size   cc_hook_targets, TARGET_TABLE_SIZE
