// Encodes one method's statements. A short branch that does not reach is an error, never widened.
using System.Globalization;
using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Corpus.Generator;

internal sealed class IlBody(MetadataBuilder metadata, Dictionary<string, EntityHandle> names, List<string[]> statements)
{
    private const int TinyMaxStack = 8;

    private static readonly Dictionary<string, OpCode> Opcodes =
        typeof(OpCodes).GetFields().Select(field => (OpCode)field.GetValue(null)!).ToDictionary(opcode => opcode.Name!);

    private static readonly Dictionary<string, byte[]> LocalTypes = new()
    {
        ["int32"] = [0x08],
        ["int64"] = [0x0a],
        ["object"] = [0x1c],
        ["int32[]"] = [0x1d, 0x08],
    };

    private readonly BlobBuilder code = new();
    private readonly Dictionary<string, int> labels = [];
    private readonly List<(Blob Operand, string Label, int From)> branches = [];
    private readonly List<string[]> clauses = [];
    private readonly Statements source = new(statements);
    private readonly List<SourcePoint> points = [];
    private int maxStack = TinyMaxStack;
    private StandaloneSignatureHandle locals;
    private MethodBodyAttributes attributes = MethodBodyAttributes.InitLocals;
    private bool smallClauses = true;

    public StandaloneSignatureHandle Locals => locals;

    public IEnumerable<SourcePoint> Points => points;

    /// <summary>Returns the body's offset in the stream. The statements are on consecutive lines.</summary>
    public int Encode(MethodBodyStreamEncoder bodies, int firstLine)
    {
        foreach ((int index, string[] words) in statements.Index())
        {
            Take(words, firstLine + index);
        }

        foreach ((Blob operand, string label, int from) in branches)
        {
            var writer = new BlobWriter(operand);
            if (operand.Length == 1)
            {
                writer.WriteSByte(checked((sbyte)(labels[label] - from)));
            }
            else
            {
                writer.WriteInt32(labels[label] - from);
            }
        }

        var body = bodies.AddMethodBody(code.Count, maxStack, clauses.Count, smallClauses, locals, attributes);
        new BlobWriter(body.Instructions).WriteBytes(code.ToArray());
        clauses.ForEach(clause => AddClause(body.ExceptionRegions, clause));
        return body.Offset;
    }

    private void Take(string[] words, int line)
    {
        switch (words)
        {
            case [[.. string label, ':']]:
                labels.Add(label, code.Count);
                source.PassLabel(label);
                break;
            case [".maxstack", string slots]:
                maxStack = IlText.Number(slots);
                break;
            case [".locals", .. string[] types]:
                locals = AddLocals(types);
                break;
            case [".noinit"]:
                attributes = MethodBodyAttributes.None;
                break;
            case [".fatclauses"]:
                smallClauses = false;
                break;
            case [".try", .. string[] clause]:
                clauses.Add(clause);
                break;
            default:
                if (source.BeginsHere)
                {
                    points.Add(new SourcePoint(code.Count, line));
                }

                Emit(Opcodes[words[0]], words[1..]);
                source.Pass(Opcodes[words[0]], words[1..]);
                break;
        }
    }

    private StandaloneSignatureHandle AddLocals(string[] types)
    {
        var signature = new BlobBuilder();
        new BlobEncoder(signature).LocalVariableSignature(types.Length);
        Array.ForEach(types, type => signature.WriteBytes(LocalTypes[type]));
        return metadata.AddStandaloneSignature(metadata.GetOrAddBlob(signature));
    }

    private void Emit(OpCode opcode, string[] operands)
    {
        new InstructionEncoder(code).OpCode((ILOpCode)(ushort)opcode.Value);
        switch (opcode.OperandType, operands)
        {
            case (OperandType.InlineNone, []):
                break;
            case (OperandType.ShortInlineBrTarget, [string label]):
                branches.Add((code.ReserveBytes(1), label, code.Count));
                break;
            case (OperandType.InlineBrTarget, [string label]):
                branches.Add((code.ReserveBytes(4), label, code.Count));
                break;
            case (OperandType.InlineSwitch, _):
                code.WriteInt32(operands.Length);
                int end = code.Count + (4 * operands.Length);
                branches.AddRange(operands.Select(label => (code.ReserveBytes(4), label, end)));
                break;
            case (OperandType.ShortInlineI, [string number]):
                code.WriteSByte(checked((sbyte)IlText.Number(number)));
                break;
            case (OperandType.ShortInlineVar, [string number]):
                code.WriteByte(checked((byte)IlText.Number(number)));
                break;
            case (OperandType.InlineVar, [string number]):
                code.WriteUInt16(checked((ushort)IlText.Number(number)));
                break;
            case (OperandType.InlineI, [string number]):
                code.WriteInt32(IlText.Number(number));
                break;
            case (OperandType.InlineI8, [string number]):
                code.WriteInt64(long.Parse(number, CultureInfo.InvariantCulture));
                break;
            case (OperandType.InlineString, [string text]):
                code.WriteInt32(MetadataTokens.GetToken(metadata.GetOrAddUserString(text)));
                break;
            case (OperandType.InlineMethod or OperandType.InlineType or OperandType.InlineSig, [string name]):
                code.WriteInt32(MetadataTokens.GetToken(names[name]));
                break;
            default:
                throw new InvalidDataException($"cannot encode {opcode.Name} {string.Join(' ', operands)}");
        }
    }

    private void AddClause(ExceptionRegionEncoder regions, string[] words)
    {
        (ExceptionRegionKind kind, EntityHandle type, int filter) = words switch
        {
            [_, _, "catch", string name, _, _] => (ExceptionRegionKind.Catch, names[name], 0),
            [_, _, "filter", string label, _, _] => (ExceptionRegionKind.Filter, default, labels[label]),
            [_, _, "finally", _, _] => (ExceptionRegionKind.Finally, default, 0),
            [_, _, "fault", _, _] => (ExceptionRegionKind.Fault, default(EntityHandle), 0),
            _ => throw new InvalidDataException($"cannot encode .try {string.Join(' ', words)}"),
        };
        int start = labels[words[0]], handler = labels[words[^2]];
        regions.Add(kind, start, labels[words[1]] - start, handler, labels[words[^1]] - handler, type, filter);
    }
}
