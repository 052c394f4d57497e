namespace Classes;

public static class Nested
{
    private static class Outer
    {
        public static class Middle
        {
            public sealed class Inner;
        }
    }

    private static class Table<TKey>
    {
        public sealed class Cursor;

        public sealed class Row<TValue>;
    }

    public static void Run()
    {
        Expect.Equal("Inner", typeof(Outer.Middle.Inner).Name);
        Expect.Equal(1, typeof(Table<int>.Cursor).GenericTypeArguments.Length);
        Expect.Equal(2, typeof(Table<int>.Row<double>).GenericTypeArguments.Length);
    }
}
