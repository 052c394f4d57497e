/* The convention lets a function overwrite x0 to x18, v0 to v7, v16 to v31 and the upper halves of
 * v8 to v15. This one does. */

#include "function.inc"

FUNCTION cc_dirty_scratch_registers
        CONSTANT x0, 0xdeadbeefdeadbeef
.irp n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18
        mov     x\n, x0
.endr
.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
        movi    v\n\().16b, #0xff
.endr
.irp n, 8, 9, 10, 11, 12, 13, 14, 15
        mov     v\n\().d[1], x0
.endr
        ret
END_FUNCTION cc_dirty_scratch_registers
