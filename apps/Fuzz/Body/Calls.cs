namespace Fuzz;

/// <summary>Passes a value through a call of each kind, which gives it back.</summary>
internal sealed class Calls(Method m)
{
    private Code Code => m.Code;

    private Dice Dice => m.Dice;

    public void PassThrough(Ty type)
    {
        Callee same = Callee.Of(typeof(Callees), "Same").With(type);
        Callee held = Callee.Of(Ty.Generic(typeof(IHolder<>), type), "Get"), ofCell = Callee.Of(Ty.Generic(typeof(Cell<>), type), "Get");
        Ty wrapper = Ty.Generic(typeof(Wrapper<>), type);
        Dice.Choose(
            (2, () => Value(type).Call(same)),
            (2, () => Second(type)),
            (2, () => Value(type).Op("ldftn", same).Calli(new Signature(type, [type]))),
            (2, () => InClass(type, typeof(DerivedCell<>)).Call(Dice.OneIn(2) ? held : ofCell, "callvirt")),
            (1, () => InClass(type, typeof(Cell<>)).Call(ofCell)),
            (1, () => InClass(type, typeof(DerivedCell<>)).Op("dup").Op("ldvirtftn", ofCell).Calli(new Signature(type, [], HasThis: true))),
            (1, () => Invoke(InClass(type, typeof(DerivedCell<>)).Op("dup").Op("ldvirtftn", ofCell), type)),
            (1, () => Invoke(InClass(type, typeof(Cell<>)).Op("ldftn", ofCell), type)),
            (1, () => InStruct(type, wrapper).Call(Callee.Of(wrapper, "Get"))),
            (2, () => InStruct(type, wrapper).Op("constrained.", wrapper).Call(held, "callvirt")),
            (1, () => Value(type).Op("constrained.", wrapper).Call(Callee.Of(held.Owner, "Echo"))));
    }

    public void Unmanaged() =>
        Value(Ty.Int32).Call(Callee.Of(typeof(Callees), "Unmanaged")).Calli(new Signature(Ty.Int32, [Ty.Int32], IsUnmanaged: true));

    /// <summary>Pushes the method's own arguments, for a callee with the same signature.</summary>
    public Code PassArguments()
    {
        _ = m.Slot.Method.Signature.HasThis ? Code.Op("ldarg.0") : Code;
        Array.ForEach(m.Arguments, argument => Code.Load(argument));
        return Code;
    }

    /// <summary>Calls the method itself, or its twin, and notes the result.</summary>
    public void Own(MethodModel callee) => NoteResult(PassArguments().Call(callee.Callee));

    /// <summary>The twin does not use `this`, so only callvirt refuses a null.</summary>
    public void TwinOfNull()
    {
        Code.Op("ldnull").Has(Flows.CallvirtOnNull);
        Array.ForEach(m.Arguments, argument => Code.Load(argument));
        NoteResult(Code.Call(m.Slot.Twin.Callee, "callvirt"));
    }

    private void NoteResult(Code code)
    {
        if (m.Slot.Promise is Promise promise)
        {
            m.Awaits.Settle(promise);
        }

        if ((m.Slot.Promise?.Result ?? m.Returns) is var result && result != Ty.Void)
        {
            code.Note(result);
        }
    }

    private static void Invoke(Code code, Ty type)
    {
        Ty function = Ty.Generic(typeof(Func<>), type);
        code.New(Callee.Of(function, ".ctor")).Call(Callee.Of(function, "Invoke"), "callvirt");
    }

    private Code Value(Ty type)
    {
        m.Values.Write(type);
        return Code;
    }

    private void Second(Ty type)
    {
        Ty first = Dice.Among([Ty.Int32, Ty.Object]);
        m.Values.Write(first);
        Value(type).Call(Callee.Of(typeof(Callees), "Last").With(first, type));
    }

    private Code InClass(Ty type, Type holder) => Value(type).New(Callee.Of(Ty.Generic(holder, type), ".ctor"));

    private Code InStruct(Ty type, Ty wrapper)
    {
        Variable local = Code.Local(wrapper);
        return Value(type).New(Callee.Of(wrapper, ".ctor")).Store(local).Address(local);
    }
}
