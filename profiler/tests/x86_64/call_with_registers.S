/* void call_with_registers(void (*hook)(void), const registers *before, registers *after)
 *
 * Loads every register but rsp from `before`, calls the hook as compiled code would, and stores
 * them all in `after`. The struct is in registers.h. */

#include "function.inc"

#define INTEGERS rax, rbx, rcx, rdx, rbp, rdi, r8, r9, r10, r11, r12, r13, r14, r15, rsi
#define VECTOR_NUMBERS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15

        .set    INTEGER_AREA, 16 * 16
        .set    RSI_SLOT, INTEGER_AREA + 14 * 8

/* The frame. Its size also aligns the stack for the call. */
        .set    HOOK, 0
        .set    AFTER, 8
        .set    SPARE, 16
        .set    FRAME_SIZE, 24

FUNCTION call_with_registers
.irp register, rbx, rbp, r12, r13, r14, r15
        push    %\register
        .cfi_adjust_cfa_offset 8
        .cfi_rel_offset %\register, 0
.endr
        sub     $FRAME_SIZE, %rsp
        .cfi_adjust_cfa_offset FRAME_SIZE
        mov     %rdi, HOOK(%rsp)
        mov     %rdx, AFTER(%rsp)

        /* rsi points at the values, so it comes last. */
.irp n, VECTOR_NUMBERS
        movups  16 * \n(%rsi), %xmm\n
.endr
        .set    .Lslot, INTEGER_AREA
.irp register, INTEGERS
        mov     .Lslot(%rsi), %\register
        .set    .Lslot, .Lslot + 8
.endr

        call    *HOOK(%rsp)

        mov     %rsi, SPARE(%rsp)
        mov     AFTER(%rsp), %rsi
.irp n, VECTOR_NUMBERS
        movups  %xmm\n, 16 * \n(%rsi)
.endr
        .set    .Lslot, INTEGER_AREA
.irp register, INTEGERS
        mov     %\register, .Lslot(%rsi)
        .set    .Lslot, .Lslot + 8
.endr
        mov     SPARE(%rsp), %rax
        mov     %rax, RSI_SLOT(%rsi)

        add     $FRAME_SIZE, %rsp
        .cfi_adjust_cfa_offset -FRAME_SIZE
.irp register, r15, r14, r13, r12, rbp, rbx
        pop     %\register
        .cfi_adjust_cfa_offset -8
.endr
        ret
END_FUNCTION call_with_registers

.macro EACH_REGISTER operation, area
.irp n, VECTOR_NUMBERS
        \operation movups, xmm\n, (\area + 16 * \n)
.endr
        .set    .Lslot, INTEGER_AREA
.irp register, INTEGERS
        \operation mov, \register, (\area + .Lslot)
        .set    .Lslot, .Lslot + 8
.endr
.endm

.macro PUT move, register, place
        \move   %\register, \place(%rip)
.endm

.macro GET move, register, place
        \move   \place(%rip), %\register
.endm

FUNCTION swapping_hook
        EACH_REGISTER PUT, hook_saw
        EACH_REGISTER GET, hook_leaves
        ret
END_FUNCTION swapping_hook

        .comm   hook_saw, RSI_SLOT + 8, 16
        .comm   hook_leaves, RSI_SLOT + 8, 16
