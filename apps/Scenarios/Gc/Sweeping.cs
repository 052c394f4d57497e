namespace Gc;

public static class Sweeping
{
    private sealed class Dead;

    private sealed class Survivor
    {
        public int Value;
    }

    public static void Run()
    {
        // The collector compacts unasked if there is enough to gain, so clear start-up's garbage first.
        GC.Collect(GC.MaxGeneration, GCCollectionMode.Forced, blocking: true, compacting: true);

        WeakReference dead = Garbage.Make<Dead>();
        var survivor = new Survivor { Value = 42 };
        GC.Collect(GC.MaxGeneration, GCCollectionMode.Forced, blocking: true, compacting: false);
        Expect.True(!dead.IsAlive);
        Expect.Equal(42, survivor.Value);
        GC.KeepAlive(survivor);
    }
}
