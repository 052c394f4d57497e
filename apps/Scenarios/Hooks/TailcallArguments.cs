using Lanes = System.Runtime.Intrinsics.Vector128<long>;

namespace Hooks;

// Arguments that are passed straight on. On arm64 they stay in their registers during the tailcall
// hook, and the parameters are named for those.
public static unsafe class TailcallArguments
{
    private const long Wide = 1_000_000_000_000_000_000;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Run()
    {
        // NoInlining would forbid the tail calls; a pointer prevents inlining and allows them.
        delegate*<long, long, long, long, long, long, long, long, Quad<long>> integers = &PassIntegers;
        delegate*<Lanes, Lanes, Lanes, Lanes, Lanes, Lanes, Lanes, Lanes, void> vectors = &PassVectors;
        Quad<long> result = integers(Wide, Wide + 1, Wide + 2, Wide + 3, Wide + 4, Wide + 5, Wide + 6, Wide + 7);
        Expect.Equal(Wide, result.A, "the result, through x8,");
        vectors(Of(0), Of(1), Of(2), Of(3), Of(4), Of(5), Of(6), Of(7));
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static Lanes Of(long number) => AggregateRegisters.Lanes(number);

    private static Quad<long> PassIntegers(long x0, long x1, long x2, long x3, long x4, long x5, long x6, long x7) =>
        TakeIntegers(x0, x1, x2, x3, x4, x5, x6, x7);

    private static void PassVectors(Lanes v0, Lanes v1, Lanes v2, Lanes v3, Lanes v4, Lanes v5, Lanes v6, Lanes v7) =>
        TakeVectors(v0, v1, v2, v3, v4, v5, v6, v7);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Quad<long> TakeIntegers(long x0, long x1, long x2, long x3, long x4, long x5, long x6, long x7)
    {
        Expect.Equal(Wide, x0);
        Expect.Equal(Wide + 1, x1);
        Expect.Equal(Wide + 2, x2);
        Expect.Equal(Wide + 3, x3);
        Expect.Equal(Wide + 4, x4);
        Expect.Equal(Wide + 5, x5);
        Expect.Equal(Wide + 6, x6);
        Expect.Equal(Wide + 7, x7);
        return new(Wide, 0, 0, 0);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void TakeVectors(Lanes v0, Lanes v1, Lanes v2, Lanes v3, Lanes v4, Lanes v5, Lanes v6, Lanes v7)
    {
        Expect.Equal(Of(0), v0);
        Expect.Equal(Of(1), v1);
        Expect.Equal(Of(2), v2);
        Expect.Equal(Of(3), v3);
        Expect.Equal(Of(4), v4);
        Expect.Equal(Of(5), v5);
        Expect.Equal(Of(6), v6);
        Expect.Equal(Of(7), v7);
    }
}
