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
        bool hasGlibc = NativeLibrary.TryGetExport(NativeLibrary.GetMainProgramHandle(), "gnu_get_libc_version", out _);
        Expect.Equal(Probe.Variable("HARNESS_OS"), hasGlibc ? "linux" : "linux-musl");
        if (modes.Contains("server-gc") && !GCSettings.IsServerGC)
        {
            Expect.Fail("the runtime did not use server GC, which needs two processors");
        }

        if (modes.Contains("segments") && !File.ReadAllText("/proc/self/maps").Contains("/libclrgc.so"))
        {
            Expect.Fail("the runtime did not load libclrgc.so, its collector with segments");
        }
    }
}
