/* Saves and restores xmm0 and xmm1 at the processor's full width, as a tailcall hook must.
 *
 * These are for assembly. They take the address of CC_WIDE_SIZE bytes in r11, aligned or not, and
 * change only r10 and the flags. Each vector has 64 bytes there, with zeros past its width. */

#include "asm/machine.h"
#include "function.inc"

        .set    SECOND, CC_WIDE_SIZE / 2

#define YMM_WORDS 2, 3
#define ZMM_WORDS 4, 5, 6, 7

.macro MOVE_OUT move, prefix
        \move   %\prefix\()0, (%r11)
        \move   %\prefix\()1, SECOND(%r11)
.endm

.macro MOVE_IN move, prefix
        \move   (%r11), %\prefix\()0
        \move   SECOND(%r11), %\prefix\()1
.endm

.macro CLEAR words:vararg
.irp word, \words
        movq    $0, 8 * \word(%r11)
        movq    $0, SECOND + 8 * \word(%r11)
.endr
.endm

.macro JUMP_IF_USED target, words:vararg
        xor     %r10d, %r10d
.irp word, \words
        or      8 * \word(%r11), %r10
        or      SECOND + 8 * \word(%r11), %r10
.endr
        jnz     \target
.endm

FUNCTION cc_store_wide
        cmpl    $32, cc_vector_bytes(%rip)
        ja      .Lstore_zmm
        CLEAR   ZMM_WORDS /* keeps the flags */
        je      .Lstore_ymm
        CLEAR   YMM_WORDS
        MOVE_OUT movups, xmm
        ret
.Lstore_ymm:
        MOVE_OUT vmovdqu, ymm
        ret
.Lstore_zmm:
        MOVE_OUT vmovdqu64, zmm
        ret
END_FUNCTION cc_store_wide

/* Loads no wider than the values are: a wide load slows all later SSE code until a vzeroupper. */
FUNCTION cc_load_wide
        JUMP_IF_USED .Lload_zmm, ZMM_WORDS
        JUMP_IF_USED .Lload_ymm, YMM_WORDS
        CLEAR_UPPER_HALVES
        MOVE_IN movups, xmm
        ret
.Lload_ymm:
        MOVE_IN vmovdqu, ymm /* which clears the rest of a zmm register */
        ret
.Lload_zmm:
        MOVE_IN vmovdqu64, zmm
        ret
END_FUNCTION cc_load_wide
