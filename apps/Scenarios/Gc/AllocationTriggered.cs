namespace Gc;

public static class AllocationTriggered
{
    private static byte[]? garbage;

    public static void Run()
    {
        int before = GC.CollectionCount(0);
        while (GC.CollectionCount(0) == before)
        {
            garbage = new byte[1000];
        }

        Expect.Equal(1000, garbage?.Length);
    }
}
