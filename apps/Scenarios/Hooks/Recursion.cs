namespace Hooks;

public static class Recursion
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Run() => Expect.Equal(2, Fibonacci(3));

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Fibonacci(int n) => n < 2 ? BaseCase(n) : Fibonacci(n - 1) + Fibonacci(n - 2);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int BaseCase(int n) => n;
}
