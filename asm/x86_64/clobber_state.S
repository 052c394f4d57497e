/* Hooks that harm something other than a register, and their legal twins. */

#include "after_stub.inc"

AFTER_STUB cc_leave_saving_what_it_uses, leave
        push    %rbx
        .cfi_adjust_cfa_offset 8
        not     %rbx
        pop     %rbx
        .cfi_adjust_cfa_offset -8
        ret
END_FUNCTION cc_leave_saving_what_it_uses

/* As on 32-bit Windows, where a hook is __stdcall. */
AFTER_STUB cc_leave_popping_an_argument, leave
        ret     $8
END_FUNCTION cc_leave_popping_an_argument

/* An odd way to return, but the stack pointer ends where ret would leave it. */
AFTER_STUB cc_leave_with_balanced_stack, leave
        pop     %r11
        .cfi_adjust_cfa_offset -8
        .cfi_register %rip, %r11
        jmp     *%r11
END_FUNCTION cc_leave_with_balanced_stack

.macro SPILL_RESULT name, area
AFTER_STUB \name, leave
        mov     %rax, \area(%rsp)
        mov     %rdx, \area + 8(%rsp)
        ret
END_FUNCTION \name
.endm

        .set    HOME_AREA, 8  /* Windows gives a callee 32 bytes above its return address */
        .set    RED_ZONE, -16 /* Linux gives it 128 below */

SPILL_RESULT cc_leave_spilling_to_home_area, HOME_AREA
SPILL_RESULT cc_leave_spilling_below, RED_ZONE

AFTER_STUB cc_leave_setting_direction, leave
        std
        ret
END_FUNCTION cc_leave_setting_direction

AFTER_STUB cc_leave_restoring_direction, leave
        std
        cld
        ret
END_FUNCTION cc_leave_restoring_direction

        .set    SAVED_RAX, 0
        .set    SAVED_RDX, 8
        .set    SAVED_XMM0, 16
        .set    SAVED_XMM1, 32
        .set    FRAME_SIZE, 56 /* with the return address, a multiple of 16 */

.macro EXIT_THEN_CALL name, hook, move
AFTER_STUB \name, \hook
        sub     $FRAME_SIZE, %rsp
        .cfi_adjust_cfa_offset FRAME_SIZE
        mov     %rax, SAVED_RAX(%rsp)
        mov     %rdx, SAVED_RDX(%rsp)
        \move   %xmm0, SAVED_XMM0(%rsp)
        \move   %xmm1, SAVED_XMM1(%rsp)
        call    *cc_after_leave(%rip)
        \move   SAVED_XMM1(%rsp), %xmm1
        \move   SAVED_XMM0(%rsp), %xmm0
        mov     SAVED_RDX(%rsp), %rdx
        mov     SAVED_RAX(%rsp), %rax
        add     $FRAME_SIZE, %rsp
        .cfi_adjust_cfa_offset -FRAME_SIZE
        ret
END_FUNCTION \name
.endm

EXIT_THEN_CALL cc_leave_then_call, leave, movq
EXIT_THEN_CALL cc_tailcall_then_call_keeping_doubles, tailcall, movq
EXIT_THEN_CALL cc_tailcall_then_call_keeping_xmm, tailcall, movups

.irp hook, enter, leave, tailcall
AFTER_STUB cc_\hook\()_clearing_upper_halves, \hook
        CLEAR_UPPER_HALVES
        ret
END_FUNCTION cc_\hook\()_clearing_upper_halves
.endr

        .set    ENTER_FRAME_SIZE, 120 /* fourteen words, and likewise aligned */

.macro EACH_ARGUMENT action, vectors
        .set    .Lslot, 0
.irp register, rdi, rsi, rdx, rcx, r8, r9, \vectors
        \action \register
        .set    .Lslot, .Lslot + 8
.endr
.endm

.macro SAVE register
        movq    %\register, .Lslot(%rsp)
.endm

.macro RESTORE register
        movq    .Lslot(%rsp), %\register
.endm

.macro ENTER_THEN_CALL name, vectors:vararg
AFTER_STUB \name, enter
        sub     $ENTER_FRAME_SIZE, %rsp
        .cfi_adjust_cfa_offset ENTER_FRAME_SIZE
        EACH_ARGUMENT SAVE, "\vectors"
        call    *cc_after_enter(%rip)
        EACH_ARGUMENT RESTORE, "\vectors"
        add     $ENTER_FRAME_SIZE, %rsp
        .cfi_adjust_cfa_offset -ENTER_FRAME_SIZE
        ret
END_FUNCTION \name
.endm

ENTER_THEN_CALL cc_enter_then_call, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
ENTER_THEN_CALL cc_enter_then_call_without_last, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6

VARIABLE cc_after_enter, 8
VARIABLE cc_after_leave, 8
