// Long names of assemblies and modules, and of all that a manifest lists.
namespace Oddities;

internal static class Manifests
{
    // The runtime loads no image with a longer name.
    private const int LongestAssembly = 259;

    // With its terminator, the format has room for 255 bytes.
    private const int LongestVersion = 254;

    public static IEnumerable<Image> Build()
    {
        // A module that is loaded from memory goes by the name that it has here.
        foreach ((int index, string name) in Sizes.Names("Module").Index())
        {
            var named = new Image($"Module{index}") { ModuleName = name };
            named.Type("Named");
            named.Step(named.Answering());
            yield return named;
        }

        var image = new Image("Manifest")
        {
            AssemblyName = Sizes.Name("Assembly", LongestAssembly),
            ModuleName = Sizes.Name("Module", Sizes.Greatest),
            Version = "v4.0.30319".PadRight(LongestVersion, '0'),
        };
        image.Type("Named");
        image.Step(image.Answering());
        AddReferences(image);
        Sizes.Names("File").ForEach(name => image.Tables.AddAssemblyFile(image[name], image[new byte[20]], containsMetadata: false));
        foreach (string name in Sizes.Names("Resource"))
        {
            image.Tables.AddManifestResource(ManifestResourceAttributes.Public, image[name], default, (uint)image.Resources.Count);
            image.Resources.WriteInt64(0); // a length, and padding
        }

        yield return image;
    }

    /// <summary>A portable PDB of some hundred kilobytes, which is all paths of source files.</summary>
    public static byte[] Symbols()
    {
        var tables = new MetadataBuilder();
        Sizes.Names("Source").ForEach(name => tables.AddDocument(tables.GetOrAddDocumentName($"/{name}.cs"), default, default, default));
        var symbols = new BlobBuilder();
        new PortablePdbBuilder(tables, [.. new int[MetadataTokens.TableCount]], default, Image.Hash).Serialize(symbols);
        return symbols.ToArray();
    }

    // As with an optional dependency, the app never needs these assemblies.
    private static void AddReferences(Image image)
    {
        foreach ((string assembly, string type) in Sizes.Names("Reference").Zip(Sizes.Names("Exported")))
        {
            image.Tables.AddExportedType(Image.Forwarder, default, image[type], image.Reference(assembly), 0);
        }

        Sizes.UpTo().ForEach(size => image.Reference($"Satellite{size}", culture: Sizes.Name("culture", size)));
        image.Reference("Signed", ushort.MaxValue - 1, key: PublicKey(bits: 16_384));
    }

    // The longest key that the strong name tool makes: a header, then an RSA PUBLICKEYBLOB.
    private static byte[] PublicKey(int bits)
    {
        var key = new BlobBuilder();
        foreach (int word in (int[])[0x2400, 0x8004, 20 + (bits / 8), 0x0206, 0x2400, 0x31415352, bits, 65_537])
        {
            key.WriteInt32(word);
        }

        key.WriteBytes(0xff, bits / 8);
        return key.ToArray();
    }
}
