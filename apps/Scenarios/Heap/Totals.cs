namespace Heap;

// Objects in every generation, with gaps among the old ones and the large ones.
public static class Totals
{
    private const int Nodes = 300_000;

    private sealed class Node
    {
        public long Value;
    }

    private struct Block;

    private static readonly Node?[] Old = new Node?[Nodes];
    private static readonly Block[]?[] Blocks = new Block[]?[3];

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Fill()
    {
        for (int i = 0; i < Nodes; i++)
        {
            Old[i] = new Node { Value = i };
        }

        for (int i = 0; i < Blocks.Length; i++)
        {
            Blocks[i] = new Block[1_000_000];
        }
    }

    public static void Run()
    {
        Fill();
        Facts.Compact(2);
        Facts.Compact(2);
        Blocks[1] = null;
        for (int i = 0; i < Nodes; i += 3000)
        {
            Array.Clear(Old, i, 30);
        }

        byte[] young = new byte[5000];
        GC.Collect(2, GCCollectionMode.Forced, blocking: true, compacting: false);
        Facts.TellTotals();
        Expect.Equal(Nodes - 1L, Old[^1]!.Value);
        GC.KeepAlive(young);
    }
}
