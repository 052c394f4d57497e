/* The directives that every function here needs. */

#include "asm/x64_shared/upper_halves.inc"

        .section .note.GNU-stack, "", @progbits

.macro FUNCTION name
        .text
        .globl  \name
        .hidden \name
        .type   \name, @function
        .p2align 4
\name:
        .cfi_startproc
.endm

.macro END_FUNCTION name
        .cfi_endproc
        .size   \name, . - \name
.endm

/* The stack pointer has moved down by `bytes`. */
.macro STACK_GREW bytes
        .cfi_adjust_cfa_offset \bytes
.endm

.macro CONSTANTS_SECTION
        .section .rodata
.endm

.macro POINTERS_SECTION
        .section .data.rel.ro, "aw"
.endm

.macro DATA_LABEL name
        .globl  \name
        .hidden \name
        .type   \name, @object
        .p2align 3
\name:
.endm

.macro VARIABLE name, size
        .bss
DATA_LABEL \name
        .zero   \size
        .size   \name, \size
.endm

/* Leaves the distance from the thread pointer to a CC_THREAD_LOCAL variable in `register`, which
 * is not rax. On musl it is a call through a TLS descriptor. That takes no lock and allocates
 * nothing, but changes the flags, and the red zone above RED_ZONE_SLOT. */
#ifdef CC_MUSL
.macro THREAD_OFFSET name, register
        mov     %rax, %\register
        lea     \name@tlsdesc(%rip), %rax
        call    *\name@tlscall(%rax)
        xchg    %rax, %\register
.endm
        .set    RED_ZONE_SLOT, -128
#else
.macro THREAD_OFFSET name, register
        mov     \name@gottpoff(%rip), %\register
.endm
        .set    RED_ZONE_SLOT, -8
#endif

/* Leaves the variable's address in r11. Here that cannot fail. */
.macro THREAD_ADDRESS name, otherwise
        THREAD_OFFSET \name, r11
        add     %fs:0, %r11
.endm
