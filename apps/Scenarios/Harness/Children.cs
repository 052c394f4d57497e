// Apps that start other processes.
using System.Diagnostics;

namespace Harness;

public static class StartsDotnetChild
{
    public static void Run()
    {
        var start = new ProcessStartInfo(Environment.ProcessPath!)
        {
            ArgumentList = { typeof(Expect).Assembly.Location, typeof(Throws).FullName! },
        };
        using Process child = Process.Start(start)!;
        child.WaitForExit();
        Expect.Equal(0, child.ExitCode);
    }
}

public static class HangsWithChildren
{
    // One plain child, and an orphan in a session of its own. HARNESS_FILE appears, with all three
    // process IDs in it, only when both are running.
    private const string Script = """
        orphan=$(setsid sleep 600 >/dev/null & echo $!)
        echo $PPID $$ $orphan >"$HARNESS_FILE.new" && mv "$HARNESS_FILE.new" "$HARNESS_FILE"
        exec sleep 600
        """;

    public static void Run()
    {
        Probe.ThrowAndCatch();
        if (Probe.IsProfiled)
        {
            Process.Start("/bin/sh", ["-c", Script]);
            Thread.Sleep(Timeout.Infinite);
        }
    }
}
