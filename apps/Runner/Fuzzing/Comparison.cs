// Calls generated methods until the profiler has rewritten them, and compares each call with what it did
// when there was no profiler.
namespace Corcheck.Fuzzing;

internal abstract class Comparison
{
    private const int MostPatiences = 5;
    private const int PauseMilliseconds = 10;

    // For a profiler that asks for a ReJIT only after some calls, or that the layer is not watching.
    private const int MillisecondsBetweenPasses = 200;

    /// <summary>Whether the expected results are in words, and not hashes.</summary>
    protected abstract bool InWords { get; }

    /// <summary>Then the remaining methods are left untested.</summary>
    protected virtual bool IsOutOfTime => false;

    public void Run(Sample[] samples)
    {
        StartWrapping();
        List<(Sample Sample, Rewritten Rewrite)> waiting = [.. samples.Select(sample => (sample, new Rewritten(ModuleOf(sample), sample.Token)))];
        waiting.RemoveAll(each => IsOutOfTime || IsSettled(each.Sample, each.Rewrite));
        bool isUnwatched = !Rewritten.HasLayer && Activation.IsEnabled;
        if (waiting.Count > 0 && (isUnwatched || waiting[0].Rewrite.MayBeRejitted))
        {
            AwaitRejits(waiting);
        }
    }

    /// <summary>The layer's name for the sample's module.</summary>
    protected abstract string ModuleOf(Sample sample);

    protected abstract void Calling(Sample sample);

    protected abstract void Agreed(Sample sample, Rewritten rewrite);

    protected abstract void Differed(Sample sample, string expected, string actual);

    // The reference's wrappers need their helper, which these programs do not reference.
    private static void StartWrapping()
    {
        if (Environment.GetEnvironmentVariable("CORCHECK_WRAP") is not null)
        {
            System.Reflection.Assembly.LoadFrom(Path.Join(AppContext.BaseDirectory, "Corcheck.Helper.dll"))
                .GetType("Corcheck.Wrapping")!.GetMethod("Flush")!.Invoke(null, null);
        }
    }

    // Patience starts again whenever the profiler makes progress, but not without end.
    private void AwaitRejits(List<(Sample Sample, Rewritten Rewrite)> waiting)
    {
        double patience = waiting[0].Rewrite.PatienceMilliseconds;
        long lastNews = Environment.TickCount64, lastPass = 0;
        for (int paused = 0; waiting.Count > 0 && paused < MostPatiences * patience; paused += PauseMilliseconds)
        {
            bool isLast = Environment.TickCount64 - lastNews >= patience;
            bool callsAll = isLast || Environment.TickCount64 - lastPass >= MillisecondsBetweenPasses;
            if (waiting.RemoveAll(each => IsOutOfTime || ((callsAll || each.Rewrite.IsRequested) && IsSettled(each.Sample, each.Rewrite))) > 0)
            {
                lastNews = Environment.TickCount64;
            }
            else if (isLast)
            {
                return;
            }

            lastPass = callsAll ? Environment.TickCount64 : lastPass;
            Thread.Sleep(PauseMilliseconds);
        }
    }

    private bool IsSettled(Sample sample, Rewritten rewrite)
    {
        Calling(sample);

        // The first call has the method compiled. Only then is it known whose body the others would run.
        if (!Agrees(sample, sample.Expected[..1]))
        {
            return true;
        }

        if (Rewritten.HasLayer && !rewrite.IsCompiled)
        {
            return rewrite.IsGivenUp;
        }

        if (!Agrees(sample, sample.Expected))
        {
            return true;
        }

        Agreed(sample, rewrite);
        return Rewritten.HasLayer;
    }

    private bool Agrees(Sample sample, (Input Input, string Result)[] calls)
    {
        foreach ((Input input, string expected) in calls)
        {
            if (sample.Call(input, InWords) is var actual && actual != expected)
            {
                Differed(sample, expected, actual);
                return false;
            }
        }

        return true;
    }
}
