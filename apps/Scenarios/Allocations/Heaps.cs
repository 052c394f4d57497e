namespace Allocations;

public static class Heaps
{
    // Each element takes one byte, and the large object heap begins at 85,000 with the header.
    private struct Small;

    private struct Large;

    private struct Pinned;

    public static void Run()
    {
        // Its generation is not checked: a profiler's own collections may promote it at once.
        GC.KeepAlive(new Small[84_900]);
        Expect.Equal(GC.MaxGeneration, GC.GetGeneration(new Large[85_000]));
        Expect.Equal(GC.MaxGeneration, GC.GetGeneration(GC.AllocateArray<Pinned>(1, pinned: true)));
    }
}
