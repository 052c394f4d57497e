namespace Rewrite;

public static class LoopToStart
{
    public static void Run() => Expect.Equal(7, LeadingDigit(7_654));

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int LeadingDigit(int value)
    {
        do
        {
            value /= 10;
        }
        while (value >= 10);
        return value;
    }
}
