// The workload of `repro observer-effect`: the same step, made in many small calls and in a few
// long ones. It prints the calls that it made, and the CPU time that each half took.
namespace Sampling;

public static class ObserverEffect
{
    private const int Rounds = 100, SmallCalls = 40_000, LargeSteps = 400_000;

    public static void Run()
    {
        long small = 0, large = 0;
        ulong bySmall = 1, byLarge = 1, afterAsManySteps = 0;
        for (int round = 0; round < Rounds; round++)
        {
            long start = Host.Current.ThreadNanoseconds();
            bySmall = CallSmall(bySmall);
            long middle = Host.Current.ThreadNanoseconds();
            byLarge = Large(byLarge);
            large += Host.Current.ThreadNanoseconds() - middle;
            small += middle - start;
            afterAsManySteps = (round + 1) * LargeSteps == Rounds * SmallCalls ? byLarge : afterAsManySteps;
        }

        Expect.Equal(afterAsManySteps, bySmall);
        Console.WriteLine($"observer-effect {Rounds * SmallCalls} {small} {Rounds} {large}");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static ulong CallSmall(ulong value)
    {
        for (int i = 0; i < SmallCalls; i++)
        {
            value = Small(value);
        }

        return value;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static ulong Small(ulong value) => (value * 6364136223846793005) + 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static ulong Large(ulong value)
    {
        for (int i = 0; i < LargeSteps; i++)
        {
            value = (value * 6364136223846793005) + 1;
        }

        return value;
    }
}
