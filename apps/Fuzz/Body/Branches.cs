// Conditions, loops and switches. Any of them may have values on the stack. ECMA-335 (III.1.7.5) then wants a
// forward path to each instruction, so that one pass can work out the stack, and they all keep to that.
namespace Fuzz;

/// <summary>A place that the statements inside a loop, or a try block, may jump to.</summary>
internal sealed record Target(Label Label, Region Region, int Depth, bool Loops);

internal sealed class Branches(Method m)
{
    private static readonly (string Branch, string? Value, Relation Relation)[] Comparisons =
    [
        ("beq", "ceq", Relation.Equal), ("bne.un", null, Relation.NotEqual),
        ("blt", "clt", Relation.Less), ("bgt", "cgt", Relation.Greater),
        ("ble", null, Relation.LessOrEqual), ("bge", null, Relation.GreaterOrEqual),
        ("blt.un", "clt.un", Relation.NotGreaterOrEqual), ("bgt.un", "cgt.un", Relation.NotLessOrEqual),
        ("ble.un", null, Relation.NotGreater), ("bge.un", null, Relation.NotLess),
    ];

    private static readonly Ty[] Tested = [Ty.Int32, Ty.Int64, Ty.IntPtr, Ty.Object], Compared = [.. Primitive.StackTypes, Ty.Object];

    // Up to the limit of a short branch, so that any inserted code takes it beyond.
    private static readonly int[] Spans = [127, 128, 129, 126, 124, 120, 112];

    /// <summary>Those in reach of the statement that is being written, the innermost last.</summary>
    public List<Target> Targets { get; } = [];

    private Code Code => m.Code;

    private Dice Dice => m.Dice;

    /// <summary>A branch that is taken in about half of the cases. `atLast` says whether it is taken once the
    /// call has had its turns; every loop must have such a way out.</summary>
    public void Conditional(Label target, bool? atLast = null) => Dice.Part("condition", () =>
    {
        bool isLong = Dice.OneIn(3), onTrue = !Dice.OneIn(2);
        Site Next(bool takenIf) => new(m.AddWays(2), atLast is null ? WayOut.Either : atLast == takenIf ? WayOut.True : WayOut.False);

        if (Dice.AllButOneIn(4))
        {
            Ty type = Dice.Among(Compared);
            (string branch, string? value, Relation relation) = Comparisons[Dice.Below(type == Ty.Object ? 2 : Comparisons.Length)];
            bool isValue = value is not null && Dice.OneIn(3), negates = isValue && Dice.OneIn(3);
            Site site = Next(takenIf: !isValue || onTrue != negates);
            Operands(type, site with { Relation = relation, Unsigned = branch.EndsWith(".un", StringComparison.Ordinal) });
            if (!isValue)
            {
                Code.Branch(branch, target, isLong);
                return;
            }

            _ = negates ? Code.Op(value!).Int(0).Op("ceq") : Code.Op(value!);
        }
        else
        {
            Steer("Truth", Dice.Among(Tested), Next(onTrue));
        }

        Code.Branch(onTrue ? "brtrue" : "brfalse", target, isLong);
    });

    public void Sometimes(bool loops, Action write)
    {
        var skip = new Label();
        Conditional(skip, loops ? true : null);
        Spanning(skip, write);
        Code.Mark(skip);
    }

    public void If()
    {
        Label end = new(), otherwise = new();
        if (!Dice.OneIn(2))
        {
            Sometimes(loops: false, () => m.Block());
            return;
        }

        Conditional(otherwise);
        Within([Here(end, loops: false)], () =>
        {
            m.Block();
            Code.Branch("br", end, Dice.OneIn(4)).Mark(otherwise);
            Spanning(end, () => m.Block());
        });
        Code.Mark(end);
    }

    public void Loop()
    {
        Label head = new(), test = new(), end = new();
        void Body() => Within([Here(head, loops: true), Here(end, loops: false)], () => Spanning(head, end, () => m.Block()));

        Dice.Choose(
            (2, () => TestLast(head, Body)),
            (1, () =>
            {
                Code.Mark(head);
                Conditional(end, atLast: true);
                Body();
                Code.Branch("br", head, Dice.OneIn(4));
            }),
            (Code.Depth == 0 ? 1 : 0, () =>
            {
                Code.Branch("br", test, Dice.OneIn(4));
                TestLast(head, Body + (Action)(() => Code.Mark(test)));
            }));
        Code.Mark(end);
    }

