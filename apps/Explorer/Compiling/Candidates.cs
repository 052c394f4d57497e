using System.Reflection;

namespace Corcheck.Compiling;

/// <summary>The types that are worth trying as a type argument, the likeliest first.</summary>
internal sealed class Candidates(Module module)
{
    private const BindingFlags Statics = BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;

    private static readonly Type[] References = [typeof(object), typeof(string)];
    private static readonly Type[] Values = [typeof(int), typeof(double), typeof(char), typeof(byte), typeof(uint), typeof(DayOfWeek)];

    private readonly Dictionary<Type, List<Type>> heirs = [];
    private readonly Dictionary<Module, Type?[]> types = [];

    public static Type? Instantiated(Type definition, Type?[] arguments)
    {
        try
        {
            return Array.IndexOf(arguments, null) < 0 ? definition.MakeGenericType(arguments!) : null;
        }
        catch (Exception refused) when (refused is ArgumentException or TypeLoadException or IOException)
        {
            return null;
        }
    }

    /// <summary>`chosen` has the other parameters' arguments so far.</summary>
    public IEnumerable<Type> For(Type[] constraints, Type?[] chosen, bool prefersValues)
    {
        Type?[] others = Array.FindAll(chosen, each => each is not null);
        foreach (bool values in (bool[])[prefersValues, !prefersValues])
        {
            foreach (Type usual in values ? Values : References)
            {
                yield return usual;
            }

            foreach (Type constraint in constraints)
            {
                if (constraint.IsValueType == values && !constraint.ContainsGenericParameters && CanBeArgument(constraint))
                {
                    yield return constraint;
                }

                foreach (Type heir in HeirsOf(constraint))
                {
                    foreach (Type closed in heir.IsValueType == values ? Closed(heir, constraint, others) : [])
                    {
                        yield return closed;
                    }
                }
            }
        }
    }

    // The runtime refuses an interface that leaves a static member to its implementations.
    private static bool CanBeArgument(Type type) =>
        !type.IsByRefLike && type != typeof(void) && !(type.IsInterface && Array.Exists(
            [type, .. type.GetInterfaces()], each => Array.Exists(each.GetMethods(Statics), method => method.IsAbstract)));

    // A generic heir most often takes the arguments of what it implements, or one type throughout.
    private static IEnumerable<Type> Closed(Type heir, Type constraint, Type?[] others)
    {
        if (!heir.IsGenericTypeDefinition)
        {
            yield return heir;
            yield break;
        }

        var arguments = new Type?[heir.GetGenericArguments().Length];
        Type[] own = constraint.ContainsGenericParameters ? [] : constraint.GetGenericArguments();
        if (own.Length == arguments.Length && Instantiated(heir, own) is Type alike)
        {
            yield return alike;
        }

        Type[] known = Array.FindAll(constraint.GetGenericArguments(), each => !each.ContainsGenericParameters);
        foreach (Type? each in (Type?[])[.. known, .. others, typeof(int), typeof(object)])
        {
            Array.Fill(arguments, each);
            if (Instantiated(heir, arguments) is Type uniform)
            {
                yield return uniform;
            }
        }
    }

    private static Type Definition(Type type) => type.IsGenericType ? type.GetGenericTypeDefinition() : type;

    private static bool Inherits(Type type, Type ancestor)
    {
        if (ancestor.IsInterface)
        {
            return Array.Exists(type.GetInterfaces(), each => Definition(each) == ancestor);
        }

        return type.BaseType is Type parent && (Definition(parent) == ancestor || Inherits(parent, ancestor));
    }

    // Those in the explored assembly, and in the constraint's own.
    private List<Type> HeirsOf(Type constraint)
    {
        Type ancestor = Definition(constraint);
        if (!heirs.TryGetValue(ancestor, out List<Type>? found))
        {
            heirs[ancestor] = found = [];
            Module[] homes = ancestor.IsGenericParameter || ancestor == typeof(ValueType) ? []
                : ancestor.Module == module ? [module] : [module, ancestor.Module];
            foreach (Module home in homes)
            {
                found.AddRange(Array.FindAll(TypesOf(home), each => each is not null && Inherits(each, ancestor) && CanBeArgument(each))!);
            }
        }

        return found;
    }

    private Type?[] TypesOf(Module home)
    {
        try
        {
            return types.TryGetValue(home, out Type?[]? known) ? known : types[home] = home.GetTypes();
        }
        catch (ReflectionTypeLoadException partly)
        {
            return types[home] = partly.Types;
        }
    }
}
