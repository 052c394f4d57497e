namespace Jit;

/// <summary>Paces a wait for a promotion that may never come, since a profiler can turn tiering off.</summary>
internal sealed class Tiering
{
    private const int PollMilliseconds = 10;
    private const int MostPolls = 1000;

    // The runtime starts its worker as soon as it has calls to count or a method to promote.
    private const int MostPollsWithoutWorker = 10;

    private int polls;
    private int pollsWithoutWorker;

    // This is optimised from the start, so that the wait itself is never compiled again.
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public bool WaitLonger()
    {
        Thread.Sleep(PollMilliseconds);
        pollsWithoutWorker = Host.Current.HasThread(".NET Tiered") ? 0 : pollsWithoutWorker + 1;
        return ++polls < MostPolls && pollsWithoutWorker < MostPollsWithoutWorker;
    }
}
