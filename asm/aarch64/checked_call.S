/* The checked call of a direct hook; hooks.S has the calling convention.
 *
 * Before the call we use only x16, x17 and the link register, and the first two hold their first
 * values again when the subject's hook is called. There is no frame record, since the hook must
 * get the method's own x29. */

#include "asm/checked_call.h"
#include "function.inc"

/* The places in a cc_register_values, as in checked_frame.c. */
        .set    INTEGERS, 0 /* x0 to x29 */
        .set    VECTORS, 30 * 8
        .set    HALVES, VECTORS + 8 * 16
        .set    OUR_SCRATCH, INTEGERS + 16 * 8

        .set    FRAME_SIZE, CC_FRAME_SIZE + 8 /* with the return address */

#define INDIRECT_RELATIVE 0x9b /* the DWARF encoding of a pointer */

/* All that must survive. x9 and x18 only fill the pairs. */
.macro KEPT_REGISTERS move, base
        PAIRS   \move, 8, \base, INTEGERS, x0, x1, x2, x3, x4, x5, x6, x7, x8, x9
        PAIRS   \move, 8, \base, (INTEGERS + 18 * 8), x18, x19, x20, x21, x22, x23, x24, x25, \
                x26, x27, x28, x29
        PAIRS   \move, 16, \base, VECTORS, q0, q1, q2, q3, q4, q5, q6, q7
        PAIRS   \move, 8, \base, HALVES, d8, d9, d10, d11, d12, d13, d14, d15
.endm

/* The rest, for which the place of the values after the call is still free. */
.macro OTHER_REGISTERS move, base
        PAIRS   \move, 8, \base, (INTEGERS + 10 * 8), x10, x11, x12, x13, x14, x15
        PAIRS   \move, 16, sp, CC_FRAME_AFTER, q8, q9, q10, q11, q12, q13, q14, q15, q16, q17, \
                q18, q19, q20, q21, q22, q23, q24, q25, q26, q27, q28, q29, q30, q31
.endm

