using System.Reflection.PortableExecutable;
using System.Security.Cryptography;

namespace Oddities;

/// <summary>One assembly. A member belongs to the type that was last defined.</summary>
internal sealed class Image(string file)
{
    public const int Answer = 42;
    public const TypeAttributes Interface = TypeAttributes.Public | TypeAttributes.Interface | TypeAttributes.Abstract;
    public const TypeAttributes Forwarder = (TypeAttributes)0x00200000;
    public const MethodAttributes PublicStatic = MethodAttributes.Public | MethodAttributes.Static;
    public const FieldAttributes StaticField = FieldAttributes.Public | FieldAttributes.Static;

    private readonly MethodBodyStreamEncoder bodies = new(new BlobBuilder());
    private readonly Dictionary<string, EntityHandle> framework = [];
    private readonly List<(int Expected, Il Code)> steps = [];
    private readonly List<(EntityHandle Owner, string[] Names, EntityHandle[] Constraints)> generics = [];
    private EntityHandle runtime;

    public string File { get; } = file;

    public MetadataBuilder Tables { get; } = WithModuleClass();

    public BlobBuilder Resources { get; } = new();

    public string AssemblyName { get; init; } = file;

    public string ModuleName { get; init; } = file + ".dll";

    public string Version { get; init; } = "v4.0.30319";

    public EntityHandle Runtime =>
        runtime.IsNil ? runtime = Reference("System.Runtime", 8, key: Convert.FromHexString("b03f5f7f11d50a3a")) : runtime;

    public StringHandle this[string text] => Tables.GetOrAddString(text);

    public BlobHandle this[byte[] blob] => Tables.GetOrAddBlob(blob);

    /// <summary>The next type to be defined, or one so many after it.</summary>
    public TypeDefinitionHandle NextType(int after = 0) => MetadataTokens.TypeDefinitionHandle(Next(TableIndex.TypeDef) + after);

    public MethodDefinitionHandle NextMethod() => MetadataTokens.MethodDefinitionHandle(Next(TableIndex.MethodDef));

    public EntityHandle Reference(string assembly, int version = 0, string culture = "", byte[]? key = null) =>
        Tables.AddAssemblyReference(
            this[assembly], new Version(version, 0, 0, 0), this[culture], this[key ?? []], key?.Length > 8 ? AssemblyFlags.PublicKey : 0, default);

    public EntityHandle Framework(string name) =>
        framework.TryGetValue(name, out EntityHandle known) ? known : framework[name] = TypeRef(Runtime, "System", name);

    public EntityHandle TypeRef(EntityHandle scope, string space, string name) => Tables.AddTypeReference(scope, this[space], this[name]);

    public EntityHandle TypeSpec(byte[] type) => Tables.AddTypeSpecification(this[type]);

    public EntityHandle MemberRef(EntityHandle type, string name, byte[] signature) =>
        Tables.AddMemberReference(type, this[name], this[signature]);

    public EntityHandle MethodSpec(EntityHandle method, params byte[][] types) =>
        Tables.AddMethodSpecification(method, this[Instantiation(types)]);

    public TypeDefinitionHandle Type(
        string name, EntityHandle? parent = null, TypeAttributes attributes = TypeAttributes.Public, string? space = null) =>
        Tables.AddTypeDefinition(
            attributes,
            this[space ?? File],
            this[name],
            parent ?? (attributes.HasFlag(TypeAttributes.Interface) ? default : Framework("Object")),
            MetadataTokens.FieldDefinitionHandle(Next(TableIndex.Field)),
            NextMethod());

    public TypeDefinitionHandle ValueType(string name) =>
        Type(name, Framework("ValueType"), TypeAttributes.Public | TypeAttributes.Sealed | TypeAttributes.SequentialLayout);

    public TypeDefinitionHandle Nested(string name, TypeDefinitionHandle outer, EntityHandle? parent = null)
    {
        TypeDefinitionHandle type = Type(name, parent, TypeAttributes.NestedPublic, space: "");
        Tables.AddNestedType(type, outer);
        return type;
    }

    /// <summary>The constraints are the first parameter's.</summary>
    public void MakeGeneric(EntityHandle owner, IEnumerable<string> parameters, params EntityHandle[] constraints) =>
        generics.Add((owner, [.. parameters], constraints));

    public FieldDefinitionHandle Field(string name, byte[] type, FieldAttributes attributes = FieldAttributes.Public) =>
        Tables.AddFieldDefinition(attributes, this[name], this[FieldOf(type)]);

