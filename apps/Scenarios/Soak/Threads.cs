namespace Soak;

public static class Threads
{
    private const int Together = 4;
    private const int InRound = 32;

    private static int started;
    private static int ran;

    public static void Run() => new Cycle("thread that ended", least: 1024, bound: 8192).Repeat(Round);

    private static int Round()
    {
        for (int i = 0; i < InRound / Together; i++)
        {
            StartAndJoin();
        }

        Expect.Equal(started, ran);

        // The runtime frees a thread's record, and so its ThreadID, only once the object is collected.
        GC.Collect();
        GC.WaitForPendingFinalizers();
        return InRound;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void StartAndJoin()
    {
        var threads = new Thread[Together];
        foreach (ref Thread thread in threads.AsSpan())
        {
            thread = new Thread(() => Interlocked.Increment(ref ran)) { Name = Cycle.Name(started++) };
            thread.Start();
        }

        Array.ForEach(threads, thread => thread.Join());
    }
}
