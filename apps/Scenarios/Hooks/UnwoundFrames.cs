namespace Hooks;

public static class UnwoundFrames
{
    private static bool cleanedUp;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Run()
    {
        Expect.True(Catch());
        Expect.True(cleanedUp);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static bool Catch()
    {
        try
        {
            PassThrough();
            return false;
        }
        catch (InvalidOperationException)
        {
            return true;
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void PassThrough()
    {
        try
        {
            Throw();
        }
        finally
        {
            CleanUp();
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Throw() => throw new InvalidOperationException();

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void CleanUp() => cleanedUp = true;
}
