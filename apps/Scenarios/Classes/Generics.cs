namespace Classes;

public static class Generics
{
    private sealed class Box<T>(T value)
    {
        public readonly T Value = value;
    }

    public static void Run()
    {
        Expect.Equal(7, Kept(new Box<int>(7)).Value);
        Expect.Equal("seven", Kept(new Box<string>("seven")).Value);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static T Kept<T>(T value) => value;
}
