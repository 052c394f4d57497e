/* Defines a hook of asm/junk.h. The junk is no canonical address, so it cannot be followed. */

        .set    JUNK, 0xbad0bad0bad0bad0

.macro WITH_JUNK hook, integers, vectors
FUNCTION cc_junk_\hook
        movabs  $JUNK, %r11
.irp register, \integers
        mov     %r11, %\register
.endr
.irp n, \vectors
        movq    %r11, %xmm\n
        punpcklqdq %xmm\n, %xmm\n
.endr
        jmp     cc_checked_\hook
END_FUNCTION cc_junk_\hook
.endm
