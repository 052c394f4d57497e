using Sampling;

namespace Async;

// A sampler finds the call before it suspends, and again when it has resumed.
public static class Stacks
{
    public static void Run()
    {
        var gate = new Gate<int>();
        Task<int> sum = Outer(gate.NewTask());
        gate.OpenOn("resumer", 39);
        Expect.Equal(42, sum.Result);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async Task<int> Outer(Task<int> gate) => await Inner(gate) + 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async Task<int> Inner(Task<int> gate) => Sampler.Spin() + await gate + Sampler.Spin();
}
