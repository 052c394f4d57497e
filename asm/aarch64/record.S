/* The recording hooks. hooks.S has the calling convention.
 *
 * They save nothing, because they use only x9 and x12 to x15, which the convention leaves free.
 *
 * A call reaches the trace by one store, so a process that dies has written all of it or none. */

#include "function.inc"
#include "trace/stream.h"

/* As in trace/format.h. */
        .set    ENTER_TAG, 1
        .set    LEAVE_TAG, 2
        .set    TAILCALL_TAG, 3

.if CC_STREAM_END != CC_STREAM_NEXT + 8
        .error "the two are loaded as a pair"
.endif

/* Leaves the thread's stream in x9, where the call goes in x12, and the chunk's end in x13. Jumps
 * to `otherwise` if another thread has written an event since this one did, or recording has
 * stopped. */
.macro FIND_PLACE otherwise
        THREAD_LOCAL x9, x12, cc_thread_stream
        LOAD_GLOBAL x12, cc_shared_sequence
        ldr     x13, [x9, #CC_STREAM_LAST_SEEN]
        cmp     x12, x13
        b.ne    \otherwise
        ldp     x12, x13, [x9, #CC_STREAM_NEXT]
.endm

/* Once recording has stopped there is nothing for C to do. */
.macro CONTINUE_IN stub
        LOAD_GLOBAL x12, cc_shared_sequence
        tbnz    x12, #63, 9f
        b       \stub
9:      ret
.endm

.macro RECORD name, tag, stub
        .text
        .p2align 6
FUNCTION \name
        FIND_PLACE 1f
        cmp     x12, x13
        b.hs    1f
        mov     w14, #\tag
        orr     w14, w14, w10, lsl #2
        str     w14, [x12], #4
        str     x12, [x9, #CC_STREAM_NEXT]
        ret
1:      CONTINUE_IN \stub
END_FUNCTION \name
.endm

/* The word after the call's is the lower half of the counter. The upper half is that of the
 * thread's last record, so a change in it needs a new record. */
.macro RECORD_TIMED name, tag, stub
        .text
        .p2align 6
FUNCTION \name
        isb     /* as in cc_read_counter */
        mrs     x15, cntvct_el0
        FIND_PLACE 2f
        add     x12, x12, #8
        cmp     x12, x13
        b.hi    2f
        ldr     w13, [x9, #CC_STREAM_ERA]
        cmp     x13, x15, lsr #32
        b.ne    2f
        mov     w14, #\tag
        orr     w14, w14, w10, lsl #2
        orr     x14, x14, x15, lsl #32
        stur    x14, [x12, #-8]
        str     x12, [x9, #CC_STREAM_NEXT]
        ret
2:      CONTINUE_IN \stub
END_FUNCTION \name
.endm

RECORD cc_record_enter, ENTER_TAG, cc_enter_stub
RECORD cc_record_leave, LEAVE_TAG, cc_leave_stub
RECORD cc_record_tailcall, TAILCALL_TAG, cc_tailcall_stub

RECORD_TIMED cc_record_timed_enter, ENTER_TAG, cc_enter_stub
RECORD_TIMED cc_record_timed_leave, LEAVE_TAG, cc_leave_stub
RECORD_TIMED cc_record_timed_tailcall, TAILCALL_TAG, cc_tailcall_stub
