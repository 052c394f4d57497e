namespace Fuzz;

/// <summary>Code that pushes one value of any type.</summary>
internal sealed class Expressions(Method m)
{
    private static readonly string[] Strings = ["", "a", "two\0parts", "größe形\U0001F600", "\ud800", new('x', 2000)];

    private Code Code => m.Code;

    private Dice Dice => m.Dice;

    public void Write(Ty type) => Dice.Part("value", () =>
    {
        bool isNumber = Primitive.Of(type) is not null;
        Dice.Choose(
            leaves: 3,
            (8, () => Constant(type)),
            (6, () => Code.Load(m.AnyVariable(type), m.Encoding())),
            (4, () => Code.Draw(type)),
            (isNumber ? 22 : 0, () => m.Numbers.Compute(type)),
            (2, () => Conditional(type)),
            (3, () => m.Places.PassThrough(type)),
            (type.IsOrdinary ? 3 : 0, () => m.Calls.PassThrough(type)),
            (type.IsOrdinary ? 2 : 0, () => Boxed(type)),
            (3, () => BeforeStatements(type)),
            (1, () => BeforePop(type)),
            (type.IsOrdinary && m.Awaits.AreAllowed ? 14 : 0, () => m.Awaits.PassThrough(type)));
    });

    /// <summary>A value that is also noted, because the next instruction may hide a wrong one. Now and then
    /// it is not, so that the two instructions meet.</summary>
    public void Noted(Ty type)
    {
        Write(type);
        if (Dice.AllButOneIn(12))
        {
            Code.Op("dup").Note(type);
        }
    }

    /// <summary>A value for a store or a ret, which may have to cut it down to a small integer.</summary>
    public void Stored(Ty type)
    {
        if (Primitive.Of(type) is { Size: < 4 } && type != Ty.Boolean && Dice.OneIn(2))
        {
            Noted(Ty.Int32);
        }
        else
        {
            Write(type);
        }
    }

    public void Simplest(Ty type)
    {
        if (type.IsReference)
        {
            Code.Op("ldnull");
        }
        else if (Primitive.Of(type)?.OnStack == Ty.Int32)
        {
            Code.Int(0);
        }
        else
        {
            Code.Draw(type);
        }
    }

    private void Constant(Ty type)
    {
        if (Primitive.Of(type) is not null)
        {
            m.Numbers.Constant(type);
            return;
        }

        Dice.Choose(
            (2, () => Simplest(type)),
            (2, () => Made(type)),
            (type == Ty.String || type == Ty.Object ? 6 : 0, () => Code.Op("ldstr", Dice.Among(Strings))),
            (type is Ref ? 1 : 0, () => Code.Call(Callee.Of(typeof(Values), "Nowhere").With(((Ref)type).Target))));
    }

    private void Made(Ty type)
    {
        Noted(Ty.Int64);
        Code.Make(type);
    }

    private void Conditional(Ty type)
    {
        Label otherwise = new(), end = new();
        m.Branches.Conditional(otherwise);
        Write(type);
        Code.Branch("br", end, Dice.OneIn(4)).Mark(otherwise);
        Write(type);
        Code.Mark(end);
    }

    private void Boxed(Ty type)
    {
        Write(type);
        if (type.IsReference)
        {
            Code.Op(Dice.Among(["castclass", "isinst", "unbox.any"]), type);
        }
        else if (type.IsValueType && Dice.OneIn(2))
        {
            Code.Op("box", type).Op("unbox", type).Op("ldobj", type);
        }
        else
        {
            Code.Op("box", type).Op("unbox.any", type);
        }
    }

    private void BeforeStatements(Ty type)
    {
        Write(type);
        m.Block();
    }

    private void BeforePop(Ty type)
    {
        Write(type);
        Noted(m.AnyType());
        Code.Op("pop");
    }
}
