using System.Runtime.Intrinsics;
using Lanes = System.Runtime.Intrinsics.Vector128<long>;

namespace Hooks;

// For the self-tests on arm64, where a process is too dear to spend on one register. Each round
// sends a value through every register that can carry one, and a failure is "ROUND REGISTER".
public static unsafe class Rounds
{
    private const int Count = 100;
    private static long round;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Run()
    {
        // Where the result lands when its address has been changed.
        Span<byte> room = stackalloc byte[8192];
        for (round = 0; round < Count; round++)
        {
            Round();
        }

        Expect.Equal(Count, round);
        Keep(room);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Keep(Span<byte> room) => room.Clear();

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Round()
    {
        // NoInlining would forbid the tail call; a pointer prevents inlining and allows it.
        delegate*<long, long, long, long, long, long, long, long, Lanes, Lanes, Lanes, Lanes, Lanes, Lanes, Lanes, Lanes, Quad<long>> pass = &Pass;
        Check(8, pass(X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7), V(0), V(1), V(2), V(3), V(4), V(5), V(6), V(7)).A);

        Pair<long, long> integers = ReturnIntegers();
        Check(0, integers.First);
        Check(1, integers.Second);

        Quad<Lanes> vectors = ReturnVectors();
        Check(0, vectors.A);
        Check(1, vectors.B);
        Check(2, vectors.C);
        Check(3, vectors.D);
    }

    private static Quad<long> Pass(
        long x0, long x1, long x2, long x3, long x4, long x5, long x6, long x7,
        Lanes v0, Lanes v1, Lanes v2, Lanes v3, Lanes v4, Lanes v5, Lanes v6, Lanes v7) =>
        Take(x0, x1, x2, x3, x4, x5, x6, x7, v0, v1, v2, v3, v4, v5, v6, v7);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Quad<long> Take(
        long x0, long x1, long x2, long x3, long x4, long x5, long x6, long x7,
        Lanes v0, Lanes v1, Lanes v2, Lanes v3, Lanes v4, Lanes v5, Lanes v6, Lanes v7)
    {
        long[] integers = [x0, x1, x2, x3, x4, x5, x6, x7];
        Lanes[] vectors = [v0, v1, v2, v3, v4, v5, v6, v7];
        for (int i = 0; i < integers.Length; i++)
        {
            Check(i, integers[i]);
            Check(i, vectors[i]);
        }

        return new(X(8), 0, 0, 0);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Pair<long, long> ReturnIntegers() => new(X(0), X(1));

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Quad<Lanes> ReturnVectors() => new(V(0), V(1), V(2), V(3));

    private static long X(int number) => (round << 32) + number;

    private static Lanes V(int number) => Vector128.Create(X(number), ~X(number));

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Check(int number, long value)
    {
        if (value != X(number))
        {
            Expect.Fail($"{round} x{number}");
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Check(int number, Lanes value)
    {
        if (value != V(number))
        {
            Expect.Fail($"{round} v{number}{(value[0] == X(number) ? "-upper" : "")}");
        }
    }
}
