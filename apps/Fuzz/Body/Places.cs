namespace Fuzz;

/// <summary>Stores a value somewhere and loads it again: in a variable, a field, an array or a block of memory.</summary>
internal sealed class Places(Method m)
{
    private Code Code => m.Code;

    private Dice Dice => m.Dice;

    /// <summary>Pushes the value that the place has afterwards. Statements that come between may change it.</summary>
    public void PassThrough(Ty type)
    {
        Place place = Choose(type);
        m.Awaits.Unless(place.IsLostByAwait, () => PassThrough(type, place));
    }

    private void PassThrough(Ty type, Place place)
    {
        Dice.Choose(
            (6, () => place.Store(() => m.Values.Stored(type))),
            (place.Address is null ? 0 : 3, () => m.Awaits.Unless(true, () => StoreIndirectly(place, type))),
            (place.Address is null ? 0 : 1, () => Clear(place, type)),
            (place.Address is null ? 0 : 1, () => Copy(place, type)));
        if (Dice.OneIn(5))
        {
            m.Block();
        }

        if (place.Address is not null && Dice.OneIn(3))
        {
            (place.AddressToRead ?? place.Address)();
            LoadIndirectly(type);
        }
        else
        {
            place.Load();
        }
    }

    private Place Choose(Ty type)
    {
        Place place = null!;
        int ordinary = type.IsOrdinary ? 1 : 0, primitive = Primitive.Of(type) is null ? 0 : 1;
        bool hasField = type == Ty.Int64 && m.HasThis && m.Owner.Fields.Count > 1;
        Dice.Choose(
            (14, () => place = InSharedVariable(type)),
            (2 * ordinary, () => place = InStatic(Field.Of(Ty.Generic(typeof(Cell<>), type), Dice.Among(["Shared", "OfThread"])))),
            (2 * ordinary, () => place = InObject(type)),
            (2 * ordinary, () => place = InStruct(type)),
            (8 * ordinary, () => place = InVector(type)),
            (ordinary, () => place = InMatrix(type)),
            (ordinary, () => place = BehindTypedReference(type)),
            (type == Ty.Int64 ? 4 : 0, () => place = InStatic(m.Owner.Fields[0])),
            (hasField ? 8 : 0, () => place = InField(m.Owner.Fields[1], () => Code.Op("ldarg.0"))),
            (m.MayAllocate ? 10 * primitive : 0, () => place = OnTheStack(type)),
            (primitive, () => place = InPinnedVector(type)),
            (ordinary, () => place = BehindReference(type)));
        return place;
    }

    // The old value is noted, since it may be all that shows a stray store.
    private Place InSharedVariable(Ty type)
    {
        Variable variable = m.AnyVariable(type);
        if (Dice.AllButOneIn(4))
        {
            Code.Load(variable).Note(type);
        }

        return new Place(
            value => Then(value).Store(variable, m.Encoding()),
            () => Code.Load(variable, m.Encoding()),
            type.IsOrdinary || type.IsValueType ? () => Code.Address(variable, m.Encoding()) : null);
    }

    private Place InStatic(Field field) => new(
        value => Prefixed(Then(value), mayBeUnaligned: false).Op("stsfld", field),
        () => Prefixed(Code, mayBeUnaligned: false).Op("ldsfld", field),
        () => Code.Op("ldsflda", field),
        IsLostByAwait: field.Name == "OfThread");

    private Place InField(Field field, Action holder) => new(
        value => Prefixed(Then(holder + value)).Op("stfld", field),
        () => Prefixed(Then(holder)).Op("ldfld", field),
        () => Then(holder).Op("ldflda", field));

    private Place InObject(Ty type)
    {
        Ty cell = Ty.Generic(typeof(Cell<>), type);
        m.Values.Simplest(type);
        Variable holder = Kept(Code.New(Callee.Of(cell, ".ctor")), cell);
        return InField(Field.Of(cell, "Value"), () => Code.Load(holder));
    }

    private Place InStruct(Ty type)
    {
        Ty wrapper = Ty.Generic(typeof(Wrapper<>), type);
        (Variable holder, Field field) = (Code.Local(wrapper), Field.Of(wrapper, "Value"));
        Place place = InField(field, () => Code.Address(holder)) with { IsLostByAwait = true };
        return Dice.OneIn(2) ? place with { Load = () => Code.Load(holder).Op("ldfld", field) } : place;
    }

    private Place InVector(Ty type)
    {
        Variable vector = Kept(Code.Int(3).Op("newarr", type), new Vector(type));
        (int index, bool isNative) = (Dice.Below(3), Dice.OneIn(4));
        Action element = () => _ = isNative ? Code.Load(vector).Int(index).Op("conv.i") : Code.Load(vector).Int(index);
        return new Place(
            value => Typed(Then(element + value), "stelem", "stelem", type),
            () => Typed(Then(element), "ldelem", "ldelem", type),
            () => Then(element).Op("ldelema", type),
            () => Then(element).Op("readonly.").Op("ldelema", type));
    }

