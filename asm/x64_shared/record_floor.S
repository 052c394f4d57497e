/* For the benchmark: the least that a direct hook can do and still be of use. */

#include "function.inc"

FUNCTION cc_count_hook
        incq    count(%rip)
        ret
END_FUNCTION cc_count_hook

        .lcomm  count, 8
