#include "os/windows/threading/thread_local.h"

/* Leaves the address of a CC_THREAD_LOCAL variable in r11, and changes r10 and the flags.
 * Jumps to `otherwise`, if given, when C has not yet used the variable, which then has no place. */
.macro THREAD_ADDRESS name, otherwise
        mov     _tls_index(%rip), %r10d
        mov     %gs:CC_THREAD_BLOCKS, %r11
        mov     (%r11, %r10, 8), %r11
        mov     __emutls_v.\name + CC_THREAD_LOCAL_OFFSET(%rip), %r10
.ifnb \otherwise
        test    %r10, %r10
        jz      \otherwise
.endif
        add     %r10, %r11
.endm
