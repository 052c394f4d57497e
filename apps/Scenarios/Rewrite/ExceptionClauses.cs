namespace Rewrite;

public static class ExceptionClauses
{
    private static int finallyRuns;

    public static void Run()
    {
        Expect.Equal(5, Divide(11, 2));
        Expect.Equal(-1, Divide(10, 0));
        Expect.Equal(-2, Divide(int.MinValue, 1));
        Expect.Equal(3, finallyRuns);
    }

    // The try blocks begin at offset 0, just where the entry probe goes.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Divide(int dividend, int divisor)
    {
        try
        {
            return checked(dividend - 1) / divisor;
        }
        catch when (divisor == 0)
        {
            return -1;
        }
        catch (OverflowException)
        {
            return -2;
        }
        finally
        {
            finallyRuns++;
        }
    }
}
