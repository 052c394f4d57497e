// TRACING_THREADS threads, one after another. Prints how many mappings of files the process then has.
namespace Tracing;

public static class ShortThreads
{
    private const int BusyEvery = 50;

    public static void Run()
    {
        int count = Setting.Read("THREADS"), total = 0;
        for (int i = 0; i < count; i++)
        {
            // Some make enough calls to be given the largest buffer.
            int calls = i % BusyEvery == 0 ? 100_000 : 10;
            var thread = new Thread(() => total += Work(calls));
            thread.Start();
            thread.Join();
            if (i % BusyEvery == 0)
            {
                // The runtime frees its part of a thread only when the object is finalized.
                GC.Collect();
                GC.WaitForPendingFinalizers();
            }
        }

        Expect.Equal(count, total);
        string trace = Environment.GetEnvironmentVariable("CORCHECK_TRACE") ?? "no trace";
        Console.WriteLine(Host.Current.CountMappings(trace));
    }

    private static int Work(int calls)
    {
        int sum = 0;
        for (int i = 0; i < calls; i++)
        {
            sum += One();
        }

        return sum / calls;
    }

    private static int One() => 1;
}
