/* The System V convention lets a function overwrite rax, rcx, rdx, rsi, rdi, r8 to r11 and every
 * vector register, at its whole width. This one does. */

#include "function.inc"

FUNCTION cc_dirty_scratch_registers
        movabs  $0xdeadbeefdeadbeef, %rax
.irp register, rcx, rdx, rsi, rdi, r8, r9, r10, r11
        mov     %rax, %\register
.endr
.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        pcmpeqd %xmm\n, %xmm\n
.endr
        CLEAR_UPPER_HALVES
        ret
END_FUNCTION cc_dirty_scratch_registers
