// The library's encoder chooses the forms of the header and the section by itself. Here they are what is tested.
using System.Reflection.Emit;
using System.Reflection.Metadata;

namespace Fuzz;

internal static class Encoder
{
    private const int Tiny = 2, Fat = 3, MoreSections = 8, InitLocals = 0x10, FatHeaderWords = 3 << 12;
    private const int ClauseSection = 1, FatSection = 0x40;

    /// <returns>The body's offset in `bytes`.</returns>
    public static int Write(Code code, Layout layout, int localsToken, Tokens tokens, BlobBuilder bytes)
    {
        bytes.Align(layout.HasFatHeader ? 4 : 1);
        int start = bytes.Count;
        if (layout.HasFatHeader)
        {
            bytes.WriteUInt16((ushort)(Fat | FatHeaderWords | (code.Clauses.Count > 0 ? MoreSections : 0) | (code.InitLocals ? InitLocals : 0)));
            bytes.WriteUInt16((ushort)layout.MaxStack);
            bytes.WriteInt32(layout.Size);
            bytes.WriteInt32(localsToken);
        }
        else
        {
            bytes.WriteByte((byte)(Tiny | (layout.Size << 2)));
        }

        code.Instructions.ForEach(each => Write(each, tokens, bytes));
        if (code.Clauses.Count > 0)
        {
            bytes.Align(4);
            WriteClauses(code.Clauses, layout.HasFatSection, tokens, bytes);
        }

        return start;
    }

    private static void Write(Instruction instruction, Tokens tokens, BlobBuilder bytes)
    {
        if (instruction.Opcode is not OpCode opcode)
        {
            bytes.WriteBytes((byte)OpCodes.Nop.Value, instruction.Size);
            return;
        }

        for (int shift = 8 * (opcode.Size - 1); shift >= 0; shift -= 8)
        {
            bytes.WriteByte((byte)(opcode.Value >> shift));
        }

        if (instruction.Operand is Label[] cases)
        {
            bytes.WriteInt32(cases.Length);
            Array.ForEach(cases, target => bytes.WriteInt32(target.Offset - instruction.End));
            return;
        }

        long operand = instruction.Operand switch
        {
            null => 0,
            long number => number,
            float number => BitConverter.SingleToInt32Bits(number),
            double number => BitConverter.DoubleToInt64Bits(number),
            Variable variable => variable.Index,
            Label target => target.Offset - instruction.End,
            object named => tokens.Of(named),
        };
        WriteNumber(operand, instruction.Size - opcode.Size, bytes);
    }

    private static void WriteClauses(List<Clause> clauses, bool isFat, Tokens tokens, BlobBuilder bytes)
    {
        bytes.WriteInt32(ClauseSection | (isFat ? FatSection : 0) | ((4 + (clauses.Count * (isFat ? 24 : 12))) << 8));
        foreach (Clause clause in clauses)
        {
            WriteNumber(
                (int)(clause.Handler.Kind switch
                {
                    RegionKind.Catch => ExceptionRegionKind.Catch,
                    RegionKind.FilterHandler => ExceptionRegionKind.Filter,
                    RegionKind.Finally => ExceptionRegionKind.Finally,
                    _ => ExceptionRegionKind.Fault,
                }),
                isFat ? 4 : 2,
                bytes);
            foreach (Region block in (Region[])[clause.Try, clause.Handler])
            {
                WriteNumber(block.Start.Offset, isFat ? 4 : 2, bytes);
                WriteNumber(Layout.LengthOf(block), isFat ? 4 : 1, bytes);
            }

            bytes.WriteInt32(clause.Caught is null ? clause.Filter?.Start.Offset ?? 0 : tokens.Of(clause.Caught));
        }
    }

    private static void WriteNumber(long number, int size, BlobBuilder bytes)
    {
        for (int i = 0; i < size; i++)
        {
            bytes.WriteByte((byte)(number >> (8 * i)));
        }
    }
}
