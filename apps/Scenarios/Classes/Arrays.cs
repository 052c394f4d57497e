namespace Classes;

public static class Arrays
{
    private sealed class Cell;

    public static void Run()
    {
        Expect.Equal(1, RankOf(new Cell[2]));
        Expect.Equal(1, RankOf(new Cell[2][]));
        Expect.Equal(3, RankOf(new Cell[2, 2, 2]));
        Expect.Equal(2, RankOf(Array.CreateInstance(typeof(Cell[]), 2, 2)));
    }

    // Not inlined, so that each array is allocated on the heap.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int RankOf(Array array) => array.Rank;
}
