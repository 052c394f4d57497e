namespace Jit;

public static class FirstCall
{
    public static void Run()
    {
        Expect.Equal(3, Caller(1));
        Expect.Equal(5, Caller(2));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Caller(int value) => value > 0 ? Callee(value) + 1 : NeverCalled();

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Callee(int value) => 2 * value;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int NeverCalled() => 0;
}
