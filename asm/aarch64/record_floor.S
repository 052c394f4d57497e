/* For the benchmark: the least that a direct hook can do and still be of use. */

#include "function.inc"

FUNCTION cc_count_hook
        adrp    x9, count
        ldr     x12, [x9, #:lo12:count]
        add     x12, x12, #1
        str     x12, [x9, #:lo12:count]
        ret
END_FUNCTION cc_count_hook

        .bss
        .p2align 3
count:  .zero   8
