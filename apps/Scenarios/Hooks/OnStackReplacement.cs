using System.Runtime;

namespace Hooks;

public static class OnStackReplacement
{
    // Far more iterations than the runtime allows a loop before it replaces the frame.
    internal const long Count = 1_000_000;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Run() => Expect.Equal(Count * (Count + 1) / 2, SumTo(Count));

    [MethodImpl(MethodImplOptions.NoInlining)]
    internal static long SumTo(long last)
    {
        long sum = 0;
        long compiled = JitInfo.GetCompiledMethodCount(currentThread: true);
        for (long i = 1; i <= last; i++)
        {
            sum += i;
        }

        if (JitInfo.GetCompiledMethodCount(currentThread: true) > compiled)
        {
            NoteNewCode();
        }

        return sum;
    }

    // A profiler may turn tiering off. This is called only if the loop was compiled again, for the log to show.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void NoteNewCode()
    {
    }
}
