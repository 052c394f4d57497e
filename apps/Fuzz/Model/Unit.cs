// One of a program's assemblies: its types, and its slots with their signatures. None of this depends on the
// seed, so a profiler that is aimed at one program is aimed at all, and at every failure that was saved.
using System.Reflection;
using static System.Reflection.MethodAttributes;

namespace Fuzz;

internal sealed class Unit
{
    public const int Slots = 32;

    // The units of runtime-async methods come after the others, and only in a program for .NET 11 or later.
    public const int OrdinaryCount = 32, Count = 40;
    private const int SlotsOfOwner = 16;

    private static readonly Unit?[] Made = new Unit?[Count];

    private readonly SplitMix random;
    private readonly TypeModel callers = new("Calling", "Callers", TypeAttributes.Abstract | TypeAttributes.Sealed);

    private Unit(int number)
    {
        (Number, random) = (number, new SplitMix(number));
        for (int first = number * Slots; first < (number + 1) * Slots; first += SlotsOfOwner)
        {
            var owner = new Owner(first / SlotsOfOwner, Types, isAsync: number >= OrdinaryCount);
            for (int i = 0; i < SlotsOfOwner; i++)
            {
                Offered.Add(AddSlot(owner, first + i, i));
            }
        }

        Types.Add(callers);
        Types.Add(new TypeModel("Calling", "Scenario", TypeAttributes.Abstract | TypeAttributes.Sealed));
        Types[^1].Add("Run", Public | Static, new Signature(Ty.Void, []), code => code.Call(Callee.Of(typeof(Replay), "Run")).Op("ret"));
    }

    public int Number { get; }

    public string Name => $"Fuzz{Number}";

    public List<TypeModel> Types { get; } = [];

    public List<Slot> Offered { get; } = [];

    /// <summary>Rows before those that the code uses, so that tokens need more bytes in a signature.</summary>
    public int UnusedReferences => Number == 7 ? 4200 : Number % 4 == 3 ? 300 : 0;

    public static Unit Of(int number) => Made[number] ??= new Unit(number);

    private Slot AddSlot(Owner owner, int number, int place)
    {
        MethodKind kind = owner.KindAt(place, random);
        bool isStatic = kind is MethodKind.Static or MethodKind.StaticImplementation;
        Signature signature = Signatures.Draw(owner, kind, !isStatic, number, random);
        Promise? promise = null;
        if (owner.IsAsync)
        {
            (signature, promise) = Signatures.ForAsync(signature, random);
        }

        string name = kind == MethodKind.MoveNext ? "MoveNext" : number % 61 == 60 ? $"Größe形{number}" : $"Method{number}";
        Callee? declared = owner.Declare(kind, name, signature);
        bool isExplicit = kind is MethodKind.ExplicitImplementation or MethodKind.StaticImplementation or MethodKind.MoveNext;
        if (kind is MethodKind.Constructor or MethodKind.ExplicitImplementation or MethodKind.StaticImplementation)
        {
            name = kind == MethodKind.Constructor ? ".ctor" : $"{Conversions.ModelOf(declared!.Owner)!.FullName}.{name}";
        }

        MethodModel method = owner.Type.Add(name, FlagsOf(kind), signature, _ => { });
        method.Implements = isExplicit ? declared : null;
        method.ImplFlags = MethodImplAttributes.NoInlining | ImplFlags(owner, kind);
        if (promise is not null && !random.OneIn(8))
        {
            method.ImplFlags = (method.ImplFlags & ~MethodImplAttributes.Synchronized) | MethodModel.Async;
        }

        MethodAttributes twinFlags = isStatic ? Public | Static : FlagsOf(owner.IsInterface ? MethodKind.Virtual : MethodKind.Instance);
        MethodModel twin = owner.Type.Add($"Twin{number}", twinFlags, signature, code => Support.Twin(code, signature, promise));
        twin.ImplFlags = promise is null ? 0 : MethodModel.Async;
        var slot = new Slot(number, kind) { Method = method, Twin = twin, Entry = declared ?? method.Callee, Promise = promise };
        MethodModel? awaiter = promise is null ? null : AddAwaiter(slot);
        slot.Caller = callers.Add($"Call{number}", Public | Static, new Signature(Ty.Void, []), code => Support.Caller(code, slot, awaiter));
        method.Slot = twin.Slot = slot.Caller.Slot = slot;
        slot.Traits.AddRange(Traits.Of(slot, owner, UnusedReferences));
        return slot;
    }

    private MethodModel AddAwaiter(Slot slot)
    {
        var signature = new Signature(Ty.Of(typeof(Task)), []);
        MethodModel awaiter = callers.Add($"Await{slot.Number}", Public | Static, signature, code => Support.Instantiate(code, slot, awaits: true));
        (awaiter.ImplFlags, awaiter.Slot) = (MethodModel.Async, slot);
        return awaiter;
    }

    private static MethodAttributes FlagsOf(MethodKind kind) => kind switch
    {
        MethodKind.Static or MethodKind.StaticImplementation => Public | Static,
        MethodKind.Instance => Public,
        MethodKind.Constructor => Public | SpecialName | RTSpecialName,
        MethodKind.Override => Public | Virtual,
        MethodKind.Virtual or MethodKind.DefaultImplementation => Public | Virtual | NewSlot,
        _ => Private | Virtual | NewSlot | Final,
    };

    private MethodImplAttributes ImplFlags(Owner owner, MethodKind kind) => random.Below(24) switch
    {
        1 => MethodImplAttributes.AggressiveOptimization,
        2 => MethodImplAttributes.NoOptimization,
        3 when !owner.Type.IsValueType && !owner.IsInterface && kind != MethodKind.Constructor => MethodImplAttributes.Synchronized,
        _ => 0,
    };
}
