// Apps for the tests of the harness itself. They are no part of the conformance suite.
using System.Collections;
using System.Text;

namespace Harness;

internal sealed class Marker : Exception;

internal static class Probe
{
    /// <summary>False in the control run, so that an app can play a profiler's victim.</summary>
    public static bool IsProfiled => Activation.IsEnabled;

    public static string? Variable(string name) => Environment.GetEnvironmentVariable(name);

    /// <summary>Leaves a known event in the trace.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void ThrowAndCatch()
    {
        bool caught = false;
        try
        {
            throw new Marker();
        }
        catch (Marker)
        {
            caught = true;
        }

        Expect.True(caught);
    }
}

public static class Throws
{
    public static void Run() => Probe.ThrowAndCatch();
}

public static class ThrowsMoreEachRun
{
    public static void Run()
    {
        string tally = Probe.Variable("HARNESS_FILE")!;
        File.AppendAllText(tally, "x");
        for (long runs = new FileInfo(tally).Length; runs > 0; runs--)
        {
            Probe.ThrowAndCatch();
        }
    }
}

public static class WritesEnvironment
{
    public static void Run()
    {
        File.WriteAllBytes(Probe.Variable("HARNESS_FILE")!, OperatingSystem.IsWindows() ? Listed() : File.ReadAllBytes("/proc/self/environ"));
        Probe.ThrowAndCatch();
    }

    private static byte[] Listed()
    {
        IDictionary variables = Environment.GetEnvironmentVariables();
        return Encoding.UTF8.GetBytes(string.Concat(variables.Keys.Cast<string>().Select(name => $"{name}={variables[name]}\0")));
    }
}
