namespace Async;

public static class Exceptions
{
    private static int cleanups;

    public static void Run()
    {
        var early = new Thread(CallEarly) { Name = "early" };
        early.Start();
        early.Join();

        Gate<int> gate = new(), inCatch = new(), inFinally = new();
        Task<int> recovered = Recover(gate.NewTask(), inCatch.NewTask(), inFinally.NewTask());
        gate.OpenOn("thrower", 1);
        inCatch.Open(40);
        Expect.Equal(0, cleanups);
        inFinally.Open(2);
        Expect.Equal(40, recovered.Result);
        Expect.Equal(2, cleanups);
    }

    private static void CallEarly()
    {
        Task<int> failed = Early();
        ((IAsyncResult)failed).AsyncWaitHandle.WaitOne();
        Expect.True(failed.Exception?.GetBaseException() is Failure);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async Task<int> Early() => throw new Failure();

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async Task<int> Late(Task<int> gate) => await gate == 1 ? throw new Failure() : 0;

    // With no handler of its own, it is never resumed.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async Task<int> Between(Task<int> gate) => await Late(gate) + 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async Task<int> Recover(Task<int> gate, Task<int> inCatch, Task<int> inFinally)
    {
        try
        {
            return await Between(gate);
        }
        catch (Failure)
        {
            return await inCatch;
        }
        finally
        {
            cleanups += await inFinally;
        }
    }

    private sealed class Failure : Exception;
}
