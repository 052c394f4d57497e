// For ci/bench: prints the nanoseconds that one call of a tiny method takes, hooks included.
using System.Diagnostics;

namespace Bench;

public static class Calls
{
    private const int Depth = 32;
    private const int CallCount = 7_049_155;

    public static void Run()
    {
        Fibonacci(2);
        long start = Stopwatch.GetTimestamp();
        int result = Fibonacci(Depth);
        Console.WriteLine(Stopwatch.GetElapsedTime(start).TotalNanoseconds / CallCount);
        Expect.Equal(2_178_309, result);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Fibonacci(int n) => n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2);
}
