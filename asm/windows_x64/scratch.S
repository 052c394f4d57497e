/* The Windows convention lets a function overwrite rax, rcx, rdx, r8 to r11, xmm0 to xmm5, all but
 * the low 128 bits of every vector register, and its home area. This one does. */

#include "function.inc"

FUNCTION cc_dirty_scratch_registers
        movabs  $0xdeadbeefdeadbeef, %rax
.irp register, rcx, rdx, r8, r9, r10, r11
        mov     %rax, %\register
.endr
.irp word, 1, 2, 3, 4
        mov     %rax, 8 * \word(%rsp)
.endr
.irp n, 0, 1, 2, 3, 4, 5
        pcmpeqd %xmm\n, %xmm\n
.endr
        CLEAR_UPPER_HALVES
        ret
END_FUNCTION cc_dirty_scratch_registers
