// The scenario's verdict on itself. It goes to the file named by CORCHECK_RESULT, one line a fact,
// because a profiler may write anything to the app's standard output.
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Text;

namespace Corcheck;

public static class Result
{
    private static readonly object Gate = new();

    /// <summary>Set by a scenario whose exception is meant to end the process.</summary>
    public static bool ExpectsUnhandled { get; set; }

    /// <summary>Reports that the scenario ran to its end, and returns the exit status.
    /// A scenario that ends the process itself calls this first.</summary>
    public static int Finish()
    {
        Write("finished " + Expect.Count.ToString());
        return Expect.Failures > 0 ? 1 : 0;
    }

    internal static void Write(string line)
    {
        string? path = Environment.GetEnvironmentVariable("CORCHECK_RESULT");
        line = line.Replace('\n', ' ') + "\n";
        lock (Gate)
        {
            if (Environment.GetEnvironmentVariable("CORCHECK_MAPPINGS") is string copy)
            {
                CopyMappings(copy);
            }

            using Stream output = path is null
                ? Console.OpenStandardOutput()
                : new FileStream(path, FileMode.Append, FileAccess.Write, FileShare.ReadWrite, bufferSize: 0);
            output.Write(Encoding.UTF8.GetBytes(line));
        }
    }

    // Only glibc's loader keeps a log. Elsewhere, with no layer, only this shows that the profiler's library came.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void CopyMappings(string path) =>
        File.WriteAllBytes(path, OperatingSystem.IsWindows() ? ListModules() : File.ReadAllBytes("/proc/self/maps"));

    // One path to a line.
    private static byte[] ListModules()
    {
        using Process own = Process.GetCurrentProcess();
        return Encoding.UTF8.GetBytes(string.Join('\n', own.Modules.Cast<ProcessModule>().Select(each => each.FileName)));
    }
}
