/* The two ends of the shield in asm/shield.h. They use only rcx, r10 and r11, which carry nothing
 * into or out of a tailcall hook. */

#include "asm/shield.h"
#include "function.inc"

.macro FIND_VECTORS
        THREAD_ADDRESS cc_shielded
        add     $CC_SHIELDED_VECTORS, %r11
.endm

FUNCTION cc_shield_entry
        FIND_VECTORS
        mov     %rsp, CC_SHIELDED_RETURN_SLOT - CC_SHIELDED_VECTORS(%r11)
        call    cc_store_wide
        jmp     *cc_shielded_stub(%rip)
END_FUNCTION cc_shield_entry

/* The stub returns here. An unwinder looks at the byte before a return address, and must stop. */
        .text
        .globl  cc_shield_exit
        .hidden cc_shield_exit
FUNCTION cc_shield_return
        .cfi_undefined %rip
        nop
cc_shield_exit:
        FIND_VECTORS
        mov     CC_SHIELDED_RETURN_ADDRESS - CC_SHIELDED_VECTORS(%r11), %rcx
        call    cc_load_wide
        jmp     *%rcx
END_FUNCTION cc_shield_return
