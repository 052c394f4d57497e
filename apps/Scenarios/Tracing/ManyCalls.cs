// TRACING_THREADS threads each make TRACING_ROUNDS times 21,891 calls of a tiny method. Prints the
// nanoseconds that the slowest took for one call, hooks included: by the clock, then of processor time.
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
        var nanoseconds = new (double Clock, double Processor)[threads.Length];
        for (int i = 0; i < threads.Length; i++)
        {
            int own = i;
            threads[i] = new Thread(() => nanoseconds[own] = Time(rounds, start));
            threads[i].Start();
        }

        Array.ForEach(threads, thread => thread.Join());
        Console.WriteLine(nanoseconds.Max(each => each.Clock) / rounds / CallsInARound);
        Console.WriteLine(nanoseconds.Max(each => each.Processor) / rounds / CallsInARound);
    }

    private static (double, double) Time(int rounds, Barrier start)
    {
        start.SignalAndWait();
        double used = Host.Current.ThreadNanoseconds();
        long began = Stopwatch.GetTimestamp();
        long sum = 0;
        for (int round = 0; round < rounds; round++)
        {
            sum += Fibonacci(Depth);
        }

        double nanoseconds = Stopwatch.GetElapsedTime(began).TotalNanoseconds;
        used = Host.Current.ThreadNanoseconds() - used;
        Expect.Equal((long)rounds * Result, sum);
        return (nanoseconds, used);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Fibonacci(int n) => n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2);
}
