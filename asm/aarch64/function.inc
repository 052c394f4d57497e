/* The directives that every function here needs. */

        .section .note.GNU-stack, "", %progbits

/* One object without this note would turn branch protection off for the whole library. */
        .section .note.gnu.property, "a"
        .p2align 3
        .long   4, 16, 5 /* NT_GNU_PROPERTY_TYPE_0 */
        .asciz  "GNU"
        .long   0xc0000000, 4, 3, 0 /* FEATURE_1_AND: BTI and PAC */

.macro FUNCTION name
        .text
        .globl  \name
        .hidden \name
        .type   \name, %function
        .p2align 4
\name:
        .cfi_startproc
        hint    34 /* bti c */
.endm

.macro END_FUNCTION name
        .cfi_endproc
        .size   \name, . - \name
.endm

/* Makes a frame of `size` bytes, with the frame record at its bottom. */
.macro ENTER_FRAME size
        stp     x29, x30, [sp, #-(\size)]!
        .cfi_adjust_cfa_offset \size
        .cfi_rel_offset x29, 0
        .cfi_rel_offset x30, 8
        mov     x29, sp
.endm

.macro LEAVE_FRAME size
        ldp     x29, x30, [sp], #(\size)
        .cfi_adjust_cfa_offset -(\size)
        .cfi_restore x29
        .cfi_restore x30
.endm

/* Stores (stp) or loads (ldp) a list of registers in pairs, at `base` + `offset` and upwards. */
.macro PAIRS move, width, base, offset, first, second, rest:vararg
        \move   \first, \second, [\base, #(\offset)]
.ifnb \rest
        PAIRS   \move, \width, \base, (\offset + 2 * \width), \rest
.endif
.endm

.macro LOAD_GLOBAL register, address
        adrp    \register, \address
        ldr     \register, [\register, #:lo12:\address]
.endm

/* The address of an initial-exec variable. */
.macro THREAD_LOCAL register, scratch, name
        mrs     \scratch, tpidr_el0
        adrp    \register, :gottprel:\name
        ldr     \register, [\register, #:gottprel_lo12:\name]
        add     \register, \register, \scratch
.endm

.macro CONSTANT register, value
        movz    \register, #((\value) & 0xffff)
.irp shift, 16, 32, 48
        movk    \register, #(((\value) >> \shift) & 0xffff), lsl #\shift
.endr
.endm
