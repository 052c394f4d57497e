; Direct hooks as vendors write them. Each calls Work, in stranger.c.

        extern  Work:proc
        .code

; Correct. It keeps the result in its own home area.
Careful proc    frame
        sub     rsp, 28h
        .allocstack 28h
        .endprolog
        mov     qword ptr [rsp + 30h], rax
        movups  xmmword ptr [rsp + 40h], xmm0
        call    Work
        movups  xmm0, xmmword ptr [rsp + 40h]
        mov     rax, qword ptr [rsp + 30h]
        add     rsp, 28h
        ret
Careful endp

; It forgets that a method may return a double.
IntegersOnly proc frame
        sub     rsp, 28h
        .allocstack 28h
        .endprolog
        mov     qword ptr [rsp + 30h], rax
        call    Work
        mov     rax, qword ptr [rsp + 30h]
        add     rsp, 28h
        ret
IntegersOnly endp

; It keeps every register, but has no unwind data.
Frameless proc
        mov     qword ptr [rsp + 8], rcx
        push    rax
        sub     rsp, 30h
        movaps  xmmword ptr [rsp + 20h], xmm0
        call    Work
        movaps  xmm0, xmmword ptr [rsp + 20h]
        add     rsp, 30h
        pop     rax
        ret
Frameless endp

; In most apps, these two would change only zeros to zeros.
Clearing proc
        xorps   xmm7, xmm7
        ret
Clearing endp

Confusing proc
        movups  xmmword ptr [rsp + 8], xmm14
        movups  xmm15, xmmword ptr [rsp + 8]
        ret
Confusing endp

; As incremental linking puts in front of every function.
ThunkToCareful proc
        db      0e9h
        dd      Careful - ThunkToCareful - 5
ThunkToCareful endp

ThunkToFrameless proc
        db      0e9h
        dd      Frameless - ThunkToFrameless - 5
ThunkToFrameless endp

        end
