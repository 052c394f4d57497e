using System.Runtime;

namespace Jit;

public static class OnStackReplacement
{
    private const long Iterations = 1_000_000;

    public static void Run() => Expect.Equal(Iterations * (Iterations + 1) / 2, SumTo(Iterations));

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long SumTo(long last)
    {
        long sum = BeforeLoop();
        long compiled = JitInfo.GetCompiledMethodCount(currentThread: true);
        for (long term = 1; term <= last; term++)
        {
            sum += term;
        }

        if (JitInfo.GetCompiledMethodCount(currentThread: true) > compiled)
        {
            NoteNewCode();
        }

        return AfterLoop(sum);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long BeforeLoop() => 0;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long AfterLoop(long sum) => sum;

    // A profiler may turn tiering off. This is called only if the loop was compiled again, for the log to show.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void NoteNewCode()
    {
    }
}
