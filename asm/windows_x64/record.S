/* The recording hooks. hooks.S has the calling convention.
 *
 * They save nothing, because they use only what the convention leaves free: rdx, r8 to r11, and
 * rax, which the leave and tailcall hooks first park in r8. */

#include "function.inc"
#include "thread_local.inc"
#include "asm/x64_shared/record.inc"

RECORD cc_record_enter, ENTER_TAG, rcx, edx, cc_enter_stub
RECORD cc_record_leave, LEAVE_TAG, rcx, edx, cc_leave_stub
RECORD cc_record_tailcall, TAILCALL_TAG, rcx, edx, cc_tailcall_stub

RECORD_TIMED cc_record_timed_enter, ENTER_TAG, rcx, , %r9, cc_enter_stub
RECORD_TIMED cc_record_timed_leave, LEAVE_TAG, rcx, %r8, %r9, cc_leave_stub
RECORD_TIMED cc_record_timed_tailcall, TAILCALL_TAG, rcx, %r8, %r9, cc_tailcall_stub
