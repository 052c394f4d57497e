// Values whose types are type parameters, in code of their own and in shared code.
namespace Arguments;

public static class Generics
{
    public static void Run()
    {
        Expect.Equal(11, Echo(11));
        Expect.Equal("shared", Echo("shared"));
        Expect.Equal(13, Echo(new Point { X = 12, Y = 13 }).Y);
        Expect.Equal("key", Echo(new KeyValuePair<string, int>("key", 14)).Key);
        Expect.Equal(15, Echo<int?>(15));
        Expect.Equal("held", new Box<string>().Hold("held", 16));
        Expect.Equal(17.5, new Box<double>().Hold(17.5, "tag"));
        Expect.Equal("static", Box<string>.Pass("static"));
        Expect.Equal("in a struct", default(Cell<string>).Pass("in a struct"));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static T Echo<T>(T value) => value;

    private sealed class Box<T>
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static T Pass(T value) => value;

        [MethodImpl(MethodImplOptions.NoInlining)]
        public T Hold<TTag>(T value, TTag tag) => value;
    }

    private struct Cell<T>
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        public readonly T Pass(T value) => value;
    }
}