.macro ADD_TO_COUNTER operation, counters, offset, scratch
        ldr     \scratch, [\counters, #(\offset)]
        \operation \scratch, \scratch, #1
        str     \scratch, [\counters, #(\offset)]
.endm

/* The comparisons gather in x9 every bit that differs, so that one branch follows them all. */
.macro DIFFER was, is
        eor     \was, \was, \is
        orr     x9, x9, \was
.endm

.macro COMPARE_INTEGER n
        ldr     x12, [sp, #(CC_FRAME_BEFORE + INTEGERS + 8 * \n)]
        DIFFER  x12, x\n
.endm

/* These gather in v16. A load of a d register clears the upper half, and so does .8b. */
.macro COMPARE_VECTOR n, kind, lanes, offset
        ldr     \kind\()17, [sp, #(CC_FRAME_BEFORE + \offset)]
        eor     v17.\lanes, v17.\lanes, v\n\().\lanes
        orr     v16.16b, v16.16b, v17.16b
.endm

.macro CHECKED name, kind
FUNCTION \name
        .cfi_personality INDIRECT_RELATIVE, cc_checked_calls + CC_TABLE_PERSONALITY
        sub     sp, sp, #FRAME_SIZE
        .cfi_adjust_cfa_offset FRAME_SIZE
        str     x30, [sp, #CC_FRAME_SIZE]
        .cfi_rel_offset x30, CC_FRAME_SIZE
        add     x30, sp, #CC_FRAME_BEFORE
        stp     x16, x17, [x30, #OUR_SCRATCH]
        KEPT_REGISTERS stp, x30
        mrs     x16, fpcr
        str     w16, [sp, #CC_FRAME_FLOAT_CONTROL_BEFORE]
        LOAD_GLOBAL x16, cc_checked_calls+CC_TABLE_PREPARE_ALL
        cbnz    x16, .Lprepare\@

.Lcount\@:
        THREAD_LOCAL x17, x16, cc_checked_thread
        ldr     x16, [x17, #CC_THREAD_COUNTERS]
        cbz     x16, .Lprepare\@
        ADD_TO_COUNTER add, x16, (\kind * CC_COUNTER_SIZE), x30
        ADD_TO_COUNTER add, x16, (\kind * CC_COUNTER_SIZE + CC_COUNTER_ACTIVE), x30
        mov     w16, #\kind
        str     w16, [sp, #CC_FRAME_KIND]
        ldr     x16, [x17, #CC_THREAD_FRAME]
        str     x16, [sp, #CC_FRAME_OUTER]
        mov     x16, sp
        str     x16, [x17, #CC_THREAD_FRAME]
        ldr     x16, [x17, #CC_THREAD_ERRNO_ADDRESS]
        ldr     w16, [x16]
        str     w16, [sp, #CC_FRAME_ERRNO_BEFORE]

        CONSTANT x16, CC_CANARY
        .set    .Lslot, CC_FRAME_CANARIES
.rept CC_CANARIES / 2
        stp     x16, x16, [sp, #.Lslot]
        .set    .Lslot, .Lslot + 16
.endr

        add     x30, sp, #CC_FRAME_BEFORE
        ldp     x16, x17, [x30, #OUR_SCRATCH]
        LOAD_GLOBAL x30, cc_checked_calls+8*\kind
        blr     x30

        /* sp cannot be trusted yet. */
        THREAD_LOCAL x17, x16, cc_checked_thread
        mov     x9, sp
        ldr     x16, [x17, #CC_THREAD_FRAME]
        mov     sp, x16
        str     x9, [sp, #CC_FRAME_STACK_POINTER_AFTER]
        eor     x9, x9, x16

        mrs     x13, fpcr
        str     w13, [sp, #CC_FRAME_FLOAT_CONTROL_AFTER]
        ldr     w12, [sp, #CC_FRAME_FLOAT_CONTROL_BEFORE]
        eor     w12, w12, w13
        orr     x9, x9, x12

        ldr     x13, [x17, #CC_THREAD_ERRNO_ADDRESS]
        ldr     w13, [x13]
        ldr     w12, [sp, #CC_FRAME_ERRNO_BEFORE]
        DIFFER  x12, x13

.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29
        COMPARE_INTEGER \n
.endr
        movi    v16.16b, #0
.irp n, 0, 1, 2, 3, 4, 5, 6, 7
        COMPARE_VECTOR \n, q, 16b, (VECTORS + 16 * \n)
.endr
.irp n, 8, 9, 10, 11, 12, 13, 14, 15
        COMPARE_VECTOR \n, d, 8b, (HALVES + 8 * (\n - 8))
.endr
.irp half, 0, 1
        mov     x12, v16.d[\half]
        orr     x9, x9, x12
.endr

        CONSTANT x14, CC_CANARY
        .set    .Lslot, CC_FRAME_CANARIES
.rept CC_CANARIES / 2
        ldp     x12, x13, [sp, #.Lslot]
        DIFFER  x12, x14
        DIFFER  x13, x14
        .set    .Lslot, .Lslot + 16
.endr

        LOAD_GLOBAL x12, cc_checked_calls+CC_TABLE_INSPECT_ALL
        orr     x9, x9, x12
        cbnz    x9, .Linspect\@

.Lreturn\@:
        ldr     x16, [sp, #CC_FRAME_OUTER]
        str     x16, [x17, #CC_THREAD_FRAME]
        ldr     x16, [x17, #CC_THREAD_COUNTERS]
        ADD_TO_COUNTER sub, x16, (\kind * CC_COUNTER_SIZE + CC_COUNTER_ACTIVE), x12
        .cfi_remember_state
        ldr     x30, [sp, #CC_FRAME_SIZE]
        .cfi_restore x30
        add     sp, sp, #FRAME_SIZE
        .cfi_adjust_cfa_offset -FRAME_SIZE
        ret
        .cfi_restore_state

        /* A thread's first hook. The subject must still get its registers as they came. */
.Lprepare\@:
        add     x30, sp, #CC_FRAME_BEFORE
        OTHER_REGISTERS stp, x30
        LOAD_GLOBAL x16, cc_checked_calls+CC_TABLE_PREPARE_THREAD
        blr     x16
        add     x30, sp, #CC_FRAME_BEFORE
        KEPT_REGISTERS ldp, x30
        OTHER_REGISTERS ldp, x30
        b       .Lcount\@

.Linspect\@:
        add     x16, sp, #CC_FRAME_AFTER
        KEPT_REGISTERS stp, x16

        /* C code needs FPCR to be right, and an unwinder the callee-saved registers. */
        ldr     w12, [sp, #CC_FRAME_FLOAT_CONTROL_BEFORE]
        msr     fpcr, x12
        add     x16, sp, #CC_FRAME_BEFORE
        KEPT_REGISTERS ldp, x16
        mov     x0, sp
        LOAD_GLOBAL x16, cc_checked_calls+CC_TABLE_INSPECT
        blr     x16

        add     x16, sp, #CC_FRAME_BEFORE
        KEPT_REGISTERS ldp, x16
        THREAD_LOCAL x17, x16, cc_checked_thread
        ldr     x13, [x17, #CC_THREAD_ERRNO_ADDRESS]
        ldr     w12, [sp, #CC_FRAME_ERRNO_BEFORE]
        str     w12, [x13]
        b       .Lreturn\@
END_FUNCTION \name
.endm

CHECKED cc_checked_enter, 0
CHECKED cc_checked_leave, 1
CHECKED cc_checked_tailcall, 2

FUNCTION cc_float_control
        mrs     x0, fpcr
        ret
END_FUNCTION cc_float_control

FUNCTION cc_set_float_control
        mov     w0, w0
        msr     fpcr, x0
        ret
END_FUNCTION cc_set_float_control
