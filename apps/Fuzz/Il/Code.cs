using System.Reflection.Emit;

namespace Fuzz;

/// <summary>A method body as it is written: instructions by name, with labels for offsets and models for tokens.</summary>
internal sealed class Code
{
    private int deepest;

    public List<Instruction> Instructions { get; private set; } = [];

    public List<Ty> Locals { get; } = [];

    public List<Clause> Clauses { get; } = [];

    /// <summary>Where statements begin on an empty stack, for the symbols.</summary>
    public List<Label> Lines { get; } = [];

    public HashSet<string> Features { get; } = [];

    public bool InitLocals { get; set; } = true;

    public bool PrefersFatHeader { get; set; }

    public bool PrefersFatSection { get; set; }

    /// <summary>The header's maxstack, unless the code needs more.</summary>
    public int LeastMaxStack { get; set; }

    public int Deepest => deepest;

    public int Depth { get; set; }

    public void Has(Enum feature) => Features.Add(Fuzz.Features.Of(feature));

    public Variable Local(Ty type)
    {
        Locals.Add(type);
        return new Variable(type, Locals.Count - 1, IsArgument: false);
    }

    public Code Op(string name, object? operand = null)
    {
        OpCode opcode = Instruction.Opcodes[name];
        return Add(opcode, operand, Slots(opcode.StackBehaviourPop), Slots(opcode.StackBehaviourPush));
    }

    public Code Call(Callee callee, string name = "call") => Add(Instruction.Opcodes[name], callee, callee.Signature.Pops, callee.Signature.Pushes);

    public Code New(Callee constructor) => Add(OpCodes.Newobj, constructor, constructor.Signature.Parameters.Length, 1);

    public Code Calli(Signature signature) => Add(OpCodes.Calli, signature, signature.Pops + 1, signature.Pushes);

    // In these, an encoding of 0 is the shortest. 1 has an operand, of one byte if that is enough. 2 is the longest.
    public Code Int(int value, int encoding = 0) =>
        encoding == 0 && value is >= -1 and <= 8 ? Op(value < 0 ? "ldc.i4.m1" : $"ldc.i4.{value}")
        : Op(encoding < 2 && value == (sbyte)value ? "ldc.i4.s" : "ldc.i4", (long)value);

    public Code Load(Variable variable, int encoding = 0) => Access(variable.IsArgument ? "ldarg" : "ldloc", variable, encoding);

    public Code Store(Variable variable, int encoding = 0) => Access(variable.IsArgument ? "starg" : "stloc", variable, encoding);

    public Code Address(Variable variable, int encoding = 0) => Access(variable.IsArgument ? "ldarga" : "ldloca", variable, encoding);

    /// <summary>A short branch is widened if it cannot reach.</summary>
    public Code Branch(string name, Label target, bool isLong = false)
    {
        Op(isLong ? name : name + ".s", target);
        target.Depth = name == "leave" ? 0 : Instructions[^1].Depth;
        return this;
    }

    public Code Switch(Label[] targets)
    {
        Op("switch", targets);
        Array.ForEach(targets, target => target.Depth = Depth);
        return this;
    }

    public Code Mark(Label label)
    {
        Depth = label.Depth ?? Depth;
        deepest = Math.Max(deepest, Depth);
        Instructions.Add(new Instruction(null, label, Depth));
        return this;
    }

    public void Pad(Label from, Label to, int length) => Instructions.Add(new Instruction(null, new Padding(from, to, length), Depth));

    /// <summary>Sends what `write` writes to another list, to be placed later.</summary>
    public List<Instruction> Divert(List<Instruction> into, Action write)
    {
        (List<Instruction> usual, int depth) = (Instructions, Depth);
        Instructions = into;
        write();
        (Instructions, Depth) = (usual, depth);
        return into;
    }

    private static int Slots(StackBehaviour behaviour) => behaviour switch
    {
        StackBehaviour.Pop0 or StackBehaviour.Push0 or StackBehaviour.Varpop => 0,
        StackBehaviour.Pop1_pop1 or StackBehaviour.Push1_push1 or StackBehaviour.Popi_pop1 or StackBehaviour.Popi_popi
            or StackBehaviour.Popi_popi8 or StackBehaviour.Popi_popr4 or StackBehaviour.Popi_popr8
            or StackBehaviour.Popref_pop1 or StackBehaviour.Popref_popi => 2,
        StackBehaviour.Popi_popi_popi or StackBehaviour.Popref_popi_pop1
            or (>= StackBehaviour.Popref_popi_popi and <= StackBehaviour.Popref_popi_popref) => 3,
        _ => 1,
    };

    private Code Access(string name, Variable variable, int encoding) =>
        encoding == 0 && variable.Index < 4 && name is "ldarg" or "ldloc" or "stloc" ? Op($"{name}.{variable.Index}")
        : Op(encoding < 2 && variable.Index < 256 ? name + ".s" : name, variable);

    private Code Add(OpCode opcode, object? operand, int pops, int pushes)
    {
        Depth += pushes - pops;
        deepest = Math.Max(deepest, Depth);
        Instructions.Add(new Instruction(opcode, operand, Depth));
        if (opcode.FlowControl is FlowControl.Branch or FlowControl.Return or FlowControl.Throw || opcode == OpCodes.Jmp)
        {
            Depth = 0;
        }

        return this;
    }
}
