namespace Attach;

public static class Repeatedly
{
    private const int Times = 20;
    private const int ControlMilliseconds = 100;

    public static void Run()
    {
        using var load = new Load();
        for (int time = 0; time < Times && Visit(); time++)
        {
        }
    }

    private static bool Visit()
    {
        // A control run must bear the load too, or what the load breaks would be blamed on the profiler.
        if (Attachment.Library is null)
        {
            Thread.Sleep(ControlMilliseconds);
            return true;
        }

        if (!Attachment.Attach())
        {
            return false;
        }

        Activity.OnThread("visitor", Activity.ThrowAndCatch);
        GC.Collect();
        return Detach.AndExpectNothingLeft();
    }
}
