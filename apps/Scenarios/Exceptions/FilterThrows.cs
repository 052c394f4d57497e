namespace Exceptions;

public static class FilterThrows
{
    private sealed class Failure : Exception;

    private sealed class Swallowed : Exception;

    public static void Run()
    {
        Exception? caught = null;
        try
        {
            throw new Failure();
        }
        catch (Failure) when (BrokenFilter())
        {
            Expect.Fail("caught behind a filter that threw");
        }
        catch (Exception exception)
        {
            caught = exception;
        }

        Expect.True(caught is Failure);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static bool BrokenFilter() => throw new Swallowed();
}
