namespace Wrap;

public static class EntryAndExit
{
    public static void Run()
    {
        Expect.Equal(3, Add(1, 2));
        Wrapping.Flush();
        Expect.Equal(5, Add(2, 3));
        Expect.Equal(-1, Add(2, -3));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Add(int first, int second) => first + second;
}
