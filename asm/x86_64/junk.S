/* hooks.S has the calling convention. The junk is no canonical address, so it cannot be followed. */

#include "function.inc"

        .set    JUNK, 0xbad0bad0bad0bad0

.macro WITH_JUNK hook, integers, vectors
FUNCTION cc_junk_\hook
        movabs  $JUNK, %r11
.irp register, \integers
        mov     %r11, %\register
.endr
.irp n, \vectors
        movq    %r11, %xmm\n
        punpcklqdq %xmm\n, %xmm\n
.endr
        jmp     cc_checked_\hook
END_FUNCTION cc_junk_\hook
.endm

WITH_JUNK enter, "rax, r10", "8, 9, 10, 11, 12, 13, 14, 15"
WITH_JUNK leave, "rcx, r8, r9, r10", "2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15"
WITH_JUNK tailcall, "rcx, r8, r9, r10", "2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15"

FUNCTION cc_call_keeping_vectors
        sub     $136, %rsp
        .cfi_adjust_cfa_offset 136
.irp n, 0, 1, 2, 3, 4, 5, 6, 7
        movaps  %xmm\n, 16 * \n(%rsp)
.endr
        mov     %rdi, %rax
        mov     %rsi, %rdi
        call    *%rax
.irp n, 0, 1, 2, 3, 4, 5, 6, 7
        movaps  16 * \n(%rsp), %xmm\n
.endr
        add     $136, %rsp
        .cfi_adjust_cfa_offset -136
        ret
END_FUNCTION cc_call_keeping_vectors
