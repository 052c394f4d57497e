namespace Corcheck;

/// <summary>The variables that name a profiler, as this runtime reads them.</summary>
public static class Activation
{
    private const int FirstWithDotnetPrefix = 11;

    public static bool IsEnabled => Setting("ENABLE_PROFILING") is not (null or "" or "0");

    public static string? Library => Setting("PROFILER_PATH");

    private static string? Setting(string name) =>
        Environment.GetEnvironmentVariable("DOTNET_" + name) is { Length: > 0 } value
        && Environment.Version.Major >= FirstWithDotnetPrefix
            ? value
            : Environment.GetEnvironmentVariable("CORECLR_" + name);
}
