namespace Gc;

public static class Generations
{
    public static void Run()
    {
        for (int generation = 0; generation <= GC.MaxGeneration; generation++)
        {
            int before = GC.CollectionCount(generation);
            GC.Collect(generation);
            Expect.True(GC.CollectionCount(generation) > before);
        }
    }
}
