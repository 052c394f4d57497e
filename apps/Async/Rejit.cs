namespace Async;

// A ReJIT, and then a revert, each come while a call is suspended. Each call of Echo returns its own number.
public static class Rejit
{
    public static void Run()
    {
        var echo = new Rewritten(typeof(Rejit), nameof(Echo));
        Gate<int> before = new(), during = new();
        Task<int> first = Echo(before.NewTask());
        Expect.Equal(0, Awaiting(0).Result + Ordinary(0).Result);
        Wrapping.Flush();
        do
        {
            Expect.Equal(2, Echo(Task.FromResult(2)).Result);
        }
        while (echo.AwaitsRejit());

        before.Open(1);
        Expect.Equal(1, first.Result);
        Expect.Equal(3, Awaiting(1).Result + Ordinary(2).Result);

        Task<int> fourth = Echo(during.NewTask());
        Wrapping.Revert("Async.Rejit::*");
        Expect.Equal(5, Echo(Task.FromResult(5)).Result);
        Expect.Equal(6, Awaiting(2).Result + Ordinary(4).Result);
        during.Open(4);
        Expect.Equal(4, fourth.Result);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async Task<int> Echo(Task<int> gate) => await gate;

    // Calls the async variant of a method that is not runtime-async.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async Task<int> Awaiting(int number) => await Ordinary(number);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Task<int> Ordinary(int number) => Task.FromResult(number);
}
