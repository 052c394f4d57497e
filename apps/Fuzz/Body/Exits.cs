namespace Fuzz;

/// <summary>The ways out of a loop, a block or the method.</summary>
internal sealed class Exits(Method m)
{
    private readonly Label lastRet = new();
    private Label? epilogue;
    private Variable? result;

    private Code Code => m.Code;

    private Dice Dice => m.Dice;

    private bool HasResult => m.Returns != Ty.Void;

    // What an ordinary method returns for its caller to await. It may not have completed, and so cannot be noted.
    private Promise? Pending => m.Slot.IsAsync ? null : m.Slot.Promise;

    // A jmp needs the very same signature, and shared generic code has a hidden argument.
    private bool MayJump => m.MayTailCall && m.Owner.Arity + m.Slot.Method.Signature.Arity == 0;

    /// <summary>The method's last statement.</summary>
    public void End() => Dice.Part("exit", () =>
    {
        Dice.Choose((30, Result), (m.MayTailCall ? 30 : 0, TailCall), (MayJump ? 16 : 0, Jump), (1, Throw));
        if (Code.Instructions[^1].Opcode?.Name is not ("jmp" or "throw") || lastRet.Depth is not null)
        {
            Code.Mark(lastRet).Op("ret");
        }
    });

    /// <summary>A statement that leaves in about half of the cases.</summary>
    public void Conditional()
    {
        Target[] near = [.. m.Branches.Targets.Where(each => each.Region == m.Region && each.Depth == Code.Depth)];
        Target[] far = [.. m.Branches.Targets.Where(each => each.Depth == 0 && MayLeave(each.Region))];
        RegionKind handler = m.Region.AndOuter().First(each => each.Kind != RegionKind.Try).Kind;
        bool isPlain = m.Region.Kind == RegionKind.Body && Code.Depth == 0;

        // A branch back to the last ret, with the result on the stack, might have no forward path to explain it.
        bool isInLine = !m.Region.Asides.Contains(Code.Instructions);
        Dice.Choose(
            (2, () => Sometimes(Throw)),
            (isPlain ? 5 : 0, () => Sometimes(Return)),
            (isPlain && isInLine ? 2 : 0, () => Sometimes(ToLastRet)),
            (isPlain && isInLine && Pending is null ? 2 : 0, StraightToLastRet),
            (isPlain && m.MayTailCall ? 8 : 0, () => Sometimes(TailCall + (Action)(() => Code.Op("ret")))),
            (isPlain && MayJump ? 4 : 0, () => Sometimes(Jump)),
            (near.Length > 0 ? 6 : 0, () => Branch(Dice.Among(near))),
            (far.Length > 0 ? 14 : 0, () => Leave(Dice.Among(far))),
            (!isPlain && MayLeave(m.Region.AndOuter().Last()) && Code.Depth == 0 ? 6 : 0, () => Sometimes(ReturnFromBlock)),
            (handler is RegionKind.Catch or RegionKind.FilterHandler ? 6 : 0, () => Sometimes(() => Code.Op("rethrow"))),
            (m.Region.Kind is RegionKind.Finally or RegionKind.Fault && Code.Depth == 0 ? 8 : 0, () => Sometimes(EndFinally)));

        // What follows may be no more than a ret, and the two ways must differ.
        if (Dice.AllButOneIn(4))
        {
            Code.Int(m.Ways).Note(Ty.Int32);
        }
    }

    private void Throw()
    {
        // The JIT merges equal throws of a filter and of its handler, and the runtime then crashes.
        if (m.Region.Kind == RegionKind.Filter)
        {
            Code.Int(m.Ways).New(Callee.Of(Ty.Generic(typeof(Trouble<>), Ty.Int32), ".ctor")).Op("throw").Has(Clauses.ThrowInFilter);
            return;
        }

        Dice.Choose(
            (2, () => Code.Call(Callee.Of(typeof(Draw), "Exception"))),
            (4, () =>
            {
                m.Values.Write(Ty.Int32);
                Code.New(Callee.Of(typeof(Trouble), ".ctor"));
            }),
            (1, () => Code.Op("ldnull")),
            (1, () => Code.Op("ldstr", "thrown").Has(Clauses.ThrowOfNonException)));
        Code.Op("throw");
        if (m.Region.Kind == RegionKind.Finally)
        {
            Code.Has(Clauses.ThrowInFinally);
        }
    }

