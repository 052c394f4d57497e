// Holds a scenario back until a profiler that starts in the background is ready for it.
// Nothing here throws or starts a thread, so the wait adds few events for the profiler.
using System.Globalization;

namespace Corcheck;

internal static class Readiness
{
    private const int PollMilliseconds = 5;

    /// <summary>Returns null once the profiler is ready, or else what never happened.</summary>
    public static string? Await() =>
        !Activation.IsEnabled
        || Environment.GetEnvironmentVariable("CORCHECK_ATTACH") is not null
            ? null
            : AwaitProfiler();

    /// <summary>The same, for a profiler that is known to be there.</summary>
    public static string? AwaitProfiler()
    {
        if (Environment.GetEnvironmentVariable("CORCHECK_READY_FILE") is { Length: > 0 } pattern)
        {
            string path = pattern.Replace("${pid}", Environment.ProcessId.ToString(CultureInfo.InvariantCulture));
            double limit = Seconds("CORCHECK_READY_TIMEOUT");
            long start = Environment.TickCount64;
            while (!IsFresh(path, isOneOfMany: path != pattern))
            {
                if (Environment.TickCount64 - start >= limit * 1000)
                {
                    // Under injection a profiler may give up, and the app must then work without it.
                    if (Environment.GetEnvironmentVariable("CORCHECK_INJECT") is not (null or "survey"))
                    {
                        return null;
                    }

                    string verb = File.Exists(path) ? "write again" : "create";
                    return FormattableString.Invariant(
                        $"the profiler did not {verb} its readiness file within {limit} s: {path}");
                }

                Thread.Sleep(PollMilliseconds);
            }
        }

        if (Seconds("CORCHECK_READY_DELAY") is > 0 and double delay)
        {
            Thread.Sleep((int)Math.Min(Math.Ceiling(delay * 1000), int.MaxValue));
        }

        return null;
    }

    // CORCHECK_READY_STALE dates a file that was there before this process, in Unix nanoseconds.
    // If each process has its own, it dates the newest of them.
    private static bool IsFresh(string path, bool isOneOfMany)
    {
        bool exists = Path.Exists(path);
        if (!exists || !long.TryParse(Environment.GetEnvironmentVariable("CORCHECK_READY_STALE"), out long stale))
        {
            return exists;
        }

        long later = (File.GetLastWriteTimeUtc(path) - DateTime.UnixEpoch).Ticks - (stale / TimeSpan.NanosecondsPerTick);
        return isOneOfMany ? later > 0 : later != 0;
    }

    private static double Seconds(string variable) =>
        Environment.GetEnvironmentVariable(variable) is { Length: > 0 } text
            ? double.Parse(text, CultureInfo.InvariantCulture)
            : 0;
}
