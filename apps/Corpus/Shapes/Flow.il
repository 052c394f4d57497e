// Control flow that C# does not produce, or not reliably.

// The result is on the stack at two branches to the one ret.
.shape ValueAtBranchToRet; .case 0 10; .case 1 20; .case 2 30
    ldarg.0; brtrue.s NotZero; ldc.i4.s 10; br.s Done
    NotZero: ldc.i4.s 20; ldarg.0; ldc.i4.1; beq.s Done
    pop; ldc.i4.s 30
    Done: ret

// A switch whose targets include the ret itself, with the result under its operand.
.shape ValueAtSwitchToRet; .case 0 7; .case 1 8; .case 2 7; .case 3 -7
    ldc.i4.7; ldarg.0; switch Done More Done
    neg; ret
    More: ldc.i4.1; add
    Done: ret

// Three values are carried across a branch; the deepest point is on one side only.
.shape ValuesAcrossBranch; .case 0 7; .case 1 14; .maxstack 6
    ldc.i4.1; ldc.i4.2; ldc.i4.3; ldarg.0; brtrue.s Deep
    ldc.i4.1; br.s Join
    Deep: ldc.i4.2; dup; dup; mul; mul
    Join: add; add; add; ret

// The sum stays on the stack round a loop.
.shape ValueAcrossLoop; .case 4 10
    ldc.i4.0
    Again: ldarg.0; add; ldarg.0; ldc.i4.1; sub; dup; starg.s 0; brtrue.s Again
    ret

// The first instruction is a branch target: an entry probe must not run again.
.shape LoopToStart; .case 1000 7
    Again: ldarg.0; ldc.i4.2; div; dup; starg.s 0; ldc.i4.s 10; bge.s Again
    ldarg.0; ret

// The body ends with a branch, not with its ret.
.shape RetInTheMiddle; .case 4 5
    br.s Last
    Done: ldarg.0; ret
    Last: ldarg.0; ldc.i4.1; add; starg.s 0; br.s Done

.shape BranchToNext; .case 3 3
    br.s A
    A: ldarg.0; brtrue.s B
    B: br C
    C: ldarg.0; ret

.shape EmptySwitch; .case 3 3
    ldarg.0; switch; ldarg.0; ret

.shape SwitchBackward; .case 3 -1; .case 9 8
    Again: ldarg.0; ldc.i4.1; sub; dup; starg.s 0; switch Again Again Again
    ldarg.0; ret

.shape UnreachableCode; .case 3 3
    ldarg.0; ret
    ldc.i4.1; ret
    ldnull; throw

// Long forms where short ones would do, and operands that look like ret (42) and like a prefix (254).
.shape LongForms; .case 1 -1246
    .locals int32
    ldarg 0; stloc 0; ldloca 0; ldind.i4; starg 0; br Next
    Next: ldarga 0; ldind.i4; ldc.i4 42; add; ldc.i4.s -2; add
    ldc.i8 3038287259199220266; conv.u1; add; ldc.i4 254; add; ldc.i4 -1583; add; ret

// A tiny header promises 8 slots, and this uses them all.
.shape FullTinyStack; .case 2 16
    ldarg.0; dup; dup; dup; dup; dup; dup; dup; add; add; add; add; add; add; add; ret

// No slot is spare for a probe.
.shape ExactMaxStack; .case 3 3; .maxstack 1
    .locals int32
    ldarg.0; stloc.0; ldloc.0; ret

// Adding to this overflows the header's 16 bits.
.shape LargestMaxStack; .case 3 3; .maxstack 65535
    ldarg.0; ret

// The locals must still start as zero.
.shape ReadsFreshLocals; .case 3 3
    .locals int32 object int64
    ldarg.0; ldloc.0; add; ldloc.1; ldnull; cgt.un; add; ldloc.2; conv.i4; add; ret

// The header does not ask for zeroed locals, so a rewriter's own start as anything.
.shape UninitializedLocals; .case 3 4; .noinit
    .locals int32
    ldarg.0; ldc.i4.1; add; stloc.0; ldloc.0; ret
