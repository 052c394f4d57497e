namespace Hooks;

// Parameters are named for where they arrive on Linux x64, so that a failure names the register.
// The values fill their registers: a hook that keeps only the low half of one is caught too.
public static class ArgumentRegisters
{
    private const long Wide = 1_000_000_000_000_000_000;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Run()
    {
        Integers(Wide + 1, Wide + 2, Wide + 3, Wide + 4, Wide + 5, Wide + 6, Wide + 7, Wide + 8);
        Doubles(1.1, 1.2, 1.3, 1.4, 1.6, 1.7, 1.8, 1.9, 2.1);
        Floats(3.1f, 3.2f, 3.3f, 3.4f, 3.6f, 3.7f, 3.8f, 3.9f, 4.1f);
        Structs(new(Wide + 11, Wide + 12), new(5.1, 5.2), new(Wide + 13, 5.3), new(5.4, Wide + 14), new(6.1f, 6.2f));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Integers(long rdi, long rsi, long rdx, long rcx, long r8, long r9, long stack0, long stack1)
    {
        Expect.Equal(Wide + 1, rdi);
        Expect.Equal(Wide + 2, rsi);
        Expect.Equal(Wide + 3, rdx);
        Expect.Equal(Wide + 4, rcx);
        Expect.Equal(Wide + 5, r8);
        Expect.Equal(Wide + 6, r9);
        Expect.Equal(Wide + 7, stack0);
        Expect.Equal(Wide + 8, stack1);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Doubles(
        double xmm0, double xmm1, double xmm2, double xmm3, double xmm4, double xmm5, double xmm6, double xmm7,
        double stack0)
    {
        Expect.Equal(1.1, xmm0);
        Expect.Equal(1.2, xmm1);
        Expect.Equal(1.3, xmm2);
        Expect.Equal(1.4, xmm3);
        Expect.Equal(1.6, xmm4);
        Expect.Equal(1.7, xmm5);
        Expect.Equal(1.8, xmm6);
        Expect.Equal(1.9, xmm7);
        Expect.Equal(2.1, stack0);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Floats(
        float xmm0, float xmm1, float xmm2, float xmm3, float xmm4, float xmm5, float xmm6, float xmm7, float stack0)
    {
        Expect.Equal(3.1f, xmm0);
        Expect.Equal(3.2f, xmm1);
        Expect.Equal(3.3f, xmm2);
        Expect.Equal(3.4f, xmm3);
        Expect.Equal(3.6f, xmm4);
        Expect.Equal(3.7f, xmm5);
        Expect.Equal(3.8f, xmm6);
        Expect.Equal(3.9f, xmm7);
        Expect.Equal(4.1f, stack0);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Structs(
        Pair<long, long> integers, Pair<double, double> doubles, Pair<long, double> integerFirst,
        Pair<double, long> doubleFirst, Pair<float, float> packed)
    {
        Expect.Equal(Wide + 11, integers.First, "integers.First in rdi");
        Expect.Equal(Wide + 12, integers.Second, "integers.Second in rsi");
        Expect.Equal(5.1, doubles.First, "doubles.First in xmm0");
        Expect.Equal(5.2, doubles.Second, "doubles.Second in xmm1");
        Expect.Equal(Wide + 13, integerFirst.First, "integerFirst.First in rdx");
        Expect.Equal(5.3, integerFirst.Second, "integerFirst.Second in xmm2");
        Expect.Equal(5.4, doubleFirst.First, "doubleFirst.First in xmm3");
        Expect.Equal(Wide + 14, doubleFirst.Second, "doubleFirst.Second in rcx");
        Expect.Equal(6.1f, packed.First, "packed.First in bits 0 to 31 of xmm4");
        Expect.Equal(6.2f, packed.Second, "packed.Second in bits 32 to 63 of xmm4");
    }
}
