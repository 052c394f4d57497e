namespace Oddities;

internal static class Literals
{
    // 10 MB. That is more than a whole stack of 8 MiB, should a profiler copy it there. And whoever reads
    // that much from a buffer on the main thread's stack passes the arguments and the environment, which
    // are at most 2 MiB, and reaches unmapped memory. All of a module's literals must fit in 16 MiB.
    private const int Longest = 5_000_000;

    public static Image Build()
    {
        var image = new Image("Literals");
        EntityHandle length = image.MemberRef(image.Framework("String"), "get_Length", Instance(Int));
        void Add(string method, string text) =>
            image.Step(image.Method(method, Static(Int), new Il().Text(image.Tables.GetOrAddUserString(text)).Call(length)), text.Length);

        image.Type("Texts");
        foreach ((int index, string text) in Sizes.Names("Literal").Index())
        {
            Add($"Text{index}", text);
        }

        Add("Zeros", new string('\0', 5000));
        Add("LoneSurrogates", new string('\ud800', 5000));
        Add("Escapes", string.Concat(Enumerable.Repeat("\"\\\n%s", 1000)));
        Add("Longest", Sizes.Name("Literal", Longest));

        // The runtime gives these by address, for the profiler to copy.
        EntityHandle obsolete = image.MemberRef(image.Framework("ObsoleteAttribute"), ".ctor", Instance(None, Text));
        foreach (int size in Sizes.UpTo())
        {
            string text = Sizes.Name("Constant", size);
            FieldDefinitionHandle field = image.Field($"Constant{size}", Text, Image.StaticField | FieldAttributes.Literal | FieldAttributes.HasDefault);
            image.Tables.AddConstant(field, text);
            var value = new BlobBuilder();
            value.WriteUInt16(1);
            value.WriteSerializedString(text);
            value.WriteUInt16(0);
            image.Tables.AddCustomAttribute(field, obsolete, image[value.ToArray()]);
        }

        return image;
    }
}
