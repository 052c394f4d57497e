/* One broken hook for each register that hooks.S lists as having to survive. */

#include "function.inc"

.macro OVERWRITE_INTEGER register
        movabs  $0x0badf00d0badf00d, %\register
.endm

.macro OVERWRITE_VECTOR register
        xorps   %\register, %\register
.endm

/* Defines the hooks, and adds them to the list that is being built. */
.macro CLOBBERS hook, overwrite, registers:vararg
.irp register, \registers
FUNCTION cc_\hook\()_clobbering_\register
        push    %rbp
        .cfi_adjust_cfa_offset 8
        call    cc_\hook\()_stub
        pop     %rbp
        .cfi_adjust_cfa_offset -8
        \overwrite \register
        ret
END_FUNCTION cc_\hook\()_clobbering_\register

        .section .rodata
1:      .asciz  "\register"
        .section .data.rel.ro, "aw"
        .quad   1b, cc_\hook\()_clobbering_\register
.endr
.endm

.macro LIST name
        .section .data.rel.ro, "aw"
        .globl  \name
        .hidden \name
        .p2align 3
\name:
.endm

.macro END_LIST
        .quad   0, 0
.endm

LIST cc_enter_clobbers
        CLOBBERS enter, OVERWRITE_VECTOR, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
        CLOBBERS enter, OVERWRITE_INTEGER, rdi, rsi, rdx, rcx, r8, r9
END_LIST

LIST cc_leave_clobbers
        CLOBBERS leave, OVERWRITE_INTEGER, rax, rdx
        CLOBBERS leave, OVERWRITE_VECTOR, xmm0, xmm1
END_LIST

LIST cc_tailcall_clobbers
        CLOBBERS tailcall, OVERWRITE_INTEGER, rax, rdx
        CLOBBERS tailcall, OVERWRITE_VECTOR, xmm0, xmm1
END_LIST
