// Many rows in every table that a profiler can enumerate, and many of them with one owner.
namespace Oddities;

internal static class Counts
{
    private const int Many = 4097;

    // For what the runtime or a rewriter works on one by one.
    private const int Several = 1025;

    public static Image Build()
    {
        var image = new Image("Counts");
        AddInterfaces(image);
        AddMembers(image);
        AddAccessors(image);
        AddCode(image);
        AddManifest(image);

        // Past this many rows, a token takes four bytes in a signature, as will any that a profiler adds.
        // The last type's row does not fit in 16 bits.
        for (int i = 0; i < Sizes.Greatest; i++)
        {
            image.Type($"I{i}", attributes: Image.Interface);
        }

        // Code access security is gone, but old assemblies still have its rows.
        for (int i = 1; i <= Several; i++)
        {
            image.Tables.AddDeclarativeSecurityAttribute(image.NextType(-i), DeclarativeSecurityAction.Demand, image[[(byte)'.', 0]]);
        }

        TypeDefinitionHandle last = image.Type("Last");
        image.Create(image.Constructor());
        image.Step(new Il().Op(ILOpCode.Ldnull).Call(image.Method("Take", Static(Int, Class(last)), new Il().Int(Image.Answer))));
        return image;
    }

    private static void AddInterfaces(Image image)
    {
        const MethodAttributes Virtual = MethodAttributes.Public | MethodAttributes.Virtual | MethodAttributes.NewSlot;
        var interfaces = Enumerable.Range(0, Several)
            .Select(i => (Type: image.Type($"IRole{i}", attributes: Image.Interface), Method: image.Method("Play", Instance(Int), null, Virtual | MethodAttributes.Abstract)))
            .ToList();

        TypeDefinitionHandle type = image.Type("Roles");
        MethodDefinitionHandle body = image.Method("PlayAll", Instance(Int), new Il().Int(Image.Answer), Virtual);
        foreach (var role in interfaces)
        {
            image.Tables.AddInterfaceImplementation(type, role.Type);
            image.Tables.AddMethodImplementation(type, body, role.Method);
        }

        image.Step(new Il().Op(ILOpCode.Newobj, image.Constructor()).Op(ILOpCode.Callvirt, interfaces[^1].Method));
        image.MakeGeneric(image.Type("Constrained`1"), ["T"], [.. interfaces.Select(role => (EntityHandle)role.Type)]);
    }

    private static void AddMembers(Image image)
    {
        TypeDefinitionHandle type = image.Type("Members", attributes: TypeAttributes.Public | TypeAttributes.ExplicitLayout);
        EntityHandle reference = image.TypeRef(EntityHandle.ModuleDefinition, "Counts", "Members");
        EntityHandle attribute = image.ConstructorOf(image.Framework("ObsoleteAttribute"));
        image.Tables.AddTypeLayout(type, 4, 4 * Many);
        image.Create(image.Constructor());
        EntityHandle generic = image.Method("Generic", StaticGeneric(1, Int), new Il().Int(Image.Answer));
        image.MakeGeneric(generic, ["T"]);

        // Overloads, and fields of one name, that differ in a modifier.
        EntityHandle call = default;
        for (int i = 0; i < Many; i++)
        {
            EntityHandle role = image.TypeRef(EntityHandle.ModuleDefinition, "Counts", $"I{i}");
            image.Tables.AddFieldLayout(image.Field("Same", Optional(role, Int)), 4 * i);
            byte[] signature = Static(Optional(role, Int));
            image.Method("Same", signature, new Il().Int(Image.Answer));
            call = image.MemberRef(reference, "Same", signature);
            image.MethodSpec(generic, Class(role));
            image.TypeSpec(Vector(Class(role)));
            image.Tables.AddStandaloneSignature(image[Locals(Class(role))]);
            image.Tables.AddCustomAttribute(type, attribute, image[[1, 0, 0, 0]]);
        }

        image.Step(call);
    }

    private static void AddAccessors(Image image)
    {
        TypeDefinitionHandle type = image.Type("Accessors");
        MethodDefinitionHandle getter = image.Answering();
        image.Step(getter);
        EntityHandle action = image.Framework("Action");
        MethodDefinitionHandle adder = image.Method("Add", Static(None, Class(action)), new Il());
        MethodDefinitionHandle remover = image.Method("Remove", Static(None, Class(action)), new Il());
        image.Tables.AddPropertyMap(type, MetadataTokens.PropertyDefinitionHandle(1));
        image.Tables.AddEventMap(type, MetadataTokens.EventDefinitionHandle(1));
        for (int i = 0; i < Several; i++)
        {
            image.Tables.AddMethodSemantics(image.Tables.AddProperty(0, image[$"P{i}"], image[PropertyOf(Int)]), MethodSemanticsAttributes.Getter, getter);
            EntityHandle raised = image.Tables.AddEvent(0, image[$"E{i}"], action);
            image.Tables.AddMethodSemantics(raised, MethodSemanticsAttributes.Adder, adder);
            image.Tables.AddMethodSemantics(raised, MethodSemanticsAttributes.Remover, remover);

            MethodDefinitionHandle other = image.Method($"Other{i}", Static(None), new Il());
            image.Tables.AddMethodSemantics(MetadataTokens.PropertyDefinitionHandle(1), MethodSemanticsAttributes.Other, other);
            image.Tables.AddMethodSemantics(MetadataTokens.EventDefinitionHandle(1), MethodSemanticsAttributes.Other, other);
        }

        EntityHandle take = image.Method("Take", Static(Int, Times(Several, Int)), new Il().Argument(Image.Answer));
        for (int i = 1; i <= Several; i++)
        {
            image.Tables.AddParameter(0, image[$"p{i}"], i);
        }

        image.Step(new Il().Each(Several, (il, index) => il.Int(index)).Call(take));
    }

    // Each statement has an entry in the map from IL to native code, and a literal that becomes a frozen object.
    private static void AddCode(Image image)
    {
        image.Type("Code");
        EntityHandle field = image.Field("Text", Text, Image.StaticField);
        Il statements = new Il().Each(Many, (il, index) => il.Text(image.Tables.GetOrAddUserString($"{index}")).Op(ILOpCode.Stsfld, field));
        image.Step(image.Method("Statements", Static(Int), statements.Int(Image.Answer)));
    }

    private static void AddManifest(Image image)
    {
        image.Resources.WriteInt64(0);
        for (int i = 0; i < Several; i++)
        {
            image.Tables.AddExportedType(Image.Forwarder, image["Moved"], image[$"T{i}"], image.Reference($"Optional{i}"), 0);
            image.Tables.AddModuleReference(image[$"library{i}"]);
            image.Tables.AddAssemblyFile(image[$"file{i}"], image[new byte[20]], containsMetadata: false);
            image.Tables.AddManifestResource(ManifestResourceAttributes.Public, image[$"resource{i}"], default, 0);
        }
    }
}
