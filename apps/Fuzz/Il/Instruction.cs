using System.Reflection.Emit;

namespace Fuzz;

internal sealed class Label
{
    /// <summary>Of the stack, once a branch has shown it.</summary>
    public int? Depth { get; set; }

    public int Offset { get; set; }
}

internal sealed record Variable(Ty Type, int Index, bool IsArgument)
{
    /// <summary>Without `this`.</summary>
    public static Variable[] ArgumentsOf(Signature signature) =>
        [.. signature.Parameters.Select((type, index) => new Variable(type.Unmodified, index + (signature.HasThis ? 1 : 0), IsArgument: true))];
}

/// <summary>As many nops as make the code between two labels this long, if it is shorter.</summary>
internal sealed record Padding(Label From, Label To, int Length);

/// <summary>With no opcode, its operand is a Label or a Padding. `Depth` is that of the stack that it leaves.</summary>
internal sealed class Instruction(OpCode? opcode, object? operand, int depth)
{
    public static readonly Dictionary<string, OpCode> Opcodes = typeof(OpCodes).GetFields()
        .Select(field => (OpCode)field.GetValue(null)!)
        .Where(each => each.OpCodeType != OpCodeType.Nternal)
        .ToDictionary(each => each.Name!);

    public OpCode? Opcode { get; set; } = opcode;

    public object? Operand => operand;

    public int Depth => depth;

    public int Offset { get; set; }

    public int Size { get; set; }

    public int End => Offset + Size;
}

internal enum RegionKind
{
    Body, Try, Filter, Catch, FilterHandler, Finally, Fault,
}

/// <summary>The whole body, or one block of an exception clause.</summary>
internal sealed class Region(RegionKind kind, Region? outer)
{
    public RegionKind Kind => kind;

    public Region? Outer => outer;

    public int Nesting { get; } = outer?.Nesting + 1 ?? 0;

    public Label Start { get; } = new();

    public Label End { get; } = new();

    /// <summary>For a try block: one of its handlers has a filter.</summary>
    public bool IsFiltered { get; init; }

    /// <summary>Code that is placed after the region's own.</summary>
    public List<List<Instruction>> Asides { get; } = [];

    public IEnumerable<Region> AndOuter()
    {
        for (Region? each = this; each is not null; each = each.Outer)
        {
            yield return each;
        }
    }
}

internal sealed record Clause(Region Try, Region Handler, Region? Filter, Ty? Caught);
