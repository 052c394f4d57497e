/* The checked call of a direct hook; hooks.S has the calling convention.
 *
 * r10 and r11 are the only registers that we keep values in. Both are scratch for every hook. Every
 * register holds its first value again when the subject's hook is called.
 *
 * On AMD's processors the two stmxcsr take most of the time, and what they store arrives late. So
 * MXCSR is compared last, and with as few instructions as can be. */

#include "asm/checked_call.h"
#include "function.inc"

/* Each register's place in a cc_register_values, as in checked_frame.c. */
        .set    .Lslot, 0
.irp register, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
        .set    SLOT_\register, .Lslot
        .set    .Lslot, .Lslot + 16
.endr
.irp register, rbx, rbp, r12, r13, r14, r15, rdi, rsi, rdx, rcx, r8, r9, rax, r10, r11
        .set    SLOT_\register, .Lslot
        .set    .Lslot, .Lslot + 8
.endr
        .set    SLOT_WIDE, 8 * CC_REGISTER_WORDS - CC_WIDE_SIZE

        .set    BEFORE, CC_FRAME_BEFORE /* as one word, for the macros */

.macro STORE move, area, registers:vararg
.irp register, \registers
        \move   %\register, \area + SLOT_\register(%rsp)
.endr
.endm

.macro RELOAD move, registers:vararg
.irp register, \registers
        \move   CC_FRAME_BEFORE + SLOT_\register(%rsp), %\register
.endr
.endm

/* A tailcall hook has no list of vectors: it must keep the wide registers. These use r10 and r11. */
.macro STORE_VECTORS area, registers:vararg
.ifnb \registers
        STORE   movaps, \area, \registers
.else
        lea     \area + SLOT_WIDE(%rsp), %r11
        call    cc_store_wide
.endif
.endm

.macro RELOAD_VECTORS registers:vararg
.ifnb \registers
        RELOAD  movaps, \registers
.else
        lea     BEFORE + SLOT_WIDE(%rsp), %r11
        call    cc_load_wide
.endif
.endm

/* In integer registers, because AVX instructions would slow the SSE code that follows. It leaves
 * r11 as the thread's state. */
.macro COMPARE_VECTORS differ, registers:vararg
.ifnb \registers
.irp register, \registers
        movq    %\register, %r10
        cmp     BEFORE + SLOT_\register(%rsp), %r10
        jne     \differ
.endr
.else
        STORE_VECTORS CC_FRAME_AFTER
        .set    .Lslot, SLOT_WIDE
.rept CC_WIDE_SIZE / 8
        mov     CC_FRAME_AFTER + .Lslot(%rsp), %r10
        cmp     BEFORE + .Lslot(%rsp), %r10
        jne     \differ
        .set    .Lslot, .Lslot + 8
.endr
        THREAD_STATE r11
.endif
.endm

/* A hook may have left rsp inside the frame, where musl's call must not write. */
.macro THREAD_STATE register
#ifdef CC_MUSL
        lea     -CC_FRAME_SIZE(%rsp), %rsp
        .cfi_adjust_cfa_offset CC_FRAME_SIZE
#endif
        THREAD_OFFSET cc_checked_thread, \register
#ifdef CC_MUSL
        lea     CC_FRAME_SIZE(%rsp), %rsp
        .cfi_adjust_cfa_offset -CC_FRAME_SIZE
#endif
.endm

#define INDIRECT_RELATIVE 0x9b /* the DWARF encoding of a pointer */
#define CALLEE_SAVED rbx, rbp, r12, r13, r14, r15
#define ALL_ARGUMENTS rdi, rsi, rdx, rcx, r8, r9, rax
#define ALL_VECTORS xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7

.macro CHECKED name, kind, integers, vectors
FUNCTION \name
        .cfi_personality INDIRECT_RELATIVE, cc_checked_calls + CC_TABLE_PERSONALITY
        sub     $CC_FRAME_SIZE, %rsp
        .cfi_adjust_cfa_offset CC_FRAME_SIZE
        STORE   mov, BEFORE, r10, r11, CALLEE_SAVED, \integers
        STORE_VECTORS BEFORE, \vectors
        stmxcsr CC_FRAME_FLOAT_CONTROL_BEFORE(%rsp)
        cmpq    $0, cc_checked_calls + CC_TABLE_PREPARE_ALL(%rip)
        jne     .Lprepare\@

.Lcount\@:
        THREAD_STATE r11
        mov     %fs:CC_THREAD_COUNTERS(%r11), %r10
        test    %r10, %r10
        jz      .Lprepare\@
        incq    \kind * CC_COUNTER_SIZE(%r10)
        incq    \kind * CC_COUNTER_SIZE + CC_COUNTER_ACTIVE(%r10)
        movl    $\kind, CC_FRAME_KIND(%rsp)
        mov     %fs:CC_THREAD_FRAME(%r11), %r10
        mov     %r10, CC_FRAME_OUTER(%rsp)
        mov     %rsp, %fs:CC_THREAD_FRAME(%r11)
        mov     %fs:CC_THREAD_ERRNO_ADDRESS(%r11), %r10
        mov     (%r10), %r10d
        mov     %r10d, CC_FRAME_ERRNO_BEFORE(%rsp)

        movaps  canaries(%rip), %xmm0
        .set    .Lslot, CC_FRAME_CANARIES
.rept CC_CANARIES / 2
        movaps  %xmm0, .Lslot(%rsp)
        .set    .Lslot, .Lslot + 16
