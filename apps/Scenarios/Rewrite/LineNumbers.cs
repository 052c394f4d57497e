using System.Diagnostics;

namespace Rewrite;

// A rewriter need not give the runtime a map of its IL, so the app does not insist on the right lines:
// it calls NoteOriginalLines, for the log to show.
public static class LineNumbers
{
    private static int throwingLine;
    private static int callsSeen;
    private static int callsOnTheirLine;

    public static void Run()
    {
        try
        {
            Walk(returnEarly: false);
        }
        catch (InvalidOperationException thrown)
        {
            StackFrame? thrower = new StackTrace(thrown, fNeedFileInfo: true).GetFrame(0);
            if (thrower?.GetFileLineNumber() == throwingLine && callsOnTheirLine == callsSeen)
            {
                NoteOriginalLines();
            }
        }

        Expect.Equal(3, callsSeen);
    }

    // Optimised code has only approximate line numbers. The early return puts a second probe
    // among the lines, so no single shift would correct them all.
    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    private static void Walk(bool returnEarly)
    {
        CompareCallersLine();
        CompareCallersLine();
        if (returnEarly)
        {
            return;
        }

        CompareCallersLine();
        throwingLine = Line() + 1;
        throw new InvalidOperationException();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void CompareCallersLine([CallerLineNumber] int line = 0)
    {
        callsSeen++;
        callsOnTheirLine += new StackFrame(1, needFileInfo: true).GetFileLineNumber() == line ? 1 : 0;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void NoteOriginalLines()
    {
    }

    private static int Line([CallerLineNumber] int line = 0) => line;
}
