// The workload of `repro observer-effect`: the same step, made in many small calls and in a few
// long ones. It prints the calls that it made, and the CPU time that each half took.
using System.Runtime.InteropServices;

namespace Sampling;

public static unsafe class ObserverEffect
{
    private const int Rounds = 100, SmallCalls = 40_000, LargeSteps = 400_000, ThreadCpuClock = 3;

    public static void Run()
    {
        long small = 0, large = 0;
        ulong bySmall = 1, byLarge = 1, afterAsManySteps = 0;
        for (int round = 0; round < Rounds; round++)
        {
            long start = CpuTime();
            bySmall = CallSmall(bySmall);
            long middle = CpuTime();
            byLarge = Large(byLarge);
            large += CpuTime() - middle;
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

    // Unlike the wall clock, it does not count the time that other processes take.
    private static long CpuTime()
    {
        long* time = stackalloc long[2];
        clock_gettime(ThreadCpuClock, time);
        return (time[0] * 1_000_000_000) + time[1];
    }

    [DllImport("libc")]
    private static extern int clock_gettime(int clock, long* time);
}
