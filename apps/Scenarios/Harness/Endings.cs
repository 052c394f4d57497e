// Apps that end in some other way than by returning.
using System.Diagnostics;
using System.Runtime.InteropServices;

namespace Harness;

public static class ExitsEarlyWhenProfiled
{
    public static void Run()
    {
        Probe.ThrowAndCatch();
        if (Probe.IsProfiled)
        {
            Environment.Exit(0);
        }
    }
}

public static class ExitsWithThree
{
    public static void Run()
    {
        Probe.ThrowAndCatch();
        Result.Finish();
        Environment.Exit(3);
    }
}

public static class AbortsWhenFinished
{
    public static void Run()
    {
        Probe.ThrowAndCatch();
        Result.Finish();
        Libc.abort();
    }
}

public static class AbortsWhenProfiled
{
    public static void Run()
    {
        Probe.ThrowAndCatch();
        if (Probe.IsProfiled)
        {
            Libc.abort();
        }
    }
}

public static class KilledWhenProfiled
{
    public static void Run()
    {
        Probe.ThrowAndCatch();
        if (Probe.IsProfiled)
        {
            Process.GetCurrentProcess().Kill();
        }
    }
}

internal static class Libc
{
    [DllImport("libc")]
    public static extern void abort();
}
