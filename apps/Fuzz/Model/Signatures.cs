namespace Fuzz;

/// <summary>Draws the slots' signatures.</summary>
internal static class Signatures
{
    public static Signature Draw(Owner owner, MethodKind kind, bool hasThis, int slot, SplitMix random)
    {
        if (kind == MethodKind.MoveNext)
        {
            return new Signature(Ty.Void, [], HasThis: true);
        }

        int arity = kind != MethodKind.Constructor && random.OneIn(6) ? 1 + random.Below(2) : 0;
        Ty[] variables = [.. Parameter.All(ofMethod: false, owner.Type.Arity), .. Parameter.All(ofMethod: true, arity)];
        Ty Next() => DrawType(owner, variables, random);

        // A count of 128 takes two bytes in a signature, and an index of 256 takes the long form of ldarg.
        int count = slot % 128 == 101 ? 260 : slot % 256 == 37 ? 128 : random.OneIn(12) ? 9 + random.Below(12) : random.Below(6);
        List<Ty> parameters = [];
        while (parameters.Count < count || (parameters.Count == 0 && kind == MethodKind.Constructor))
        {
            parameters.Add(count > 100 ? Ty.Int32 : random.OneIn(60) ? Ty.TypedReference : Next());
        }

        // The result of C#'s init accessor is a void with a modifier.
        Ty returns = kind == MethodKind.Constructor ? Ty.Void
            : random.OneIn(6) ? random.Among([Ty.Void, Ty.Void, Ty.Void, new Modified(Ty.Void, IsRequired: true)])
            : Next();
        return new Signature(returns, [.. parameters], hasThis, arity);
    }

    /// <summary>The same, but with a task as its result, and no parameter that an await would lose.</summary>
    public static (Signature, Promise) ForAsync(Signature signature, SplitMix random)
    {
        Ty result = signature.Returns.Unmodified;
        var promise = new Promise(random.OneIn(3), signature.Pushes == 0 || !result.IsOrdinary ? Ty.Void : result);
        Ty[] parameters = Array.ConvertAll(signature.Parameters, type => type.SurvivesAwait ? type : Ty.Int64);
        return (signature with { Returns = promise.Type, Parameters = parameters }, promise);
    }

    private static Ty DrawType(Owner owner, Ty[] variables, SplitMix random)
    {
        if (variables.Length > 0 && random.OneIn(3))
        {
            Ty variable = random.Among(variables);
            return random.Among([variable, variable, new Vector(variable), Ty.Generic(typeof(Cell<>), variable), new Ref(variable)]);
        }

        Ty number = random.Among(Primitive.All).Type, composite = random.Among(Conversions.Composites);
        Ty target = composite.IsOrdinary && random.OneIn(2) ? composite : number;
        return random.Below(24) switch
        {
            < 3 => Ty.Int32,
            < 11 => number,
            < 13 => new Ref(target),
            13 => random.OneIn(2) ? new Modified(new Ref(target), IsRequired: true) : new Modified(target, IsRequired: false),
            14 when owner.Kind != OwnerKind.StaticClass => owner.Type.Self,
            _ => composite,
        };
    }
}
