using System.Runtime.InteropServices;

namespace Heap;

// One object for each place where an object can be. An element of each array takes one byte.
public static class Kinds
{
    private struct Large;

    private struct OnPinnedHeap;

    private struct Held;

    private struct Loose;

    private static readonly object?[] Kept = new object?[4];

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void MakeSmall()
    {
        Kept[0] = new byte[4000];
        Kept[1] = new Held[100];
        Kept[2] = new byte[4000];
        Kept[3] = new Loose[200];
    }

    public static void Run()
    {
        var large = new Large[100_000];
        OnPinnedHeap[] pinned = GC.AllocateArray<OnPinnedHeap>(1000, pinned: true);
        string literal = "No other literal in the process has as many characters as this one has, which is the "
            + "way that a check file finds it among all the strings that lie outside the collected heaps.";
        MakeSmall();
        GCHandle pin = GCHandle.Alloc(Kept[1], GCHandleType.Pinned);
        Facts.Compact(2);
        Sighting heldBefore = Sighting.Of(Kept[1]!), looseBefore = Sighting.Of(Kept[3]!);
        Kept[0] = Kept[2] = null;
        Facts.Compact(2);
        Sighting held = Sighting.Of(Kept[1]!), loose = Sighting.Of(Kept[3]!);
        pin.Free();

        Expect.Equal(heldBefore.Address, held.Address);
        Expect.Equal(GC.MaxGeneration, GC.GetGeneration(large));
        Facts.Tell("held", heldBefore);
        Facts.Tell("held", held);
        Facts.Tell("loose", looseBefore);
        Facts.Tell("loose", loose);
        Facts.Tell("large", Sighting.Of(large));
        Facts.Tell("pinned", Sighting.Of(pinned));
        Facts.Tell("literal", Sighting.Of(literal));
        Facts.Tell("literal length", ("characters", literal.Length));
    }
}
