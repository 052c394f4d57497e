/* The checked call of a direct hook; hooks.S has the calling convention.
 *
 * Before the call, r10 and r11 are the only registers that we change. Every register holds its
 * first value again when the subject's hook is called, but for the disguise of xmm6 to xmm15.
 * Afterwards any scratch register serves.
 *
 * The hook's home area lies between rsp and the cc_checked_frame, so the canaries come just above it. */

#include "asm/checked_call.h"
#include "function.inc"
#include "thread_local.inc"

#define VOLATILE_VECTORS xmm0, xmm1, xmm2, xmm3, xmm4, xmm5
#define SAVED_VECTORS xmm6, xmm7, xmm8, xmm9, xmm10, xmm11, xmm12, xmm13, xmm14, xmm15
#define SAVED_INTEGERS rbx, rbp, rsi, rdi, r12, r13, r14, r15
#define PASSED_INTEGERS rcx, rdx, r8, r9

/* Each register's place in a cc_register_values, as in checked_frame.c. */
        .set    .Lslot, 0
.irp register, VOLATILE_VECTORS, SAVED_VECTORS
        .set    SLOT_\register, .Lslot
        .set    .Lslot, .Lslot + 16
.endr
.irp register, SAVED_INTEGERS, rax, PASSED_INTEGERS, r10, r11
        .set    SLOT_\register, .Lslot
        .set    .Lslot, .Lslot + 8
.endr

        .set    FRAME, HOME_AREA_SIZE
        .set    BEFORE, FRAME + CC_FRAME_BEFORE
        .set    AFTER, FRAME + CC_FRAME_AFTER
        .set    STACK_SIZE, FRAME + CC_FRAME_SIZE

.macro STORE move, area, registers:vararg
.irp register, \registers
        \move   %\register, \area + SLOT_\register(%rsp)
.endr
.endm

.macro RELOAD move, registers:vararg
.irp register, \registers
        \move   BEFORE + SLOT_\register(%rsp), %\register
.endr
.endm

.macro COMPARE_INTEGERS differ, registers:vararg
.irp register, \registers
        cmp     BEFORE + SLOT_\register(%rsp), %\register
        jne     \differ
.endr
.endm

/* All 128 bits of each. */
.macro COMPARE_VECTORS differ, registers:vararg
        pcmpeqb %xmm4, %xmm4
.irp register, \registers
        movdqa  BEFORE + SLOT_\register(%rsp), %xmm5
        pcmpeqb %\register, %xmm5
        pand    %xmm5, %xmm4
.endr
        pmovmskb %xmm4, %r10d
        cmp     $0xffff, %r10d
        jne     \differ
.endm

/* Puts the disguises on, or takes them off. These registers are nearly always 0, which would hide a
 * hook that clears one, or restores it from another's place. */
.macro DISGUISE
.irp register, SAVED_VECTORS
        pxor    disguises + SLOT_\register(%rip), %\register
.endr
.endm

/* Leaves "below" in the flags if the direction flag is set, since scasb then moves rdi down.
 * pushfq is slower, and would move rsp behind the unwinder's back. */
.macro TEST_DIRECTION
        mov     %rdi, %r10
        mov     %rsp, %rdi
        scasb
        cmp     %rsp, %rdi
        mov     %r10, %rdi
.endm

        .set    ENTER, 0
        .set    LEAVE, 1
        .set    TAILCALL, 2

.macro CHECKED name, kind
ENTRY \name
        .seh_proc \name
        .seh_handler pass_to_watcher, @except, @unwind
        sub     $STACK_SIZE, %rsp
        .seh_stackalloc STACK_SIZE
.irp register, SAVED_INTEGERS
        STORE   mov, BEFORE, \register
        .seh_savereg %\register, BEFORE + SLOT_\register
.endr
.irp register, SAVED_VECTORS
        STORE   movaps, BEFORE, \register
        .seh_savexmm %\register, BEFORE + SLOT_\register
.endr
        .seh_endprologue
        STORE   mov, BEFORE, r10, r11, rax
        STORE   movaps, BEFORE, xmm0
        stmxcsr FRAME + CC_FRAME_FLOAT_CONTROL_BEFORE(%rsp)
        cmpq    $0, cc_checked_calls + CC_TABLE_PREPARE_ALL(%rip)
        jne     .Lprepare\@

.Lcount\@:
        THREAD_ADDRESS cc_checked_thread, .Lprepare\@
        mov     CC_THREAD_COUNTERS(%r11), %r10
        test    %r10, %r10
        jz      .Lprepare\@
        incq    \kind * CC_COUNTER_SIZE(%r10)
        incq    \kind * CC_COUNTER_SIZE + CC_COUNTER_ACTIVE(%r10)
        movl    $\kind, FRAME + CC_FRAME_KIND(%rsp)
        mov     CC_THREAD_FRAME(%r11), %r10
        mov     %r10, FRAME + CC_FRAME_OUTER(%rsp)
        lea     FRAME(%rsp), %r10
        mov     %r10, CC_THREAD_FRAME(%r11)
        mov     %gs:LAST_ERROR, %r10d
        mov     %r10d, FRAME + CC_FRAME_ERRNO_BEFORE(%rsp)

        movabs  $CC_CANARY, %r10
        .set    .Lslot, FRAME + CC_FRAME_CANARIES
.rept CC_CANARIES
        mov     %r10, .Lslot(%rsp)
        .set    .Lslot, .Lslot + 8
