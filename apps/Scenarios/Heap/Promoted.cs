namespace Heap;

public static class Promoted
{
    private sealed class Traveller
    {
        public int Value = 42;
    }

    private static object? ballast;
    private static Traveller? traveller;

    // Apart from Run, so that none of its slots keeps either object alive.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Make()
    {
        ballast = new byte[4000];
        traveller = new Traveller();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Sighting Look()
    {
        Expect.Equal(42, traveller!.Value);
        return Sighting.Of(traveller);
    }

    public static void Run()
    {
        Make();
        Facts.Compact(0);
        Sighting promoted = Look();
        Facts.Compact(0);
        Sighting passedOver = Look();
        Expect.True(ballast is not null);
        ballast = null;
        Facts.Compact(1);
        Sighting moved = Look();
        GC.Collect(2, GCCollectionMode.Forced, blocking: true, compacting: false);
        Sighting swept = Look();
        traveller = null;
        Facts.Compact(2);
        foreach (Sighting each in new[] { promoted, passedOver, moved, swept })
        {
            Facts.Tell("traveller", each);
        }
    }
}
