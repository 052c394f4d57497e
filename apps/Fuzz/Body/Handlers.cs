using System.Reflection.Emit;

namespace Fuzz;

/// <summary>Try blocks with their handlers, in each order and place that ECMA-335 allows.</summary>
internal sealed class Handlers(Method m)
{
    // Narrow before wide, so that each can be entered. Null stands for a filter.
    private static readonly Ty?[] Catchers =
    [
        null, Ty.Generic(typeof(Trouble<>), Ty.Int32), null, Ty.Of(typeof(Trouble)), Ty.Of(typeof(ArithmeticException)), null,
    ];

    private static readonly Ty[] CatchAlls = [Ty.Object, Ty.Of(typeof(Exception))];

    // The limit of a small clause's length is 255.
    private static readonly int[] Lengths = [255, 256, 254, 250, 240];

    private readonly Dictionary<Region, Region> tryOfCatch = [];

    private enum Position
    {
        After, Before, Away,
    }

    private Code Code => m.Code;

    private Dice Dice => m.Dice;

    public bool IsTryOf(Region handler, Region block) => tryOfCatch.GetValueOrDefault(handler) == block;

    public void Try()
    {
        Dice.Choose(
            (2, () => Write([(RegionKind.Finally, null)])),
            (1, () => Write([(RegionKind.Fault, null)])),
            (4, () =>
            {
                List<Ty?> caught = [.. Catchers.Where(_ => Dice.OneIn(5))];
                caught.AddRange(caught.Count == 0 || Dice.OneIn(2) ? [Dice.Among(CatchAlls)] : []);
                Write([.. caught.Select(type => (type is null ? RegionKind.FilterHandler : RegionKind.Catch, type))]);
            }));
    }

    /// <summary>More clauses than a small section can count.</summary>
    public void ManyTries()
    {
        Callee note = Callee.Of(typeof(Trail), "Note", Ty.Int32);
        for (int count = Dice.Among([20, 21, 19, 43]); count > 0; count--)
        {
            (Region block, Region handler, Label end) = (new(RegionKind.Try, m.Region), new(RegionKind.Finally, m.Region), new());
            Code.Instructions.AddRange(m.InRegion(block, 0, () => Code.Branch("leave", end)));
            Code.Instructions.AddRange(m.InRegion(handler, 0, () => Code.Int(count).Call(note).Op("endfinally")));
            Code.Clauses.Add(new Clause(block, handler, null, null));
            Code.Mark(end);
        }
    }

    /// <summary>Where two try blocks begin together, the JIT crashes on some branches to that place, or
    /// loses a handler. So a nop parts them if a switch or a loop leads there.</summary>
    public void PartSharedStarts()
    {
        List<Instruction> code = Code.Instructions;
        foreach (Region outer in Code.Clauses.Select(clause => clause.Try.Outer!).Where(each => each.Kind == RegionKind.Try).Distinct())
        {
            int start = code.FindIndex(each => each.Opcode is null && each.Operand == outer.Start);
            int from = code.FindLastIndex(start, each => each.Opcode is not null) + 1, to = code.FindIndex(start, each => each.Opcode is not null);
            HashSet<object?> here = [.. code[from..to].Select(each => each.Operand)];
            if (Code.Clauses.Exists(clause => clause.Try.Outer == outer && here.Contains(clause.Try.Start))
                && (code.Skip(to).Any(each => each.Opcode is not null && here.Contains(each.Operand))
                    || code.Exists(each => each.Operand is Label[] cases && cases.Any(here.Contains))))
            {
                code.Insert(start + 1, new Instruction(OpCodes.Nop, null, 0));
            }
        }
    }

    /// <summary>A clause must come before those around it, and those of one try keep their order. The rest is free.</summary>
    public void Arrange(int order)
    {
        IEnumerable<IGrouping<Region, Clause>> tries = Code.Clauses.GroupBy(clause => clause.Try);
        tries = order == 0 ? tries : (order == 1 ? tries : tries.Reverse()).OrderByDescending(each => each.Key.Nesting);
        Clause[] arranged = [.. tries.SelectMany(each => each)];
        Code.Clauses.Clear();
        Code.Clauses.AddRange(arranged);
    }

