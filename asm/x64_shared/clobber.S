/* For each hook and each register, a hook that changes that register and no other.
 * It adds to the value, since one that it stored might be the one that was there. */

#include "after_stub.inc"

        .set    NOISE, 0x0badf00d0badf00d
        .set    STATUS_FLAGS, 0x8d5 /* OF, SF, ZF, AF, PF and CF */

        CONSTANTS_SECTION
        .p2align 4
.Lnoise_below:
        .quad   NOISE, 0
.Lnoise_above:
        .quad   0, NOISE
.Lnoise_in_ymm:
        .quad   0, 0, NOISE, NOISE

.macro CHANGE_INTEGER register
        add     .Lnoise_below(%rip), %\register
.endm

.macro CHANGE_LOWER_HALF register
        paddq   .Lnoise_below(%rip), %\register
.endm

.macro CHANGE_UPPER_HALF register
        paddq   .Lnoise_above(%rip), %\register
.endm

.macro CHANGE_YMM_UPPER_HALF register
        vxorps  .Lnoise_in_ymm(%rip), %\register, %\register
.endm

.macro CHANGE_FLAGS register
        pushf
        STACK_GREW 8
        xorq    $STATUS_FLAGS, (%rsp)
        popf
        STACK_GREW -8
.endm

/* Defines the hook, and adds it to the list that is being built. */
.macro CLOBBER hook, change, register, symbol, name
AFTER_STUB cc_\hook\()_clobbering_\symbol, \hook
        \change \register
        ret
END_FUNCTION cc_\hook\()_clobbering_\symbol

        CONSTANTS_SECTION
1:      .asciz  "\name"
        POINTERS_SECTION
        .quad   1b, cc_\hook\()_clobbering_\symbol
.endm

.macro CLOBBERS hook
        POINTERS_SECTION
DATA_LABEL cc_\hook\()_clobbers
.irp register, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
        CLOBBER \hook, CHANGE_INTEGER, \register, \register, \register
.endr
.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        CLOBBER \hook, CHANGE_LOWER_HALF, xmm\n, xmm\n, xmm\n
        CLOBBER \hook, CHANGE_UPPER_HALF, xmm\n, upper_xmm\n, xmm\n-upper
        CLOBBER \hook, CHANGE_YMM_UPPER_HALF, ymm\n, upper_ymm\n, ymm\n-upper
.endr
        CLOBBER \hook, CHANGE_FLAGS, flags, flags, flags
        .quad   0, 0
.endm

CLOBBERS enter
CLOBBERS leave
CLOBBERS tailcall

/* See cc_next_hooks. */
.macro JUMP_TO_NEXT hook, kind
FUNCTION cc_next_\hook
        jmp     *cc_next_hooks + 8 * \kind(%rip)
END_FUNCTION cc_next_\hook
.endm

JUMP_TO_NEXT enter, 0
JUMP_TO_NEXT leave, 1
JUMP_TO_NEXT tailcall, 2

VARIABLE cc_next_hooks, 24
