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

    public static void Twin(Code code, Signature signature, Promise? promise)
    {
        foreach (Variable argument in Variable.ArgumentsOf(signature))
        {
            code.Load(argument).Note(argument.Type);
        }

        if ((promise?.Result ?? signature.Returns.Unmodified) is var result && result != Ty.Void)
        {
            code.Draw(result);
        }

        _ = promise is null ? code : code.Call(promise.Start).Call(promise.Await);
        code.Op("ret");
    }

    /// <summary>A slot that has an `awaiter` is called through that or directly, as the input decides.</summary>
    public static void Caller(Code code, Slot slot, MethodModel? awaiter)
    {
        if (awaiter is not null)
        {
            var direct = new Label();
            code.Draw(Ty.Int32);
            code.Int(1).Op("and").Branch("brtrue", direct);
            code.Call(awaiter.Callee).Call(new Promise(IsValueTask: false, Ty.Void).Finish).Op("ret").Mark(direct);
        }

        Instantiate(code, slot, awaits: false);
    }

    /// <summary>A generic slot is called with value types or with reference types, as the input decides.</summary>
    public static void Instantiate(Code code, Slot slot, bool awaits)
    {
        if (slot.Method.Owner.Arity + slot.Method.Signature.Arity > 0)
        {
            var shared = new Label();
            code.Draw(Ty.Int32);
            code.Int(1).Op("and").Branch("brtrue", shared);
            Call(code, slot, ValueArguments, awaits);
            code.Mark(shared);
        }

        Call(code, slot, ReferenceArguments, awaits);
    }

    private static void Call(Code code, Slot slot, Ty[] choices, bool awaits)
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
        if (slot.Promise is Promise declared)
        {
            Promise promise = declared with { Result = returns = declared.Result.Substituted(ofType, ofMethod) };
            code.Call(awaits ? promise.Await : promise.Finish);
        }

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
