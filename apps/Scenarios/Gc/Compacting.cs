namespace Gc;

public static class Compacting
{
    private sealed class Dead;

    private sealed class Survivor
    {
        public int Value;
    }

    public static void Run()
    {
        WeakReference dead = Garbage.Make<Dead>();
        var survivor = new Survivor { Value = 42 };
        GC.Collect(GC.MaxGeneration, GCCollectionMode.Forced, blocking: true, compacting: true);
        Expect.True(!dead.IsAlive);
        Expect.Equal(42, survivor.Value);
        GC.KeepAlive(survivor);
    }
}
