namespace Corcheck;

/// <summary>The assembly of apps/Async, whose methods are runtime-async.</summary>
public static class RuntimeAsync
{
    internal const int FirstRuntime = 11;

    /// <summary>An older runtime can load no assembly that was built with apps/Async/Pack.props.</summary>
    public static bool IsSupported => Environment.Version.Major >= FirstRuntime;

    internal static string AssemblyPath => Path.Join(AppContext.BaseDirectory, "Async.dll");
}
