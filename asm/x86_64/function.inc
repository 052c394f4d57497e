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
