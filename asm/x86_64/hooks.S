/* How compiled code calls a direct hook on Linux x64:
 *
 *              client ID   caller's SP   must survive, beside rbx, rbp and r12 to r15
 *   enter      r14         r15           rdi, rsi, rdx, rcx, r8, r9, xmm0 to xmm7
 *   leave      rdi         rsi           rax, rdx, xmm0, xmm1
 *   tailcall   rdi         rsi           rax, rdx, and all of zmm0 and zmm1
 *
 * The stack is aligned as for any call. At enter and leave only the low 64 bits of the vector
 * registers carry values, since wider vectors travel through memory; saving 128 costs no more. */

#include "asm/machine.h"
#include "function.inc"

/* A stub's frame. Eight xmm registers take the same room as the two wide ones. */
        .set    VECTORS, 0
        .set    INTEGERS, VECTORS + CC_WIDE_SIZE
        .set    CLIENT, INTEGERS + 6 * 8
        .set    ERRNO_ADDRESS, CLIENT + 8
        .set    ERRNO_VALUE, ERRNO_ADDRESS + 8
        .set    FRAME_SIZE, (ERRNO_VALUE + 4 + 15) & ~15

/* The members of cc_hook_target_table. */
        .set    ENTER_TARGET, 0
        .set    LEAVE_TARGET, 8
        .set    TAILCALL_TARGET, 16
        .set    TARGET_TABLE_SIZE, 24

.macro SAVE move, area, width, registers:vararg
        .set    .Lslot, \area
.irp register, \registers
        \move   %\register, .Lslot(%rsp)
        .set    .Lslot, .Lslot + \width
.endr
.endm

.macro RESTORE move, area, width, registers:vararg
        .set    .Lslot, \area
.irp register, \registers
        \move   .Lslot(%rsp), %\register
        .set    .Lslot, .Lslot + \width
.endr
.endm

/* With no list, these two keep the wide registers. */
.macro SAVE_VECTORS registers:vararg
.ifnb \registers
        SAVE    movaps, VECTORS, 16, \registers
.else
        lea     VECTORS(%rsp), %r11
        call    cc_store_wide
        CLEAR_UPPER_HALVES /* or the target's SSE instructions would stall */
.endif
.endm

.macro RESTORE_VECTORS registers:vararg
.ifnb \registers
        RESTORE movaps, VECTORS, 16, \registers
.else
        lea     VECTORS(%rsp), %r11
        call    cc_load_wide
.endif
.endm

.macro STUB name, target, client, integers, vectors
FUNCTION \name
        push    %rbp
        .cfi_adjust_cfa_offset 8
        .cfi_rel_offset %rbp, 0
        mov     %rsp, %rbp
        .cfi_def_cfa_register %rbp
        sub     $FRAME_SIZE, %rsp

        /* The method's own values, which C code is free to overwrite. */
        SAVE    mov, INTEGERS, 8, \integers
        SAVE_VECTORS \vectors

        /* The runtime does not keep errno, and a P/Invoke's caller may be about to read it. */
        mov     %\client, CLIENT(%rsp)
        call    *__errno_location@GOTPCREL(%rip)
        mov     %rax, ERRNO_ADDRESS(%rsp)
        mov     (%rax), %eax
        mov     %eax, ERRNO_VALUE(%rsp)

        mov     CLIENT(%rsp), %rdi
        call    *cc_hook_targets + \target(%rip)

        mov     ERRNO_ADDRESS(%rsp), %rax
        mov     ERRNO_VALUE(%rsp), %ecx
        mov     %ecx, (%rax)
        RESTORE_VECTORS \vectors
        RESTORE mov, INTEGERS, 8, \integers

        leave
        .cfi_def_cfa %rsp, 8
        .cfi_restore %rbp
        ret
END_FUNCTION \name
.endm

/* Enter runs in the prolog, before the arguments have been moved anywhere. */
STUB cc_enter_stub, ENTER_TARGET, r14, "rdi, rsi, rdx, rcx, r8, r9", \
        "xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7"

/* Leave runs with the result in place; a struct may fill two registers of either kind. */
STUB cc_leave_stub, LEAVE_TARGET, rdi, "rax, rdx", "xmm0, xmm1"

/* The JIT counts on the same four at a tail call, and keeps any value in them: a whole Vector512,
 * for example. Most string functions of the C library clear the upper parts. */
STUB cc_tailcall_stub, TAILCALL_TARGET, rdi, "rax, rdx"

VARIABLE cc_hook_targets, TARGET_TABLE_SIZE
