// Exception clauses that C# does not produce.

// A fault handler runs only when an exception leaves its try.
.shape Fault; .case 2 5; .case 0 101
    .locals int32; .try A B fault B C; .try A C catch DivideByZeroException C D
    A: ldc.i4.s 10; ldarg.0; div; stloc.0; leave.s D
    B: ldc.i4.s 100; stloc.0; endfinally
    C: pop; ldloc.0; ldc.i4.1; add; stloc.0; leave.s D
    D: ldloc.0; ret

// The handler does not take the exception off the stack at once.
.shape CatchBeginsWithNop; .case 2 5; .case 0 -1
    .locals int32; .try A B catch Exception B C
    A: ldc.i4.s 10; ldarg.0; div; stloc.0; leave.s C
    B: nop; ldc.i4.m1; stloc.0; pop; leave.s C
    C: ldloc.0; ret

// A leave empties the stack.
.shape LeaveWithValues; .case 2 5; .case 0 0
    .locals int32; .try A B catch Object B C
    A: ldc.i4.1; ldc.i4.2; ldc.i4.s 10; ldarg.0; div; stloc.0; leave.s C
    B: leave.s C
    C: ldloc.0; ret

// The clause ends where the code does, at an offset that no instruction has.
.shape HandlerEndsTheBody; .case 2 3
    .try A B finally B End
    br.s A
    Done: ldarg.0; ret
    A: leave.s Done
    B: ldarg.0; ldc.i4.1; add; starg.s 0; endfinally
    End:

.shape HandlerBeforeTry; .case 2 5; .case 0 -1
    .locals int32; .try B C catch Exception A B
    br.s B
    A: pop; ldc.i4.m1; stloc.0; leave.s C
    B: ldc.i4.s 10; ldarg.0; div; stloc.0; leave.s C
    C: ldloc.0; ret

// The try begins at offset 0, and its handler goes back there.
.shape RetryFromStart; .case 0 10
    .try A B catch Exception B C
    A: ldc.i4.s 10; ldarg.0; div; starg.s 0; leave.s C
    B: pop; ldc.i4.1; starg.s 0; leave.s A
    C: ldarg.0; ret

// The fat form where the small one would do.
.shape FatClause; .case 2 3; .fatclauses
    .try A B finally B C
    A: leave.s C
    B: ldarg.0; ldc.i4.1; add; starg.s 0; endfinally
    C: ldarg.0; ret

// Three clauses share one try, so only their order says which is first.
.shape SharedTry; .case 2 5; .case 0 -2
    .locals int32
    .try A B filter B C D; .try A B catch DivideByZeroException D E; .try A B catch Exception E F
    A: ldc.i4.s 10; ldarg.0; div; stloc.0; leave.s F
    B: pop; ldarg.0; endfilter
    C: pop; ldc.i4.m1; stloc.0; leave.s F
    D: pop; ldc.i4.s -2; stloc.0; leave.s F
    E: pop; ldc.i4.s -3; stloc.0; leave.s F
    F: ldloc.0; ret

.shape SeveralEndfinally; .case 0 7; .case 1 1
    .try A B finally B D
    A: leave.s D
    B: ldarg.0; brfalse.s C; endfinally
    C: ldc.i4.7; starg.s 0; endfinally
    D: ldarg.0; ret
