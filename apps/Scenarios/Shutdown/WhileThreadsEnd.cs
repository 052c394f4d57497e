namespace Shutdown;

// The brief threads have no names, so the canonical view is the same however many there are.
public static class WhileThreadsEnd
{
    private const int EndedBeforeExit = 20;

    private static int ended;

    public static void Run()
    {
        SlowExit.Request(steps: 4, milliseconds: 500);
        var underWay = new ManualResetEventSlim();
        new Thread(() => StartForEver(underWay)) { IsBackground = true }.Start();
        underWay.Wait();
        Expect.True(Volatile.Read(ref ended) >= EndedBeforeExit);
    }

    private static void StartForEver(ManualResetEventSlim underWay)
    {
        Thread.CurrentThread.Name = "starter";
        for (int started = 1; ; started++)
        {
            var brief = new Thread(() => Interlocked.Increment(ref ended)) { IsBackground = true };
            brief.Start();
            brief.Join();
            SlowExit.Step();
            if (started == EndedBeforeExit)
            {
                underWay.Set();
            }
        }
    }
}
