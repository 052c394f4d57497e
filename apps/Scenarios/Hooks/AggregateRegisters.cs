using System.Runtime.Intrinsics;

namespace Hooks;

// On arm64 a struct of up to four floats, doubles or vectors takes a v register for each member,
// and the messages name those registers. On x64 most of these travel through memory.
public static class AggregateRegisters
{
    private const long Wide = 1_000_000_000_000_000_000;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Run()
    {
        TakeNumbers(new(1.1f, 1.2f, 1.3f, 1.4f), new(2.1, 2.2, 2.3, 2.4));
        TakeVectors(new(Lanes(0), Lanes(1), Lanes(2), Lanes(3)), new(Lanes(4), Lanes(5), Lanes(6), Lanes(7)));

        Floats().MustBe(new(3.1f, 3.2f, 3.3f, 3.4f), "Floats()", 0);
        Doubles().MustBe(new(4.1, 4.2, 4.3, 4.4), "Doubles()", 0);
        Vectors().MustBe(new(Lanes(8), Lanes(9), Lanes(10), Lanes(11)), "Vectors()", 0);
        Expect.Equal(Lanes(12), Vector(), "Vector() in v0");
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal static Vector128<long> Lanes(long number) => Vector128.Create(Wide + number, -Wide - number);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void TakeNumbers(Quad<float> floats, Quad<double> doubles)
    {
        floats.MustBe(new(1.1f, 1.2f, 1.3f, 1.4f), "floats", 0);
        doubles.MustBe(new(2.1, 2.2, 2.3, 2.4), "doubles", 4);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void TakeVectors(Quad<Vector128<long>> first, Quad<Vector128<long>> second)
    {
        first.MustBe(new(Lanes(0), Lanes(1), Lanes(2), Lanes(3)), "first", 0);
        second.MustBe(new(Lanes(4), Lanes(5), Lanes(6), Lanes(7)), "second", 4);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Quad<float> Floats() => new(3.1f, 3.2f, 3.3f, 3.4f);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Quad<double> Doubles() => new(4.1, 4.2, 4.3, 4.4);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Quad<Vector128<long>> Vectors() => new(Lanes(8), Lanes(9), Lanes(10), Lanes(11));

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Vector128<long> Vector() => Lanes(12);
}
