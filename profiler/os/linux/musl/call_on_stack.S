/* cc_call_on_stack of os/libc.h. musl has no makecontext. */

#include "asm/x86_64/function.inc"

FUNCTION cc_call_on_stack
        .cfi_undefined %rip
        push    %rbp
        mov     %rsp, %rbp
        lea     (%rdx, %rcx), %rsp
        and     $-16, %rsp
        mov     %rdi, %rax
        mov     %rsi, %rdi
        call    *%rax
        leave
        ret
END_FUNCTION cc_call_on_stack
