using System.Diagnostics;

namespace Jit;

// A profiler may turn tiering off, so the app does not insist on it: it calls NoteNewCode, for the log to show.
public static class TierUp
{
    private const int CallsPerRound = 50;

    // Optimised from the start, so that the loop itself is never compiled again.
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static void Run()
    {
        var tiering = new Tiering();
        int sum = Hot(1, out int firstOffset);
        int offset = firstOffset;
        int calls = 1;
        while (tiering.WaitLonger() && offset == firstOffset)
        {
            for (int i = 0; i < CallsPerRound; i++, calls++)
            {
                sum += Hot(1, out offset);
            }
        }

        Expect.True(sum == 3 * calls);
        if (offset != firstOffset)
        {
            NoteNewCode();
        }
    }

    // The call's offset in the native code changes when optimised code takes over.
    // The calls of Min, which only that code folds away, keep the two from being equal by chance, as on arm64.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Hot(int value, out int nativeOffset)
    {
        nativeOffset = new StackFrame(Math.Min(Math.Min(0, 1), Math.Min(2, 3))).GetNativeOffset();
        return 3 * value;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void NoteNewCode()
    {
    }
}