    private void Write((RegionKind Kind, Ty? Caught)[] handlers)
    {
        Region outer = m.Region, block = new(RegionKind.Try, outer) { IsFiltered = handlers.Any(each => each.Kind == RegionKind.FilterHandler) };
        Label end = new(), resume = new();
        List<Instruction> body = [], before = [], after = [];
        List<Clause> clauses = [];
        int firstWay = m.AddWays(handlers.Length);
        m.Branches.Within([m.Branches.Here(end, loops: false)], () =>
        {
            body = m.InRegion(block, 0, () => WriteBlock(block, resume, end, firstWay, handlers.Length));
            foreach ((RegionKind kind, Ty? caught) in handlers)
            {
                Dice.Part("handler", () =>
                {
                    Region? filter = kind == RegionKind.FilterHandler ? new Region(RegionKind.Filter, outer) : null;
                    var clause = new Clause(block, new Region(kind, outer), filter, caught);
                    var position = Dice.OneIn(4) ? Dice.Among([Position.Before, Position.Away]) : Position.After;
                    List<Instruction> into = position == Position.After ? after : position == Position.Before ? before : [];
                    if (position == Position.Away)
                    {
                        outer.Asides.Add(into);
                        Code.Has(Clauses.HandlerAwayFromItsTry);
                    }

                    into.AddRange(clause.Filter is null ? [] : m.InRegion(clause.Filter, 1, WriteFilter));
                    into.AddRange(WriteHandler(clause, resume, end, firstWay + clauses.Count));
                    clauses.Add(clause);
                });
            }
        });

        _ = before.Count > 0 ? Code.Branch("br", block.Start) : Code;
        Code.Instructions.AddRange([.. before, .. body, .. after]);
        Code.Clauses.AddRange(clauses);
        Code.Mark(end);
    }

    private void WriteBlock(Region block, Label resume, Label end, int firstWay, int handlers)
    {
        m.Block(0, 2);
        if (Dice.Keeps())
        {
            Code.Int(firstWay).Int(handlers).Call(Callee.Of(typeof(Steer), "MaybeThrow"));
        }

        Code.Mark(resume);
        m.Block(0, 1);
        PadTo(block);
        Code.Branch("leave", end, Dice.OneIn(4));
    }

    private void WriteFilter()
    {
        TakeException();
        m.Block(0, 1);
        m.Branches.Steer("Verdict", null, new Site(m.AddWays(2)));
        Code.Op("endfilter");
    }

    private List<Instruction> WriteHandler(Clause clause, Label resume, Label end, int way)
    {
        bool catches = clause.Handler.Kind is RegionKind.Catch or RegionKind.FilterHandler;
        if (catches)
        {
            tryOfCatch[clause.Handler] = clause.Try;
        }

        return m.InRegion(clause.Handler, catches ? 1 : 0, () =>
        {
            if (catches)
            {
                TakeException();
            }

            m.Branches.Within(catches ? [new Target(resume, clause.Try, 0, Loops: true)] : [], () =>
            {
                // Sometimes the handler begins with a block of its own, such as another try.
                m.Block(0, Dice.OneIn(3) ? 1 : 0);
                if (Dice.Keeps())
                {
                    Code.Int(way).Call(Callee.Of(typeof(Steer), "Handle"));
                }

                m.Block(0, 2);
            });
            PadTo(clause.Handler);
            _ = catches ? Code.Branch("leave", end, Dice.OneIn(4)) : Code.Op("endfinally");
        });
    }

    // Not every handler begins by taking its exception off the stack. The nop keeps a loop from
    // branching to the handler's first instruction, which the JIT miscompiles.
    private void TakeException()
    {
        if (Dice.OneIn(5))
        {
            Code.Op("nop");
            m.Block(0, 1);
        }

        Dice.Choose((1, () => Code.Op("pop")), (3, () => Code.Note(Ty.Object)), (1, () => Code.Store(m.AnyVariable(Ty.Object))));
    }

    private void PadTo(Region region)
    {
        if (Dice.OneIn(8))
        {
            Code.Pad(region.Start, region.End, Dice.Among(Lengths));
        }
    }
}
