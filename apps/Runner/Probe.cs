// The tiny app of `corcheck doctor`. It reports the profiler variables as the process has them,
// because a preloaded injector may have changed them since it was started.
using System.Collections;
using System.Reflection;

namespace Corcheck;

internal static class Probe
{
    public static void Run()
    {
        foreach (DictionaryEntry variable in Environment.GetEnvironmentVariables())
        {
            if (variable.Key is string name && name.Contains("_PROFILER", StringComparison.Ordinal))
            {
                Result.Write($"variable {name}={variable.Value}");
            }
        }

        if (Environment.GetEnvironmentVariable("CORCHECK_DESCRIPTION") is not null)
        {
            Work();
            Host.Current.ThreadNames().ForEach(name => Result.Write("thread " + name));
        }
    }

    // A little of each thing that a profiler may react to, and a call of one of the targets.
    private static void Work()
    {
        Assembly scenarios = Assembly.LoadFrom(Path.Join(AppContext.BaseDirectory, "Scenarios.dll"));
        scenarios.GetType("Rewrite.EntryAndExit")!.GetMethod("Run")!.CreateDelegate<Action>()();
        try
        {
            throw new InvalidOperationException();
        }
        catch (InvalidOperationException)
        {
            GC.Collect();
        }
    }
}
