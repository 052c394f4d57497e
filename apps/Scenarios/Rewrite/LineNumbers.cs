using System.Diagnostics;

namespace Rewrite;

public static class LineNumbers
{
    private static int throwingLine;

    public static void Run()
    {
        try
        {
            Walk(returnEarly: false);
        }
        catch (InvalidOperationException thrown)
        {
            StackFrame? thrower = new StackTrace(thrown, fNeedFileInfo: true).GetFrame(0);
            Expect.Equal(throwingLine, thrower?.GetFileLineNumber(), "the exception's line");
        }
    }

    // Optimised code has only approximate line numbers. The early return puts a second probe
    // among the lines, so no single shift would correct them all.
    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    private static void Walk(bool returnEarly)
    {
        ExpectCallersLine();
        ExpectCallersLine();
        if (returnEarly)
        {
            return;
        }

        ExpectCallersLine();
        throwingLine = Line() + 1;
        throw new InvalidOperationException();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void ExpectCallersLine([CallerLineNumber] int line = 0) =>
        Expect.Equal(line, new StackFrame(1, needFileInfo: true).GetFileLineNumber(), "the caller's line");

    private static int Line([CallerLineNumber] int line = 0) => line;
}
