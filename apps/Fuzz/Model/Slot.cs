namespace Fuzz;

internal enum MethodKind
{
    Static, Instance, Virtual, Override, ExplicitImplementation, StaticImplementation, DefaultImplementation, Constructor, MoveNext,
}

/// <summary>A method that is offered to the profiler. Every program has the same slots, with other bodies.</summary>
internal sealed class Slot(int number, MethodKind kind)
{
    public int Number => number;

    public MethodKind Kind => kind;

    public required MethodModel Method { get; init; }

    /// <summary>It has the same signature, for jmp and tail calls, and notes its arguments.</summary>
    public required MethodModel Twin { get; init; }

    /// <summary>What the caller names: the method, or the abstract one that it implements.</summary>
    public required Callee Entry { get; init; }

    /// <summary>A static method with no parameters that makes one call and notes its result.</summary>
    public MethodModel Caller { get; set; } = null!;

    /// <summary>What it returns, in a unit for runtime-async methods; null in any other.</summary>
    public Promise? Promise { get; init; }

    /// <summary>Some methods of such a unit are ordinary ones, which the runtime-async caller awaits.</summary>
    public bool IsAsync => Method.ImplFlags.HasFlag(MethodModel.Async);

    /// <summary>The type of what the body's ret takes.</summary>
    public Ty Returns => IsAsync ? Promise!.Result : Method.Signature.Returns.Unmodified;

    /// <summary>The features that the slot has whatever its body.</summary>
    public List<string> Traits { get; } = [];

    public string Name => $"{Method.Owner.FullName}::{Method.Name}";
}
