/* Starts a function that first runs the correct stub of a hook. */

#include "function.inc"

.macro AFTER_STUB name, hook
FUNCTION \name
        push    %rbp /* aligns the stack */
        .cfi_adjust_cfa_offset 8
        call    cc_\hook\()_stub
        pop     %rbp
        .cfi_adjust_cfa_offset -8
.endm
