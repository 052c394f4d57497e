/* Starts a function that first runs the correct stub of a hook. What follows has unwind data of
 * its own, with a frame of `frame` bytes. */

#include "function.inc"

        .set    CALLING_FRAME, HOME_AREA_SIZE + 8 /* with the return address, a multiple of 16 */

.macro AFTER_STUB name, hook, frame=0
FUNCTION \name, CALLING_FRAME
        call    cc_\hook\()_stub
        add     $CALLING_FRAME, %rsp
        jmp     \name\()_after_stub
END_FUNCTION \name
\name\()_after_stub:
        PROLOG  \name\()_after_stub, \frame
.endm
