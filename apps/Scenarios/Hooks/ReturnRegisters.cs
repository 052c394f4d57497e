namespace Hooks;

// The messages name the registers of Linux x64.
public static class ReturnRegisters
{
    private const long Wide = 1_000_000_000_000_000_000;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Run()
    {
        Expect.Equal(Wide + 1, Integer(), "Integer() in rax");
        Expect.Equal(1.1, Double(), "Double() in xmm0");
        Expect.Equal(1.2f, Float(), "Float() in xmm0");

        Pair<long, long> integers = Integers();
        Expect.Equal(Wide + 2, integers.First, "Integers().First in rax");
        Expect.Equal(Wide + 3, integers.Second, "Integers().Second in rdx");

        Pair<double, double> doubles = Doubles();
        Expect.Equal(2.1, doubles.First, "Doubles().First in xmm0");
        Expect.Equal(2.2, doubles.Second, "Doubles().Second in xmm1");

        Pair<long, double> integerFirst = IntegerFirst();
        Expect.Equal(Wide + 4, integerFirst.First, "IntegerFirst().First in rax");
        Expect.Equal(3.1, integerFirst.Second, "IntegerFirst().Second in xmm0");

        Pair<double, long> doubleFirst = DoubleFirst();
        Expect.Equal(4.1, doubleFirst.First, "DoubleFirst().First in xmm0");
        Expect.Equal(Wide + 5, doubleFirst.Second, "DoubleFirst().Second in rax");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long Integer() => Wide + 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static double Double() => 1.1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static float Float() => 1.2f;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Pair<long, long> Integers() => new(Wide + 2, Wide + 3);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Pair<double, double> Doubles() => new(2.1, 2.2);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Pair<long, double> IntegerFirst() => new(Wide + 4, 3.1);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Pair<double, long> DoubleFirst() => new(4.1, Wide + 5);
}
