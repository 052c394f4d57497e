// Finds the features that show in a finished body. The writers name those that only they know.
using System.Reflection.Emit;

namespace Fuzz;

internal sealed class Survey(Code code, Layout layout)
{
    private readonly Instruction[] instructions = [.. code.Instructions.Where(each => each.Opcode is not null)];

    public void AddFeatures()
    {
        Dictionary<int, OpCode> at = instructions.ToDictionary(each => each.Offset, each => each.Opcode!.Value);
        foreach (OpCode opcode in at.Values.ToHashSet())
        {
            AddOpcode(opcode);
        }

        foreach (Instruction each in instructions)
        {
            AddOperand(each.Opcode!.Value, each.Operand);
            foreach (Label target in each.Operand as Label[] ?? (each.Operand is Label one ? [one] : []))
            {
                AddBranch(each, target, at.GetValueOrDefault(target.Offset, OpCodes.Nop));
            }
        }

        If(at.Values.Count(opcode => opcode == OpCodes.Ret) > 1, Flows.SeveralReturns);
        If(instructions[^1].Opcode != OpCodes.Ret, Flows.CodeEndsWithoutRet);
        AddHeader();
        if (code.Clauses.Count > 0)
        {
            AddClauses();
        }
    }

    private void If(bool holds, Enum feature)
    {
        if (holds)
        {
            code.Has(feature);
        }
    }

    private void Hint(bool holds, string name)
    {
        if (holds)
        {
            code.Features.Add(Features.Hint + name);
        }
    }

    // One mistake in a rewriter's tables often covers a family of opcodes.
    private void AddOpcode(OpCode opcode)
    {
        string name = opcode.Name!;
        code.Features.Add(Features.Of(opcode));
        string plain = name.EndsWith(".s", StringComparison.Ordinal) ? name[..^2] : name;
        Hint(Instruction.Opcodes.ContainsKey(plain + ".s"), $"the opcode {plain} or {plain}.s");
        Hint(true, $"the opcode {name.Split('.')[0]}, in any form");
        Hint(name.Contains(".un"), "an unsigned or unordered instruction");
        Hint(name.Contains(".un") && opcode.FlowControl == FlowControl.Cond_Branch, "an unsigned or unordered branch");
        Hint(name.Contains(".ovf"), "an overflow check");
        Hint(opcode.Size == 2, "a two-byte opcode");
        Hint(opcode.OpCodeType == OpCodeType.Prefix, "a prefix");
        Hint(opcode.FlowControl == FlowControl.Cond_Branch, "a conditional branch");
        Hint(opcode.OperandType == OperandType.ShortInlineBrTarget, "a short branch");
        Hint(opcode.OperandType == OperandType.InlineBrTarget, "a long branch");
        Hint(opcode.OperandType == OperandType.InlineVar, "a two-byte index");
        Hint(opcode.OperandType is OperandType.InlineI8 or OperandType.InlineR, "an operand of 8 bytes");
        Hint(opcode.OperandType is OperandType.ShortInlineR or OperandType.InlineR, "a float constant");
    }

    // A bug at a boundary is named by the very value. The harness takes all values of one thing for one cause.
    private void AddBoundary(OpCode opcode, object? operand)
    {
        bool isBoundary = operand switch
        {
            long number => Boundaries.Int64.Contains(number) || (number == (int)number && Boundaries.Int32.Contains((int)number)),
            float number => Boundaries.Single.Contains(number),
            double number => Boundaries.Double.Contains(number),
            _ => operand is Variable { Index: >= 126 and <= 257 } or Label[],
        };
        if (isBoundary)
        {
            Hint(true, operand switch
            {
                Variable variable => $"the index of a variable = {variable.Index}",
                Label[] cases => $"the number of cases = {cases.Length}",
                _ => FormattableString.Invariant($"the operand of {opcode.Name} = {operand}"),
            });
        }
    }

    private void AddOperand(OpCode opcode, object? operand)
    {
        AddBoundary(opcode, operand);
        switch (operand)
        {
            case long number when opcode == OpCodes.Ldc_I8:
                If(number == long.MinValue, Operands.LeastInt64);
                If(number == long.MaxValue, Operands.GreatestInt64);
                code.Has(number == (int)number ? Operands.Int64WithinInt32 : Operands.Int64BeyondInt32);
                break;
            case long number when opcode == OpCodes.Ldc_I4:
                If(number == int.MinValue, Operands.LeastInt32);
                If(number == int.MaxValue, Operands.GreatestInt32);
                If(number == (sbyte)number, Operands.SmallConstantInLongForm);
                break;
            case long number:
                If(number == sbyte.MinValue, Operands.LeastInt8);
                If(number == sbyte.MaxValue, Operands.GreatestInt8);
                If(number < 0, Operands.NegativeInt8);
                break;
            case float or double:
                double real = Convert.ToDouble(operand);
                If(double.IsNaN(real), Operands.NotANumber);
                If(double.IsInfinity(real), Operands.Infinity);
                If(real == 0 && double.IsNegative(real), Operands.NegativeZero);
                If(operand is float single ? float.IsSubnormal(single) : double.IsSubnormal(real), Operands.Denormal);
                If(!double.IsNaN(real) && (float)real != real, Operands.DoubleBeyondSingle);
                break;
            case string text:
                If(text.Length == 0, Operands.EmptyString);
                If(text.Contains('\0'), Operands.StringWithNul);
                If(!System.Text.Ascii.IsValid(text), Operands.StringBeyondAscii);
                If(text.Length > 1000, Operands.LongString);
                break;
            case Variable(_, int index, bool isArgument):
                If(index < 256 && opcode.OperandType == OperandType.InlineVar, Operands.SmallIndexInLongForm);
                If(index >= 128, isArgument ? Operands.ArgumentFrom128 : Operands.LocalFrom128);
                If(index == 255, isArgument ? Operands.Argument255 : Operands.Local255);
                If(index >= 256, isArgument ? Operands.ArgumentFrom256 : Operands.LocalFrom256);
                break;
            case Label[] cases:
                If(cases.Length == 0, Operands.EmptySwitch);
                If(cases.Length >= 256, Operands.SwitchOf256OrMoreCases);
                break;
        }
    }

