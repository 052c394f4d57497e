namespace Shapes;

/// <summary>Gives the shapes their turns, one at a time.</summary>
/// <param name="stall">If not 0, a turn that lasts this many seconds is left to run beside the next.
/// Only the time limit proves a hang, and so one wait for it serves many shapes.</param>
internal sealed class Turns(Journal journal, double stall)
{
    // With more, one that is only slow might not get the processor time that it needs.
    private const int MostStuck = 16;
    private const int PollMilliseconds = 20;

    private readonly Dictionary<Sample, Thread> stalled = [];

    public bool IsStuck(Sample sample) => stalled.TryGetValue(sample, out Thread? thread) && thread.IsAlive;

    /// <param name="isLast">Says afterwards whether the shape needs no further turn.</param>
    public void Take(Sample sample, Action work, Func<bool>? isLast = null)
    {
        if (stall == 0)
        {
            Work();
            return;
        }

        while (stalled.Keys.Count(IsStuck) >= MostStuck)
        {
            Thread.Sleep(PollMilliseconds);
        }

        var thread = new Thread(Work);
        thread.Start();
        if (!thread.Join(TimeSpan.FromSeconds(stall)))
        {
            stalled[sample] = thread;
        }

        void Work()
        {
            SynchronizationContext.SetSynchronizationContext(new Immediate());
            journal.Begin(sample.Name);
            work();
            journal.End(sample.Name);
            if (isLast?.Invoke() == true)
            {
                journal.Finish(sample.Name);
            }
        }
    }

    // An async shape still suspends and resumes, but in an order that is the same in every run.
    private sealed class Immediate : SynchronizationContext
    {
        public override void Post(SendOrPostCallback callback, object? state) => callback(state);
    }
}
