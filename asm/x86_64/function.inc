/* The directives that every function here needs. */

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

/* vzeroupper, on a processor that has it. It changes the flags. */
.macro CLEAR_UPPER_HALVES
        cmpl    $16, cc_vector_bytes(%rip)
        je      .Lno_avx\@
        vzeroupper
.Lno_avx\@:
.endm
