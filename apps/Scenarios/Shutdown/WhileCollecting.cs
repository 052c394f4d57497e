using System.Runtime.InteropServices;

namespace Shutdown;

// Each round gives every callback about allocations, handles, suspensions and collections.
public static class WhileCollecting
{
    private static readonly ConditionalWeakTable<object, object> Table = [];

    private static int collections;

    private sealed class Finalizable
    {
        ~Finalizable() => GC.KeepAlive(this);
    }

    public static void Run() => Busy.ThroughExit(AllocateAndCollect, late: 2);

    private static void AllocateAndCollect()
    {
        object kept = new byte[100_000];
        Table.Add(kept, new Finalizable());
        GCHandle handle = GCHandle.Alloc(new object(), GCHandleType.Normal);
        bool compacting = Interlocked.Increment(ref collections) % 2 == 0;
        GC.Collect(GC.MaxGeneration, GCCollectionMode.Forced, blocking: true, compacting);
        handle.Free();
        GC.KeepAlive(kept);

        // Back-to-back collections would starve the exiting thread.
        Thread.Sleep(3);
    }
}
