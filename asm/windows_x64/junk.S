/* hooks.S has the calling convention. An enter hook may read the method's arguments in r8, r9 and
 * xmm0 to xmm3, so those get no junk. */

#include "function.inc"
#include "asm/x64_shared/junk.inc"

WITH_JUNK enter, "rax, r10", "4, 5"
WITH_JUNK leave, "r8, r9, r10", "1, 2, 3, 4, 5"
WITH_JUNK tailcall, "r8, r9, r10", "1, 2, 3, 4, 5"

/* The frame: xmm0 to xmm5, above the home area. Its size also aligns the stack. */
        .set    FRAME_SIZE, HOME_AREA_SIZE + 6 * 16 + 8

FUNCTION cc_call_keeping_vectors, FRAME_SIZE
.irp n, 0, 1, 2, 3, 4, 5
        movaps  %xmm\n, HOME_AREA_SIZE + 16 * \n(%rsp)
.endr
        mov     %rcx, %rax
        mov     %rdx, %rcx
        call    *%rax
.irp n, 0, 1, 2, 3, 4, 5
        movaps  HOME_AREA_SIZE + 16 * \n(%rsp), %xmm\n
.endr
        RETURN  FRAME_SIZE
END_FUNCTION cc_call_keeping_vectors
