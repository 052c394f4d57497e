namespace Gc;

public static class ThreeCollections
{
    private sealed class Kept;

    private sealed class Finalizable
    {
        public static int Finalized;

        ~Finalizable() => Finalized++;
    }

    public static void Run()
    {
        var kept = new List<Kept>();
        for (int round = 1; round <= 3; round++)
        {
            kept.Add(new Kept());
            Garbage.Make<Finalizable>();
            GC.Collect(0, GCCollectionMode.Forced, blocking: true, compacting: true);
            GC.WaitForPendingFinalizers();
        }

        // A profiler's own collections may have promoted one first.
        if (Finalizable.Finalized < 3)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }

        Expect.Equal(3, Finalizable.Finalized);
        GC.KeepAlive(kept);
    }
}