.endr

        RELOAD  mov, r10, r11
        DISGUISE
        call    *cc_checked_calls + 8 * \kind(%rip)
        DISGUISE

        /* rsp cannot be trusted yet. From here on r11 is the thread's state. */
        THREAD_ADDRESS cc_checked_thread
        lea     FRAME(%rsp), %r10
        cmp     CC_THREAD_FRAME(%r11), %r10
        jne     .Linspect\@
        stmxcsr FRAME + CC_FRAME_FLOAT_CONTROL_AFTER(%rsp)
        TEST_DIRECTION
        jb      .Linspect\@

        mov     %gs:LAST_ERROR, %r10d
        cmp     FRAME + CC_FRAME_ERRNO_BEFORE(%rsp), %r10d
        jne     .Linspect\@

        COMPARE_INTEGERS .Linspect\@, SAVED_INTEGERS
.if \kind != ENTER
        movq    %xmm0, %r10
        cmp     BEFORE + SLOT_xmm0(%rsp), %r10
        jne     .Linspect\@
        COMPARE_INTEGERS .Linspect\@, rax
.endif
.if \kind == TAILCALL
        COMPARE_VECTORS .Linspect\@, xmm0, SAVED_VECTORS
.else
        COMPARE_VECTORS .Linspect\@, SAVED_VECTORS
.endif

        movabs  $CC_CANARY, %r10
        .set    .Lslot, FRAME + CC_FRAME_CANARIES
.rept CC_CANARIES
        cmp     %r10, .Lslot(%rsp)
        jne     .Linspect\@
        .set    .Lslot, .Lslot + 8
.endr

        cmpq    $0, cc_checked_calls + CC_TABLE_INSPECT_ALL(%rip)
        jne     .Linspect\@
        mov     FRAME + CC_FRAME_FLOAT_CONTROL_BEFORE(%rsp), %r10d
        xor     FRAME + CC_FRAME_FLOAT_CONTROL_AFTER(%rsp), %r10d
        test    $CC_FLOAT_CONTROL_BITS, %r10d
        jnz     .Linspect\@

.Lreturn\@:
        mov     FRAME + CC_FRAME_OUTER(%rsp), %r10
        mov     %r10, CC_THREAD_FRAME(%r11)
        mov     CC_THREAD_COUNTERS(%r11), %r10
        decq    \kind * CC_COUNTER_SIZE + CC_COUNTER_ACTIVE(%r10)
        RETURN  STACK_SIZE

        /* A thread's first hook. The subject must still get every register as it came. */
.Lprepare\@:
        STORE   mov, BEFORE, PASSED_INTEGERS
        STORE   movaps, BEFORE, VOLATILE_VECTORS
        call    *cc_checked_calls + CC_TABLE_PREPARE_THREAD(%rip)
        RELOAD  mov, rax, PASSED_INTEGERS
        RELOAD  movaps, VOLATILE_VECTORS
        jmp     .Lcount\@

.Linspect\@:
        lea     FRAME(%rsp), %r10
        mov     CC_THREAD_FRAME(%r11), %rcx
        lea     -FRAME(%rcx), %rsp
        mov     %r10, FRAME + CC_FRAME_STACK_POINTER_AFTER(%rsp)
        stmxcsr FRAME + CC_FRAME_FLOAT_CONTROL_AFTER(%rsp)
        STORE   mov, AFTER, rax, SAVED_INTEGERS
        STORE   movaps, AFTER, xmm0, SAVED_VECTORS
        TEST_DIRECTION
        sbb     %r10, %r10
        and     $CC_DIRECTION_FLAG, %r10
        mov     %r10, FRAME + CC_FRAME_FLAGS_AFTER(%rsp)

        /* C code needs these two to be right, and keeps the registers. Its argument is in rcx. */
        cld
        ldmxcsr FRAME + CC_FRAME_FLOAT_CONTROL_BEFORE(%rsp)
        RELOAD  mov, SAVED_INTEGERS
        RELOAD  movaps, SAVED_VECTORS
        call    *cc_checked_calls + CC_TABLE_INSPECT(%rip)

        RELOAD  mov, rax
        RELOAD  movaps, xmm0
        mov     FRAME + CC_FRAME_ERRNO_BEFORE(%rsp), %r10d
        mov     %r10d, %gs:LAST_ERROR
        THREAD_ADDRESS cc_checked_thread
        jmp     .Lreturn\@
END_FUNCTION \name
.endm

CHECKED cc_checked_enter, ENTER
CHECKED cc_checked_leave, LEAVE
CHECKED cc_checked_tailcall, TAILCALL

/* Unwind data can name only a fixed address as its handler. */
pass_to_watcher:
        jmp     *cc_checked_calls + CC_TABLE_PERSONALITY(%rip)

/* Both use their home area. */
FUNCTION cc_float_control
        stmxcsr 8(%rsp)
        mov     8(%rsp), %eax
        ret
END_FUNCTION cc_float_control

FUNCTION cc_set_float_control
        mov     %ecx, 8(%rsp)
        ldmxcsr 8(%rsp)
        ret
END_FUNCTION cc_set_float_control

/* One for each word of xmm0 to xmm15. */
        CONSTANTS_SECTION
        .p2align 4
disguises:
        .set    .Lword, 0
.rept 32
        .quad   CC_FIRST_DISGUISE + .Lword
        .set    .Lword, .Lword + 1
.endr