    /// <summary>The code, if there is any, gets its `ret` here. It is never inlined, so that it is compiled,
    /// and never optimised, which would be slow and would drop most of it.</summary>
    public MethodDefinitionHandle Method(
        string name, byte[] signature, Il? code, MethodAttributes attributes = PublicStatic, byte[]? locals = null, int stack = 8)
    {
        StandaloneSignatureHandle variables = locals is null ? default : Tables.AddStandaloneSignature(this[locals]);
        return Tables.AddMethodDefinition(
            attributes,
            code is null ? MethodImplAttributes.IL : MethodImplAttributes.NoInlining | MethodImplAttributes.NoOptimization,
            this[name],
            this[signature],
            code is null ? -1 : bodies.AddMethodBody(code.Op(ILOpCode.Ret).Encoder, stack, variables),
            MetadataTokens.ParameterHandle(Next(TableIndex.Param)));
    }

    public MethodDefinitionHandle Answering(string name = "Answer") => Method(name, Static(Int), new Il().Int(Answer));

    public MethodDefinitionHandle Constructor(EntityHandle parentsConstructor = default) =>
        Method(
            ".ctor",
            Instance(None),
            new Il().Argument(0).Call(parentsConstructor.IsNil ? ConstructorOf(Framework("Object")) : parentsConstructor),
            MethodAttributes.Public | MethodAttributes.SpecialName | MethodAttributes.RTSpecialName);

    public EntityHandle ConstructorOf(EntityHandle type) => MemberRef(type, ".ctor", Instance(None));

    /// <summary>Adds straight code to Steps.Run, which counts the steps that leave another value than the one expected.</summary>
    public void Step(Il code, int expected = Answer) => steps.Add((expected, code));

    public void Step(EntityHandle method, int expected = Answer) => Step(new Il().Call(method), expected);

    /// <summary>A step that allocates an object.</summary>
    public void Create(EntityHandle constructor) => Step(new Il().Op(ILOpCode.Newobj, constructor).Op(ILOpCode.Pop).Int(Answer));

    public byte[] Serialize()
    {
        AddSteps();
        AddGenerics();
        ReservedBlob<GuidHandle> mvid = Tables.ReserveGuid();
        Tables.AddModule(0, this[ModuleName], mvid.Handle, default, default);
        Tables.AddAssembly(this[AssemblyName], new Version(0, 0, 0, 0), default, default, default, AssemblyHashAlgorithm.Sha1);
        var image = new BlobBuilder();
        BlobContentId id = new ManagedPEBuilder(
            PEHeaderBuilder.CreateLibraryHeader(),
            new MetadataRootBuilder(Tables, Version),
            bodies.Builder,
            managedResources: Resources,
            deterministicIdProvider: Hash).Serialize(image);
        mvid.CreateWriter().WriteGuid(id.Guid);
        return image.ToArray();
    }

    public static BlobContentId Hash(IEnumerable<Blob> blobs)
    {
        using var hash = IncrementalHash.CreateHash(HashAlgorithmName.SHA256);
        foreach (Blob blob in blobs)
        {
            hash.AppendData(blob.GetBytes());
        }

        return BlobContentId.FromHash(hash.GetHashAndReset());
    }

    private static MetadataBuilder WithModuleClass()
    {
        var tables = new MetadataBuilder();
        tables.AddTypeDefinition(
            0, default, tables.GetOrAddString("<Module>"), default, MetadataTokens.FieldDefinitionHandle(1), MetadataTokens.MethodDefinitionHandle(1));
        return tables;
    }

    private int Next(TableIndex table) => Tables.GetRowCount(table) + 1;

    private void AddSteps()
    {
        if (steps.Count == 0)
        {
            return;
        }

        Il wrong = new Il().Int(steps.Count);
        foreach ((int expected, Il code) in steps)
        {
            wrong.Encoder.CodeBuilder.WriteBytes(code.Encoder.CodeBuilder.ToArray());
            wrong.Int(expected).Op(ILOpCode.Ceq).Op(ILOpCode.Sub);
        }

        Type("Steps", space: "");
        Method("Run", Static(Int), wrong, stack: 2048);
    }

    // The table is sorted by owner, in which types and methods alternate.
    private void AddGenerics()
    {
        foreach ((EntityHandle owner, string[] names, EntityHandle[] constraints) in generics.OrderBy(each => CodedIndex.TypeOrMethodDef(each.Owner)))
        {
            GenericParameterHandle[] added = [.. names.Select((name, index) => Tables.AddGenericParameter(owner, 0, this[name], index))];
            foreach (EntityHandle constraint in constraints)
            {
                Tables.AddGenericParameterConstraint(added[0], constraint);
            }
        }
    }
}
