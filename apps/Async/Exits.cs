// For the tests of call traces: the process ends while Wait suspends, for the first time or the second.
namespace Async;

public static class ExitInFirst
{
    public static void Run() => _ = Exiting.Wait(new(exits: true));
}

public static class ExitInSecond
{
    public static void Run()
    {
        _ = Exiting.Wait(new(exits: false));
        ExitInFirst.Run();
    }
}

internal sealed class Exiting(bool exits) : INotifyCompletion
{
    public bool IsCompleted => false;

    public static async Task Wait(Exiting awaiter) => await awaiter;

    public Exiting GetAwaiter() => this;

    public void GetResult()
    {
    }

    public void OnCompleted(Action continuation)
    {
        if (exits)
        {
            Environment.Exit(Result.Finish());
        }
    }
}
