// Structs in each kind of register, in two kinds at once, and in memory.
namespace Arguments;

public static class Structs
{
    public static void Run()
    {
        Expect.Equal(2, Swap(new Point { X = 1, Y = 2 }).X);
        Expect.Equal(-4, Swap(new Two<long, long> { A = -3, B = -4 }).A);
        Expect.Equal(-2.5, Swap(new Two<double, double> { A = 1.25, B = -2.5 }).A);
        Expect.Equal(0.5, Swap(new Two<long, double> { A = 7, B = 0.5 }).A);
        Expect.Equal(9, Swap(new Two<double, int> { A = 0.25, B = 9 }).A);
        Expect.Equal(3.5, Several(1, new() { A = 2, B = 2.5 }, new() { A = 3.5, B = 4.5 }, 5.5, new() { A = 6, B = 7 }));
        Expect.Equal(2, Next(new Big { Whole = 1, Part = 2.5, Text = "three", Where = new() { X = 4, Y = 5 }, Colour = Colour.Green }).Whole);
        Expect.Equal(6, Days(new TimeSpan(6 * TimeSpan.TicksPerDay), new DateOnly(1, 1, 8)));
        var four = default(Four);
        for (int i = 0; i < 4; i++)
        {
            four[i] = (byte)(0xa0 + i);
        }

        Expect.Equal(0xa3, Last(four));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Point Swap(Point point) => new() { X = point.Y, Y = point.X };

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Two<TB, TA> Swap<TA, TB>(Two<TA, TB> two) => new() { A = two.B, B = two.A };

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static double Several(int a, Two<long, double> b, Two<double, double> c, double d, Two<long, long> e) => c.A;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Big Next(Big big) => big with { Whole = big.Whole + 1 };

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Days(TimeSpan span, DateOnly date) => (int)(span.Ticks / TimeSpan.TicksPerDay);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Last(Four four) => four[3];
}

// Structs of less than 16 bytes. Each result is computed, so that no stale register holds it too.
public static class SmallResults
{
    public static void Run()
    {
        Expect.Equal(3, OneDouble(1.5).Value);
        Expect.Equal(4.5f, TwoFloats(1.5f).B);
        Expect.Equal(3, IntAndFloat(2, 1.5f).B);
        Expect.Equal(8, ThreeInts(2).B);
        Expect.Equal(3, IntsAndFloat(2, 1.5f).B);
        Expect.Equal(4, FloatsAndInt(2, 1.5f).B);
        Expect.Equal(6, ThreeFloats(1.5f).B);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static One OneDouble(double x) => new() { Value = x * 2 };

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Two<float, float> TwoFloats(float x) => new() { A = x * 2, B = x * 3 };

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Two<int, float> IntAndFloat(int n, float x) => new() { A = n * 2, B = x * 2 };

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Two<Point, int> ThreeInts(int n) => new() { A = new() { X = n * 2, Y = n * 3 }, B = n * 4 };

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Two<Point, float> IntsAndFloat(int n, float x) => new() { A = new() { X = n * 2, Y = n * 3 }, B = x * 2 };

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Two<Two<float, float>, int> FloatsAndInt(int n, float x) => new() { A = new() { A = x * 2, B = x * 3 }, B = n * 2 };

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Two<Two<float, float>, float> ThreeFloats(float x) => new() { A = new() { A = x * 2, B = x * 3 }, B = x * 4 };
}

internal struct One
{
    public double Value;
}

internal enum Colour : byte
{
    Red,
    Green,
}

internal struct Point
{
    public int X, Y;
}

internal struct Two<TA, TB>
{
    public TA A;
    public TB B;
}

internal struct Big
{
    public long Whole;
    public double Part;
    public string Text;
    public Point Where;
    public Colour Colour;
}

[InlineArray(4)]
internal struct Four
{
    private byte first;
}
