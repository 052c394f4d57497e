using System.Reflection;

namespace Fuzz;

/// <summary>Names what a slot's declaration has, as features.</summary>
internal static class Traits
{
    public static IEnumerable<string> Of(Slot slot, Owner owner, int unusedReferences)
    {
        (MethodModel method, Signature signature) = (slot.Method, slot.Method.Signature);
        MethodImplAttributes flags = method.ImplFlags & ~(MethodImplAttributes.NoInlining | MethodModel.Async);
        string?[] kinds =
        [
            Features.InWords($"{slot.Kind}") + (slot.Kind <= MethodKind.Override ? " method" : ""),
            "member of " + Features.InWords($"{owner.Kind}"),
            signature.HasThis ? "method with `this`" : null,
            signature.HasThis && owner.Type.IsValueType ? "`this` of a value type" : null,
            owner.Type.Outer is null ? null : "member of nested type",
            owner.Type.Arity == 0 ? null : "member of generic type",
            signature.Arity == 0 ? null : "generic method",
            flags == 0 ? null : Features.InWords($"{flags}"),
            slot.Promise is null ? null : slot.IsAsync ? "runtime-async method" : "ordinary method that is awaited",
            slot.IsAsync ? $"runtime-async {(slot.Promise!.IsValueTask ? "Value" : "")}Task{(slot.Promise.HasResult ? "<T>" : "")}" : null,
            System.Text.Ascii.IsValid(method.Name) ? null : "name beyond ASCII",
            signature.Parameters.Length switch
            {
                0 => "no parameters",
                >= 128 => "128 or more parameters",
                >= 9 => "9 or more parameters",
                _ => null,
            },
            unusedReferences == 0 ? null : $"module with {unusedReferences} more references",
        ];
        return kinds.OfType<string>().Select(kind => "methods: " + kind)
            .Concat(NamesOf(slot.Promise?.Result ?? signature.Returns).Select(name => $"types: result of {name}"))
            .Concat(signature.Parameters.SelectMany(NamesOf).Select(name => $"types: parameter of {name}"))
            .Concat(slot.Returns != Ty.Void ? [Features.Hint + "a result"] : []);
    }

    private static IEnumerable<string> NamesOf(Ty type) => type switch
    {
        Modified(Ty inner, _) when inner == Ty.Void => ["void with a custom modifier"],
        Modified(Ty inner, _) => NamesOf(inner).Append("a type with a custom modifier"),
        Ref => ["a managed pointer"],
        Parameter => ["a generic parameter"],
        _ when Conversions.NameOf(type) is string name => Classes(type).Append(name),
        _ when Conversions.ModelOf(type) is not null => Classes(type).Append("its own type"),
        Named(Type named) => Classes(type).Append(named.Name),
        _ => Classes(type).Append("a type made from a generic parameter"),
    };

    private static IEnumerable<string> Classes(Ty type) => Primitive.Of(type) switch
    {
        { Size: < 4 } => ["a small integer"],
        { IsFloat: true } => ["a float"],
        not null => [],
        _ when type == Ty.Void => [],
        _ when type.IsValueType => type.IsOrdinary ? ["a struct"] : ["a ref struct"],
        _ => type.IsReference ? ["a reference type"] : ["an unmanaged pointer"],
    };
}