    public void Switch()
    {
        int cases = Dice.Among([1, 2, 0, 3, 4, 5, 2, 3, 31, 64, 255, 256, 300]), count = Math.Min(cases, 1 + Dice.Below(3));
        Label[] blocks = [.. Enumerable.Range(0, count).Select(_ => new Label())], targets = [.. blocks];
        Target[] outer = [.. Targets.Where(each => each.Region == m.Region && each.Depth == Code.Depth)];
        Target? far = count > 0 && outer.Length > 0 && Dice.OneIn(2) ? Dice.Among(outer) : null;
        var end = new Label();
        if (far is not null)
        {
            (targets[^1], blocks) = (far.Label, blocks[..^1]);
        }

        Dispatch(targets, cases, far is { Loops: true });
        m.Block(1, 1);
        foreach (Label block in blocks)
        {
            _ = Dice.AllButOneIn(4) ? Code.Branch("br", end, Dice.OneIn(4)) : Code;
            Code.Mark(block);
            m.Block(1, 1);
        }

        Code.Mark(end);
    }

    /// <summary>Blocks that are entered anywhere, and branch to one another.</summary>
    public void Tangle()
    {
        Label[] blocks = [.. Enumerable.Range(0, 2 + Dice.Below(3)).Select(_ => new Label())];
        Dispatch(blocks[1..], blocks.Length - 1, loops: false);
        for (int i = 0; i < blocks.Length; i++)
        {
            Code.Mark(blocks[i]);
            m.Block(1, 1);
            int next = Dice.Below(blocks.Length);
            Conditional(blocks[next], next <= i ? false : null);
            if (next < i)
            {
                Code.Has(Flows.IrreducibleLoop);
            }
        }
    }

    public void OutOfLine()
    {
        Label away = new(), back = new();
        Code.Has(Flows.BlockOutOfLine);
        if (Code.Depth == 0 && Dice.OneIn(2))
        {
            Code.Branch("br", away);
        }
        else
        {
            Conditional(away);
        }

        Code.Mark(back);
        m.Aside(() =>
        {
            Code.Mark(away);
            m.Block();
            Code.Branch("br", back, Dice.OneIn(4));
        });
    }

    public Target Here(Label label, bool loops) => new(label, m.Region, Code.Depth, loops);

    public void Within(Target[] targets, Action write)
    {
        Targets.AddRange(targets);
        write();
        Targets.RemoveRange(Targets.Count - targets.Length, targets.Length);
    }

    public void Steer(string what, Ty? type, Site site) =>
        Code.Int(site.Packed).Call(Callee.Of(typeof(Steer), what + (type as Named)?.Type.Name));

    private void TestLast(Label head, Action body)
    {
        Code.Mark(head);
        body();
        Conditional(head, atLast: false);
    }

    private void Spanning(Label end, Action write)
    {
        var start = new Label();
        Code.Mark(start);
        Spanning(start, end, write);
    }

    private void Spanning(Label start, Label end, Action write)
    {
        int span = Dice.OneIn(4) ? Dice.Among(Spans) : 0;
        write();
        if (span > 0)
        {
            Code.Pad(start, end, span);
        }
    }

    private void Operands(Ty type, Site site)
    {
        Steer("Left", type, site);
        Code.Call(Callee.Of(typeof(Steer), "Right" + ((Named)type).Type.Name));
        if (Primitive.Of(type) is { IsFloat: true })
        {
            Code.Has(Flows.ComparisonOfFloats);
        }

        if (Dice.OneIn(4))
        {
            Variable left = Code.Local(type), right = Code.Local(type);
            Code.Store(right).Store(left).Load(left).Load(right);
        }
    }

    private void Dispatch(Label[] targets, int cases, bool loops)
    {
        var site = new Site(m.AddWays(targets.Length + 1), loops ? WayOut.False : WayOut.Either);
        Code.Int(site.Packed).Int(cases).Int(targets.Length).Call(Callee.Of(typeof(Steer), "Case"));
        Code.Switch([.. Enumerable.Range(0, cases).Select(index => targets[index % targets.Length])]);
    }
}
