/* void call_with_registers(void (*hook)(void), const registers *before, registers *after)
 *
 * Loads every register but sp and x30 from `before`, calls the hook as compiled code would, and
 * stores them all in `after`. The struct is in registers.h. */

#include "function.inc"

        .set    INTEGER_AREA, 32 * 16
        .set    REGISTERS_SIZE, INTEGER_AREA + 30 * 8

/* The frame, above the frame record. */
        .set    HOOK, 16
        .set    AFTER, 24
        .set    SAVED_INTEGERS, 32
        .set    SAVED_HALVES, SAVED_INTEGERS + 10 * 8
        .set    FRAME_SIZE, SAVED_HALVES + 8 * 8

#define UP_TO_29 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, \
        23, 24, 25, 26, 27, 28, 29

/* To or from the struct at x30. */
.macro EACH_REGISTER move
.irp n, UP_TO_29, 30, 31
        \move   q\n, [x30, #(16 * \n)]
.endr
.irp n, UP_TO_29
        \move   x\n, [x30, #(INTEGER_AREA + 8 * \n)]
.endr
.endm

.macro CALLEE_SAVED move
        PAIRS   \move, 8, sp, SAVED_INTEGERS, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28
        PAIRS   \move, 8, sp, SAVED_HALVES, d8, d9, d10, d11, d12, d13, d14, d15
.endm

FUNCTION call_with_registers
        ENTER_FRAME FRAME_SIZE
        CALLEE_SAVED stp
        stp     x0, x2, [sp, #HOOK]
        mov     x30, x1
        EACH_REGISTER ldr

        ldr     x30, [sp, #HOOK]
        blr     x30

        ldr     x30, [sp, #AFTER]
        EACH_REGISTER str
        CALLEE_SAVED ldp
        LEAVE_FRAME FRAME_SIZE
        ret
END_FUNCTION call_with_registers

.macro POINT_AT name
        adrp    x30, \name
        add     x30, x30, #:lo12:\name
.endm

FUNCTION swapping_hook
        str     x30, [sp, #-16]!
        POINT_AT hook_saw
        EACH_REGISTER str
        POINT_AT hook_leaves
        EACH_REGISTER ldr
        ldr     x30, [sp], #16
        ret
END_FUNCTION swapping_hook

        .comm   hook_saw, REGISTERS_SIZE, 16
        .comm   hook_leaves, REGISTERS_SIZE, 16
