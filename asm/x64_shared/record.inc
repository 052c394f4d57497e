/* The bodies of the recording hooks, for any choice of registers.
 *
 * A call reaches the trace by one store, so a process that dies has written all of it or none. */

#include "trace/stream.h"

/* As in trace/format.h. */
        .set    ENTER_TAG, 1
        .set    LEAVE_TAG, 2
        .set    TAILCALL_TAG, 3

/* Leaves the thread's stream in r11, and where the call goes in r10. Jumps to `otherwise`
 * if another thread has written an event since this one did, or recording has stopped. */
.macro FIND_PLACE otherwise
        THREAD_ADDRESS cc_thread_stream, \otherwise
        mov     cc_shared_sequence(%rip), %r10
        cmp     CC_STREAM_LAST_SEEN(%r11), %r10
        jne     \otherwise
        mov     CC_STREAM_NEXT(%r11), %r10
.endm

/* Once recording has stopped there is nothing for C to do. */
.macro CONTINUE_IN stub
        cmpq    $0, cc_shared_sequence(%rip)
        jns     \stub
        ret
.endm

.macro RECORD name, tag, client, scratch, stub
        .text
        .p2align 6
FUNCTION \name
        FIND_PLACE 1f
        cmp     CC_STREAM_END(%r11), %r10
        jae     1f
        lea     \tag(, %\client, 4), %\scratch
        mov     %\scratch, (%r10)
        add     $4, %r10
        mov     %r10, CC_STREAM_NEXT(%r11)
        ret
1:      CONTINUE_IN \stub
END_FUNCTION \name
.endm

/* The word after the call's is the lower half of the counter. The upper half is that of the
 * thread's last record, so a change in it needs a new record. rdtsc overwrites rax and rdx. */
.macro RECORD_TIMED name, tag, client, parked_rax, parked_rdx, stub
        .text
        .p2align 6
FUNCTION \name
.ifnb \parked_rax
        mov     %rax, \parked_rax
.endif
        mov     %rdx, \parked_rdx
        rdtsc
        FIND_PLACE 2f
        add     $8, %r10
        cmp     CC_STREAM_END(%r11), %r10
        ja      2f
        cmp     CC_STREAM_ERA(%r11), %edx
        jne     2f
        shl     $32, %rax
        lea     \tag(%rax, %\client, 4), %rax
        mov     %rax, -8(%r10)
        mov     %r10, CC_STREAM_NEXT(%r11)
        UNPARK  \parked_rax, \parked_rdx
        ret
2:      UNPARK  \parked_rax, \parked_rdx
        CONTINUE_IN \stub
END_FUNCTION \name
.endm

.macro UNPARK parked_rax, parked_rdx
.ifnb \parked_rax
        mov     \parked_rax, %rax
.endif
        mov     \parked_rdx, %rdx
.endm
