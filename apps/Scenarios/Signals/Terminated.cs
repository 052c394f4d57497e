namespace Signals;

// SIGTERM ends an app that has no handler for it, whatever the profiler does first.
public static class Terminated
{
    public static void Run()
    {
        Native.Work(30);
        Finished();
        Result.Finish();
        Native.SendToProcess(Native.SIGTERM);
        Thread.Sleep(Native.PatienceMilliseconds);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Finished()
    {
    }
}
