namespace Exceptions;

public static class Finally
{
    private sealed class Failure : Exception;

    private static string? steps;

    public static void Run()
    {
        try
        {
            Guarded(fail: false);
            Guarded(fail: true);
        }
        catch (Failure)
        {
            steps += "catch";
        }

        Expect.Equal("finally finally catch", steps);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Guarded(bool fail)
    {
        try
        {
            if (fail)
            {
                throw new Failure();
            }
        }
        finally
        {
            steps += "finally ";
        }
    }
}
