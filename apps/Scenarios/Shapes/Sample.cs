using System.Reflection;

namespace Shapes;

/// <summary>One shape of the corpus, and how far the rewrites of its methods have come.</summary>
internal sealed unsafe class Sample(string name, CorpusMethod[] methods, Layer? layer)
{
    // Enough for a ReJIT that one call requests, the next compiles, and a third runs.
    private const int MostFirstCalls = 4;

    private const Stages Final = Stages.Executed | Stages.Declined | Stages.Rejected;

    private delegate*<void> run;
    private Stages[] before = [];
    private bool failed;

    public string Name => name;

    /// <summary>Another call might take a method a stage further.</summary>
    public bool HasNews => !failed && !Now().AsSpan().SequenceEqual(before);

    public bool IsSettled => failed || Array.TrueForAll(Now(), each => (each & Final) != 0);

    public void Load()
    {
        if (run == null)
        {
            string path = methods.Length > 0 ? methods[0].ModulePath : throw new ArgumentException($"no shape is named {name}");
            Type type = Assembly.LoadFrom(path).GetType(Path.GetFileNameWithoutExtension(path), throwOnError: true)!;
            run = (delegate*<void>)type.GetMethod("Run")!.MethodHandle.GetFunctionPointer();
        }
    }

    /// <summary>The first call has the methods compiled, and the second calls what was compiled.</summary>
    public void Start()
    {
        for (int calls = 0; calls < 2 || (calls < MostFirstCalls && HasNews); calls++)
        {
            Call();
        }
    }

    public void Call()
    {
        if (failed)
        {
            return;
        }

        Load();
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

    private Stages[] Now() => Array.ConvertAll(methods, method => layer?.StagesOf(method) ?? default);
}
