namespace Async;

public static class NoSuspension
{
    public static void Run()
    {
        Task<int> ready = Task.FromResult(20);
        Expect.Equal(41, Outer(ready).Result);
        Expect.Equal(20, Ordinary(ready).Result);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async Task<int> Outer(Task<int> ready) => await Inner(ready) + await Ordinary(ready);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async Task<int> Inner(Task<int> ready) => await ready + 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Task<int> Ordinary(Task<int> ready) => ready;
}
