namespace Gc;

public static class AllocationTriggered
{
    private static byte[]? garbage;

    public static void Run()
    {
        int before = GC.CollectionCount(0);
        do
        {
            garbage = new byte[1000];
        }
        while (GC.CollectionCount(0) == before);

        Expect.Equal(1000, garbage.Length);
    }
}
