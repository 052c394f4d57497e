/* Hooks that harm something other than a register, and their legal twins. */

#include "after_stub.inc"

        .set    HOME_AREA, 8 /* from rsp as a function starts */

AFTER_STUB cc_leave_saving_what_it_uses, leave
        mov     %rbx, HOME_AREA(%rsp)
        not     %rbx
        mov     HOME_AREA(%rsp), %rbx
        ret
END_FUNCTION cc_leave_saving_what_it_uses

/* As on 32-bit Windows, where a hook is __stdcall. */
AFTER_STUB cc_leave_popping_an_argument, leave
        ret     $8
END_FUNCTION cc_leave_popping_an_argument

/* An odd way to return, but the stack pointer ends where ret would leave it. */
AFTER_STUB cc_leave_with_balanced_stack, leave
        pop     %r11
        jmp     *%r11
END_FUNCTION cc_leave_with_balanced_stack

.macro SPILL name, registers:vararg
AFTER_STUB \name, leave
        .set    .Lslot, HOME_AREA
.irp register, \registers
        mov     %\register, .Lslot(%rsp)
        .set    .Lslot, .Lslot + 8
.endr
        ret
END_FUNCTION \name
.endm

/* The home area holds four registers. */
SPILL cc_leave_overrunning_home_area, rcx, rdx, r8, r9, rax
SPILL cc_leave_filling_home_area, rcx, rdx, r8, r9

AFTER_STUB cc_leave_setting_direction, leave
        std
        ret
END_FUNCTION cc_leave_setting_direction

AFTER_STUB cc_leave_restoring_direction, leave
        std
        cld
        ret
END_FUNCTION cc_leave_restoring_direction

        .set    SAVED_XMM0, HOME_AREA_SIZE
        .set    SAVED_RAX, SAVED_XMM0 + 16
        .set    FRAME_SIZE, SAVED_RAX + 8 /* with the return address, a multiple of 16 */

/* It keeps 64 bits of xmm0, at `place`. */
.macro THEN_CALL name, hook, place
AFTER_STUB \name, \hook, FRAME_SIZE
        mov     %rax, SAVED_RAX(%rsp)
        movq    %xmm0, \place
        call    *cc_after_leave(%rip)
        movq    \place, %xmm0
        mov     SAVED_RAX(%rsp), %rax
        RETURN  FRAME_SIZE
END_FUNCTION \name
.endm

THEN_CALL cc_leave_then_call, leave, SAVED_XMM0(%rsp)
THEN_CALL cc_leave_then_call_parking_result, leave, %xmm5
THEN_CALL cc_tailcall_then_call_keeping_doubles, tailcall, SAVED_XMM0(%rsp)

/* Neither has unwind data, and only the first needs any. */
ENTRY cc_leave_calling_undescribed
        sub     $CALLING_FRAME, %rsp
        call    cc_leave_stub
        RETURN  CALLING_FRAME

ENTRY cc_leave_jumping_undescribed
        mov     %rcx, HOME_AREA(%rsp)
        jmp     cc_leave_stub

VARIABLE cc_after_leave, 8
