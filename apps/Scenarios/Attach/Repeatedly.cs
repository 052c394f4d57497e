namespace Attach;

public static class Repeatedly
{
    private const int Times = 20;

    public static void Run()
    {
        using var load = new Load();
        for (int time = 0; time < Times && Attachment.Attach(); time++)
        {
            Activity.OnThread("visitor", Activity.ThrowAndCatch);
            GC.Collect();
            if (!Detach.AndExpectNothingLeft())
            {
                break;
            }
        }
    }
}
