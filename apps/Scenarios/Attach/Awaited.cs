namespace Attach;

// A user's app, for the tests of `exec --attach`: it works until a profiler has come and gone as often
// as VISITS says, and asks each to go by making the file that VISITOR_FILE names.
public static class Awaited
{
    public static void Run()
    {
        string library = Environment.GetEnvironmentVariable("VISITOR_LIBRARY")!;
        string file = Environment.GetEnvironmentVariable("VISITOR_FILE")!;
        int visits = int.Parse(Environment.GetEnvironmentVariable("VISITS")!);
        Expect.True(Environment.GetEnvironmentVariable("CORECLR_PROFILER") is null);
        for (int visit = 0; visit < visits; visit++)
        {
            // The visitor makes this twin once it has caught up, and removes the file as it goes.
            WorkUntil(() => Directory.Exists(file + ".ready"));
            Directory.Delete(file + ".ready");
            Activity.ThrowAndCatch();
            Attachment.MakeFile(file);
            WorkUntil(() => !File.Exists(file));
        }

        WorkUntil(() => !Host.Current.HoldsLibrary(library));
    }

    private static void WorkUntil(Func<bool> condition)
    {
        for (int round = 0; !condition(); round++, Thread.Sleep(5))
        {
            Activity.Compile(round);
        }
    }
}
