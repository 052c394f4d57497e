namespace Fuzz;

/// <summary>Constants, arithmetic, comparisons and conversions.</summary>
internal sealed class Numbers(Method m)
{
    private static readonly string[] Checked =
        ["div", "div.un", "rem", "rem.un", "add.ovf", "add.ovf.un", "sub.ovf", "sub.ovf.un", "mul.ovf", "mul.ovf.un"];

    private static readonly string[] Comparisons = ["ceq", "clt", "cgt", "clt.un", "cgt.un"];

    private Code Code => m.Code;

    private Dice Dice => m.Dice;

    public void Constant(Ty type)
    {
        Primitive number = Primitive.Of(type)!;
        bool isRandom = Dice.OneIn(6);
        if (type == Ty.Boolean)
        {
            Code.Int(Dice.Below(2));
        }
        else if (type == Ty.Single)
        {
            Code.Op("ldc.r4", isRandom ? (int)Dice.Bits() / 7f : Dice.Among(Boundaries.Single));
        }
        else if (type == Ty.Double)
        {
            Code.Op("ldc.r8", isRandom ? Dice.Bits() / 7.0 : Dice.Among(Boundaries.Double));
        }
        else if (number.Size == 8)
        {
            Code.Op("ldc.i8", isRandom ? Dice.Bits() : Dice.Among(Boundaries.Int64));
            _ = number.OnStack == Ty.IntPtr ? Code.Op("conv.i") : Code;
        }
        else
        {
            int value = isRandom ? (int)Dice.Bits() : Dice.Among(Boundaries.Int32);
            value = number.Suffix switch { "i1" => (sbyte)value, "u1" => (byte)value, "i2" => (short)value, "u2" => (ushort)value, _ => value };
            Code.Int(value, m.Encoding());
        }
    }

    public void Compute(Ty type)
    {
        Primitive number = Primitive.Of(type)!;
        if (type == Ty.Boolean)
        {
            Compare();
        }
        else if (number.IsFloat)
        {
            Dice.Choose(
                (4, () => Binary(type, ["add", "sub", "mul", "div", "rem"])),
                (1, () => Unary(type, ["neg"])),
                (2, () => ToFloat(type)),
                (1, () => Finite(type)));
        }
        else if (number.Size < 4)
        {
            ToInteger([number.Suffix]);
        }
        else
        {
            Integer(number.OnStack);
        }
    }

    private void Integer(Ty type) => Dice.Choose(
        (2, () => Unary(type, ["neg", "not"])),
        (3, () => Exact(type)),
        (3, () => Binary(type, ["mul", "and", "or"])),
        (3, () => Shift(type)),
        (5, () => MayThrow(type)),
        (8, () => ToInteger(type == Ty.Int32 ? ["i4", "u4", "i1", "u1", "i2", "u2"] : type == Ty.Int64 ? ["i8", "u8"] : ["i", "u"])),
        (type == Ty.Int32 ? 5 : 0, Compare),
        (type == Ty.Int32 ? 1 : 0, () => Code.Op("sizeof", Dice.Among([Ty.Int64, Ty.Of(typeof(Large)), Ty.Generic(typeof(Wrapper<>), Ty.Double)]))),
        (type == Ty.Int32 ? 1 : 0, m.Calls.Unmanaged),
        (type == Ty.IntPtr ? 2 : 0, Mixed),
        (type == Ty.IntPtr ? 2 : 0, Length));

    private void Unary(Ty type, string[] names)
    {
        m.Values.Write(type);
        Code.Op(Dice.Among(names));
    }

    // A wrong operand always gives a wrong result.
    private void Exact(Ty type)
    {
        m.Values.Write(type);
        Unary(type, ["add", "sub", "xor"]);
    }

    private void Binary(Ty type, string[] names)
    {
        m.Values.Noted(type);
        m.Values.Noted(type);
        Code.Op(Dice.Among(names));
    }

    private void Mixed()
    {
        m.Values.Write(Ty.IntPtr);
        Unary(Ty.Int32, ["add", "sub"]);
    }

    private void Compare() => Binary(Dice.Among(Primitive.StackTypes), Comparisons);

    // A count as large as the type is wide would be unspecified.
    private void Shift(Ty type)
    {
        int greatest = type == Ty.Int32 ? 31 : 63;
        m.Values.Noted(type);
        if (Dice.OneIn(2))
        {
            m.Values.Noted(Ty.Int32);
            Code.Int(greatest).Op("and");
        }
        else
        {
            Code.Int(Dice.Among([1, 0, 8, greatest]));
        }

        Code.Op(Dice.Among(["shl", "shr", "shr.un"]));
    }

    private void MayThrow(Ty type)
    {
        Tamed(type);
        Tamed(type);
        Code.Op(Dice.Among(Checked));
    }

    private void Finite(Ty type)
    {
        Tamed(type);
        Code.Op("ckfinite");
    }

    private void Length()
    {
        Code.Draw(new Vector(Ty.Int32));
        Code.Op("ldlen");
    }

    private void ToInteger(string[] suffixes)
    {
        (Ty source, string suffix) = (Dice.Among(Primitive.StackTypes), Dice.Among(suffixes));
        if (Dice.AllButOneIn(3))
        {
            Tamed(source);
            Code.Op($"conv.ovf.{suffix}{(Dice.OneIn(2) ? ".un" : "")}");
        }
        else if (Primitive.Of(source)!.IsFloat)
        {
            m.Values.Write(Ty.Double);
            Code.Call(Callee.Of(typeof(Draw), "Convertible")).Op("conv." + suffix);
        }
        else
        {
            m.Values.Noted(source);
            Code.Op("conv." + suffix);
        }
    }

    // The operand comes from a call, because a JIT that folds a constant may round it in another way.
    private void ToFloat(Ty type)
    {
        Ty source = Dice.Among(Primitive.StackTypes);
        Tamed(source);
        _ = !Primitive.Of(source)!.IsFloat && Dice.OneIn(2) ? Code.Op("conv.r.un") : Code;
        Code.Op(type == Ty.Single ? "conv.r4" : "conv.r8");
    }

    private void Tamed(Ty type)
    {
        m.Values.Write(type);
        Code.Call(Callee.Of(typeof(Draw), "Tame", type));
    }
}
