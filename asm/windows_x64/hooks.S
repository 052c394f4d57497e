/* How compiled code calls a direct hook on Windows x64:
 *
 *              client ID   caller's SP   must survive, beside rbx, rbp, rsi, rdi, r12 to r15 and xmm6 to xmm15
 *   enter      rcx         rdx           nothing: the method reloads its arguments afterwards
 *   leave      rcx         rdx           rax, xmm0
 *   tailcall   rcx         rdx           rax, xmm0
 *
 * The stack is aligned as for any call, and the 32 bytes above the return address are the hook's.
 * A C function keeps the callee-saved registers by itself. */

#include "function.inc"

/* A stub's frame, above the target's home area. */
        .set    SAVED_XMM0, HOME_AREA_SIZE
        .set    SAVED_RAX, SAVED_XMM0 + 16
        .set    SAVED_ERROR, SAVED_RAX + 8
        .set    FRAME_SIZE, SAVED_ERROR + 16 /* with the return address, a multiple of 16 */

/* The members of cc_hook_target_table. */
        .set    ENTER_TARGET, 0
        .set    LEAVE_TARGET, 8
        .set    TAILCALL_TARGET, 16
        .set    TARGET_TABLE_SIZE, 24

.macro STUB name, target, keeps_result
FUNCTION \name, FRAME_SIZE
.if \keeps_result
        /* The method's own values, which C code is free to overwrite. */
        mov     %rax, SAVED_RAX(%rsp)
        movaps  %xmm0, SAVED_XMM0(%rsp)
.endif
        /* The runtime does not keep the last error, and a P/Invoke's caller may be about to read it. */
        mov     %gs:LAST_ERROR, %edx
        mov     %edx, SAVED_ERROR(%rsp)

        mov     cc_hook_targets + \target(%rip), %rdx
        call    *%rdx

        mov     SAVED_ERROR(%rsp), %edx
        mov     %edx, %gs:LAST_ERROR
.if \keeps_result
        movaps  SAVED_XMM0(%rsp), %xmm0
        mov     SAVED_RAX(%rsp), %rax
.endif
        RETURN  FRAME_SIZE
END_FUNCTION \name
.endm

STUB cc_enter_stub, ENTER_TARGET, 0
STUB cc_leave_stub, LEAVE_TARGET, 1

/* The JIT counts on the same two at a tail call, and keeps any value in them: a whole
 * Vector128, for example. It saves the rest of a wider vector itself. */
STUB cc_tailcall_stub, TAILCALL_TARGET, 1

VARIABLE cc_hook_targets, TARGET_TABLE_SIZE
