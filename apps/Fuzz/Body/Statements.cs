namespace Fuzz;

/// <summary>Code that leaves the stack as it found it, and always leaves a mark in the trail.</summary>
internal sealed class Statements(Method m)
{
    // Enough for the runtime to replace the running code.
    private const int LongLoopTurns = 30_000;

    // The bits that make a quiet NaN. The JIT may change a signalling one.
    private const long QuietDouble = 0x7ff8L << 48;
    private const int QuietSingle = 0x7fc << 20;

    private Code Code => m.Code;

    private Dice Dice => m.Dice;

    public void Write()
    {
        int empty = Code.Depth == 0 ? 1 : 0;
        bool isInFilter = m.Region.Kind == RegionKind.Filter;
        if (empty == 1)
        {
            Code.Lines.Add(new Label());
            Code.Mark(Code.Lines[^1]);
        }

        Dice.Choose(
            leaves: 1,
            (60, Note),
            (40, Assign),
            (30, m.Branches.If),
            (20, m.Branches.Loop),
            (12, m.Branches.Switch),
            (6, m.Branches.Tangle),
            (isInFilter ? 0 : 6, m.Branches.OutOfLine),
            (36, m.Exits.Conditional),
            (isInFilter ? 0 : 56 * empty, m.Handlers.Try),
            (isInFilter ? 0 : empty, m.Handlers.ManyTries),
            (12, Oddment),
            (Code.InitLocals && m.MayAllocate ? 30 : 0, ZeroedBlock),
            (4, Token),
            (4, DeepStack),
            (4 * empty, Unreachable),
            (m.HasThis ? 6 : 0, NoteThis),
            (m.Arguments.Length > 100 ? 100 : m.Arguments.Length > 0 ? 6 : 0, NoteArgument),
            (!m.MayCallOwn ? 0 : m.Slot.IsAsync ? 20 : 3, () => m.Calls.Own(m.Slot.Twin)),
            (MayRecurse ? 3 : 0, Recurse),
            (empty, Rarity),
            (m.Awaits.AreAllowed ? 60 : 0, m.Awaits.Pause));
    }

    // A wrapper that catches and rethrows runs a callee's finally blocks before its caller's filter. Agents
    // accept that, so no generated method can tell.
    private bool MayRecurse =>
        m.MayCallOwn && m.Slot.Kind != MethodKind.Constructor
        && !m.Region.AndOuter().Any(each => each.IsFiltered || each.Kind == RegionKind.Filter);

    private void Note()
    {
        Ty type = m.AnyType();
        m.Values.Write(type);
        Code.Note(type);
    }

    private void Assign()
    {
        Ty type = m.AnyType();
        m.Places.PassThrough(type);
        Code.Note(type);
    }

    private void NoteThis() => (m.Owner.IsValueType ? Code.Op("ldarg.0").Op("ldobj", m.Owner.Self) : Code.Op("ldarg.0")).Note(m.Owner.Self);

    private void NoteArgument()
    {
        Variable argument = m.Among(m.Arguments);
        Code.Load(argument, m.Encoding()).Note(argument.Type);
    }

    private void Recurse() => m.Branches.Sometimes(loops: true, () =>
    {
        Code.Has(Flows.Recursion);
        m.Calls.Own(m.Slot.Method);
    });

    private void Oddment()
    {
        Dice.Choose(
            (2, () => Code.Op("nop")),
            (2, () => Code.Op("break")),
            (2, BranchToNext),
            (Code.Depth > 0 ? 3 : 1, Collect),
            (2, CovariantElement),
            (1, ConstantBits),
            (3, FailingCheck));
        Note();
    }

    private void BranchToNext()
    {
        var next = new Label();
        Code.Branch("br", next, Dice.OneIn(3)).Mark(next);
    }

    // It needs no local, so InitLocals alone asks for the zeros.
    private void ZeroedBlock() => Code.Int(200).Op("conv.u").Op("localloc").Int(200).Call(Callee.Of(typeof(Trail), "NoteBytes"));

    // Without the prefix, ldelema would throw.
    private void CovariantElement() =>
        Code.Int(1).Op("newarr", Ty.String).Int(0).Op("readonly.").Op("ldelema", Ty.Object).Op("ldind.ref").Note(Ty.Object);

