/* Starts a function that first runs the correct stub of a hook. */

#include "function.inc"

.macro AFTER_STUB name, hook
FUNCTION \name
        ENTER_FRAME 16
        bl      cc_\hook\()_stub
        LEAVE_FRAME 16
.endm
