using System.Reflection;

namespace Corcheck;

/// <summary>The targets in the assemblies of the metadata scenarios. An agent reads the body and the
/// signature of a method only if it is aimed at it.</summary>
public static class OddTargets
{
    private static readonly (string Assembly, string Type, string Method)[] Listed =
    [
        ("Literals", "Literals.Texts", "Longest"),
        ("Signatures", "Signatures.Methods", "Parameters1025"),
        ("Signatures", "Signatures.Methods", "Locals8193"),
        ("Signatures", "Signatures.Methods", "Modifiers"),
        ("Names", "Names.Members", "Take"),
        ("Counts", "Counts.Last", "Take"),
        ("Depth", "Depth.Structs", "Echo"),
        ("Cycles", "Cycles.ExtendsItsNested", "Answer"),
        ("Empty", "NoNamespace", "OnlyReturn"),
    ];

    /// <summary>After the assembly's code has run: pauses and returns true, if it should run again for a ReJIT.</summary>
    public static Func<bool> Awaiting(Assembly assembly)
    {
        List<Rewritten> targets = [];
        foreach ((string name, string type, string method) in Listed)
        {
            if (name == assembly.GetName().Name)
            {
                targets.Add(new Rewritten(assembly.GetType(type, throwOnError: true)!, method));
            }
        }

        // They share one wait.
        return () => targets.Find(target => target.IsPending) is not null && targets[0].Pause();
    }

    internal static IEnumerable<MethodInfo> All() =>
        from target in Listed
        let assembly = Assembly.LoadFrom(Path.Join(AppContext.BaseDirectory, "metadata", target.Assembly + ".dll"))
        select assembly.GetType(target.Type, throwOnError: true)!.GetMethod(target.Method)!;
}
