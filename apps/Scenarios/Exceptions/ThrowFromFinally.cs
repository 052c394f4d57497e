namespace Exceptions;

public static class ThrowFromFinally
{
    private sealed class Lost : Exception;

    private sealed class Replacement : Exception;

    public static void Run()
    {
        Exception? caught = null;
        try
        {
            ThrowTwice();
        }
        catch (Exception exception)
        {
            caught = exception;
        }

        Expect.True(caught is Replacement);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void ThrowTwice()
    {
        try
        {
            throw new Lost();
        }
        finally
        {
            throw new Replacement();
        }
    }
}
