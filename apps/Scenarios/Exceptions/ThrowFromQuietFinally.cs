namespace Exceptions;

/// <summary>The finally block is reached with no exception under way.</summary>
public static class ThrowFromQuietFinally
{
    private sealed class Failure : Exception;

    private static int steps;

    public static void Run()
    {
        Exception? caught = null;
        try
        {
            Throw();
        }
        catch (Failure failure)
        {
            caught = failure;
        }

        Expect.True(caught is not null);
        Expect.Equal(1, steps);
    }

    // Optimised, the block would be copied into the method's body.
    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    private static void Throw()
    {
        try
        {
            steps++;
        }
        finally
        {
            if (steps > 0)
            {
                throw new Failure();
            }
        }
    }
}
