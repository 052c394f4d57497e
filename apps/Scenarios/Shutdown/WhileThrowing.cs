namespace Shutdown;

public static class WhileThrowing
{
    private static int unwound;

    public static void Run() => Busy.ThroughExit(ThrowAndCatch, late: 6);

    private static void ThrowAndCatch()
    {
        try
        {
            Throw();
        }
        catch (InvalidOperationException caught) when (caught.InnerException is null)
        {
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Throw()
    {
        try
        {
            throw new InvalidOperationException();
        }
        finally
        {
            Interlocked.Increment(ref unwound);
        }
    }
}
