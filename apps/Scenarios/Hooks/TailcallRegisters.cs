namespace Hooks;

// No method here returns a value, so a leave hook cannot be what makes this fail.
// The messages name the registers that hold each value during the hook on Linux x64.
public static unsafe class TailcallRegisters
{
    private const long Divisor = 3;
    private const long Quotient = 1_000_000_000_000_000_001;
    private const long First = 1_000_000_000_000_000_003;
    private const long Third = 1_000_000_000_000_000_002;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Run()
    {
        // NoInlining would forbid the tail calls; a pointer prevents inlining and allows them.
        delegate*<long, long, void> quotient = &PassQuotient;
        delegate*<long, long, long, void> third = &PassThird;
        delegate*<double, double, void> doubles = &PassDoubles;
        quotient(Quotient * Divisor, Divisor);
        third(First, 0, Third);
        doubles(1.1, 1.2);
    }

    // A division leaves its result in rax. The JIT of .NET 11 moves it to rdx.
    private static void PassQuotient(long dividend, long divisor) => TakeQuotient(dividend / divisor);

    private static void PassThird(long first, long second, long third) => TakeThird(first, second, third);

    private static void PassDoubles(double first, double second) => TakeDoubles(first, second);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void TakeQuotient(long quotient) => Expect.Equal(Quotient, quotient, "quotient in rax or rdx");

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void TakeThird(long first, long second, long third)
    {
        Expect.Equal(First, first, "first in rax");
        Expect.Equal(Third, third, "third in rdx");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void TakeDoubles(double first, double second)
    {
        Expect.Equal(1.1, first, "first in xmm0");
        Expect.Equal(1.2, second, "second in xmm1");
    }
}
