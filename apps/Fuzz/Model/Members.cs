using System.Reflection;

namespace Fuzz;

internal sealed record Signature(Ty Returns, Ty[] Parameters, bool HasThis = false, int Arity = 0, bool IsUnmanaged = false)
{
    public int Pops => Parameters.Length + (HasThis ? 1 : 0);

    public int Pushes => Returns.Unmodified == Ty.Void ? 0 : 1;
}

internal sealed record Field(Ty Owner, string Name, Ty Type, bool IsStatic = false)
{
    public static Field Of(Ty owner, string name)
    {
        FieldInfo field = Callee.DefinitionOf(owner).GetField(name)!;
        return new Field(owner, name, Ty.Of(field.FieldType), field.IsStatic);
    }
}

/// <summary>A method, as an instruction names it.</summary>
internal sealed record Callee(Ty Owner, string Name, Signature Signature)
{
    private static readonly Dictionary<(Type, string, Ty?), Callee?> found = [];

    public Ty[] Arguments { get; init; } = [];

    /// <summary>Set if the generated assembly defines it.</summary>
    public MethodModel? Definition { get; init; }

    public static Callee Of(Type owner, string name, Ty? parameter = null) =>
        Find(owner, name, parameter) ?? throw new MissingMethodException(owner.Name, name);

    /// <summary>A member of one instantiation of a generic type.</summary>
    public static Callee Of(Ty owner, string name) => Of(DefinitionOf(owner), name) with { Owner = owner };

    /// <summary>`parameter`, the only one's type, tells overloads apart.</summary>
    public static Callee? Find(Type owner, string name, Ty? parameter)
    {
        if (!found.TryGetValue((owner, name, parameter), out Callee? callee))
        {
            callee = owner.GetMember(name).Cast<MethodBase>().Select(Of)
                .FirstOrDefault(each => parameter is null || each.Signature.Parameters.SequenceEqual([parameter]));
            found[(owner, name, parameter)] = callee;
        }

        return callee;
    }

    public static Callee Of(MethodBase method) => new(
        Ty.Of(method.DeclaringType!),
        method.Name,
        new Signature(
            method is MethodInfo info ? Ty.Of(info.ReturnType) : Ty.Void,
            Array.ConvertAll(method.GetParameters(), each => Ty.Of(each.ParameterType)),
            !method.IsStatic,
            method.IsGenericMethod ? method.GetGenericArguments().Length : 0));

    public static Type DefinitionOf(Ty owner) => ((Named)(owner is Instance instance ? instance.Definition : owner)).Type;

    public Callee With(params Ty[] arguments) => this with { Arguments = arguments };
}
