namespace Soak;

public static class Exceptions
{
    private const int InRound = 128;

    private static int cleanups;

    public static void Run() => new Cycle("exception that was caught", least: 4096, bound: 16384).Repeat(Round);

    private static int Round()
    {
        int caught = cleanups = 0;
        for (int i = 0; i < InRound; i++)
        {
            try
            {
                ThrowThroughFinally();
            }
            catch (Failure failure) when (failure.InnerException is null)
            {
                caught++;
            }
        }

        Expect.Equal((InRound, InRound), (caught, cleanups));

        // A profiler may keep a record of an exception for as long as the object lives.
        GC.Collect();
        return InRound;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void ThrowThroughFinally()
    {
        try
        {
            throw new Failure();
        }
        finally
        {
            cleanups++;
        }
    }

    private sealed class Failure : Exception;
}
