namespace Rewrite;

public static class WidenedBranch
{
    public static void Run()
    {
        Expect.Equal(0, BitsForDigits(-1));
        Expect.Equal(4, BitsForDigits(7));
        Expect.Equal(-1, BitsForDigits(77_777));
    }

    // The first branch jumps over five returns. Their probes make that 128 bytes, one too many.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int BitsForDigits(int value)
    {
        if (value >= 0)
        {
            if (value < 10) return 4;
            if (value < 100) return 7;
            if (value < 1_000) return 10;
            if (value < 10_000) return 14;
            return -1;
        }

        return 0;
    }
}
