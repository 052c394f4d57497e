namespace Gc;

public static class BusyThreads
{
    private const int Collections = 20;

    private static volatile bool spinning;
    private static volatile bool stop;

    public static void Run()
    {
        Thread[] workers = [new(Sleep) { Name = "sleeper" }, new(Spin) { Name = "spinner" }];
        foreach (Thread worker in workers)
        {
            worker.Start();
        }

        for (int i = 0; i < Collections; i++)
        {
            // Otherwise the spinner sleeps through them all, still waiting for the first to end.
            spinning = false;
            while (!spinning)
            {
                Thread.Sleep(1);
            }

            GC.Collect(0);
        }

        stop = true;
        foreach (Thread worker in workers)
        {
            worker.Join();
        }

        Expect.True(GC.CollectionCount(0) >= Collections);
    }

    // Makes no calls, so the runtime has to interrupt it.
    private static void Spin()
    {
        while (!stop)
        {
            spinning = true;
        }
    }

    // Is usually in native code, and is stopped only if it comes back during a collection.
    private static void Sleep()
    {
        while (!stop)
        {
            Thread.Sleep(1);
        }
    }
}
