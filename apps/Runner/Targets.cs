// Lists the methods that a profiler should instrument: all that are written out in the namespaces
// of the rewrite and hooks scenarios, where a new scenario adds its own, those of the corpus and
// of the generated programs, and a few of the metadata scenarios'.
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
        MethodBase[] all = [.. Find(scenarios), Precompiled(), .. OddTargets.All(), .. CorpusManifest.Read().Select(Resolve), .. Generated()];
        foreach (MethodBase method in all)
        {
            string[] parameters = [.. method.GetParameters().Select(parameter => Name(parameter.ParameterType))];
            string returns = Name((method as MethodInfo)?.ReturnType ?? typeof(void));
            json.WriteStartObject();
            json.WriteString("assembly", method.Module.Assembly.GetName().Name);
            json.WriteString("type", method.DeclaringType!.FullName);
            json.WriteString("method", method.Name);
            json.WriteString("signature", $"{returns}({string.Join(", ", parameters)})");
            json.WriteString("returns", returns);
            json.WriteStartArray("parameters");
            Array.ForEach(parameters, json.WriteStringValue);
            json.WriteEndArray();
            json.WriteBoolean("static", method.IsStatic);
            json.WriteNumber("generic_arity", method.IsGenericMethod ? method.GetGenericArguments().Length : 0);
            json.WriteNumber("token", method.MetadataToken);
            json.WriteString("path", method.Module.Assembly.Location);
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

    // The framework's method that the scenarios about precompiled code call.
    private static MethodInfo Precompiled() => typeof(BitVector32).GetMethod(nameof(BitVector32.CreateMask), [typeof(int)])!;

    // Every program of `corcheck fuzz` has these methods, with other bodies.
    private static IEnumerable<MethodBase> Generated() =>
        Fuzzing.Sample.Read(Path.Join(AppContext.BaseDirectory, "fuzz", "plan.tsv")).Select(sample => sample.Module.ResolveMethod(sample.Token)!);

    private static MethodBase Resolve(CorpusMethod method) =>
        Assembly.LoadFrom(method.ModulePath).ManifestModule.ResolveMethod(method.Token)!;

    private static bool IsGenerated(MemberInfo member) =>
        member.IsDefined(typeof(CompilerGeneratedAttribute)) || member.Name.StartsWith('<');

    // Reflection's own notation, such as System.Collections.Generic.List`1[System.Int32].
    private static string Name(Type type) => type.ToString();
}
