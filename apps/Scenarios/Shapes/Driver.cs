using System.Globalization;

namespace Shapes;

// Runs the shapes of the corpus that CORCHECK_SHAPES names, or all that this runtime can load, until
// the profiler has had its chance to rewrite them. It finishes with one shape before the next where
// it can, so that a crash leaves few undecided.
public static class Driver
{
    private const int MostPatiences = 5;
    private const int PollMilliseconds = 5;

    // For a profiler that asks for a ReJIT only after some calls, or that the layer is not watching.
    private const int MillisecondsBetweenPasses = 100;

    public static void Run()
    {
        // Before any shape is loaded, since that is when some profilers rewrite.
        var layer = Layer.Watch();
        bool MayRejit() => layer?.MayRejit ?? Activation.IsEnabled;
        using var journal = new Journal();
        var turns = new Turns(journal, Seconds("CORCHECK_SHAPE_STALL"));
        CorpusMethod[] methods = Array.FindAll(CorpusManifest.Read(), method => method.IsSupported);
        string[]? chosen = Environment.GetEnvironmentVariable("CORCHECK_SHAPES")?.Split(',');
        Sample[] samples = Array.ConvertAll(
            chosen ?? [.. methods.Select(method => method.Owner).Distinct()],
            name => new Sample(name, Array.FindAll(methods, method => method.Owner == name), layer));

        // A profiler that works on a thread of its own gets a head start. Chosen shapes are loaded
        // one by one instead, since their process may not live to reach the last.
        if (chosen is null)
        {
            Array.ForEach(samples, sample => turns.Take(sample, sample.Load));
        }

        void Advance(Sample sample, Action calls) => turns.Take(sample, calls, () => sample.IsSettled || !MayRejit());
        Array.ForEach(samples, sample => Advance(sample, sample.Start));

        // This goes round again only for shapes that are stuck.
        for (Sample[] open = samples; open.Length > 0; Thread.Sleep(PollMilliseconds))
        {
            Sample[] free = Array.FindAll(open, sample => !turns.IsStuck(sample));
            if (MayRejit())
            {
                AwaitRejits(free, turns, sample => Advance(sample, sample.Call));
            }

            foreach (Sample sample in free.Where(sample => !turns.IsStuck(sample) && sample.HasNews))
            {
                Advance(sample, sample.Call);
            }

            Sample[] ended = Array.FindAll(free, sample => !turns.IsStuck(sample));
            Array.ForEach(ended, sample => journal.Finish(sample.Name));
            open = [.. open.Except(ended)];
        }
    }

    // Patience starts again whenever the profiler makes progress, but not without end.
    private static void AwaitRejits(Sample[] samples, Turns turns, Action<Sample> call)
    {
        double patience = 1000 * Seconds("CORCHECK_REJIT_WAIT");
        long start = Environment.TickCount64, lastNews = start, lastPass = start;
        while (Array.FindAll(samples, sample => !turns.IsStuck(sample) && !sample.IsSettled) is { Length: > 0 } waiting)
        {
            long now = Environment.TickCount64;
            if (Array.FindAll(waiting, sample => sample.HasNews) is { Length: > 0 } changed)
            {
                Array.ForEach(changed, call);
                lastNews = Environment.TickCount64;
            }
            else if (now - lastNews >= patience || now - start >= MostPatiences * patience)
            {
                return;
            }
            else if (now - lastPass >= MillisecondsBetweenPasses)
            {
                Array.ForEach(waiting, call);
                lastPass = Environment.TickCount64;
            }
            else
            {
                Thread.Sleep(PollMilliseconds);
            }
        }
    }

    private static double Seconds(string variable) =>
        Environment.GetEnvironmentVariable(variable) is string text ? double.Parse(text, CultureInfo.InvariantCulture) : 0;
}
