namespace Hooks;

public static unsafe class Signatures
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Run()
    {
        Expect.Equal(10.5, Add(1, 2, 3, 4.5));

        Pair<long, double> swapped = Swap(new(1.1, long.MaxValue));
        Expect.Equal(long.MaxValue, swapped.First);
        Expect.Equal(1.1, swapped.Second);

        // NoInlining would forbid the tail call; a pointer prevents inlining and allows it.
        delegate*<string, int> forward = &Forward;
        Expect.Equal(4, forward("four"));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static double Add(byte one, short two, int four, double eight) => one + two + four + eight;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Pair<long, double> Swap(Pair<double, long> pair) => new(pair.Second, pair.First);

    private static int Forward(string text) => Measure(text);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Measure(string text) => text.Length;
}
