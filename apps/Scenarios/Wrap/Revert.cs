namespace Wrap;

public static class Revert
{
    private const string Pattern = "Wrap.Revert::Echo(*)";

    public static void Run()
    {
        Expect.Equal(1, Echo(1));
        int targets = Wrapping.Flush() ? 1 : 0;
        Expect.Equal(2, Echo(2));
        Expect.Equal(0, Wrapping.Revert("Nothing::*"));
        int reverted = Wrapping.Revert(Pattern);
        Expect.True(reverted <= targets);
        Expect.Equal(0, Wrapping.Revert(Pattern));
        Expect.Equal(3, Echo(3));
        Expect.Equal(reverted, Wrapping.Restore(Pattern));
        Expect.Equal(4, Echo(4));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Echo(int number) => number;
}
