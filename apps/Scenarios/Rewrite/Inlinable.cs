namespace Rewrite;

public static class Inlinable
{
    public static void Run()
    {
        Expect.Equal(2, Probed(1));
        Expect.Equal(3, Untouched(2));
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static int Probed(int value) => value + 1;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static int Untouched(int value) => value + 1;
}
