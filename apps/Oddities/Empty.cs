// What a profiler may take for granted is missing: a first row, a first character, a body.
namespace Oddities;

internal static class Empty
{
    public static IEnumerable<Image> Build()
    {
        // It has code, but refers to no assembly, not even the core library.
        var alone = new Image("NoReferences");
        alone.Answering("Run");
        return [new Image("NoTypes") { ModuleName = "" }, alone, WithEmptyParts()];
    }

    private static Image WithEmptyParts()
    {
        var image = new Image("Empty");
        image.Step(image.Answering("Global"));
        EntityHandle nothing = image.ValueType("NoFields"), role = image.Type("INoMembers", attributes: Image.Interface);
        image.Step(new Il().Int(0).Op(ILOpCode.Newarr, role).Op(ILOpCode.Ldlen).Op(ILOpCode.Conv_i4), 0);

        image.Type("NoNamespace", attributes: TypeAttributes.Public | TypeAttributes.Abstract, space: "");
        image.Method("NoBody", Instance(None), null, MethodAttributes.Public | MethodAttributes.Virtual | MethodAttributes.Abstract);
        image.Step(new Il().Call(image.Method("OnlyReturn", Static(None), new Il(), stack: 0)).Int(Image.Answer));
        image.Step(image.Answering(""));
        image.Step(new Il().Op(ILOpCode.Ldsfld, image.Field("", Int, Image.StaticField)), 0);

        EntityHandle length = image.MemberRef(image.Framework("String"), "get_Length", Instance(Int));
        image.Step(image.Method("NoText", Static(Int), new Il().Text(image.Tables.GetOrAddUserString("")).Call(length)), 0);
        image.Step(image.Method("NoLocals", Static(Int), new Il().Int(Image.Answer), locals: Locals()));

        // The first parameter has no row, and the second has no name.
        EntityHandle take = image.Method("NoNames", Static(Int, Struct(nothing), Int), new Il().Argument(1));
        image.Tables.AddParameter(0, default, 2);
        image.Step(image.Method("PassNothing", Static(Int), new Il().Load(0).Int(Image.Answer).Call(take), locals: Locals(Struct(nothing))));

        EntityHandle generic = image.Method("NoParameterName", StaticGeneric(1, Int), new Il().Int(Image.Answer));
        image.MakeGeneric(generic, [""]);
        image.Step(image.MethodSpec(generic, Struct(nothing)));
        image.Tables.AddCustomAttribute(generic, image.ConstructorOf(image.Framework("ObsoleteAttribute")), default);

        TypeDefinitionHandle type = image.Type("NoAccessors");
        image.Tables.AddPropertyMap(type, image.Tables.AddProperty(0, image["Property"], image[PropertyOf(Int)]));
        image.Create(image.Constructor());
        return image;
    }
}
