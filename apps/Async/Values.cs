namespace Async;

// The results that a profiler may mistake for a task: nothing, a number of a reference's size, and a reference.
public static class Values
{
    public static void Run()
    {
        var gate = new Gate<int>();
        Task<string> all = All(gate.NewTask());
        gate.OpenOn("resumer", 2);
        Expect.Equal("text 42 7 3", all.Result);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async Task<string> All(Task<int> gate)
    {
        string text = await new Box<string>().Echo("text", gate);
        await Nothing();
        return $"{text} {await Wide(40, gate)} {await Same(7)} {await Ordinary(3)}";
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async Task Nothing()
    {
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async ValueTask<long> Wide(long number, Task<int> gate) => number + await gate;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async Task<T> Same<T>(T value) => value;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Task<long> Ordinary(long number) => Task.FromResult(number);

    private sealed class Box<T>
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        public async Task<T> Echo(T value, Task<int> gate)
        {
            await gate;
            return value;
        }
    }
}
