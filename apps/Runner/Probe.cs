// The tiny app of `corcheck doctor`. It reports the profiler variables as the process has them,
// because a preloaded injector may have changed them since it was started.
using System.Collections;

namespace Corcheck;

internal static class Probe
{
    public static void Run()
    {
        foreach (DictionaryEntry variable in Environment.GetEnvironmentVariables())
        {
            if (variable.Key is string name && name.StartsWith("CORECLR_", StringComparison.Ordinal))
            {
                Result.Write($"variable {name}={variable.Value}");
            }
        }
    }
}
