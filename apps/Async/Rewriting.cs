using System.Reflection;

namespace Async;

// The methods that an agent would wrap, each called until a ReJIT has had its chance.
public static class Rewriting
{
    private static readonly string[] Methods = [nameof(Number), nameof(Text), nameof(Nothing), nameof(Fail), nameof(Ordinary)];

    public static void Run()
    {
        Rewritten[] targets = Array.ConvertAll(Methods, method => new Rewritten(typeof(Rewriting), method));
        if (Wrapping.IsActive)
        {
            foreach (string method in Methods)
            {
                RuntimeHelpers.PrepareMethod(typeof(Rewriting).GetMethod(method, BindingFlags.NonPublic | BindingFlags.Static)!.MethodHandle);
            }

            Wrapping.Flush();
        }

        do
        {
            CallEach();
        }
        while (Array.Exists(targets, target => target.AwaitsRejit()));
    }

    private static void CallEach()
    {
        var gate = new Gate<int>();
        Task<int> number = Number(gate.NewTask());
        ValueTask<string> text = Text(gate.NewTask());
        Task nothing = Nothing(gate.NewTask()), failed = Fail(gate.NewTask());
        gate.OpenOn("resumer", 41);
        Expect.Equal(42, number.Result);
        Expect.Equal("41", text.AsTask().Result);
        nothing.Wait();
        ((IAsyncResult)failed).AsyncWaitHandle.WaitOne();
        Expect.True(failed.Exception?.GetBaseException() is Failure);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async Task<int> Number(Task<int> gate) => await Ordinary(gate) + 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async ValueTask<string> Text(Task<int> gate) => $"{await gate}";

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async Task Nothing(Task<int> gate) => Expect.Equal(41, await gate);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async Task Fail(Task<int> gate)
    {
        await gate;
        throw new Failure();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Task<int> Ordinary(Task<int> gate) => gate;

    private sealed class Failure : Exception;
}
