namespace Hooks;

// The caller passes the buffer's address as a hidden argument, which moves the others along.
public static class ReturnBuffer
{
    private readonly record struct Triple(long First, double Second, string Third);

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Run()
    {
        (long first, double second, string third) = Fill(long.MaxValue, 1.1, "third");
        Expect.Equal(long.MaxValue, first);
        Expect.Equal(1.1, second);
        Expect.Equal("third", third);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Triple Fill(long first, double second, string third) => new(first, second, third);
}
