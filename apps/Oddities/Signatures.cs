// Signatures of every kind that are long because they list much.
namespace Oddities;

internal static class Signatures
{
    private const int MostParameters = 1025;
    private const int MostLocals = 8193;
    private const int MostDimensions = 32;

    public static Image Build()
    {
        var image = new Image("Signatures");
        foreach (int count in (int[])[9, 17, 33, 65, 129, 257, MostParameters])
        {
            AddWide(image, count);
        }

        image.Type("Methods");
        Sizes.UpTo(MostParameters).ForEach(count => AddParameters(image, count));
        Sizes.UpTo(MostLocals).ForEach(count => AddLocals(image, count));
        AddModifiers(image);
        AddMatrix(image);
        return image;
    }

    private static void AddWide(Image image, int count)
    {
        string[] names = [.. Enumerable.Range(0, count).Select(index => $"T{index}")];
        byte[] signature = StaticGeneric(count, Int);
        EntityHandle type = image.Type($"Wide{count}`{count}");
        image.MakeGeneric(type, names);
        image.MakeGeneric(image.Method("Answer", signature, new Il().Int(Image.Answer)), names);
        image.Constructor();

        // Code for the second is shared, so only a frame tells its type arguments.
        foreach (byte[][] arguments in (byte[][][])[Times(count, Int), Times(count, Text)])
        {
            EntityHandle instance = image.TypeSpec(Generic(Class(type), arguments));
            image.Step(image.MethodSpec(image.MemberRef(instance, "Answer", signature), arguments));
            image.Create(image.ConstructorOf(instance));
        }
    }

    // The call goes through a pointer, so that it has a signature of its own.
    private static void AddParameters(Image image, int count)
    {
        byte[] signature = Static(Int, Times(count, Int));
        EntityHandle last = image.Method($"Parameters{count}", signature, new Il().Argument(count - 1));
        EntityHandle site = image.Tables.AddStandaloneSignature(image[signature]);
        image.Step(new Il().Each(count, (il, index) => il.Int(index)).Op(ILOpCode.Ldftn, last).Op(ILOpCode.Calli, site), count - 1);
    }

    private static void AddLocals(Image image, int count)
    {
        Il code = new Il().Int(count).Store(count - 1).Load(count - 1);
        image.Step(image.Method($"Locals{count}", Static(Int), code, locals: Locals(Times(count, Int))), count);
    }

    // One type of 10 KB, in every kind of signature.
    private static void AddModifiers(Image image)
    {
        byte[] type = Nest(5000, Int, inner => Optional(image.Framework("Object"), inner));
        EntityHandle field = image.Field("Modified", type, Image.StaticField);
        image.Method("Modifiers", Static(type, type), new Il().Argument(0).Op(ILOpCode.Ldsfld, field).Op(ILOpCode.Add));
        image.Step(new Il().Int(Image.Answer).Call(image.MemberRef(image.NextType(-1), "Modifiers", Static(type, type))));
        image.Tables.AddPropertyMap(image.NextType(-1), image.Tables.AddProperty(0, image["Modified"], image[PropertyOf(type)]));
    }

    private static void AddMatrix(Image image)
    {
        byte[] type = Matrix(Int, MostDimensions);
        EntityHandle rank = image.MemberRef(image.Framework("Array"), "get_Rank", Instance(Int));
        EntityHandle create = image.MemberRef(image.TypeSpec(type), ".ctor", Instance(None, Times(MostDimensions, Int)));
        EntityHandle method = image.Method("Rank", Static(Int, type), new Il().Argument(0).Call(rank));
        image.Step(new Il().Each(MostDimensions, (il, _) => il.Int(1)).Op(ILOpCode.Newobj, create).Call(method), MostDimensions);
    }
}
