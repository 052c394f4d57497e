using System.Diagnostics;
using Jit;

namespace Rewrite;

// Promotion needs DOTNET_TC_CallCountThreshold=2 and no call-counting delay. A profiler may turn
// tiering off, so the app does not insist on it: it calls NoteNewCode, for the log to show.
public static class TierUp
{
    private const int CallsToPromote = 3;

    public static void Run()
    {
        var twice = new Rewritten(typeof(TierUp), nameof(Twice));
        int oldOffset, newOffset;
        do
        {
            Expect.Equal(0, Twice(0, out oldOffset));
        }
        while (twice.AwaitsRejit());

        for (int i = 1; i < CallsToPromote; i++)
        {
            Expect.Equal(2 * i, Twice(i, out _));
        }

        // A ReJIT of the sentinel would end the wait early, so such a profiler's method is polled too.
        AwaitPromotions();
        var tiering = new Tiering();
        do
        {
            Expect.Equal(42, Twice(21, out newOffset));
        }
        while (newOffset == oldOffset && twice.IsRejitted && tiering.WaitLonger());

        if (newOffset != oldOffset)
        {
            twice.NoteNewCode();
            // A ReJIT changes the code without any promotion, so after one only the layer can tell.
            if (!twice.IsRejitted)
            {
                NoteNewCode();
            }
        }
    }

    // Polling Twice would put a varying number of probes in the log. Methods are promoted in the
    // order in which they became hot, so a later one can stand in for it.
    private static void AwaitPromotions()
    {
        var tiering = new Tiering();
        int oldOffset = SentinelOffset();
        while (tiering.WaitLonger() && SentinelOffset() == oldOffset)
        {
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int SentinelOffset() => new StackFrame(0).GetNativeOffset();

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Twice(int value, out int nativeOffset)
    {
        nativeOffset = new StackFrame(0).GetNativeOffset();
        return 2 * value;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void NoteNewCode()
    {
    }
}
