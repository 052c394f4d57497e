namespace Wrap;

public static class Duration
{
    public static void Run()
    {
        Expect.Equal(0, Sleep(0));
        Wrapping.Flush();
        Expect.Equal(20, Sleep(20));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Sleep(int milliseconds)
    {
        Thread.Sleep(milliseconds);
        return milliseconds;
    }
}
