using System.Reflection.Emit;

namespace Fuzz;

/// <summary>Gives a body's instructions their offsets, and decides the forms of its header and clauses.</summary>
internal sealed class Layout
{
    private const int PaddingRounds = 4; // one padding may lie within the span of another

    private readonly Code code;

    public Layout(Code code)
    {
        this.code = code;
        code.Instructions.ForEach(each => each.Size = SizeOf(each));
        Instruction[] paddings = [.. code.Instructions.Where(each => each.Operand is Padding)];
        Place();
        for (int round = 0; round < PaddingRounds && paddings.Length > 0; round++)
        {
            foreach (Instruction nops in paddings)
            {
                (Label from, Label to, int length) = (Padding)nops.Operand!;
                nops.Size = Math.Max(0, nops.Size + length - (to.Offset - from.Offset));
                Place();
            }
        }
    }

    public int Size => code.Instructions[^1].End;

    public bool NeedsFatHeader => Size >= 64 || code.Deepest > 8 || code.Locals.Count > 0 || code.Clauses.Count > 0 || ZeroesLocalloc;

    public bool HasFatHeader => NeedsFatHeader || code.PrefersFatHeader;

    public int MaxStack => HasFatHeader ? Math.Max(code.Deepest, code.LeastMaxStack) : 8;

    public bool NeedsFatSection => code.Clauses.Count > 20 || code.Clauses.Exists(clause => !IsSmall(clause.Try) || !IsSmall(clause.Handler));

    public bool HasFatSection => NeedsFatSection || code.PrefersFatSection;

    private bool ZeroesLocalloc => code.InitLocals && code.Instructions.Exists(each => each.Opcode == OpCodes.Localloc);

    public static int LengthOf(Region region) => region.End.Offset - region.Start.Offset;

    private static bool IsSmall(Region region) => region.Start.Offset <= ushort.MaxValue && LengthOf(region) <= byte.MaxValue;

    private static int SizeOf(Instruction instruction) => instruction.Opcode is not OpCode opcode ? 0 : opcode.Size + opcode.OperandType switch
    {
        OperandType.InlineNone => 0,
        OperandType.ShortInlineBrTarget or OperandType.ShortInlineI or OperandType.ShortInlineVar => 1,
        OperandType.InlineVar => 2,
        OperandType.InlineI8 or OperandType.InlineR => 8,
        OperandType.InlineSwitch => 4 + (4 * ((Label[])instruction.Operand!).Length),
        _ => 4,
    };

    // Widening one branch may put another out of reach.
    private void Place()
    {
        for (bool widened = true; widened;)
        {
            int offset = 0;
            foreach (Instruction each in code.Instructions)
            {
                each.Offset = offset;
                offset += each.Size;
                if (each is { Opcode: null, Operand: Label label })
                {
                    label.Offset = offset;
                }
            }

            widened = false;
            foreach (Instruction each in code.Instructions)
            {
                if (each.Opcode?.OperandType == OperandType.ShortInlineBrTarget && ((Label)each.Operand!).Offset - each.End is < -128 or > 127)
                {
                    each.Opcode = Instruction.Opcodes[each.Opcode.Value.Name![..^".s".Length]];
                    (each.Size, widened) = (SizeOf(each), true);
                }
            }
        }
    }
}
