namespace Allocations;

public static class Heaps
{
    // Each element takes one byte, and the large object heap begins at 85,000 with the header.
    private struct Small;

    private struct Large;

    private struct Pinned;

    public static void Run()
    {
        Expect.True(GC.GetGeneration(new Small[84_900]) < GC.MaxGeneration);
        Expect.Equal(GC.MaxGeneration, GC.GetGeneration(new Large[85_000]));
        Expect.Equal(GC.MaxGeneration, GC.GetGeneration(GC.AllocateArray<Pinned>(1, pinned: true)));
    }
}
