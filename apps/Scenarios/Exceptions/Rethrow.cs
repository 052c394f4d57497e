namespace Exceptions;

public static class Rethrow
{
    private sealed class Failure : Exception;

    private static Failure? firstCaught;

    public static void Run()
    {
        try
        {
            CatchAndRethrow();
            Expect.Fail("the rethrow was lost");
        }
        catch (Failure failure)
        {
            Expect.True(ReferenceEquals(firstCaught, failure));
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void CatchAndRethrow()
    {
        try
        {
            throw new Failure();
        }
        catch (Failure failure)
        {
            firstCaught = failure;
            throw;
        }
    }
}
