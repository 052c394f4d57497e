namespace Jit;

public static class Overloads
{
    public static unsafe void Run()
    {
        int value = 0;
        Expect.Equal(1, Pick(value));
        Expect.Equal(2, Pick(ref value));
        Expect.Equal(3, Pick(&value));
        Expect.Equal(4, Pick(new int[1]));
        Expect.Equal(5, Pick(new List<string>(), 0.5));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Pick(int value) => 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Pick(ref int reference) => 2;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static unsafe int Pick(int* pointer) => 3;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Pick(int[] array) => 4;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Pick(List<string> list, double weight) => 5;
}
