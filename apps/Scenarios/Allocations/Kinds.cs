namespace Allocations;

public static class Kinds
{
    private sealed class Item;

    private sealed class Holder<T>;

    private readonly record struct Point(int X, int Y);

    public static void Run()
    {
        Expect.True(Escape(new Item()) is Item);
        Expect.True(Escape(new Holder<Point>()) is Holder<Point>);
        Expect.True(Escape(new Item[2]) is Item[] { Length: 2 });
        Expect.True(Escape(new Point[3]) is Point[] { Length: 3 });
        Expect.True(Escape(new Point[2, 3]) is Point[,] { Length: 6 });
        Expect.True(Escape(new Point(1, 2)) is Point { X: 1, Y: 2 });
    }

    // The JIT may put on the stack an object that it can see never leaves the method.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static object Escape(object allocated) => allocated;
}
