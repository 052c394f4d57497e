namespace Gc;

public static class AllocatedByClass
{
    private sealed class Kept;

    private sealed class Dropped;

    public static void Run()
    {
        object[] kept = [new Kept(), new Kept(), new Kept()];
        WeakReference[] dropped = [Garbage.Make<Dropped>(), Garbage.Make<Dropped>()];
        GC.Collect();
        Expect.True(!dropped[0].IsAlive && !dropped[1].IsAlive);

        kept[0] = new Kept();
        GC.Collect();
        GC.KeepAlive(kept);
    }
}
