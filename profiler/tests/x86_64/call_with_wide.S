/* For test_wide_vectors.c. Each function takes its 128 bytes in rdi: two vectors of 64. */

#include "function.inc"

.macro MOVERS prefix, move
FUNCTION load_\prefix
        mov     %rdi, %r11
        \move   (%r11), %\prefix\()0
        \move   64(%r11), %\prefix\()1
        ret
END_FUNCTION load_\prefix

FUNCTION store_\prefix
        mov     %rdi, %r11
        \move   %\prefix\()0, (%r11)
        \move   %\prefix\()1, 64(%r11)
        ret
END_FUNCTION store_\prefix
.endm

MOVERS xmm, movups
MOVERS ymm, vmovdqu
MOVERS zmm, vmovdqu64

/* What the test's stand-in for AVX-512 runs for the lower half of a zmm move. */
.irp n, 0, 1
FUNCTION load_lower_half_\n
        vmovdqu 64 * \n(%r11), %ymm\n
        ret
END_FUNCTION load_lower_half_\n

FUNCTION store_lower_half_\n
        vmovdqu %ymm\n, 64 * \n(%r11)
        ret
END_FUNCTION store_lower_half_\n
.endr

/* void call_between(load, before, hook, store, after), with no C code between the three. */
FUNCTION call_between
.irp register, rcx, r8, rdx
        push    %\register
        .cfi_adjust_cfa_offset 8
.endr
        xchg    %rdi, %rsi
        call    *%rsi
        call    *(%rsp)
        mov     8(%rsp), %rdi
        call    *16(%rsp)
        add     $24, %rsp
        .cfi_adjust_cfa_offset -24
        ret
END_FUNCTION call_between

/* Treats the vectors as the runtime's tailcall stub does, and calls `stubs_hook`. */
FUNCTION stub_that_keeps_doubles
        sub     $24, %rsp
        .cfi_adjust_cfa_offset 24
        movsd   %xmm0, (%rsp)
        movsd   %xmm1, 8(%rsp)
        mov     24(%rsp), %rdi
        call    *stubs_hook(%rip)
        movsd   (%rsp), %xmm0
        movsd   8(%rsp), %xmm1
        add     $24, %rsp
        .cfi_adjust_cfa_offset -24
        ret
END_FUNCTION stub_that_keeps_doubles

        .comm   stubs_hook, 8, 8
