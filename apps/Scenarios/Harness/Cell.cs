using System.Diagnostics;
using System.Runtime;
using System.Runtime.InteropServices;

namespace Harness;

/// <summary>Run once before a cell of the matrix, to prove that the process is what was asked for.</summary>
public static class Cell
{
    public static void Run()
    {
        string[] modes = Probe.Variable("HARNESS_MODES")!.Split('+');
        Expect.Equal(Probe.Variable("HARNESS_MAJOR"), Environment.Version.Major.ToString());
        Expect.Equal(Probe.Variable("HARNESS_ARCH"), RuntimeInformation.ProcessArchitecture.ToString().ToLowerInvariant());
        Expect.Equal(Probe.Variable("HARNESS_OS"), SystemName());
        if (modes.Contains("server-gc") && !GCSettings.IsServerGC)
        {
            Expect.Fail("the runtime did not use server GC, which needs two processors");
        }

        if (modes.Contains("segments") && Probe.Variable("DOTNET_GCName") is var collector && !IsLoaded(collector!))
        {
            Expect.Fail($"the runtime did not load {collector}, its collector with segments");
        }
    }

    private static string SystemName() =>
        OperatingSystem.IsWindows() ? "windows"
        : NativeLibrary.TryGetExport(NativeLibrary.GetMainProgramHandle(), "gnu_get_libc_version", out _) ? "linux"
        : "linux-musl";

    private static bool IsLoaded(string library) =>
        Process.GetCurrentProcess().Modules.Cast<ProcessModule>().Any(each => each.ModuleName == library);
}
