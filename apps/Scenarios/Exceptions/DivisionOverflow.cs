namespace Exceptions;

// The processor raises one fault for both, and the system tells them apart by the divisor.
public static class DivisionOverflow
{
    public static void Run()
    {
        Expect.Equal(nameof(DivideByZeroException), Outcome(1, 0));
        Expect.Equal(nameof(OverflowException), Outcome(int.MinValue, -1));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static string Outcome(int dividend, int divisor)
    {
        try
        {
            return (dividend / divisor).ToString();
        }
        catch (ArithmeticException thrown)
        {
            return thrown.GetType().Name;
        }
    }
}
