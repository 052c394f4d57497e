namespace Soak;

public static class Collections
{
    private const int InRound = 8;

    private static Survivor? survivor;

    public static void Run() => new Cycle("collection", least: 512, bound: 8192).Repeat(Round);

    // Each collection has an object to free, and one to move. The last is a full one.
    private static int Round()
    {
        for (int i = 1; i <= InRound; i++)
        {
            survivor = new Survivor(i);
            GC.Collect(i == InRound ? GC.MaxGeneration : 0, GCCollectionMode.Forced, blocking: true, compacting: true);
            Expect.Equal(i, survivor.Number);
        }

        return InRound;
    }

    private sealed class Survivor(int number)
    {
        public readonly int Number = number;
    }
}
