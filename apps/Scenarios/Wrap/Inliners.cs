namespace Wrap;

// Callers are compiled, with Twice inlined, before any request is made.
public static class Inliners
{
    public static void Run()
    {
        Expect.Equal(3, Plain(1));
        Expect.Equal(4, Wrapped(1));
        Wrapping.Flush();
        Expect.Equal(5, Plain(2));
        Expect.Equal(8, Wrapped(3));
        Wrapping.Revert("*::Wrapped(*)");
        Expect.Equal(10, Wrapped(4));
        Wrapping.Revert("*::Twice(*)");
        Expect.Equal(11, Plain(5));
        Expect.Equal(14, Wrapped(6));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Plain(int number) => Twice(number) + 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Wrapped(int number) => Twice(number) + 2;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static int Twice(int number) => 2 * number;
}
