namespace Rewrite;

public static class TinyToFat
{
    public static void Run() => Expect.Equal(-210_000_000_001, Mix(1));

    // 63 bytes of IL, the most that a tiny header can describe.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long Mix(long value) =>
        -(value + 10_000_000_000 + 20_000_000_000 + 30_000_000_000 + 40_000_000_000 + 50_000_000_000 + 60_000_000_000);
}
