// Writes one slot's body. The other classes of this folder each write one family of its statements or values.
//
// A body is valid by construction, and uses nothing that ECMA-335 leaves unspecified. Every value that it
// computes goes to the trail, and where an instruction would lose bits of an operand, that goes there too.
namespace Fuzz;

internal sealed class Method
{
    private const int LocalsOfAType = 3;

    private readonly Dictionary<(Ty, int), Variable> locals = [];
    private readonly Ty[] ownTypes;
    private bool allocates;

    public Method(Slot slot, Dice dice)
    {
        (Slot, Dice, Arguments) = (slot, dice, Variable.ArgumentsOf(slot.Method.Signature));
        ownTypes = [.. Arguments.Select(each => each.Type).Append(slot.Promise?.Result ?? Returns)
            .Where(type => type != Ty.Void && type != Ty.TypedReference)];
        (Values, Numbers, Places, Calls) = (new Expressions(this), new Numbers(this), new Places(this), new Calls(this));
        (Statements, Branches, Exits, Handlers) = (new Statements(this), new Branches(this), new Exits(this), new Handlers(this));
        Awaits = new Awaits(this);
        Write();
        Layout = new Layout(Code);
        new Survey(Code, Layout).AddFeatures();
        Code.Features.UnionWith(slot.Traits);
    }

    public Slot Slot { get; }

    public Dice Dice { get; }

    public Code Code { get; } = new();

    public Layout Layout { get; }

    public Variable[] Arguments { get; }

    public Ty Returns => Slot.Returns;

    public TypeModel Owner => Slot.Method.Owner;

    /// <summary>Whether the body may use `this`. A struct's is null after an await.</summary>
    public bool HasThis => Slot.Method.Signature.HasThis && !(Slot.IsAsync && Owner.IsValueType);

    /// <summary>Whether it may pass its arguments to itself or its twin.</summary>
    public bool MayCallOwn => HasThis == Slot.Method.Signature.HasThis;

    /// <summary>The innermost one at the place that is being written.</summary>
    public Region Region { get; set; } = new(RegionKind.Body, null);

    /// <summary>How many ways its branches can go, and its handlers can be entered.</summary>
    public int Ways { get; private set; }

    /// <summary>Whether localloc is legal here.</summary>
    public bool MayAllocate => allocates && Code.Depth == 0 && Region.AndOuter().All(each => each.Kind <= RegionKind.Try);

    /// <summary>Whether it may have jmp and tail calls.</summary>
    public bool MayTailCall { get; private set; }

    public Expressions Values { get; }

    public Numbers Numbers { get; }

    public Places Places { get; }

    public Calls Calls { get; }

    public Statements Statements { get; }

    public Branches Branches { get; }

    public Exits Exits { get; }

    public Handlers Handlers { get; }

    public Awaits Awaits { get; }

    /// <returns>The number of the first.</returns>
    public int AddWays(int count) => (Ways += count) - count;

    /// <summary>For an index or a constant: mostly the shortest.</summary>
    public int Encoding() => Dice.OneIn(6) ? 1 + Dice.Below(2) : 0;

    public Ty AnyType()
    {
        Ty type = Ty.Int32;
        Dice.Choose(
            (6, () => type = Dice.Among(Primitive.StackTypes)),
            (4, () => type = Dice.Among(Primitive.All).Type),
            (3, () => type = Dice.Among(Conversions.Composites)),
            (ownTypes.Length > 0 ? 4 : 0, () => type = Dice.Among(ownTypes)));
        return type.SurvivesAwait || !Slot.IsAsync ? type : Ty.Object;
    }

    /// <summary>A local or an argument that any statement may read and write.</summary>
    public Variable AnyVariable(Ty type)
    {
        Variable[] arguments = Array.FindAll(Arguments, each => each.Type == type);
        if (arguments.Length > 0 && Dice.AllButOneIn(3))
        {
            return Among(arguments);
        }

        int number = Dice.Below(LocalsOfAType);
        return locals.TryGetValue((type, number), out Variable? known) ? known : locals[(type, number)] = Code.Local(type);
    }

    /// <summary>Of very many, often one whose index is at the limit of a byte.</summary>
    public Variable Among(Variable[] arguments) => Dice.Among(arguments.Length > 256 && Dice.AllButOneIn(4) ? arguments[254..257] : arguments);

    public void Block(int least = 1, int most = 2) => Dice.Block(least, most, Statements.Write);

    /// <summary>Writes code that will lie after the rest of the current region.</summary>
    public void Aside(Action write)
    {
        // Its place is taken first, so that the branch to an aside of its own goes forward.
        Region.Asides.Add([]);
        Code.Divert(Region.Asides[^1], write);
    }

    /// <summary>Writes a region that begins with `depth` values on the stack. `write` must not fall through.</summary>
    public List<Instruction> InRegion(Region region, int depth, Action write) => Code.Divert([], () =>
    {
        Region outer = Region;
        (Region, Code.Depth) = (region, depth);
        Code.Mark(region.Start);
        write();
        region.Asides.ForEach(Code.Instructions.AddRange);
        Code.Mark(region.End);
        Region = outer;
    });

    private void Write()
    {
        Code.InitLocals = !Dice.OneIn(5);
        (Code.PrefersFatHeader, Code.PrefersFatSection) = (Dice.OneIn(8), Dice.OneIn(6));
        Code.LeastMaxStack = Dice.OneIn(5) ? Dice.Among([8, 9, 16, 255, 256, ushort.MaxValue]) : 0;
        int unused = Dice.OneIn(6) ? Dice.Among([1, 2, 3, 4, 126, 127, 128, 252, 253, 254, 255, 256, 1000]) : 0;
        Code.Locals.AddRange(Enumerable.Repeat(Ty.Int32, unused));
        int leastSize = Dice.OneIn(4) ? Dice.Among([63, 64, 62, 60, 56, 48]) : 0;
        int order = Dice.Below(3);

        // Only some methods have these, for the JIT then optimises, which is slow, and many rewriters give up.
        allocates = Dice.OneIn(5);
        MayTailCall = Dice.OneIn(8) && !Slot.IsAsync && !Slot.Method.ImplFlags.HasFlag(System.Reflection.MethodImplAttributes.Synchronized);

        List<Instruction> body = InRegion(Region, 0, () =>
        {
            Code.Pad(Region.Start, Region.End, leastSize);
            Block(Slot.IsAsync ? 1 : 0, 12);
            Exits.End();
        });
        WritePrologue();
        Code.Instructions.AddRange(body);
        Handlers.PartSharedStarts();
        Handlers.Arrange(order);
    }

    // It comes last, since only then are the locals known.
    private void WritePrologue()
    {
        if (Slot.Kind == MethodKind.Constructor && !Owner.IsValueType)
        {
            Support.ConstructBase(Code, Owner);
        }

        foreach (Variable local in locals.Values.Where(_ => !Code.InitLocals))
        {
            Values.Simplest(local.Type);
            Code.Store(local);
        }
    }
}
