using System.Globalization;
using System.Reflection;

namespace Shapes;

// Runs the shapes of the corpus that CORCHECK_SHAPES names, or all of them, until the profiler has
// had its chance to rewrite them.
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
        Sample[] samples = Load(layer);
        SynchronizationContext.SetSynchronizationContext(new Immediate());

        // The first pass has the methods compiled, and the second calls what was compiled.
        Pass(samples);
        Pass(samples);
        if (layer?.MayRejit ?? Environment.GetEnvironmentVariable("CORECLR_ENABLE_PROFILING") == "1")
        {
            AwaitRejits(samples);
        }

        Pass(Array.FindAll(samples, sample => sample.HasNews));
    }

    private static Sample[] Load(Layer? layer)
    {
        CorpusMethod[] methods = CorpusManifest.Read();
        string[] names = Environment.GetEnvironmentVariable("CORCHECK_SHAPES")?.Split(',')
            ?? [.. methods.Select(method => method.Owner).Distinct()];
        return Array.ConvertAll(names, name => new Sample(name, Array.FindAll(methods, method => method.Owner == name), layer));
    }

    private static void Pass(Sample[] samples) => Array.ForEach(samples, sample => sample.Call());

    // Patience starts again whenever the profiler makes progress, but not without end.
    private static void AwaitRejits(Sample[] samples)
    {
        double patience = 1000 * PatienceSeconds();
        long start = Environment.TickCount64, lastNews = start, lastPass = start;
        while (Array.FindAll(samples, sample => !sample.IsSettled) is { Length: > 0 } waiting)
        {
            long now = Environment.TickCount64;
            if (Array.FindAll(waiting, sample => sample.HasNews) is { Length: > 0 } changed)
            {
                Pass(changed);
                lastNews = Environment.TickCount64;
            }
            else if (now - lastNews >= patience || now - start >= MostPatiences * patience)
            {
                return;
            }
            else if (now - lastPass >= MillisecondsBetweenPasses)
            {
                Pass(waiting);
                lastPass = Environment.TickCount64;
            }
            else
            {
                Thread.Sleep(PollMilliseconds);
            }
        }
    }

    private static double PatienceSeconds() =>
        Environment.GetEnvironmentVariable("CORCHECK_REJIT_WAIT") is string text
            ? double.Parse(text, CultureInfo.InvariantCulture)
            : 0;

    // An async shape still suspends and resumes, but in an order that is the same in every run.
    private sealed class Immediate : SynchronizationContext
    {
        public override void Post(SendOrPostCallback callback, object? state) => callback(state);
    }

    private sealed unsafe class Sample(string name, CorpusMethod[] methods, Layer? layer)
    {
        private readonly delegate*<void> run = FindRun(name, methods);
        private Stages[] before = [];
        private bool failed;

        /// <summary>Another call might take a method a stage further.</summary>
        public bool HasNews => !failed && !Now().AsSpan().SequenceEqual(before);

        public bool IsSettled => failed || Array.TrueForAll(Now(), each => each.HasFlag(Stages.Executed) || each.HasFlag(Stages.Declined));

        public void Call()
        {
            if (failed)
            {
                return;
            }

            before = Now();
            int failures = Expect.Failures;
            try
            {
                run();
            }
            catch (Exception escaped)
            {
                Expect.Fail($"{name}: {escaped.GetType()}: {escaped.Message} {escaped.StackTrace?.Split('\n')[0].Trim()}");
                failed = true;
                return;
            }

            failed = Expect.Failures > failures;
            for (int i = 0; i < methods.Length; i++)
            {
                if (before[i].HasFlag(Stages.Compiled))
                {
                    layer!.NoteCalled(methods[i]);
                    before[i] |= Stages.Executed;
                }
            }
        }

        private static delegate*<void> FindRun(string name, CorpusMethod[] methods)
        {
            string path = methods.Length > 0 ? methods[0].ModulePath : throw new ArgumentException($"no shape is named {name}");
            Type type = Assembly.LoadFrom(path).GetType(Path.GetFileNameWithoutExtension(path), throwOnError: true)!;
            return (delegate*<void>)type.GetMethod("Run")!.MethodHandle.GetFunctionPointer();
        }

        private Stages[] Now() => Array.ConvertAll(methods, method => layer?.StagesOf(method) ?? default);
    }
}
