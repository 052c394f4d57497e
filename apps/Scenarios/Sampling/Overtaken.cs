// What a sample refers to dies before the sampler has finished with it.
using System.Runtime.Loader;
using Loader;
using Shutdown;

namespace Sampling;

public static class WhileUnloading
{
    public static void Run()
    {
        WeakReference context = SpinInPlugin();

        // A profiler's managed helper may keep it loaded.
        if (Collector.Reclaims(context))
        {
            Subject.NoteUnloaded();
        }

        Subject.Release();

        // For a sampler that names its samples later. No other module takes the dead one's IDs.
        Sampler.Spin();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static WeakReference SpinInPlugin()
    {
        var context = new AssemblyLoadContext("sampled", isCollectible: true);
        Func<Func<bool>, int> spinUntil = context.LoadFromAssemblyPath(Plugins.PathOf("Plugin.dll"))
            .GetType("Plugin.Spinner")!.GetMethod("Until")!.CreateDelegate<Func<Func<bool>, int>>();
        Func<bool> isOver = Subject.Visit(Trap.CollectibleId);
        Expect.Equal(1, spinUntil(() => (!Sampler.IsReference || Sampler.Spin() == 1) && isOver()));
        context.Unload();
        return new WeakReference(context, trackResurrection: true);
    }
}

public static class WhileThreadsEnd
{
    public static void Run()
    {
        EndThreadsAt(Trap.ThreadId);
        EndThreadsAt(Trap.Suspension);
        Sampler.Spin();
    }

    private static void EndThreadsAt(Trap trap)
    {
        using var end = new ManualResetEventSlim(false, spinCount: 0);
        Thread[] threads = [new(Wait), new(Wait), new(Wait)];
        Array.ForEach(threads, thread => thread.Start(end));
        Sampler.Spin();
        Subject.AwaitTrap(trap);
        end.Set();
        Array.ForEach(threads, thread => thread.Join());

        // The finalizer thread may be the one to report a thread's end.
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Subject.Release();
    }

    private static void Wait(object? end)
    {
        ((ManualResetEventSlim)end!).Wait();
        Expect.True(((ManualResetEventSlim)end).IsSet);
    }
}

public static class WhileExiting
{
    // Longer than the period of any sampler that the scenario would have noticed.
    private const int LingerMilliseconds = 150;

    public static void Run()
    {
        Expect.Equal(1, Sampler.Spin());
        if (Subject.MaySample)
        {
            new Thread(Work) { IsBackground = true }.Start();
            SlowExit.Request(steps: int.MaxValue, LingerMilliseconds);
            Subject.AwaitTrap(Trap.AnyCall);
        }
    }

    // Keeps a timer of CPU time ticking. The runtime can stop a loop with no call at any instruction.
    // One around Thread.SpinWait keeps SuspendRuntime waiting for many seconds on .NET 8.
    private static void Work()
    {
        while (true)
        {
        }
    }
}
