// The fixed code around the slots. It is plain, so that a rewriter of every method meets its trouble in the slots.
using static System.Reflection.MethodAttributes;

namespace Fuzz;

internal static class Support
{
    private static readonly Ty[] ValueArguments = [Ty.Int64, Ty.Of(typeof(Large)), Ty.Of(typeof(byte))];
    private static readonly Ty[] ReferenceArguments = [Ty.String, Ty.Object];

    public static void AddConstructor(TypeModel type) =>
        type.Add(".ctor", Public | SpecialName | RTSpecialName, new Signature(Ty.Void, [], HasThis: true),
            code => ConstructBase(code, type).Op("ret"));

    public static Code ConstructBase(Code code, TypeModel type) =>
        code.Op("ldarg.0").Call(Conversions.ModelOf(type.Base!)?.Member(".ctor", type.Base!) ?? Callee.Of(typeof(object), ".ctor"));

    /// <summary>Gives the type its Make and Note. The holder is the type itself, or a class that implements it.</summary>
    public static void AddValue(TypeModel type, TypeModel holder)
    {
        var value = new Field(holder.Self, "Value", Ty.Int64);
        holder.Fields.Add(value);
        if (!holder.IsValueType)
        {
            AddConstructor(holder);
        }

        type.Add("Make", Public | Static, new Signature(type.Self, [Ty.Int64]), code =>
        {
            if (type.IsValueType)
            {
                Variable made = code.Local(type.Self);
                code.Address(made).Op("ldarg.0").Op("stfld", value).Load(made).Op("ret");
            }
            else
            {
                code.New(holder.Member(".ctor", holder.Self)).Op("dup").Op("ldarg.0").Op("stfld", value).Op("ret");
            }
        });
        type.Add("Note", Public | Static, new Signature(Ty.Void, [type.Self]), code =>
        {
            var present = new Label();
            if (!type.IsValueType)
            {
                code.Op("ldarg.0").Branch("brtrue", present).Op("ldnull").Note(Ty.Object);
                code.Op("ret").Mark(present);
            }

            (holder == type ? code.Op("ldarg.0") : code.Op("ldarg.0").Op("castclass", holder.Self)).Op("ldfld", value).Note(Ty.Int64);
            code.Op("ret");
        });
    }

    public static void Twin(Code code, Signature signature)
    {
        foreach (Variable argument in Variable.ArgumentsOf(signature))
        {
            code.Load(argument).Note(argument.Type);
        }

        if (signature.Pushes > 0)
        {
            code.Draw(signature.Returns.Unmodified);
        }

        code.Op("ret");
    }

    /// <summary>A generic slot is called with value types or with reference types, as the input decides.</summary>
    public static void Caller(Code code, Slot slot)
    {
        if (slot.Method.Owner.Arity + slot.Method.Signature.Arity > 0)
        {
            var shared = new Label();
            code.Draw(Ty.Int32);
            code.Int(1).Op("and").Branch("brtrue", shared);
            Call(code, slot, ValueArguments);
            code.Mark(shared);
        }

        Call(code, slot, ReferenceArguments);
    }

    private static void Call(Code code, Slot slot, Ty[] choices)
    {
        Signature signature = slot.Method.Signature;
        Ty[] Chosen(int count, int start) => [.. Enumerable.Range(start, count).Select(index => choices[index % choices.Length])];
        Ty[] ofType = Chosen(slot.Method.Owner.Arity, 0), ofMethod = Chosen(signature.Arity, slot.Number);
        Ty owner = slot.Method.Owner.Self.Substituted(ofType, ofMethod), returns = signature.Returns.Substituted(ofType, ofMethod);
        Callee entry = slot.Entry with { Owner = slot.Entry.Owner.Substituted(ofType, ofMethod), Arguments = ofMethod };

        Variable? self = signature.HasThis && slot.Kind != MethodKind.Constructor ? code.Local(owner) : null;
        bool isVirtual = self is not null && (!owner.IsValueType || slot.Kind != MethodKind.Instance);
        bool isBoxed = isVirtual && owner.IsValueType && slot.Number % 2 == 1;
        if (self is not null)
        {
            code.Draw(owner);
            code.Store(self);
            _ = isBoxed ? code.Load(self).Op("box", owner) : owner.IsValueType ? code.Address(self) : code.Load(self);
        }

        Array.ForEach(signature.Parameters, parameter => code.Draw(parameter.Substituted(ofType, ofMethod)));
        if (slot.Kind == MethodKind.StaticImplementation || (isVirtual && owner.IsValueType && !isBoxed))
        {
            code.Op("constrained.", owner);
        }

        _ = slot.Kind == MethodKind.Constructor ? code.New(entry) : code.Call(entry, isVirtual ? "callvirt" : "call");
        code.Call(Callee.Of(typeof(Trail), "Returned"));
        if (code.Depth > 0)
        {
            code.Note(slot.Kind == MethodKind.Constructor ? owner : returns);
        }

        if (self is not null)
        {
            code.Load(self).Note(owner);
        }

        code.Op("ret");
    }
}
