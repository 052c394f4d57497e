using System.Threading.Tasks.Sources;

namespace Async;

// Each form suspends once. The continuation is a hidden argument, after `this`, a result's buffer and a generic
// context, so it takes a different register in each, and pushes the declared arguments along.
public static class Forms
{
    public static void Run()
    {
        var gate = new Gate<int>();
        var source = new Source();
        var awaiter = new Awaiter();
        Task nothing = Nothing(gate.NewTask());
        ValueTask<double> doubles = Doubles(gate.NewTask(), 1, 2, 3, 4, 5, 6, 7, 8.5);
        Task<long> integers = Integers(gate.NewTask(), 1, 20, 300, 4_000, 50_000, 600_000, 7_000_000);
        Task<(long, long)> pair = Pair(gate.NewTask(), 5);
        Task<(string, long, long)> large = ((IShape)new Shape()).Large(gate.NewTask(), "shared", 6);
        ValueTask<string> generic = Holder<string>.Echo(gate.NewTask(), "held");
        ValueTask<int> sourced = FromSource(source);
        Task custom = FromAwaiter(awaiter);

        gate.OpenOn("resumer", 9);
        source.Core.SetResult(11);
        awaiter.Resume!();

        nothing.Wait();
        custom.Wait();
        Expect.Equal(45.5, doubles.AsTask().Result);
        Expect.Equal(7_654_330, integers.Result);
        Expect.Equal((5, 9), pair.Result);
        Expect.Equal(("shared", 6, 9), large.Result);
        Expect.Equal("held", generic.AsTask().Result);
        Expect.Equal(12, sourced.AsTask().Result);
    }

    private static async Task Nothing(Task<int> gate) => Expect.Equal(9, await gate);

    private static async ValueTask<double> Doubles(Task<int> gate, double a, double b, double c, double d, double e, double f, double g, double h) =>
        await gate + a + b + c + d + e + f + g + h;

    private static async Task<long> Integers(Task<int> gate, long a, long b, long c, long d, long e, long f, long g) =>
        await gate + a + b + c + d + e + f + g;

    private static async Task<(long, long)> Pair(Task<int> gate, long first) => (first, await gate);

    private static async ValueTask<int> FromSource(Source source) => await new ValueTask<int>(source, source.Core.Version) + 1;

    private static async Task FromAwaiter(Awaiter awaiter) => Expect.Equal(13, await awaiter);

    private interface IShape
    {
        Task<(T, long, long)> Large<T>(Task<int> gate, T first, long second);
    }

    private sealed class Shape : IShape
    {
        public async Task<(T, long, long)> Large<T>(Task<int> gate, T first, long second) => (first, second, await gate);
    }

    private static class Holder<T>
    {
        public static async ValueTask<T> Echo(Task<int> gate, T value)
        {
            await gate;
            return value;
        }
    }

    private sealed class Source : IValueTaskSource<int>
    {
        public ManualResetValueTaskSourceCore<int> Core;

        public int GetResult(short token) => Core.GetResult(token);

        public ValueTaskSourceStatus GetStatus(short token) => Core.GetStatus(token);

        public void OnCompleted(Action<object?> continuation, object? state, short token, ValueTaskSourceOnCompletedFlags flags) =>
            Core.OnCompleted(continuation, state, token, flags);
    }

    private sealed class Awaiter : INotifyCompletion
    {
        public Action? Resume;

        public bool IsCompleted => false;

        public Awaiter GetAwaiter() => this;

        public int GetResult() => 13;

        public void OnCompleted(Action continuation) => Resume = continuation;
    }
}
