/* hooks.S has the calling convention. */

#include "asm/machine.h"
#include "function.inc"
#include "asm/x64_shared/junk.inc"

WITH_JUNK enter, "rax, r10", "8, 9, 10, 11, 12, 13, 14, 15"
WITH_JUNK leave, "rcx, r8, r9, r10", "2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15"
WITH_JUNK tailcall, "rcx, r8, r9, r10", "2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15"

/* The frame: xmm2 to xmm7, then the wide registers. Its size also aligns the stack. */
        .set    WIDE, 6 * 16
        .set    FRAME_SIZE, WIDE + CC_WIDE_SIZE + 8

FUNCTION cc_call_keeping_vectors
        sub     $FRAME_SIZE, %rsp
        .cfi_adjust_cfa_offset FRAME_SIZE
.irp n, 2, 3, 4, 5, 6, 7
        movaps  %xmm\n, 16 * (\n - 2)(%rsp)
.endr
        lea     WIDE(%rsp), %r11
        call    cc_store_wide
        mov     %rdi, %rax
        mov     %rsi, %rdi
        call    *%rax
.irp n, 2, 3, 4, 5, 6, 7
        movaps  16 * (\n - 2)(%rsp), %xmm\n
.endr
        lea     WIDE(%rsp), %r11
        call    cc_load_wide
        add     $FRAME_SIZE, %rsp
        .cfi_adjust_cfa_offset -FRAME_SIZE
        ret
END_FUNCTION cc_call_keeping_vectors
