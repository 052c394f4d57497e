// Types that a profiler describes by recursion, or with a stack of fixed size.
namespace Oddities;

internal static class Depth
{
    private const int Levels = 257;

    // The runtime itself recurses over these, with large frames.
    private const int ArgumentLevels = 129;

    // The type's name doubles with each.
    private const int Doublings = 10;

    public static Image Build()
    {
        var image = new Image("Depth");
        AddNesting(image);
        AddBases(image);
        AddStructs(image);
        AddConstructedTypes(image);
        return image;
    }

    private static void AddNesting(Image image)
    {
        TypeDefinitionHandle type = image.Type("Outermost");
        EntityHandle reference = image.TypeRef(EntityHandle.ModuleDefinition, "Depth", "Outermost");
        for (int level = 1; level <= Levels; level++)
        {
            type = image.Nested($"Nested{level}", type);
            reference = image.TypeRef(reference, "", $"Nested{level}");
        }

        image.Answering();
        image.Step(image.MemberRef(reference, "Answer", Static(Int)));
        image.Create(image.Constructor());
    }

    private static void AddBases(Image image)
    {
        EntityHandle type = image.Framework("Object"), constructor = default;
        for (int level = 1; level <= Levels; level++)
        {
            type = image.Type($"Derived{level}", type);
            image.Field($"Field{level}", Int);
            constructor = image.Constructor(constructor);
        }

        image.Create(constructor);
    }

    private static void AddStructs(Image image)
    {
        byte[] type = Int;
        EntityHandle outermost = default;
        for (int level = 1; level <= Levels; level++)
        {
            outermost = image.ValueType($"Struct{level}");
            image.Field("Inner", type);
            type = Struct(outermost);
        }

        image.Type("Structs");
        EntityHandle echo = image.Method("Echo", Static(type, type), new Il().Argument(0));
        Il code = new Il().Load(0).Call(echo).Op(ILOpCode.Box, outermost).Op(ILOpCode.Pop).Int(Image.Answer);
        image.Step(image.Method("Box", Static(Int), code, locals: Locals(type)));
    }

    private static void AddConstructedTypes(Image image)
    {
        EntityHandle box = image.ValueType("Box`1"), pair = image.ValueType("Pair`2");
        image.MakeGeneric(box, ["T"]);
        image.MakeGeneric(pair, ["A", "B"]);
        image.Type("Constructed");
        EntityHandle generic = image.Method("Given", StaticGeneric(1, Int), new Il().Int(Image.Answer));
        image.MakeGeneric(generic, ["T"]);

        // Each is in a parameter's type, and is an array's element. A generic one is a type argument too.
        byte[] Add(string name, byte[] type)
        {
            EntityHandle take = image.Method(name, Static(Int, Vector(type)), new Il().Int(Image.Answer));
            image.Step(new Il().Int(1).Op(ILOpCode.Newarr, image.TypeSpec(type)).Call(take));
            return type;
        }

        image.Step(image.MethodSpec(generic, Add("Generics", Nest(ArgumentLevels, Int, inner => Generic(Struct(box), inner)))));
        image.Step(image.MethodSpec(generic, Add("Doublings", Nest(Doublings, Int, inner => Generic(Struct(pair), inner, inner)))));
        Add("Arrays", Nest(ArgumentLevels, Int, Vector));
        Add("Pointers", Nest(ArgumentLevels, Int, Sig.Pointer));
        Add("FunctionPointers", Nest(ArgumentLevels, Int, inner => FunctionPointer(Static(inner))));
    }
}
