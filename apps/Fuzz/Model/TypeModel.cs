// What a generated assembly defines.
using System.Reflection;

namespace Fuzz;

internal sealed class TypeModel(string space, string name, TypeAttributes attributes, int arity = 0, TypeModel? outer = null)
{
    public string Namespace => outer is null ? space : "";

    public string Name { get; } = arity > (outer?.Arity ?? 0) ? $"{name}`{arity - (outer?.Arity ?? 0)}" : name;

    public string FullName => outer is null ? $"{space}.{Name}" : $"{outer.FullName}+{Name}";

    public TypeAttributes Attributes => attributes | (outer is null ? TypeAttributes.Public : TypeAttributes.NestedPublic);

    /// <summary>With the parameters of the outer type.</summary>
    public int Arity => arity;

    public TypeModel? Outer => outer;

    public Ty? Base { get; set; } = attributes.HasFlag(TypeAttributes.Interface) ? null : Ty.Object;

    public bool IsValueType => Base is Named { Type.Name: nameof(ValueType) };

    public bool IsByRefLike { get; set; }

    public List<Ty> Interfaces { get; } = [];

    public List<Field> Fields { get; } = [];

    public List<MethodModel> Methods { get; } = [];

    /// <summary>The type as its own methods name it.</summary>
    public Ty Self => new Own(this).With(Parameter.All(ofMethod: false, arity));

    public MethodModel Add(string method, MethodAttributes flags, Signature signature, Action<Code>? body)
    {
        Methods.Add(new MethodModel(this, method, flags | MethodAttributes.HideBySig, signature, body));
        return Methods[^1];
    }

    public Callee Member(string method, Ty instantiation) => Methods.Find(each => each.Name == method)!.Callee with { Owner = instantiation };
}

internal sealed class MethodModel(TypeModel owner, string name, MethodAttributes attributes, Signature signature, Action<Code>? body)
{
    public const MethodImplAttributes Async = (MethodImplAttributes)0x2000;

    public TypeModel Owner => owner;

    public string Name => name;

    public MethodAttributes Attributes => attributes;

    public MethodImplAttributes ImplFlags { get; set; }

    public Signature Signature => signature;

    /// <summary>Null for an abstract method.</summary>
    public Action<Code>? Body => body;

    /// <summary>The interface's method that this one implements under another name.</summary>
    public Callee? Implements { get; set; }

    /// <summary>The slot that alone needs this method's body, if one does.</summary>
    public Slot? Slot { get; set; }

    /// <summary>The method as its own code names it.</summary>
    public Callee Callee => new(owner.Self, name, signature) { Definition = this, Arguments = Parameter.All(ofMethod: true, signature.Arity) };
}
