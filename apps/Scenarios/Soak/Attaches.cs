using Attach;

namespace Soak;

public static class Attaches
{
    // The first is the base, and three rises in a row are a leak.
    private const int Times = 4;

    public static void Run()
    {
        for (int time = 0; time < Times; time++)
        {
            bool attached = Attachment.Attach();
            Activity.OnThread("visitor", Activity.ThrowAndCatch);
            GC.Collect();
            if (!attached || !Detach.AndExpectNothingLeft())
            {
                return;
            }
        }
    }
}
