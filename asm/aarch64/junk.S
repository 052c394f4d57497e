/* hooks.S has the calling convention. The junk is no valid address, so it cannot be followed. */

#include "function.inc"

        .set    JUNK, 0xbad0bad0bad0bad0

.macro FILL vector
        dup     \vector\().2d, x9
.endm

.macro FILL_UPPER_HALF vector
        mov     \vector\().d[1], x9
.endm

.macro WITH_JUNK hook
FUNCTION cc_junk_\hook
        CONSTANT x9, JUNK
.irp n, 12, 13, 14, 15, 16, 17
        mov     x\n, x9
.endr
.irp n, 8, 9, 10, 11, 12, 13, 14, 15
        FILL_UPPER_HALF v\n
.endr
.irp n, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
        FILL    v\n
.endr
        b       cc_checked_\hook
END_FUNCTION cc_junk_\hook
.endm

WITH_JUNK enter
WITH_JUNK leave
WITH_JUNK tailcall

        .set    FRAME_SIZE, 16 + 8 * 16

FUNCTION cc_call_keeping_vectors
        ENTER_FRAME FRAME_SIZE
        PAIRS   stp, 16, sp, 16, q0, q1, q2, q3, q4, q5, q6, q7
        mov     x9, x0
        mov     x0, x1
        blr     x9
        PAIRS   ldp, 16, sp, 16, q0, q1, q2, q3, q4, q5, q6, q7
        LEAVE_FRAME FRAME_SIZE
        ret
END_FUNCTION cc_call_keeping_vectors
