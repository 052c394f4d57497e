namespace Hooks;

public static class OnStackReplacement
{
    // Far more iterations than the runtime allows a loop before it replaces the frame.
    private const long Count = 1_000_000;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Run() => Expect.Equal(Count * (Count + 1) / 2, SumTo(Count));

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long SumTo(long last)
    {
        long sum = 0;
        for (long i = 1; i <= last; i++)
        {
            sum += i;
        }

        return sum;
    }
}
