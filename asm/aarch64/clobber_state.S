/* Hooks that harm something other than a register, and their legal twins. */

#include "after_stub.inc"

AFTER_STUB cc_leave_saving_what_it_uses, leave
        str     x19, [sp, #-16]!
        .cfi_adjust_cfa_offset 16
        mvn     x19, x19
        ldr     x19, [sp], #16
        .cfi_adjust_cfa_offset -16
        ret
END_FUNCTION cc_leave_saving_what_it_uses

/* One pop more than it pushed. */
AFTER_STUB cc_leave_popping_an_argument, leave
        add     sp, sp, #16
        ret
END_FUNCTION cc_leave_popping_an_argument

/* An odd way to return, but the stack pointer ends where it began. */
AFTER_STUB cc_leave_with_balanced_stack, leave
        str     x30, [sp, #-16]!
        .cfi_adjust_cfa_offset 16
        ldr     x9, [sp], #16
        .cfi_adjust_cfa_offset -16
        .cfi_register x30, x9
        mov     x30, xzr
        ret     x9
END_FUNCTION cc_leave_with_balanced_stack

/* As if ported from Windows x64, where the bytes above the stack pointer are the callee's. */
AFTER_STUB cc_leave_spilling_to_home_area, leave
        stp     x0, x1, [sp]
        ret
END_FUNCTION cc_leave_spilling_to_home_area

/* There is no red zone, so it has to make room. */
AFTER_STUB cc_leave_spilling_below, leave
        stp     x0, x1, [sp, #-16]!
        .cfi_adjust_cfa_offset 16
        add     sp, sp, #16
        .cfi_adjust_cfa_offset -16
        ret
END_FUNCTION cc_leave_spilling_below

        .set    INTEGERS, 16
        .set    VECTORS, INTEGERS + 10 * 8
        .set    FRAME_SIZE, VECTORS + 8 * 16

.macro SAVED move, width, vectors:vararg
        PAIRS   \move, 8, sp, INTEGERS, x0, x1, x2, x3, x4, x5, x6, x7, x8, x9
        PAIRS   \move, \width, sp, VECTORS, \vectors
.endm

.macro THEN_CALL name, hook, width, vectors:vararg
AFTER_STUB \name, \hook
        ENTER_FRAME FRAME_SIZE
        SAVED   stp, \width, \vectors
        LOAD_GLOBAL x9, cc_after_\hook
        blr     x9
        SAVED   ldp, \width, \vectors
        LEAVE_FRAME FRAME_SIZE
        ret
END_FUNCTION \name
.endm

THEN_CALL cc_leave_then_call, leave, 16, q0, q1, q2, q3, q4, q5, q6, q7
THEN_CALL cc_enter_then_call, enter, 16, q0, q1, q2, q3, q4, q5, q6, q7
THEN_CALL cc_enter_then_call_without_last, enter, 16, q0, q1, q2, q3, q4, q5, q6, q16
THEN_CALL cc_enter_then_call_keeping_halves, enter, 8, d0, d1, d2, d3, d4, d5, d6, d7

        .bss
.irp pointer, cc_after_enter, cc_after_leave
        .globl  \pointer
        .hidden \pointer
        .type   \pointer, %object
        .p2align 3
\pointer:
        .zero   8
        .size   \pointer, 8
.endr