    // The checks that instructions make, which elsewhere always pass.
    private void FailingCheck() => m.Branches.Sometimes(loops: false, () => Dice.Choose(
        (1, () => With(Flows.FailingCast).Call(Callee.Of(typeof(Draw), "Exception"))
            .Op(Dice.Among(["castclass", "isinst", "unbox.any"]), Ty.Of(typeof(Trouble))).Note(Ty.Object)),
        (1, () => With(Flows.FailingUnbox).Int(1).Op("box", Ty.Int32).Op("unbox.any", Ty.Int64).Note(Ty.Int64)),
        (1, () => With(Flows.IndexOutOfRange).Int(1).Op("newarr", Ty.Int32).Int(Dice.Among([1, -1])).Op("ldelem.i4").Note(Ty.Int32)),
        (1, () => With(Flows.FailingArrayStore).Int(1).Op("newarr", Ty.String).Int(0).Int(1).Op("box", Ty.Int32).Op("stelem.ref")),
        (1, () => With(Flows.CallvirtOnNull).Op("ldnull").Call(Callee.Of(typeof(Trouble), "Ignore"), "callvirt")),
        (m.Slot.Method.Signature.HasThis && !m.Owner.IsValueType ? 3 : 0, m.Calls.TwinOfNull)));

    // Arithmetic may give any NaN, but a constant has its own bits.
    private void ConstantBits() => Dice.Choose(
        (1, () => With(Operands.NotANumberWithPayload).Op("ldc.r8", BitConverter.Int64BitsToDouble(Dice.Bits() | QuietDouble))
            .Call(Callee.Of(typeof(BitConverter), nameof(BitConverter.DoubleToInt64Bits))).Note(Ty.Int64)),
        (1, () => With(Operands.NotANumberWithPayload).Op("ldc.r4", BitConverter.Int32BitsToSingle((int)Dice.Bits() | QuietSingle))
            .Call(Callee.Of(typeof(BitConverter), nameof(BitConverter.SingleToInt32Bits))).Note(Ty.Int32)));

    private Code With(Enum feature)
    {
        Code.Has(feature);
        return Code;
    }

    private void Collect()
    {
        if (Code.Depth > 0)
        {
            Code.Has(Flows.CollectionWithValuesOnTheStack);
        }

        Code.Call(Callee.Of(typeof(Trail), "Collect"));
    }

    private void Token()
    {
        Ty type = m.AnyType();
        Dice.Choose(
            (2, () => Code.Op("ldtoken", type.IsOrdinary ? type : m.Owner.Self).Note(Ty.Of(typeof(RuntimeTypeHandle)))),
            (1, () => Code.Op("ldtoken", Callee.Of(typeof(Callees), "Same").With(Ty.Int32)).Note(Ty.Of(typeof(RuntimeMethodHandle)))),
            (m.Owner.Arity == 0 ? 1 : 0, () => Code.Op("ldtoken", m.Owner.Fields[0]).Note(Ty.Of(typeof(RuntimeFieldHandle)))));
    }

    private void DeepStack()
    {
        int count = Dice.Among([2, 7, 8, 9, 17, 8, 9, 257]);
        for (int i = 0; i < count; i++)
        {
            Code.Int(i);
        }

        m.Block(0, 1);
        for (int i = 1; i < count; i++)
        {
            Code.Op("sub");
        }

        Code.Note(Ty.Int32);
    }

    // The runtime cannot compile arglist outside Windows, so this is the only place for it.
    private void Unreachable()
    {
        var over = new Label();
        Code.Has(Flows.UnreachableCode);
        Code.Branch("br", over, Dice.OneIn(4));
        Dice.Choose((1, () => Code.Int(1).Note(Ty.Int32)), (1, () => Code.Op("ldnull").Op("throw")), (1, () => Code.Op("arglist").Op("pop")));
        Code.Mark(over);
        Note();
    }

    // Each of these costs as much as a hundred other statements.
    private void Rarity() => Dice.Choose((6, Note), (3, LongLoop), (1, FarBranch));

    private void LongLoop()
    {
        (Variable turns, Variable sum, Label head) = (Code.Local(Ty.Int32), Code.Local(Ty.Int32), new Label());
        Code.Has(Flows.LongLoop);
        Code.Int(LongLoopTurns).Store(turns).Int(0).Store(sum).Mark(head);
        Code.Load(sum).Int(31).Op("mul").Load(turns).Op("add").Store(sum);
        Code.Load(turns).Int(1).Op("sub").Op("dup").Store(turns).Branch("brtrue", head).Load(sum).Note(Ty.Int32);
    }

    private void FarBranch()
    {
        Label from = new(), to = new();
        m.Branches.Conditional(to);
        Code.Mark(from).Pad(from, to, Dice.Among([32768, 65500, 65536]));
        Note();
        Code.Mark(to);
    }
}
