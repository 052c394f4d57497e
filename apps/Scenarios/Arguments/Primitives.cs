// Known values of every primitive type, in registers and on the stack.
namespace Arguments;

public static unsafe class Primitives
{
    public static void Run()
    {
        Expect.True(Small(true, 'é', -8, 200, -300, 60_000));
        Expect.Equal(long.MinValue, Large(-70_000, 4_000_000_000, long.MinValue, ulong.MaxValue, -5, 6));
        Expect.Equal(0.1 + 0.2, Floats(0.1f, 0.1 + 0.2, double.NaN, float.NegativeInfinity));
        Expect.Equal(2.5f, Single(2.5f));
        Expect.Equal(9.5, Spill(1, 2, 3, 4, 5, 6, 7, 8, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5, 8.5, 9.5));
        int number = 18;
        Increase(ref number, (int*)0x1230);
        Expect.Equal(19, number);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static bool Small(bool flag, char letter, sbyte a, byte b, short c, ushort d) => flag;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long Large(int a, uint b, long c, ulong d, nint e, nuint f) => c;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static double Floats(float a, double b, double c, float d) => b;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static float Single(float value) => value;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static double Spill(
        int a, int b, int c, int d, int e, int f, int g, int h,
        double i, double j, double k, double l, double m, double n, double o, double p, double q) => q;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Increase(ref int number, int* pointer) => number++;
}
