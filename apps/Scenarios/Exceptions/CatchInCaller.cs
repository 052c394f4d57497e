namespace Exceptions;

public static class CatchInCaller
{
    private sealed class Failure : Exception;

    public static void Run()
    {
        bool caught = false;
        try
        {
            Throw();
        }
        catch (Failure)
        {
            caught = true;
        }

        Expect.True(caught);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Throw() => throw new Failure();
}
