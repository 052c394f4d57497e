using System.Reflection;

namespace Corcheck.Compiling;

/// <summary>Chooses the type arguments with which a generic method, or a method of a generic type, is compiled.</summary>
internal sealed class TypeArguments(Module module)
{
    private readonly Candidates candidates = new(module);
    private readonly Dictionary<Type, List<Type[]>> ofTypes = [];

    /// <summary>The type's arguments and then the method's. One list prefers reference types, which share their
    /// code, and another value types. There is none if no types were found that satisfy the constraints.</summary>
    public List<Type[]> For(MethodBase method)
    {
        Type? owner = method.DeclaringType;
        Type[] outer = owner?.GetGenericArguments() ?? [];
        if (method.IsGenericMethodDefinition)
        {
            return Choose([.. outer, .. method.GetGenericArguments()]);
        }

        if (outer.Length == 0)
        {
            return [[]];
        }

        return ofTypes.TryGetValue(owner!, out List<Type[]>? known) ? known : ofTypes[owner!] = Choose(outer);
    }

    private List<Type[]> Choose(Type[] parameters)
    {
        List<Type[]> found = [];
        foreach (bool prefersValues in (bool[])[false, true])
        {
            if (new Search(parameters, candidates, prefersValues).Run() is Type[] chosen
                && !found.Exists(other => SharesCode(other, chosen)))
            {
                found.Add(chosen);
            }
        }

        return found;
    }

    private static bool SharesCode(Type[] one, Type[] other)
    {
        for (int i = 0; i < one.Length; i++)
        {
            if (one[i] != other[i] && (one[i].IsValueType || other[i].IsValueType))
            {
                return false;
            }
        }

        return true;
    }
}
