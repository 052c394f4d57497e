namespace Async;

// The faults of profiler/faults/il_async.c write new bodies for AddAsync and PauseAsync, which call Later and Counter.
public static class Bodies
{
    private static TaskCompletionSource pending = new();
    private static int counter;

    public static void Run()
    {
        Rewritten[] targets = [new(typeof(Bodies), nameof(AddAsync)), new(typeof(Bodies), nameof(PauseAsync))];
        do
        {
            Task<int> sum = AddAsync(2, 3);
            Complete(sum);
            Expect.Equal(5, sum.Result);
            Complete(PauseAsync());
        }
        while (Array.Exists(targets, target => target.AwaitsRejit()));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Task Later() => (pending = new TaskCompletionSource()).Task;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static ref int Counter() => ref counter;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async Task<int> AddAsync(int left, int right)
    {
        await Later();
        return left + right;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async Task PauseAsync() => await Later();

    // The method resumes on a new thread each time, and runs there until it suspends again or ends.
    private static void Complete(Task call)
    {
        Expect.True(!call.IsCompletedSuccessfully);
        while (!call.IsCompleted)
        {
            var resumer = new Thread(pending.SetResult);
            resumer.Start();
            resumer.Join();
        }

        call.GetAwaiter().GetResult();
    }
}
