// Lists the methods that a profiler should instrument: all that are written out in the namespaces
// of the rewrite and hooks scenarios. A new scenario there adds its own.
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
        foreach (MethodInfo method in Find(scenarios))
        {
            string[] parameters = [.. method.GetParameters().Select(parameter => Name(parameter.ParameterType))];
            json.WriteStartObject();
            json.WriteString("assembly", scenarios.GetName().Name);
            json.WriteString("type", method.DeclaringType!.FullName);
            json.WriteString("method", method.Name);
            json.WriteString("signature", $"{Name(method.ReturnType)}({string.Join(", ", parameters)})");
            json.WriteString("returns", Name(method.ReturnType));
            json.WriteStartArray("parameters");
            Array.ForEach(parameters, json.WriteStringValue);
            json.WriteEndArray();
            json.WriteBoolean("static", method.IsStatic);
            json.WriteNumber("generic_arity", method.GetGenericArguments().Length);
            json.WriteNumber("token", method.MetadataToken);
            json.WriteString("path", scenarios.Location);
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

    private static bool IsGenerated(MemberInfo member) =>
        member.IsDefined(typeof(CompilerGeneratedAttribute)) || member.Name.StartsWith('<');

    // Reflection's own notation, such as System.Collections.Generic.List`1[System.Int32].
    private static string Name(Type type) => type.ToString();
}