    private void AddBranch(Instruction branch, Label target, OpCode arrival)
    {
        OpCode opcode = branch.Opcode!.Value;
        int distance = target.Offset - branch.End;
        bool isShort = opcode.OperandType == OperandType.ShortInlineBrTarget, isLong = opcode.OperandType == OperandType.InlineBrTarget;
        bool isLeave = opcode.Name!.StartsWith("leave", StringComparison.Ordinal), isSwitch = opcode == OpCodes.Switch;
        If(distance == 0, Operands.BranchOf0);
        If(isShort && distance == 127, Operands.ShortBranchOf127);
        If(isShort && distance == -128, Operands.ShortBranchOfMinus128);
        If(isLong && distance == 128, Operands.LongBranchOf128);
        If(isLong && distance == -129, Operands.LongBranchOfMinus129);
        If(isLong && distance == (sbyte)distance, Operands.NearBranchInLongForm);
        Hint(isShort && Math.Abs(distance) > 100, "a short branch near its limit");
        If(distance < 0, isSwitch ? Flows.BackwardSwitch : isLeave ? Flows.BackwardLeave : Flows.BackwardBranch);
        If(branch.Depth > 0, isSwitch ? Flows.SwitchWithValuesOnTheStack
            : isLeave ? Flows.LeaveWithValuesOnTheStack : Flows.BranchWithValuesOnTheStack);
        If(branch.Depth > 0 && distance < 0 && !isLeave, Flows.BackwardBranchWithValuesOnTheStack);
        If(target.Offset == 0, Flows.BranchToTheStart);
        If(arrival == OpCodes.Ret, Flows.BranchToRet);
        If(arrival.OpCodeType == OpCodeType.Prefix, Flows.BranchToPrefix);
        If(arrival.FlowControl == FlowControl.Call, Flows.BranchToCall);
        If(arrival.FlowControl == FlowControl.Branch, Flows.BranchToBranch);
    }

    private void AddHeader()
    {
        bool isFat = layout.HasFatHeader;
        code.Has(isFat ? Headers.FatHeader : Headers.TinyHeader);
        If(isFat && !layout.NeedsFatHeader, Headers.FatHeaderWithoutNeed);
        If(isFat && code.InitLocals, code.Locals.Count > 0 ? Headers.InitLocals : Headers.InitLocalsWithoutLocals);
        If(!code.InitLocals && code.Locals.Count > 0, Headers.LocalsWithoutInitLocals);
        If(code.Clauses.Count > 0, Headers.MoreSections);
        If(layout.Size == 63, Headers.CodeOf63Bytes);
        If(layout.Size == 64, Headers.CodeOf64Bytes);
        If(layout.Size > ushort.MaxValue, Headers.CodeBeyond64Kilobytes);
        If(isFat && layout.MaxStack == code.Deepest, Headers.ExactMaxStack);
        If(code.Deepest > 8, Headers.MaxStackAbove8);
        If(code.Deepest > 255, Headers.MaxStackAbove255);
        If(layout.MaxStack == ushort.MaxValue, Headers.GreatestMaxStack);
        If(code.Locals.Count >= 128, Headers.From128Locals);
        If(code.Locals.Exists(type => type is Pinned), Headers.PinnedLocal);
    }

    private void AddClauses()
    {
        code.Has(layout.HasFatSection ? Clauses.FatSection : Clauses.SmallSection);
        If(layout.HasFatSection && !layout.NeedsFatSection, Clauses.FatSectionWithoutNeed);
        If(code.Clauses.Count > 20, Clauses.MoreThan20Clauses);
        Hint(code.Clauses.Count > 1, "several clauses");
        Clause? previous = null;
        foreach (Clause clause in code.Clauses)
        {
            (Region block, Region handler, Region outer) = (clause.Try, clause.Handler, clause.Try.Outer!);
            code.Features.Add(Features.Of(handler.Kind, outer.Kind));
            Hint(true, "a " + Features.InWords($"{handler.Kind}"));
            Hint(outer.Kind != RegionKind.Body, "nested clauses");
            If(Layout.LengthOf(block) == 255 || Layout.LengthOf(handler) == 255, Clauses.BlockOf255Bytes);
            If(Layout.LengthOf(block) == 256 || Layout.LengthOf(handler) == 256, Clauses.BlockOf256Bytes);
            If(previous?.Try == block, Clauses.SharedTry);
            If(handler.Start.Offset < block.Start.Offset, Clauses.HandlerBeforeItsTry);
            If(handler.End.Offset == layout.Size, Clauses.HandlerEndsTheCode);
            If(block.Start.Offset == 0, Clauses.TryAtTheStart);
            If(outer.Kind != RegionKind.Body && outer.Start.Offset == block.Start.Offset, Clauses.NestedTryAtTheSameOffset);
            If(previous?.Try.Start.Offset >= block.End.Offset && previous.Try.Outer == outer, Clauses.ClausesOutOfCodeOrder);
            If(clause.Caught is Instance, Clauses.CatchOfGenericType);
            previous = clause;
        }
    }
}
