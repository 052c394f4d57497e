// Apps that run until they are stopped, an app that stops one, and some that end abruptly.
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Harness;

// It writes its process ID to the file "ready", and has no handler for SIGTERM.
public static class Idles
{
    public static void Run()
    {
        new Thread(Probe.ThrowAndCatch) { IsBackground = true }.Start();
        Announce();
        Thread.Sleep(Timeout.Infinite);
    }

    internal static void Announce()
    {
        File.WriteAllText("ready.new", $"{Environment.ProcessId}");
        File.Move("ready.new", "ready", overwrite: true);
    }
}

// After SIGTERM or Ctrl-C it takes HARNESS_DRAIN milliseconds, and then writes the file "drained".
public static class Serves
{
    private static readonly List<PosixSignalRegistration> Handlers = [];

    public static void Run()
    {
        var stop = new ManualResetEventSlim();
        foreach (PosixSignal signal in new[] { PosixSignal.SIGTERM, PosixSignal.SIGINT })
        {
            Handlers.Add(PosixSignalRegistration.Create(signal, context =>
            {
                context.Cancel = true;
                stop.Set();
            }));
        }

        Probe.ThrowAndCatch();
        Idles.Announce();
        stop.Wait();
        Thread.Sleep(int.Parse(Environment.GetEnvironmentVariable("HARNESS_DRAIN") ?? "300"));
        File.WriteAllText("drained", "");
    }
}

public static class KillsItsChild
{
    public static void Run()
    {
        Probe.ThrowAndCatch();
        using Process child = Process.Start(Environment.ProcessPath!, [typeof(Expect).Assembly.Location, typeof(Serves).FullName!]);
        SpinWait.SpinUntil(() => File.Exists("ready") || child.HasExited);
        child.Kill();
        child.WaitForExit();
    }
}

public static class FailsFast
{
    public static void Run()
    {
        Probe.ThrowAndCatch();
        Environment.FailFast("on purpose");
    }
}

public static class OverflowsStack
{
    public static void Run() => new Thread(() => Descend(0), 256 << 10).Start();

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Descend(int depth) => Descend(depth + 1) + 1;
}

public static class CatchesHardwareFaults
{
    public static void Run()
    {
        Expect.True(Throws<NullReferenceException>(() => Length(null)), "a null dereference is caught");
        Expect.True(Throws<DivideByZeroException>(() => 1 / Length("")), "a division by zero is caught");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Length(string? text) => text!.Length;

    private static bool Throws<T>(Func<int> work)
        where T : Exception
    {
        try
        {
            work();
            return false;
        }
        catch (T)
        {
            return true;
        }
    }
}
