// TRACING_THREADS threads each make TRACING_ROUNDS times 21,891 calls of a tiny method. Prints the
// nanoseconds that the slowest took for one call, hooks included.
using System.Diagnostics;

namespace Tracing;

public static class ManyCalls
{
    private const int Depth = 20;
    private const int Result = 6765;
    private const int CallsInARound = 21_891;

    public static void Run()
    {
        int rounds = Setting.Read("ROUNDS");
        var threads = new Thread[Setting.Read("THREADS")];
        using var start = new Barrier(threads.Length);
        double[] nanoseconds = new double[threads.Length];
        for (int i = 0; i < threads.Length; i++)
        {
            int own = i;
            threads[i] = new Thread(() => nanoseconds[own] = Time(rounds, start));
            threads[i].Start();
        }

        Array.ForEach(threads, thread => thread.Join());
        Console.WriteLine(nanoseconds.Max() / rounds / CallsInARound);
    }

    private static double Time(int rounds, Barrier start)
    {
        start.SignalAndWait();
        long began = Stopwatch.GetTimestamp();
        long sum = 0;
        for (int round = 0; round < rounds; round++)
        {
            sum += Fibonacci(Depth);
        }

        double nanoseconds = Stopwatch.GetElapsedTime(began).TotalNanoseconds;
        Expect.Equal((long)rounds * Result, sum);
        return nanoseconds;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Fibonacci(int n) => n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2);
}
