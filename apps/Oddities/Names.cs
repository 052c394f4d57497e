// Long names of types, and of all that a type can have.
namespace Oddities;

internal static class Names
{
    public static Image Build()
    {
        var image = new Image("Names");
        AddTypes(image);
        AddMembers(image);
        AddAccessors(image);
        AddGenerics(image);
        AddImports(image);
        AddFailure(image);
        return image;
    }

    // Each is called through a reference, which has the same name.
    private static void AddTypes(Image image)
    {
        void Add(string space, string name)
        {
            image.Type(name, space: space);
            image.Answering();
            image.Create(image.Constructor());
            image.Step(image.MemberRef(image.TypeRef(EntityHandle.ModuleDefinition, space, name), "Answer", Static(Int)));
        }

        Sizes.Names("Names.Type").ForEach(name => Add("Names", name["Names.".Length..]));
        Sizes.Names("Names.Space").ForEach(space => Add(space, "T"));

        // Each level fits the usual buffer, but the whole name does not.
        TypeDefinitionHandle outer = image.Type("Outer");
        for (int level = 0; level < 9; level++)
        {
            outer = image.Nested(Sizes.Name("Nested", 1023), outer);
        }

        image.Step(image.Answering());
    }

    private static void AddMembers(Image image)
    {
        image.Type("Members");
        EntityHandle type = image.TypeRef(EntityHandle.ModuleDefinition, "Names", "Members");
        foreach (string name in Sizes.Names("Method"))
        {
            image.Answering(name);
            image.Step(image.MemberRef(type, name, Static(Int)));
        }

        Sizes.Names("Field").ForEach(name => image.Field(name, Int));
        Sizes.Names("Static").ForEach(name => image.Step(new Il().Op(ILOpCode.Ldsfld, image.Field(name, Int, Image.StaticField)), 0));
        image.Create(image.Constructor());

        List<string> parameters = Sizes.Names("Parameter");
        EntityHandle take = image.Method("Take", Static(Int, Times(parameters.Count, Int)), new Il().Argument(Image.Answer));
        foreach ((int index, string name) in parameters.Index())
        {
            image.Tables.AddParameter(0, image[name], index + 1);
        }

        image.Step(new Il().Each(parameters.Count, (il, index) => il.Int(index)).Call(take));
    }

    private static void AddAccessors(Image image)
    {
        TypeDefinitionHandle type = image.Type("Accessors");
        image.Step(image.Answering());
        image.Tables.AddPropertyMap(type, MetadataTokens.PropertyDefinitionHandle(1));
        image.Tables.AddEventMap(type, MetadataTokens.EventDefinitionHandle(1));
        EntityHandle action = image.Framework("Action");
        foreach ((int index, string name) in Sizes.Names("Property").Index())
        {
            EntityHandle property = image.Tables.AddProperty(0, image[name], image[PropertyOf(Int)]);
            image.Tables.AddMethodSemantics(property, MethodSemanticsAttributes.Getter, image.Answering($"get_{index}"));
        }

        foreach ((int index, string name) in Sizes.Names("Event").Index())
        {
            EntityHandle raised = image.Tables.AddEvent(0, image[name], action);
            foreach (var role in (MethodSemanticsAttributes[])[MethodSemanticsAttributes.Adder, MethodSemanticsAttributes.Remover])
            {
                image.Tables.AddMethodSemantics(raised, role, image.Method($"{role}{index}", Static(None, Class(action)), new Il()));
            }
        }
    }

    private static void AddGenerics(Image image)
    {
        List<string> names = Sizes.Names("Generic");
        byte[][] arguments = Times(names.Count, Int);
        byte[] signature = StaticGeneric(names.Count, Int);
        EntityHandle type = image.Type($"Generic`{names.Count}");
        image.MakeGeneric(type, names);
        image.MakeGeneric(image.Method("Answer", signature, new Il().Int(Image.Answer)), names);
        image.Step(image.MethodSpec(image.MemberRef(image.TypeSpec(Generic(Class(type), arguments)), "Answer", signature), arguments));
    }

    // No library has such names, so the calls are compiled but not made.
    private static void AddImports(Image image)
    {
        image.Type("Imports");
        Il calls = new();
        foreach ((int index, (string library, string symbol)) in Sizes.Names("Library").Zip(Sizes.Names("Symbol")).Index())
        {
            MethodDefinitionHandle import = image.Method($"Import{index}", Static(None), null, Image.PublicStatic | MethodAttributes.PinvokeImpl);
            image.Tables.AddMethodImport(
                import, MethodImportAttributes.CallingConventionCDecl, image[symbol], image.Tables.AddModuleReference(image[library]));
            calls.Argument(0).If(il => il.Call(import));
        }

        image.Step(new Il().Int(0).Call(image.Method("CallIf", Static(Int, Int), calls.Int(Image.Answer))));
    }

    private static void AddFailure(Image image)
    {
        EntityHandle exception = image.Framework("Exception");
        image.Type(Sizes.Name("Names.Failure", 1025)["Names.".Length..], exception);
        EntityHandle constructor = image.Constructor(image.ConstructorOf(exception));
        EntityHandle thrower = image.Method(
            Sizes.Name("Throw", 4097), Static(Int), new Il().Op(ILOpCode.Newobj, constructor).Op(ILOpCode.Throw).Int(0));
        image.Type("Failing", space: "");
        image.Method("Run", Static(Int), new Il().Call(thrower));
    }
}
