/* The recording hooks. hooks.S has the calling convention.
 *
 * They save nothing, because they use only what the convention leaves free:
 *
 *   enter            rax, r10, r11, and rdx once it is parked in the red zone
 *   leave, tailcall  rcx, rsi, r8 to r11; rax and rdx once they are parked in r8 and r9 */

#include "function.inc"
#include "asm/x64_shared/record.inc"

RECORD cc_record_enter, ENTER_TAG, r14, eax, cc_enter_stub
RECORD cc_record_leave, LEAVE_TAG, rdi, ecx, cc_leave_stub
RECORD cc_record_tailcall, TAILCALL_TAG, rdi, ecx, cc_tailcall_stub

RECORD_TIMED cc_record_timed_enter, ENTER_TAG, r14, , RED_ZONE_SLOT(%rsp), cc_enter_stub
RECORD_TIMED cc_record_timed_leave, LEAVE_TAG, rdi, %r8, %r9, cc_leave_stub
RECORD_TIMED cc_record_timed_tailcall, TAILCALL_TAG, rdi, %r8, %r9, cc_tailcall_stub
