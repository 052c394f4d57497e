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
            Expect.True(!Attachment.IsOpen(Attachment.Library!), "that its library is closed");
            Expect.True(!Attachment.IsMapped(trace), "that its trace is unmapped");
            Expect.True(!IsOpen(Path.GetFileName(trace)), "that its trace is closed");
            Expect.True(!HasThread("corcheck-sample"), "that its thread has ended");
        }

        return gone;
    }

    private static bool IsOpen(string name) =>
        Any("/proc/self/fd", entry => Path.GetFileName(new FileInfo(entry).LinkTarget), name);

    private static bool HasThread(string name) => Any("/proc/self/task", entry => File.ReadAllText(entry + "/comm"), name);

    private static bool Any(string directory, Func<string, string?> read, string start)
    {
        foreach (string entry in Directory.GetFileSystemEntries(directory))
        {
            try
            {
                if (read(entry)?.StartsWith(start, StringComparison.Ordinal) == true)
                {
                    return true;
                }
            }
            catch (IOException)
            {
                // It has gone since it was listed.
            }
        }

        return false;
    }
}
