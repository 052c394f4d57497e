namespace Shutdown;

// Keeps background threads at one kind of work, from before Main returns until the process is gone.
internal static class Busy
{
    private const int Threads = 3;

    // A profiler may hold the threads up for good once it has shut down.
    private const int PatienceMilliseconds = 500;

    /// <summary>`late` rounds begin and end after the profiler's destructors have run.</summary>
    public static void ThroughExit(Action round, int late)
    {
        SlowExit.Request(late + Threads, PatienceMilliseconds);
        var underWay = new CountdownEvent(Threads);
        var workers = new Thread[Threads];
        for (int i = 0; i < Threads; i++)
        {
            workers[i] = new Thread(() => Repeat(round, underWay)) { IsBackground = true };
            workers[i].Start();
        }

        underWay.Wait();
        foreach (Thread worker in workers)
        {
            Expect.True(worker.IsAlive);
        }
    }

    private static void Repeat(Action round, CountdownEvent underWay)
    {
        round();
        underWay.Signal();
        while (true)
        {
            round();

            // Leaves the exiting thread a core, and keeps the trace short.
            if (SlowExit.Step() % 16 == 0)
            {
                Thread.Sleep(1);
            }
        }
    }
}
