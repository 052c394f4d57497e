namespace Gc;

public static class Suspension
{
    public static void Run()
    {
        int before = GC.CollectionCount(0);
        GC.Collect(0);
        Expect.True(GC.CollectionCount(0) > before);
    }
}