    // The runtime provides these methods. No metadata defines them.
    private Place InMatrix(Ty type)
    {
        Callee Member(string name, Ty returns, params Ty[] more) =>
            new(new Matrix(type), name, new Signature(returns, [Ty.Int32, Ty.Int32, .. more], HasThis: true));

        Variable matrix = Kept(Code.Int(2).Int(3).New(Member(".ctor", Ty.Void)), new Matrix(type));
        Action element = () => Code.Load(matrix).Int(1).Int(2);
        return new Place(
            _ => Then(element + (() => m.Values.Write(type))).Call(Member("Set", Ty.Void, type)),
            () => Then(element).Call(Member("Get", type)),
            () => Then(element).Call(Member("Address", new Ref(type))));
    }

    private Place BehindTypedReference(Ty type)
    {
        Variable reference = Kept(Code.Address(Code.Local(type)).Op("mkrefany", type), Ty.TypedReference);
        if (Dice.OneIn(2))
        {
            Code.Load(reference).Op("refanytype").Note(Ty.Of(typeof(RuntimeTypeHandle)));
        }

        return Behind(type, () => Code.Load(reference).Op("refanyval", type));
    }

    private Place BehindReference(Ty type)
    {
        // One of the caller's, if there is one: then the store is a side effect.
        Variable? given = Array.Find(m.Arguments, each => each.Type == new Ref(type));
        Variable reference = Kept(given is null ? Code.Address(Code.Local(type)) : Code.Load(given), new Ref(type));
        return Behind(type, () => Code.Load(reference));
    }

    private Place OnTheStack(Ty type)
    {
        Variable block = Kept(Code.Int(Dice.Among([8, 24, 200])).Op("conv.u").Op("localloc"), new Pointer(type));
        if (Code.InitLocals && Dice.AllButOneIn(4))
        {
            Code.Load(block).Op("ldind.i8").Note(Ty.Int64);
        }

        return Behind(type, () => Code.Load(block));
    }

    private Place InPinnedVector(Ty type)
    {
        Variable pin = Kept(Code.Int(1).Op("newarr", type).Int(0).Op("ldelema", type), new Pinned(new Ref(type)));
        Variable pointer = Kept(Code.Load(pin).Op("conv.u"), new Pointer(type));
        if (Dice.OneIn(8))
        {
            Code.Call(Callee.Of(typeof(Trail), "Collect"));
        }

        return Behind(type, () => Code.Load(pointer)) with { Load = () => Then(() => Code.Load(pin)).Op("ldobj", type) };
    }

    private Place Behind(Ty type, Action address) => new(
        value => Typed(Prefixed(Then(address + value)), "stind", "stobj", type),
        address + (() => LoadIndirectly(type)),
        address,
        IsLostByAwait: true);

    private void StoreIndirectly(Place place, Ty type) => Behind(type, place.Address!).Store(() => m.Values.Stored(type));

    private void LoadIndirectly(Ty type) => Typed(Prefixed(Code), "ldind", "ldobj", type);

    // The JIT leaves junk in the upper bytes of a small local that initblk writes, so blocks are not used on those.
    private void Clear(Place place, Ty type)
    {
        place.Address!();
        if (Primitive.Of(type) is { Size: >= 4 } number && Dice.OneIn(2))
        {
            Prefixed(Code.Int(Dice.Among([1, 0, 0x7e, 0x80])).Int(number.Size)).Op("initblk");
        }
        else
        {
            Code.Op("initobj", type);
        }
    }

    private void Copy(Place place, Ty type)
    {
        m.Values.Write(type);
        Variable source = Kept(Code, type);
        Then(place.Address!).Address(source);
        _ = Primitive.Of(type) is { Size: >= 4 } number && Dice.OneIn(2) ? Prefixed(Code.Int(number.Size)).Op("cpblk") : Code.Op("cpobj", type);
    }

    // An opcode for this very type if there is one, but not always. Otherwise the one that takes a token.
    private void Typed(Code code, string special, string general, Ty type)
    {
        Primitive? number = Primitive.Of(type);
        string? suffix = type.IsReference ? "ref" : special[0] == 's' ? number?.StoreSuffix : number?.Suffix;
        _ = suffix is null || Dice.OneIn(5) ? code.Op(general, type) : code.Op($"{special}.{suffix}");
    }

    private Code Prefixed(Code code, bool mayBeUnaligned = true)
    {
        Code Unaligned() => code.Op("unaligned.", 1L << Dice.Below(3));

        int unaligned = mayBeUnaligned ? 1 : 0;
        Dice.Choose(
            (14, () => { }),
            (2, () => code.Op("volatile.")),
            (unaligned, () => Unaligned()),
            (unaligned, () => _ = Dice.OneIn(2) ? Unaligned().Op("volatile.") : code.Op("volatile.").Op("unaligned.", 1L)));
        return code;
    }

    /// <summary>Moves the value on the stack to a local that no other statement uses.</summary>
    private static Variable Kept(Code code, Ty type)
    {
        Variable local = code.Local(type);
        code.Store(local);
        return local;
    }

    private Code Then(Action write)
    {
        write();
        return Code;
    }

    /// <summary>`Store` is given the code that pushes the value. `Address` is null if the type has none.</summary>
    private sealed record Place(Action<Action> Store, Action Load, Action? Address, Action? AddressToRead = null, bool IsLostByAwait = false);
}
