namespace Heap;

// An object of over 4 GiB. Its pages are never touched, so it takes
// address space alone; but not every machine allows even that, so it is no part of the suite.
public static class Huge
{
    public static void Run()
    {
        long[] huge = GC.AllocateUninitializedArray<long>(600_000_000);
        GC.Collect();
        Facts.Tell("huge", Sighting.Of(huge));
        Facts.TellTotals();
        Expect.Equal(600_000_000, huge.Length);
    }
}
