// A type that has slots, with the types that it needs around it: the outer type, a base class, an interface.
using System.Reflection;
using System.Runtime.CompilerServices;
using static System.Reflection.MethodAttributes;

namespace Fuzz;

internal enum OwnerKind
{
    StaticClass, Class, Struct, DerivedClass, RefStruct, Interface, StateMachine,
}

internal sealed class Owner
{
    private const TypeAttributes StaticClass = TypeAttributes.Abstract | TypeAttributes.Sealed;
    private const TypeAttributes Interface = TypeAttributes.Interface | TypeAttributes.Abstract;

    private static readonly OwnerKind[] AsyncKinds =
        [OwnerKind.StaticClass, OwnerKind.Class, OwnerKind.Struct, OwnerKind.DerivedClass, OwnerKind.Interface];

    private readonly TypeModel? contract, parent;

    public Owner(int number, List<TypeModel> types, bool isAsync)
    {
        TypeModel Added(TypeModel type)
        {
            types.Add(type);
            return type;
        }

        // Each kind comes plain, nested, generic, and nested in a generic type.
        (Kind, IsAsync) = (isAsync ? AsyncKinds[number % AsyncKinds.Length] : (OwnerKind)(number % 7), isAsync);
        (bool isNested, int outerArity, int arity) = (number / (isAsync ? AsyncKinds.Length : 7) % 5) switch
        {
            1 => (true, 0, 0),
            2 => (false, 0, 1),
            4 => (true, 1, 2),
            _ => (Kind == OwnerKind.StateMachine, 0, 0),
        };
        TypeModel? outer = isNested ? Added(new TypeModel(Space, $"Outer{number}", StaticClass, outerArity)) : null;
        Type = Added(new TypeModel(Space, Kind == OwnerKind.StateMachine ? $"Machine{number}" : $"{Kind}{number}", Attributes, arity, outer));
        Type.IsByRefLike = Kind == OwnerKind.RefStruct;
        Type.Fields.Add(new Field(Type.Self, "Shared", Ty.Int64, IsStatic: true));
        if (Kind is OwnerKind.Struct or OwnerKind.RefStruct or OwnerKind.StateMachine)
        {
            Type.Base = Ty.Of(typeof(ValueType));
        }

        if (Kind is OwnerKind.Class or OwnerKind.Struct)
        {
            Type.Interfaces.Add((contract = Added(new TypeModel(Space, $"IContract{number}", Interface, arity))).Self);
        }
        else if (Kind == OwnerKind.StateMachine)
        {
            Type.Interfaces.Add(Ty.Of(typeof(IAsyncStateMachine)));
            var signature = new Signature(Ty.Void, [Type.Interfaces[0]], HasThis: true);
            Type.Add("SetStateMachine", Public | Virtual | NewSlot | Final, signature, code => code.Op("ret"));
        }
        else if (Kind == OwnerKind.DerivedClass)
        {
            Type.Base = (parent = Added(new TypeModel(Space, $"Base{number}", TypeAttributes.Abstract, arity))).Self;
            Support.AddConstructor(parent);
        }

        TypeModel holder = IsInterface ? Added(new TypeModel(Space, $"Implementer{number}", default, arity)) : Type;
        if (Kind != OwnerKind.StaticClass)
        {
            holder.Interfaces.AddRange(IsInterface ? [Type.Self] : []);
            Support.AddValue(Type, holder);
        }
    }

    public OwnerKind Kind { get; }

    /// <summary>Its slots return tasks, and most are runtime-async.</summary>
    public bool IsAsync { get; }

    public TypeModel Type { get; }

    public bool IsInterface => Kind == OwnerKind.Interface;

    // By this name, the harness knows which saved failures need .NET 11.
    private string Space => IsAsync ? "Fuzz.Async" : "Fuzz";

    private TypeAttributes Attributes => Kind switch
    {
        OwnerKind.StaticClass => StaticClass,
        OwnerKind.Interface => Interface,
        OwnerKind.Class or OwnerKind.DerivedClass => default,
        OwnerKind.Struct => TypeAttributes.Sealed | TypeAttributes.SequentialLayout,
        _ => TypeAttributes.Sealed,
    };

    public MethodKind KindAt(int place, SplitMix random) => Kind switch
    {
        OwnerKind.StaticClass => MethodKind.Static,
        OwnerKind.Interface => random.Among([MethodKind.DefaultImplementation, MethodKind.Static]),
        OwnerKind.StateMachine when place == 0 => MethodKind.MoveNext,
        _ when place == 0 && !IsAsync => MethodKind.Constructor,
        _ when random.OneIn(2) => random.Among([MethodKind.Instance, MethodKind.Static]),
        OwnerKind.DerivedClass => random.Among([MethodKind.Override, MethodKind.Virtual]),
        OwnerKind.Class or OwnerKind.Struct when random.OneIn(2) =>
            random.Among([MethodKind.ExplicitImplementation, MethodKind.StaticImplementation]),
        _ => MethodKind.Instance,
    };

    /// <summary>Adds the abstract method that a slot of this kind implements, if it has one.</summary>
    public Callee? Declare(MethodKind kind, string name, Signature signature) => kind switch
    {
        MethodKind.Override => parent!.Add(name, Public | Virtual | NewSlot | Abstract, signature, null).Callee,
        MethodKind.ExplicitImplementation => contract!.Add(name, Public | Virtual | NewSlot | Abstract, signature, null).Callee,
        MethodKind.StaticImplementation => contract!.Add(name, Public | Virtual | Static | Abstract, signature, null).Callee,
        MethodKind.MoveNext => Callee.Of(typeof(IAsyncStateMachine), name),
        _ => null,
    };
}