.endr
.ifnb \vectors
        RELOAD  movaps, xmm0
.else
        RELOAD_VECTORS
.endif

        RELOAD  mov, r10, r11
        call    *cc_checked_calls + 8 * \kind(%rip)

        /* rsp cannot be trusted yet. */
        THREAD_STATE r11
        cmp     %fs:CC_THREAD_FRAME(%r11), %rsp
        jne     .Linspect\@
        stmxcsr CC_FRAME_FLOAT_CONTROL_AFTER(%rsp)

        /* scasb moves rdi down if the direction flag is set. It is quicker than pushfq. */
        mov     %rdi, %r10
        mov     %rsp, %rdi
        scasb
        cmp     %rsp, %rdi
        mov     %r10, %rdi
        jb      .Linspect\@

        mov     %fs:CC_THREAD_ERRNO_ADDRESS(%r11), %r10
        mov     (%r10), %r10d
        cmp     CC_FRAME_ERRNO_BEFORE(%rsp), %r10d
        jne     .Linspect\@

.irp register, CALLEE_SAVED, \integers
        cmp     CC_FRAME_BEFORE + SLOT_\register(%rsp), %\register
        jne     .Linspect\@
.endr
        COMPARE_VECTORS .Linspect\@, \vectors

        movabs  $CC_CANARY, %r10
        .set    .Lslot, CC_FRAME_CANARIES
.rept CC_CANARIES
        cmp     %r10, .Lslot(%rsp)
        jne     .Linspect\@
        .set    .Lslot, .Lslot + 8
.endr

        cmpq    $0, cc_checked_calls + CC_TABLE_INSPECT_ALL(%rip)
        jne     .Linspect\@
        mov     CC_FRAME_FLOAT_CONTROL_BEFORE(%rsp), %r10d
        cmp     CC_FRAME_FLOAT_CONTROL_AFTER(%rsp), %r10d
        jne     .Lmxcsr_differs\@

.Lreturn\@:
        mov     CC_FRAME_OUTER(%rsp), %r10
        mov     %r10, %fs:CC_THREAD_FRAME(%r11)
        mov     %fs:CC_THREAD_COUNTERS(%r11), %r10
        decq    \kind * CC_COUNTER_SIZE + CC_COUNTER_ACTIVE(%r10)
        add     $CC_FRAME_SIZE, %rsp
        .cfi_adjust_cfa_offset -CC_FRAME_SIZE
        ret
        .cfi_adjust_cfa_offset CC_FRAME_SIZE

        /* A thread's first hook. The subject must still get every register as it came. */
.Lprepare\@:
        STORE   mov, BEFORE, ALL_ARGUMENTS
        STORE   movaps, BEFORE, ALL_VECTORS
        call    *cc_checked_calls + CC_TABLE_PREPARE_THREAD(%rip)
        RELOAD  mov, ALL_ARGUMENTS
        RELOAD  movaps, ALL_VECTORS
        RELOAD_VECTORS \vectors
        jmp     .Lcount\@

.Lmxcsr_differs\@:
        xor     CC_FRAME_FLOAT_CONTROL_AFTER(%rsp), %r10d
        test    $CC_FLOAT_CONTROL_BITS, %r10d
        jz      .Lreturn\@

.Linspect\@:
        THREAD_STATE r11
        mov     %rsp, %r10
        mov     %fs:CC_THREAD_FRAME(%r11), %rsp
        mov     %r10, CC_FRAME_STACK_POINTER_AFTER(%rsp)
        stmxcsr CC_FRAME_FLOAT_CONTROL_AFTER(%rsp)
        STORE   mov, CC_FRAME_AFTER, CALLEE_SAVED, \integers
        STORE_VECTORS CC_FRAME_AFTER, \vectors
        pushfq
        .cfi_adjust_cfa_offset 8
        popq    CC_FRAME_FLAGS_AFTER(%rsp)
        .cfi_adjust_cfa_offset -8

        /* C code needs these two to be right. */
        cld
        ldmxcsr CC_FRAME_FLOAT_CONTROL_BEFORE(%rsp)
        RELOAD  mov, CALLEE_SAVED
        mov     %rsp, %rdi
        call    *cc_checked_calls + CC_TABLE_INSPECT(%rip)

        RELOAD  mov, \integers
        RELOAD_VECTORS \vectors
        THREAD_STATE r11
        mov     %fs:CC_THREAD_ERRNO_ADDRESS(%r11), %r10
        mov     CC_FRAME_ERRNO_BEFORE(%rsp), %r11d
        mov     %r11d, (%r10)
        THREAD_STATE r11
        jmp     .Lreturn\@
END_FUNCTION \name
.endm

CHECKED cc_checked_enter, 0, "rdi, rsi, rdx, rcx, r8, r9", \
        "xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7"
CHECKED cc_checked_leave, 1, "rax, rdx", "xmm0, xmm1"
CHECKED cc_checked_tailcall, 2, "rax, rdx"

        .section .rodata
        .p2align 4
canaries:
        .quad   CC_CANARY, CC_CANARY

/* Both use the red zone. */
FUNCTION cc_float_control
        stmxcsr -4(%rsp)
        mov     -4(%rsp), %eax
        ret
END_FUNCTION cc_float_control

FUNCTION cc_set_float_control
        mov     %edi, -4(%rsp)
        ldmxcsr -4(%rsp)
        ret
END_FUNCTION cc_set_float_control
