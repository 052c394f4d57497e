namespace Exceptions;

public static class Nested
{
    private sealed class Outer : Exception;

    private sealed class Inner : Exception;

    public static void Run()
    {
        try
        {
            throw new Outer();
        }
        catch (Outer outer)
        {
            Expect.True(ThrowAndCatch() is Inner);
            Expect.True(outer.StackTrace is not null);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Exception ThrowAndCatch()
    {
        try
        {
            throw new Inner();
        }
        catch (Inner inner)
        {
            return inner;
        }
    }
}
