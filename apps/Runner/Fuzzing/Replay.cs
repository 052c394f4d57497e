namespace Corcheck.Fuzzing;

/// <summary>The scenario of a saved failure. Its plan lies beside the assembly that its check file names.</summary>
public static class Replay
{
    public static void Run()
    {
        string directory = Path.GetDirectoryName(Environment.GetEnvironmentVariable("CORCHECK_ASSEMBLY"))!;
        new AsScenario().Run(Sample.Read(Path.Join(directory, "expected.tsv")));
    }

    private sealed class AsScenario : Comparison
    {
        protected override bool InWords => true;

        protected override string ModuleOf(Sample sample) => Path.GetFileName(sample.File);

        protected override void Calling(Sample sample) => Expect.True(File.Exists(sample.File));

        protected override void Agreed(Sample sample, Rewritten rewrite) => rewrite.NoteCalled();

        protected override void Differed(Sample sample, string expected, string actual) =>
            Expect.Fail($"{sample.Name} gave ({actual}), expected ({expected})");
    }
}
