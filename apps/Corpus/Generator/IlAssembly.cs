// The assembly of one IL shape: its methods, a Run that checks its cases, and all that they may name.
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Security.Cryptography;
using System.Text;

namespace Corpus.Generator;

internal sealed class IlAssembly(IlShape shape)
{
    private static readonly byte[] IntOfInt = [0x00, 1, 0x08, 0x08];
    private static readonly byte[] VoidOfNothing = [0x00, 0, 0x01];
    private static readonly byte[] InstanceVoid = [0x20, 0, 0x01];
    private static readonly byte[] InstanceInt = [0x20, 0, 0x08];
    private static readonly byte[] GenericEqual = [0x10, 1, 3, 0x01, 0x1e, 0, 0x1e, 0, 0x0e];
    private static readonly byte[] OfInt = [0x0a, 1, 0x08];

    private readonly MetadataBuilder metadata = new();
    private readonly Dictionary<string, EntityHandle> names = [];

    // The source that the symbols name: a line for each method's name, and for each of its statements.
    private readonly List<string> listing = [];
    private readonly Dictionary<MethodDefinitionHandle, IlBody> encoded = [];

    public Shape Build(string family)
    {
        StringHandle name = metadata.GetOrAddString("Corpus." + shape.Name);
        ReservedBlob<GuidHandle> mvid = metadata.ReserveGuid();
        metadata.AddModule(0, metadata.GetOrAddString($"Corpus.{shape.Name}.dll"), mvid.Handle, default, default);
        metadata.AddAssembly(name, new Version(0, 0, 0, 0), default, default, default, AssemblyHashAlgorithm.Sha1);
        AddReferences();
        AddType(default, "", "<Module>", default);
        AddType(TypeAttributes.Public | TypeAttributes.Abstract | TypeAttributes.Sealed, "Corpus", shape.Name, names["Object"]);

        var bodies = new MethodBodyStreamEncoder(new BlobBuilder());
        foreach ((int index, IlMethod method) in shape.Methods.Index())
        {
            names.Add(method.Name, MetadataTokens.MethodDefinitionHandle(index + 1));
        }

        shape.Methods.ForEach(method => AddMethod(method, IntOfInt, bodies));
        AddMethod(Run(), VoidOfNothing, bodies);

        var symbols = new Symbols(Shape.Document(shape.Name, "il"), Encoding.UTF8.GetBytes(string.Join('\n', listing) + '\n'));
        foreach ((MethodDefinitionHandle method, IlBody body) in encoded)
        {
            symbols.Add(method, body.Locals, body.Points);
        }

        (byte[] pdb, DebugDirectoryBuilder debugDirectory) = symbols.Build(metadata, Shape.PdbFile(shape.Name));
        var image = new BlobBuilder();
        BlobContentId id = new ManagedPEBuilder(
            PEHeaderBuilder.CreateLibraryHeader(),
            new MetadataRootBuilder(metadata),
            bodies.Builder,
            debugDirectoryBuilder: debugDirectory,
            deterministicIdProvider: blobs => BlobContentId.FromHash(SHA256.HashData([.. blobs.SelectMany(blob => blob.GetBytes())])))
            .Serialize(image);
        mvid.CreateWriter().WriteGuid(id.Guid);
        return new Shape(family, shape.Name, image.ToArray(), pdb);
    }

    private IlMethod Run()
    {
        List<string[]> calls = [];
        foreach ((int argument, int result) in shape.Cases)
        {
            calls.AddRange(["ldc.i4", $"{result}"], ["ldc.i4", $"{argument}"], ["call", "Shape"]);
            calls.AddRange(["ldstr", $"Shape({argument})"], ["call", "Expect.Equal"]);
        }

        return calls.Count > 0
            ? new IlMethod("Run", [.. calls, ["ret"]])
            : throw new InvalidDataException($"{shape.Name} has no .case");
    }

    private void AddReferences()
    {
        EntityHandle runtime = AddAssemblyReference("System.Runtime", 8, Convert.FromHexString("b03f5f7f11d50a3a"));
        foreach (string type in (string[])["Object", "Int32", "Exception", "DivideByZeroException"])
        {
            names[type] = AddTypeReference(runtime, "System", type);
        }

        EntityHandle expect = AddTypeReference(AddAssemblyReference("Corcheck.Runner", 1, []), "Corcheck", "Expect");
        names["Expect.Equal"] = metadata.AddMethodSpecification(AddMember(expect, "Equal", GenericEqual), metadata.GetOrAddBlob(OfInt));
        names["Exception.ctor"] = AddMember(names["Exception"], ".ctor", InstanceVoid);
        names["Object.GetHashCode"] = AddMember(names["Object"], "GetHashCode", InstanceInt);
        names["int32(int32)"] = metadata.AddStandaloneSignature(metadata.GetOrAddBlob(IntOfInt));
    }

    private EntityHandle AddAssemblyReference(string name, int version, byte[] key) =>
        metadata.AddAssemblyReference(
            metadata.GetOrAddString(name), new Version(version, 0, 0, 0), default, metadata.GetOrAddBlob(key), default, default);

    private EntityHandle AddTypeReference(EntityHandle assembly, string space, string name) =>
        metadata.AddTypeReference(assembly, metadata.GetOrAddString(space), metadata.GetOrAddString(name));

    private EntityHandle AddMember(EntityHandle type, string name, byte[] signature) =>
        metadata.AddMemberReference(type, metadata.GetOrAddString(name), metadata.GetOrAddBlob(signature));

    private void AddType(TypeAttributes attributes, string space, string name, EntityHandle parent) =>
        metadata.AddTypeDefinition(
            attributes,
            metadata.GetOrAddString(space),
            metadata.GetOrAddString(name),
            parent,
            MetadataTokens.FieldDefinitionHandle(1),
            MetadataTokens.MethodDefinitionHandle(1));

    private void AddMethod(IlMethod method, byte[] signature, MethodBodyStreamEncoder bodies)
    {
        listing.Add(".method " + method.Name);
        try
        {
            var body = new IlBody(metadata, names, method.Statements);
            MethodDefinitionHandle added = metadata.AddMethodDefinition(
                MethodAttributes.Public | MethodAttributes.Static | MethodAttributes.HideBySig,
                MethodImplAttributes.IL,
                metadata.GetOrAddString(method.Name),
                metadata.GetOrAddBlob(signature),
                body.Encode(bodies, firstLine: listing.Count + 1),
                MetadataTokens.ParameterHandle(1));
            encoded.Add(added, body);
            listing.AddRange(method.Statements.Select(words => string.Join(' ', words)));
        }
        catch (Exception bad) when (bad is InvalidDataException or KeyNotFoundException or OverflowException)
        {
            throw new InvalidDataException($"{shape.Name}::{method.Name}: {bad.Message}");
        }
    }
}
