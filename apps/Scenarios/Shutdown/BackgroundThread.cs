namespace Shutdown;

public static class BackgroundThread
{
    public static void Run()
    {
        var started = new ManualResetEventSlim();
        var sleeper = new Thread(() =>
        {
            Thread.CurrentThread.Name = "sleeper";
            started.Set();
            Thread.Sleep(Timeout.Infinite);
        });
        sleeper.IsBackground = true;
        sleeper.Start();
        started.Wait();
        Expect.True(sleeper.IsAlive);
    }
}
