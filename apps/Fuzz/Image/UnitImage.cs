// Writes a unit's assembly and its symbols.
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Runtime.CompilerServices;
using System.Security.Cryptography;
using System.Text;
using Corpus.Generator;

namespace Fuzz;

internal sealed class UnitImage
{
    private readonly MetadataBuilder metadata = new();
    private readonly BlobBuilder bodies = new();
    private readonly Unit unit;
    private readonly Tokens tokens;
    private readonly Dictionary<Slot, Method> written;
    private readonly ReservedBlob<GuidHandle> mvid;

    // The source is one line for each statement, which names it.
    private readonly StringBuilder source = new();
    private readonly List<(MethodDefinitionHandle Method, StandaloneSignatureHandle Locals, SourcePoint[] Points)> points = [];
    private int lines;

    /// <summary>A slot that has no body among `methods` only throws, and keeps its token.</summary>
    public UnitImage(Unit unit, IEnumerable<Method> methods)
    {
        (this.unit, tokens, written, mvid) = (unit, new Tokens(metadata), methods.ToDictionary(method => method.Slot), metadata.ReserveGuid());
        metadata.AddModule(0, metadata.GetOrAddString(FileName), mvid.Handle, default, default);
        metadata.AddAssembly(
            metadata.GetOrAddString(unit.Name), new Version(1, 0, 0, 0), default, default, default, AssemblyHashAlgorithm.Sha1);
        metadata.AddTypeDefinition(default, default, metadata.GetOrAddString("<Module>"), default, NextField, NextMethod);
        tokens.AddUnused(unit.UnusedReferences);
        DefineTokens();
        unit.Types.ForEach(AddType);
        AddGenericParameters();
    }

    public string FileName => unit.Name + ".dll";

    private FieldDefinitionHandle NextField => MetadataTokens.FieldDefinitionHandle(metadata.GetRowCount(TableIndex.Field) + 1);

    private MethodDefinitionHandle NextMethod => MetadataTokens.MethodDefinitionHandle(metadata.GetRowCount(TableIndex.MethodDef) + 1);

    public int TokenOf(MethodModel method) => tokens.Of(method);

    public void Save(string directory)
    {
        // Coverage tools know a module by its PDB's hash, and skip one that they have seen.
        source.Append($"{Hash(bodies.GetBlobs()).Guid}\n");
        var symbols = new Symbols($"/_/fuzz/{unit.Name}.il", Encoding.UTF8.GetBytes(source.ToString()));
        points.ForEach(each => symbols.Add(each.Method, each.Locals, each.Points));
        (byte[] pdb, DebugDirectoryBuilder debug) = symbols.Build(metadata, unit.Name + ".pdb");
        var image = new BlobBuilder();
        BlobContentId id = new ManagedPEBuilder(
            PEHeaderBuilder.CreateLibraryHeader(), new MetadataRootBuilder(metadata), bodies,
            debugDirectoryBuilder: debug, deterministicIdProvider: Hash)
            .Serialize(image);
        mvid.CreateWriter().WriteGuid(id.Guid);
        Directory.CreateDirectory(directory);
        File.WriteAllBytes(Path.Join(directory, FileName), image.ToArray());
        File.WriteAllBytes(Path.Join(directory, unit.Name + ".pdb"), pdb);
    }

    private static BlobContentId Hash(IEnumerable<Blob> blobs)
    {
        using var hash = IncrementalHash.CreateHash(HashAlgorithmName.SHA256);
        foreach (Blob blob in blobs)
        {
            hash.AppendData(blob.GetBytes());
        }

        return BlobContentId.FromHash(hash.GetHashAndReset());
    }

    private void DefineTokens()
    {
        int types = 1, fields = 0, methods = 0;
        foreach (TypeModel type in unit.Types)
        {
            tokens.Define(type, MetadataTokens.TypeDefinitionHandle(++types));
            type.Methods.ForEach(method => tokens.Define(method, MetadataTokens.MethodDefinitionHandle(++methods)));
            foreach (Field field in type.Fields)
            {
                // Code names a generic type's field through an instantiation.
                EntityHandle row = MetadataTokens.FieldDefinitionHandle(++fields);
                if (type.Arity == 0)
                {
                    tokens.Define(field, row);
                }
            }
        }
    }

