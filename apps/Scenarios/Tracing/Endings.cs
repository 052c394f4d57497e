// Every way for a frame to end, and the calls that an optimiser would like to remove.
namespace Tracing;

public static class Endings
{
    public static void Run()
    {
        Expect.Equal(3, TailCaller(1));
        Expect.Equal(0, CountDown(2));
        Catcher();
        FailedInitializer();
        Await();
        LeaveAThreadBehind();
        Nap();
    }

    private static int TailCaller(int value) => TailCallee(value + 1);

    private static int TailCallee(int value) => value + 1;

    private static int CountDown(int left) => left == 0 ? 0 : CountDown(left - 1);

    private static void Catcher()
    {
        try
        {
            Thrower();
        }
        catch (InvalidOperationException)
        {
            Leaf();
        }
    }

    private static void Thrower() => throw new InvalidOperationException();

    private static void FailedInitializer()
    {
        try
        {
            RuntimeHelpers.RunClassConstructor(typeof(Broken).TypeHandle);
        }
        catch (TypeInitializationException)
        {
            Leaf();
        }
    }

    private static void Await()
    {
        var gate = new TaskCompletionSource();
        Task waiting = Continue(gate.Task);
        var opener = new Thread(gate.SetResult) { Name = "opener" };
        opener.Start();
        opener.Join();
        Expect.True(waiting.IsCompletedSuccessfully);
    }

    private static async Task Continue(Task gate)
    {
        await gate.ConfigureAwait(false);
        Leaf();
    }

    private static void LeaveAThreadBehind()
    {
        using var started = new SemaphoreSlim(0);
        new Thread(Stay) { Name = "stayer", IsBackground = true }.Start(started);
        started.Wait();
    }

    private static void Stay(object? started)
    {
        ((SemaphoreSlim)started!).Release();
        while (true)
        {
            Thread.Sleep(Timeout.Infinite);
        }
    }

    // Prints the nanoseconds that it slept, for comparing with the trace's.
    private static void Nap()
    {
        long start = System.Diagnostics.Stopwatch.GetTimestamp();
        Sleep(Setting.Read("NAP"));
        Console.WriteLine((long)System.Diagnostics.Stopwatch.GetElapsedTime(start).TotalNanoseconds);
    }

    private static void Sleep(int milliseconds)
    {
        Thread.Sleep(milliseconds);
        Leaf();
    }

    private static void Leaf()
    {
    }

    private static class Broken
    {
        static Broken()
        {
            Thrower();
            Leaf();
        }
    }
}
