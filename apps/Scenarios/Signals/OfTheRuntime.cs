using System.Diagnostics;

namespace Signals;

// Each signal that the runtime lives by, while a sampler's own land in the runtime's handlers.
public static class OfTheRuntime
{
    private static volatile bool spinning;
    private static volatile bool stop;
    private static volatile int zero;
    private static volatile int[]? nothing;

    public static void Run()
    {
        (zero, nothing) = (0, null);
        Native.Work(30);
        Native.WithLargerSignalStack(() => Native.Work(40, Fault));
        CollectAroundLoop();

        using Process child = Process.Start("/bin/sh", ["-c", "exit 7"]);
        Expect.True(child.WaitForExit(Native.PatienceMilliseconds), "the app learnt that its child had ended");
        Expect.Equal(7, child.ExitCode);
        Finished();
    }

    // SIGSEGV, on the alternate stack, and on x64 SIGFPE.
    private static void Fault()
    {
        try
        {
            Expect.Fail($"a null array has the length {nothing!.Length}");
        }
        catch (NullReferenceException)
        {
        }

        try
        {
            Expect.Fail($"1 / 0 is {Environment.ProcessId / zero}");
        }
        catch (DivideByZeroException)
        {
        }
    }

    // Only SIGRTMIN can stop a thread that makes no call.
    private static void CollectAroundLoop()
    {
        var spinner = new Thread(Spin);
        spinner.Start();
        SpinWait.SpinUntil(() => spinning);
        for (int i = 0; i < 3; i++)
        {
            GC.Collect(0);
            Thread.Sleep(2);
        }

        stop = true;
        spinner.Join();
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private static void Spin()
    {
        spinning = true;
        while (!stop)
        {
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Finished()
    {
    }
}
