/* For each hook and each register, a hook that changes that register and no other.
 * It adds to the value, since one that it stored might be the one that was there. */

#include "after_stub.inc"

        .set    NOISE, 0xbad
        .set    STATUS_FLAGS, 0xf0000000 /* N, Z, C and V */

.macro CHANGE_INTEGER register
        add     \register, \register, #NOISE
.endm

.macro WITH_X16 get, change, put
        str     x16, [sp, #-16]!
        .cfi_adjust_cfa_offset 16
        \get
        \change
        \put
        ldr     x16, [sp], #16
        .cfi_adjust_cfa_offset -16
.endm

.macro CHANGE_HALF half
        WITH_X16 "mov x16, \half", "CHANGE_INTEGER x16", "mov \half, x16"
.endm

.macro CHANGE_FLAGS register
        WITH_X16 "mrs x16, \register", "eor x16, x16, #STATUS_FLAGS", "msr \register, x16"
.endm

/* Defines the hook, and adds it to the list that is being built. */
.macro CLOBBER hook, change, register, symbol, name
AFTER_STUB cc_\hook\()_clobbering_\symbol, \hook
        \change \register
        ret
END_FUNCTION cc_\hook\()_clobbering_\symbol

        .section .rodata
1:      .asciz  "\name"
        .section .data.rel.ro, "aw"
        .quad   1b, cc_\hook\()_clobbering_\symbol
.endm

.macro CLOBBER_VECTOR hook, n
        CLOBBER \hook, CHANGE_HALF, v\n\().d[0], v\n, v\n
        CLOBBER \hook, CHANGE_HALF, v\n\().d[1], upper_v\n, v\n-upper
.endm

#define UP_TO_29 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, \
        23, 24, 25, 26, 27, 28, 29

/* Not x30, which is the way back. */
.macro CLOBBERS hook
        .section .data.rel.ro, "aw"
        .globl  cc_\hook\()_clobbers
        .hidden cc_\hook\()_clobbers
        .p2align 3
cc_\hook\()_clobbers:
.irp n, UP_TO_29
        CLOBBER \hook, CHANGE_INTEGER, x\n, x\n, x\n
.endr
.irp n, UP_TO_29, 30, 31
        CLOBBER_VECTOR \hook, \n
.endr
        CLOBBER \hook, CHANGE_FLAGS, nzcv, flags, flags
        .quad   0, 0
.endm

CLOBBERS enter
CLOBBERS leave
CLOBBERS tailcall

/* See cc_next_hooks. */
.macro JUMP_TO_NEXT hook, kind
FUNCTION cc_next_\hook
        LOAD_GLOBAL x16, cc_next_hooks+8*\kind
        br      x16
END_FUNCTION cc_next_\hook
.endm

JUMP_TO_NEXT enter, 0
JUMP_TO_NEXT leave, 1
JUMP_TO_NEXT tailcall, 2

        .bss
        .globl  cc_next_hooks
        .hidden cc_next_hooks
        .type   cc_next_hooks, %object
        .p2align 3
cc_next_hooks:
        .zero   3 * 8
        .size   cc_next_hooks, 3 * 8
