namespace Attach;

public static class Detach
{
    public static void Run()
    {
        Attachment.Attach();
        Activity.OnThread("while-attached", Activity.ThrowAndCatch);
        AndExpectNothingLeft();

        // Whatever still points into the profiler has its chance to crash.
        Activity.OnThread("afterwards", Activity.ThrowAndCatch);
        Activity.Compile(1);
        GC.Collect();
    }

    /// <summary>Another profiler may stay mapped, or never be asked to go.</summary>
    internal static bool AndExpectNothingLeft()
    {
        bool gone = Attachment.Detach();
        if (Attachment.IsReference)
        {
            string trace = Environment.GetEnvironmentVariable("CORCHECK_TRACE")!;
            Expect.True(gone, "that the reference has gone");
            Expect.True(!Host.Current.HoldsLibrary(Attachment.Library!), "that its library is closed");
            Expect.True(Host.Current.CountMappings(trace) == 0, "that its trace is unmapped");
            Expect.True(!Host.Current.HasOpenFile(trace), "that its trace is closed");
            Expect.True(!Host.Current.HasThread("corcheck-sample"), "that its thread has ended");
        }

        return gone;
    }
}