    private void AddType(TypeModel type)
    {
        TypeDefinitionHandle row = metadata.AddTypeDefinition(
            type.Attributes, metadata.GetOrAddString(type.Namespace), metadata.GetOrAddString(type.Name),
            type.Base is null ? default : tokens.RowOf(type.Base), NextField, NextMethod);
        type.Interfaces.ForEach(each => metadata.AddInterfaceImplementation(row, tokens.RowOf(each)));
        if (type.Outer is not null)
        {
            metadata.AddNestedType(row, (TypeDefinitionHandle)tokens.RowOf(type.Outer));
        }

        if (type.IsByRefLike)
        {
            EntityHandle attribute = tokens.RowOf(Callee.Of(typeof(IsByRefLikeAttribute), ".ctor"));
            metadata.AddCustomAttribute(row, attribute, metadata.GetOrAddBlob(new byte[] { 1, 0, 0, 0 }));
        }

        foreach (Field field in type.Fields)
        {
            FieldAttributes flags = FieldAttributes.Public | (field.IsStatic ? FieldAttributes.Static : 0);
            metadata.AddFieldDefinition(flags, metadata.GetOrAddString(field.Name), tokens.BlobOf(field));
        }

        foreach (MethodModel method in type.Methods)
        {
            MethodDefinitionHandle added = metadata.AddMethodDefinition(
                method.Attributes, method.ImplFlags, metadata.GetOrAddString(method.Name), tokens.BlobOf(method.Signature),
                AddBody(method), MetadataTokens.ParameterHandle(1));
            if (method.Implements is Callee declared)
            {
                metadata.AddMethodImplementation(row, added, tokens.RowOf(declared with { Arguments = [] }));
            }
        }
    }

    private int AddBody(MethodModel model)
    {
        if (model.Body is null)
        {
            return -1;
        }

        Method? generated = model.Slot is null ? null : written.GetValueOrDefault(model.Slot);
        bool isOffered = generated?.Slot.Method == model;
        Code code = isOffered ? generated!.Code : new Code();
        if (!isOffered)
        {
            (model.Slot is not null && generated is null ? stub => stub.Op("ldnull").Op("throw") : model.Body)(code);
        }

        Layout layout = isOffered ? generated!.Layout : new Layout(code);
        StandaloneSignatureHandle locals = tokens.OfLocals(code.Locals);
        if (model.Slot?.Method == model)
        {
            IEnumerable<int> offsets = code.Lines.Select(line => line.Offset).Append(0).Distinct().Order();
            points.Add((NextMethod, locals, [.. offsets.Select(offset => AddLine(model.Slot, offset))]));
        }

        return Encoder.Write(code, layout, locals.IsNil ? 0 : MetadataTokens.GetToken(locals), tokens, bodies);
    }

    private SourcePoint AddLine(Slot slot, int offset)
    {
        source.Append($"{slot.Name} IL_{offset:x4}\n");
        return new SourcePoint(offset, ++lines);
    }

    // The table is sorted by its owners, of which types and methods take turns.
    private void AddGenericParameters()
    {
        IEnumerable<(EntityHandle Owner, int Arity, string Name)> owners = unit.Types.Select(type => (tokens.RowOf(type), type.Arity, "T"))
            .Concat(unit.Types.SelectMany(type => type.Methods).Select(method => (tokens.RowOf(method), method.Signature.Arity, "U")));
        foreach ((EntityHandle owner, int arity, string name) in owners.OrderBy(each => CodedIndex.TypeOrMethodDef(each.Owner)))
        {
            for (int i = 0; i < arity; i++)
            {
                metadata.AddGenericParameter(owner, default, metadata.GetOrAddString(name + i), i);
            }
        }
    }
}
