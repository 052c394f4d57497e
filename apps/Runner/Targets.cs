// Lists the methods that a profiler should instrument: all that are written out in the namespaces
// of the rewrite, hooks and async scenarios, where a new scenario adds its own, those of the corpus
// and of the generated programs, and a few of the metadata scenarios'.
using System.Collections.Specialized;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text.Json;

namespace Corcheck;

internal static class Targets
{
    private const BindingFlags Declared = BindingFlags.DeclaredOnly
        | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance;

    public static void Write(Assembly scenarios, Stream output)
    {
        using var json = new Utf8JsonWriter(output);
        json.WriteStartArray();
        MethodBase[] loaded = [.. Find(scenarios), Precompiled(), .. OddTargets.All()];
        IEnumerable<(string, int)> shapes = CorpusManifest.Read().Select(method => (method.ModulePath, method.Token));
        foreach (Target target in loaded.Select(Target.Of).Concat(Read([.. shapes, .. Generated()])).Concat(OfAsyncScenarios()))
        {
            json.WriteStartObject();
            json.WriteString("assembly", target.Assembly);
            json.WriteString("type", target.Type);
            json.WriteString("method", target.Method);
            json.WriteString("signature", $"{target.Returns}({string.Join(", ", target.Parameters)})");
            json.WriteString("returns", target.Returns);
            json.WriteStartArray("parameters");
            Array.ForEach(target.Parameters, json.WriteStringValue);
            json.WriteEndArray();
            json.WriteBoolean("static", target.IsStatic);
            json.WriteNumber("generic_arity", target.GenericArity);
            json.WriteNumber("token", target.Token);
            json.WriteString("path", target.Path);
            json.WriteEndObject();
        }

        json.WriteEndArray();
    }

    private static IEnumerable<MethodInfo> Find(Assembly scenarios) =>
        from type in scenarios.GetTypes()
        where type.Namespace is "Rewrite" or "Hooks" && !IsGenerated(type)
        from method in type.GetMethods(Declared)
        where method.GetMethodBody() is not null && !IsGenerated(method)
        orderby method.MetadataToken
        select method;

    private static IEnumerable<Target> OfAsyncScenarios() =>
        from target in Target.Read(RuntimeAsync.AssemblyPath)
        where target.Type.StartsWith("Async.", StringComparison.Ordinal) && !target.Type.Contains('<') && target.Method[0] is not ('<' or '.')
        select target;

    // The framework's method that the scenarios about precompiled code call.
    private static MethodInfo Precompiled() => typeof(BitVector32).GetMethod(nameof(BitVector32.CreateMask), [typeof(int)])!;

    // Every program of `corcheck fuzz` has these methods, with other bodies.
    private static IEnumerable<(string, int)> Generated() =>
        Fuzzing.Sample.Read(Path.Join(AppContext.BaseDirectory, "fuzz", "plan.tsv")).Select(sample => (sample.File, sample.Token));

    // Some have runtime-async methods, which this runtime may be unable to load.
    private static IEnumerable<Target> Read((string Path, int Token)[] methods) =>
        methods.GroupBy(each => each.Path, each => each.Token)
            .SelectMany(file => file.Join(Target.Read(file.Key), token => token, target => target.Token, (_, target) => target));

    private static bool IsGenerated(MemberInfo member) =>
        member.IsDefined(typeof(CompilerGeneratedAttribute)) || member.Name.StartsWith('<');
}
