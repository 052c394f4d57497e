; hooks.S for Microsoft's assembler, which builds the hook library with Visual Studio.
; That file has the calling convention and the reasons. A test holds both to the same bytes.

SAVED_XMM0      equ     32      ; above the target's home area
SAVED_RAX       equ     SAVED_XMM0 + 16
SAVED_ERROR     equ     SAVED_RAX + 8
FRAME_SIZE      equ     SAVED_ERROR + 16
LAST_ERROR      equ     68h     ; in the thread's environment block, at gs

; The members of cc_hook_target_table.
ENTER_TARGET    equ     0
LEAVE_TARGET    equ     8
TAILCALL_TARGET equ     16

        .data
        public  cc_hook_targets
cc_hook_targets dq 3 dup (0)

STUB    macro   stub_name, target, keeps_result
        align   16
stub_name proc  frame
        sub     rsp, FRAME_SIZE
        .allocstack FRAME_SIZE
        .endprolog
if keeps_result
        mov     qword ptr [rsp + SAVED_RAX], rax
        movaps  xmmword ptr [rsp + SAVED_XMM0], xmm0
endif
        mov     edx, dword ptr gs:[LAST_ERROR]
        mov     dword ptr [rsp + SAVED_ERROR], edx

        mov     rdx, qword ptr [cc_hook_targets + target]
        call    rdx

        mov     edx, dword ptr [rsp + SAVED_ERROR]
        mov     dword ptr gs:[LAST_ERROR], edx
if keeps_result
        movaps  xmm0, xmmword ptr [rsp + SAVED_XMM0]
        mov     rax, qword ptr [rsp + SAVED_RAX]
endif
        add     rsp, FRAME_SIZE
        ret
stub_name endp
        endm

        .code
        STUB    cc_enter_stub, ENTER_TARGET, 0
        STUB    cc_leave_stub, LEAVE_TARGET, 1
        STUB    cc_tailcall_stub, TAILCALL_TARGET, 1
        end
