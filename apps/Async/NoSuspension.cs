namespace Async;

public static class NoSuspension
{
    public static void Run() => Expect.Equal(42, Outer().Result);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async Task<int> Outer() => await Inner(Task.FromResult(40)) + 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async Task<int> Inner(Task<int> ready) => await ready + 1;
}
