using System.Diagnostics;

namespace Jit;

public static class TierUp
{
    // A profiler may turn tiering off, so giving up is no failure of the app's.
    private const int PatienceMilliseconds = 10_000;
    private const int CallsPerRound = 50;

    // Optimised from the start, so that the loop itself is never compiled again.
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static void Run()
    {
        long deadline = Environment.TickCount64 + PatienceMilliseconds;
        int sum = Hot(1, out int firstOffset);
        int offset = firstOffset;
        int calls = 1;
        while (offset == firstOffset && Environment.TickCount64 < deadline)
        {
            sum += Hot(1, out offset);
            if (++calls % CallsPerRound == 0)
            {
                Thread.Sleep(1);
            }
        }

        Expect.True(sum == 3 * calls);
    }

    // The call's offset in the native code changes when optimised code takes over.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Hot(int value, out int nativeOffset)
    {
        nativeOffset = new StackFrame(0).GetNativeOffset();
        return 3 * value;
    }
}
