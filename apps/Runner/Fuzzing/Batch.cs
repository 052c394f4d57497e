// What `corcheck fuzz` starts. Each class takes the plan that CORCHECK_PLAN names, and writes what becomes
// of each method to a journal at once, so that a crash loses nothing and shows where it happened.
using System.Globalization;
using System.Text;

namespace Corcheck.Fuzzing;

/// <summary>With no profiler: finds inputs that take each method every way, and notes their results.</summary>
public static class Learn
{
    public static void Run()
    {
        int least = int.Parse(Environment.GetEnvironmentVariable("CORCHECK_LEAST_INPUTS")!, CultureInfo.InvariantCulture);
        using var journal = new Journal();
        foreach (Sample sample in journal.Samples)
        {
            journal.Write("calling", sample);
            Search search = Steer.Search = new Search(sample.Ways);
            List<string> results = [];
            for (int calls = 0; !IsRefusal(sample.Escaped) && (calls < least ? new Input(calls, null, 0) : search.Next()) is Input input; calls++)
            {
                int before = search.Taken;
                string result = sample.Call(input, Journal.InWords);
                if (calls < least || search.Taken > before)
                {
                    results.Add($"{input}={result}");
                }
            }

            if (IsRefusal(sample.Escaped))
            {
                journal.Write("refused", sample, $"{sample.Escaped!.GetType().Name}: {sample.Escaped.Message}".ReplaceLineEndings(" "));
            }
            else
            {
                journal.Write("learnt", sample, [$"{search.Taken}", .. results]);
            }
        }
    }

    private static bool IsRefusal(Exception? escaped) =>
        escaped is InvalidProgramException or TypeLoadException or MemberAccessException or BadImageFormatException
            or IOException or TimeoutException or System.Security.VerificationException;
}

/// <summary>Holds each method to the results in the plan.</summary>
public static class Compare
{
    public static void Run()
    {
        Rewritten.Ask("corcheck_name_modules_by_path");
        if (Journal.InWords)
        {
            Rewritten.Ask("corcheck_list_rewrites");
        }

        using var journal = new Journal();
        new IntoJournal(journal).Run(journal.Samples);
    }

    private sealed class IntoJournal(Journal journal) : Comparison
    {
        // Half of the time limit, so that a slow profiler is not taken for a hung one.
        private readonly double deadline =
            Environment.TickCount64 + (500 * double.Parse(Environment.GetEnvironmentVariable("CORCHECK_TIME_LIMIT")!, CultureInfo.InvariantCulture));

        protected override bool InWords => Journal.InWords;

        protected override bool IsOutOfTime => Rewritten.HasLayer && Environment.TickCount64 > deadline;

        protected override string ModuleOf(Sample sample) => sample.File;

        protected override void Calling(Sample sample) => journal.Write("calling", sample);

        protected override void Agreed(Sample sample, Rewritten rewrite) => journal.Write("agreed", sample);

        protected override void Differed(Sample sample, string expected, string actual) =>
            journal.Write("differed", sample, expected, actual);
    }
}

internal sealed class Journal : IDisposable
{
    private readonly FileStream file = new("journal.tsv", FileMode.Create, FileAccess.Write, FileShare.Read, bufferSize: 0);

    public static bool InWords { get; } = Environment.GetEnvironmentVariable("CORCHECK_IN_WORDS") is not null;

    public Sample[] Samples { get; } = Sample.Read(Environment.GetEnvironmentVariable("CORCHECK_PLAN")!);

    public void Write(string news, Sample sample, params string[] details) =>
        file.Write(Encoding.UTF8.GetBytes(string.Join('\t', [news, sample.Id, .. details]) + '\n'));

    public void Dispose()
    {
        Expect.True(Samples.Length > 0);
        file.Write("ended\t\n"u8);
        file.Dispose();
    }
}
