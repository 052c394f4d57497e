namespace Rewrite;

public static class Instantiations
{
    public static void Run()
    {
        Expect.Equal(1, Echo(1));
        Expect.Equal(1.1, Echo(1.1));
        Expect.Equal("shared code", Echo("shared code"));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static T Echo<T>(T value) => value;
}