    private bool MayLeave(Region to) =>
        m.Handlers.IsTryOf(m.Region, to)
        || (to.Kind != RegionKind.Filter
            && m.Region.AndOuter().TakeWhile(each => each != to)
                .All(each => each.Kind is RegionKind.Try or RegionKind.Catch or RegionKind.FilterHandler));

    private void Sometimes(Action leave, bool loops = false) => m.Branches.Sometimes(loops, () =>
    {
        m.Block(0, 1);
        Dice.Part("exit", leave);
    });

    private void Branch(Target target)
    {
        if (Dice.OneIn(2))
        {
            Sometimes(() => Code.Branch("br", target.Label, Dice.OneIn(4)), target.Loops);
        }
        else
        {
            m.Branches.Conditional(target.Label, target.Loops ? false : null);
        }
    }

    private void Leave(Target target) => Sometimes(() => LeaveFor(target.Label, target.Region), target.Loops);

    private void LeaveFor(Label label, Region region)
    {
        Code.Branch("leave", label, Dice.OneIn(4));
        if (!m.Region.AndOuter().Contains(region))
        {
            Code.Has(Clauses.LeaveFromCatchIntoItsTry);
        }
        else if (m.Region.Kind == RegionKind.Body || m.Region.Nesting > region.Nesting + 1)
        {
            Code.Has(m.Region.Kind == RegionKind.Body ? Flows.LeaveOutsideAnyBlock : Clauses.LeaveThroughSeveralBlocks);
        }
    }

    private void Result()
    {
        if (Pending is Promise promise)
        {
            if (promise.HasResult)
            {
                m.Values.Write(promise.Result);
            }

            Code.Call(promise.Start);
        }
        else if (HasResult)
        {
            m.Values.Stored(m.Returns);
        }
    }

    private void Return()
    {
        Result();
        Code.Op("ret");
    }

    private void ToLastRet()
    {
        Result();
        Code.Branch("br", lastRet, Dice.OneIn(4));
    }

    private void StraightToLastRet()
    {
        if (HasResult)
        {
            m.Values.Write(m.Returns);
        }

        m.Branches.Conditional(lastRet);
        if (HasResult)
        {
            Code.Note(m.Returns);
        }
    }

    private void ReturnFromBlock()
    {
        Region body = m.Region.AndOuter().Last();
        if (epilogue is null)
        {
            (epilogue, result) = (new Label(), HasResult ? Code.Local(m.Returns) : null);
            body.Asides.Add(Code.Divert([], () => (HasResult ? Code.Mark(epilogue).Load(result!) : Code.Mark(epilogue)).Op("ret")));
        }

        Result();
        _ = HasResult ? Code.Store(result!) : Code;
        LeaveFor(epilogue, body);
    }

    private void EndFinally() => Code.Op("endfinally").Has(Clauses.SeveralEndfinally);

    private void TailCall()
    {
        (Callee twin, Code code) = (m.Slot.Twin.Callee, m.Calls.PassArguments());
        bool isOnObject = twin.Signature.HasThis && !m.Owner.IsValueType;
        Dice.Choose(
            (2, () => BeforeTail().Op("tail.").Call(twin)),
            (isOnObject ? 2 : 0, () => BeforeTail().Op("tail.").Call(twin, "callvirt")),
            (MayJump && !twin.Signature.HasThis ? 2 : 0, () => code.Op("ldftn", twin).Op("tail.").Calli(twin.Signature)));
    }

    // So that the prefix may be a branch's target.
    private Code BeforeTail()
    {
        m.Block(0, 1);
        return Code;
    }

    private void Jump() => Code.Op("jmp", m.Slot.Twin.Callee);
}
