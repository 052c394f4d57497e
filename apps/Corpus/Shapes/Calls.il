// Prefixes, and calls that are also the way out. None depends on a tail call's reusing the frame,
// so a rewriter may drop the prefix.

.shape TailCall; .case 4 8
    ldarg.0; tail.; call Twice; ret
.method Twice
    ldarg.0; dup; add; ret

.shape TailCalli; .case 4 -4
    ldarg.0; ldftn Negate; tail.; calli int32(int32); ret
.method Negate
    ldarg.0; neg; ret

.shape TailCallvirt; .case 4 4
    ldarg.0; box Int32; tail.; callvirt Object.GetHashCode; ret

// One way out is a tail call, whose prefix is a branch target; the other is a plain ret.
.shape TailCallAsTarget; .case 3 0; .case 0 0
    ldarg.0; ldc.i4.1; sub; ldarg.0; brtrue.s Call
    pop; ldarg.0; ret
    Call: tail.; call Shape; ret

.shape Jmp; .case 4 8
    jmp Twice
.method Twice
    ldarg.0; dup; add; ret

// The callee gets the argument as it has been changed.
.shape JmpOrRet; .case 4 -5; .case 0 0
    ldarg.0; brtrue.s Away; ldc.i4.0; ret
    Away: ldarg.0; ldc.i4.1; add; starg.s 0; jmp Negate
.method Negate
    ldarg.0; neg; ret

// Code put before the call must be reached by the branch too.
.shape CallAsTarget; .case 0 2; .case 4 8
    ldarg.0; dup; brtrue.s Call; pop; ldc.i4.1
    Call: call Twice; ret
.method Twice
    ldarg.0; dup; add; ret

.shape ConstrainedAsTarget; .case 0 0; .case 4 4
    ldarga.s 0; ldarg.0; brtrue.s Call; nop
    Call: constrained. Int32; callvirt Object.GetHashCode; ret

// Two prefixes on one instruction.
.shape UnalignedVolatile; .case 4 4
    .locals int32
    ldloca.s 0; ldarg.0; unaligned. 1; volatile.; stind.i4
    ldloca.s 0; volatile.; unaligned. 2; ldind.i4; ret

.shape ReadonlyPrefix; .case 4 4
    .locals int32[]
    ldc.i4.1; newarr Int32; stloc.0; ldloc.0; ldc.i4.0; ldarg.0; stelem.i4
    ldloc.0; ldc.i4.0; readonly.; ldelema Int32; ldind.i4; ret

.shape BlockCopy; .case 4 4
    .locals int32
    ldloca.s 0; ldc.i4.m1; ldc.i4.4; initblk
    ldloca.s 0; ldarga.s 0; ldc.i4.4; volatile.; cpblk; ldloc.0; ret
