// The two things that can be done with a value of any type: make it from a number, and note it in the trail.
namespace Fuzz;

internal static class Conversions
{
    private static readonly Dictionary<Ty, Callee> Makers = typeof(Values).GetMethods()
        .Where(method => method.Name.StartsWith("Make", StringComparison.Ordinal))
        .OrderBy(method => method.Name, StringComparer.Ordinal)
        .Select(Callee.Of).ToDictionary(maker => maker.Signature.Returns);

    /// <summary>The types, other than numbers, that any method can use.</summary>
    public static readonly Ty[] Composites = [Ty.Object, .. Makers.Keys.Where(type => type != Ty.Object)];

    /// <summary>Names a type from Composites for a report.</summary>
    public static string? NameOf(Ty type) => Makers.GetValueOrDefault(type)?.Name["Make".Length..];

    /// <summary>Pushes a value that the call's input decides.</summary>
    public static void Draw(this Code code, Ty type)
    {
        bool isDirect = Primitive.StackTypes.Contains(type);
        code.Call(Callee.Of(typeof(Draw), isDirect ? ((Named)type).Type.Name : "Int64"));
        if (!isDirect)
        {
            code.Make(type);
        }
    }

    /// <summary>Turns the int64 on the stack into a value of the type.</summary>
    public static void Make(this Code code, Ty type)
    {
        if (type == Ty.Boolean)
        {
            code.Int(0).Op("conv.i8").Op("cgt");
        }
        else if (Primitive.Of(type) is Primitive number)
        {
            code.Op("conv." + number.Suffix);
        }
        else if (Makers.TryGetValue(type, out Callee? maker))
        {
            code.Call(maker);
        }
        else if (ModelOf(type) is TypeModel own)
        {
            code.Call(own.Member("Make", type));
        }
        else
        {
            MakeFromPart(code, type);
        }
    }

    /// <summary>Takes a value of the type off the stack, and adds it to the trail.</summary>
    public static void Note(this Code code, Ty type)
    {
        if (Primitive.Of(type) is Primitive number)
        {
            code.Call(Callee.Of(typeof(Trail), "Note", number.OnStack));
        }
        else if (type is Ref(Ty target))
        {
            code.Call(Callee.Of(typeof(Trail), "NotePlace").With(target));
        }
        else if (ModelOf(type) is TypeModel own)
        {
            code.Call(own.Member("Note", type));
        }
        else if (Callee.Find(typeof(Values), "Note", type) is Callee special)
        {
            code.Call(special);
        }
        else
        {
            (type.IsReference ? code : code.Op("box", type)).Call(Callee.Of(typeof(Trail), "Note", Ty.Object));
        }
    }

    public static TypeModel? ModelOf(Ty type) => ((type is Instance instance ? instance.Definition : type) as Own)?.Type;

    private static void MakeFromPart(Code code, Ty type)
    {
        switch (type)
        {
            case Parameter:
                code.Call(Callee.Of(typeof(Values), "Any").With(type));
                break;
            case Ref(Ty target):
                code.Make(target);
                code.Call(Callee.Of(typeof(Trail), "Keep").With(target));
                break;
            case Vector(Ty element):
                code.Make(element);
                code.Call(Callee.Of(typeof(Callees), "InArray").With(element));
                break;
            case Instance(_, Ty content, _):
                code.Make(content);
                code.New(Callee.Of(type, ".ctor"));
                break;
            case Named when type == Ty.TypedReference:
                code.Make(new Ref(Ty.Int64));
                code.Op("mkrefany", Ty.Int64);
                break;
            default:
                throw new ArgumentException($"no way to make a {type}");
        }
    }
}
