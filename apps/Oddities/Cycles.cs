// Metadata in which following references leads back to the start.
namespace Oddities;

internal static class Cycles
{
    public static IEnumerable<Image> Build()
    {
        var image = new Image("Cycles");
        AddNesting(image);
        AddGenerics(image);
        AddFields(image);
        AddAttribute(image);

        // The two assemblies refer to each other, and the first refers to itself. Its call to Home.Answer
        // goes to the partner, which forwards the type back.
        var partner = new Image("Partner");
        EntityHandle first = partner.Reference("Cycles"), second = image.Reference("Partner");
        image.Type("Home");
        image.Answering();
        partner.Tables.AddExportedType(Image.Forwarder, partner["Cycles"], partner["Home"], first, 0);
        partner.Type("Away", partner.TypeRef(first, "Cycles", "Home"));
        partner.Answering();
        image.Step(image.MemberRef(image.TypeRef(second, "Cycles", "Home"), "Answer", Static(Int)));
        image.Step(image.MemberRef(image.TypeRef(image.Reference("Cycles"), "Cycles", "Home"), "Answer", Static(Int)));
        image.Type("Returned", image.TypeRef(second, "Partner", "Away"));
        image.Step(image.Answering());
        return [image, partner];
    }

    // A walk over both base classes and enclosing classes never ends.
    private static void AddNesting(Image image)
    {
        TypeDefinitionHandle outer = image.Type("ExtendsItsNested", image.NextType(1));
        image.Step(image.Answering());
        image.Nested("Base", outer);
        image.Step(image.Answering());
    }

    private static void AddGenerics(Image image)
    {
        // class Base<T> where T : Base<T>, and class Itself : Base<Itself>, IMarker<Itself[]>
        EntityHandle generic = image.Type("Base`1");
        image.MakeGeneric(generic, ["T"], image.TypeSpec(Generic(Class(generic), TypeParameter(0))));
        image.Constructor();
        EntityHandle marker = image.Type("IMarker`1", attributes: Image.Interface);
        image.MakeGeneric(marker, ["T"]);

        EntityHandle parent = image.TypeSpec(Generic(Class(generic), Class(image.NextType())));
        TypeDefinitionHandle itself = image.Type("Itself", parent);
        image.Tables.AddInterfaceImplementation(itself, image.TypeSpec(Generic(Class(marker), Vector(Class(itself)))));
        image.Create(image.Constructor(image.ConstructorOf(parent)));

        // class Ping : Holder<Pong>, and class Pong : Holder<Ping>
        EntityHandle holder = image.Type("Holder`1");
        image.MakeGeneric(holder, ["T"]);
        image.Constructor();
        foreach ((string name, int other) in ((string, int)[])[("Ping", 1), ("Pong", -1)])
        {
            parent = image.TypeSpec(Generic(Class(holder), Class(image.NextType(other))));
            image.Type(name, parent);
            image.Create(image.Constructor(image.ConstructorOf(parent)));
        }

        // class Growing<T> { Growing<Growing<T>> Next; } leads to a new type at each step.
        EntityHandle growing = image.Type("Growing`1");
        image.MakeGeneric(growing, ["T"]);
        image.Field("Next", Generic(Class(growing), Generic(Class(growing), TypeParameter(0))));
        image.Constructor();
        image.Create(image.ConstructorOf(image.TypeSpec(Generic(Class(growing), Int))));
    }

    private static void AddFields(Image image)
    {
        EntityHandle value = image.ValueType("HoldsItself");
        EntityHandle zero = image.Field("Zero", Struct(value), Image.StaticField);
        image.Field("Next", Sig.Pointer(Struct(value)));
        image.Field("Children", Vector(Struct(value)));
        EntityHandle take = image.Method("Take", Static(Int, Struct(value)), new Il().Int(Image.Answer));
        image.Step(new Il().Op(ILOpCode.Ldsfld, zero).Call(take));
    }

    private static void AddAttribute(Image image)
    {
        EntityHandle parent = image.Framework("Attribute"), type = image.Type("MarksItself", parent);
        EntityHandle constructor = image.Constructor(image.ConstructorOf(parent));
        image.Tables.AddCustomAttribute(type, constructor, image[[1, 0, 0, 0]]);
        image.Tables.AddCustomAttribute(constructor, constructor, image[[1, 0, 0, 0]]);
        image.Create(constructor);
    }
}
