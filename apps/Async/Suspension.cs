namespace Async;

// One call of Outer suspends twice. It resumes first on the main thread, and then on another.
public static class Suspension
{
    public static void Run()
    {
        Gate<int> first = new(), second = new();
        Task<int> sum = Outer(first.NewTask(), second.NewTask());
        Expect.True(!sum.IsCompleted);
        Meanwhile();
        first.Open(40);
        Meanwhile();
        second.OpenOn("resumer", 2);
        Expect.Equal(42, sum.Result);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async Task<int> Outer(Task<int> first, Task<int> second) => await Inner(first) + await Inner(second);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async Task<int> Inner(Task<int> gate)
    {
        int value = await gate;
        Meanwhile();
        return value;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Meanwhile()
    {
    }
}
