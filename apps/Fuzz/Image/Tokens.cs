// Gives each type, member, signature and string that the code names a token, adding rows as they are needed.
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Fuzz;

internal sealed class Tokens(MetadataBuilder metadata)
{
    private static readonly Dictionary<Type, SignatureTypeCode> Elements = Enum.GetValues<PrimitiveTypeCode>()
        .ToDictionary(code => Type.GetType($"System.{code}")!, code => (SignatureTypeCode)code);

    private static readonly byte[] FrameworkKey = Convert.FromHexString("b03f5f7f11d50a3a");

    private readonly Dictionary<object, EntityHandle> rows = [];

    /// <summary>Tells it of a TypeModel, a MethodModel or a Field that the assembly defines.</summary>
    public void Define(object model, EntityHandle row) => rows[model] = row;

    public int Of(object named) =>
        named is string text ? MetadataTokens.GetToken(metadata.GetOrAddUserString(text)) : MetadataTokens.GetToken(RowOf(named));

    public EntityHandle RowOf(object named) => rows.TryGetValue(named, out EntityHandle row) ? row : rows[named] = named switch
    {
        Own own => rows[own.Type],
        Named type => AddTypeReference(type.Type),
        Foreign(string space, string name) =>
            metadata.AddTypeReference(RowOf(typeof(object).Assembly), metadata.GetOrAddString(space), metadata.GetOrAddString(name)),
        Ty type => metadata.AddTypeSpecification(Blob(bytes => Write(type, bytes))),
        Field field => Member(field.Owner, field.Name, BlobOf(field)),
        Callee { Arguments.Length: > 0 } callee => Instantiation(RowOf(callee with { Arguments = [] }), callee.Arguments),
        Callee { Definition: MethodModel method, Owner: Own } => rows[method],
        Callee callee => Member(callee.Owner, callee.Name, BlobOf(callee.Signature)),
        Signature signature => Standalone(BlobOf(signature)),
        Assembly assembly => AddAssemblyReference(assembly),
        _ => throw new ArgumentException($"{named} has no token"),
    };

    public StandaloneSignatureHandle OfLocals(List<Ty> locals) =>
        locals.Count == 0 ? default : (StandaloneSignatureHandle)Standalone(List(SignatureKind.LocalVariables, locals));

    public BlobHandle BlobOf(Field field) => Blob(bytes =>
    {
        bytes.WriteByte((byte)SignatureKind.Field);
        Write(field.Type, bytes);
    });

    public BlobHandle BlobOf(Signature signature) => Blob(bytes => Write(signature, bytes));

    /// <summary>No code uses these references, so the runtime never looks for their types.</summary>
    public void AddUnused(int count)
    {
        for (int i = 0; i < count; i++)
        {
            metadata.AddTypeReference(RowOf(typeof(Trail).Assembly), metadata.GetOrAddString("Unused"), metadata.GetOrAddString($"Type{i}"));
        }
    }

    private EntityHandle Once(object key, Func<EntityHandle> add) => rows.TryGetValue(key, out EntityHandle row) ? row : rows[key] = add();

    private EntityHandle Standalone(BlobHandle blob) => Once(blob, () => metadata.AddStandaloneSignature(blob));

    private EntityHandle Member(Ty owner, string name, BlobHandle signature) =>
        Once((owner, name, signature), () => metadata.AddMemberReference(RowOf(owner), metadata.GetOrAddString(name), signature));

    private EntityHandle Instantiation(EntityHandle method, Ty[] arguments)
    {
        BlobHandle blob = List(SignatureKind.MethodSpecification, arguments);
        return Once((method, blob), () => metadata.AddMethodSpecification(method, blob));
    }

    // As a compiler does, it names System.Runtime, which forwards to the core library.
    private EntityHandle AddAssemblyReference(Assembly assembly) => assembly == typeof(object).Assembly
        ? metadata.AddAssemblyReference(
            metadata.GetOrAddString("System.Runtime"), new Version(8, 0, 0, 0), default, metadata.GetOrAddBlob(FrameworkKey), default, default)
        : metadata.AddAssemblyReference(
            metadata.GetOrAddString(assembly.GetName().Name!), assembly.GetName().Version!, default, default, default, default);

    private EntityHandle AddTypeReference(Type type) => metadata.AddTypeReference(
        type.IsNested ? RowOf(new Named(type.DeclaringType!)) : RowOf(type.Assembly),
        metadata.GetOrAddString(type.IsNested ? "" : type.Namespace!),
        metadata.GetOrAddString(type.Name));

    private BlobHandle Blob(Action<BlobBuilder> write)
    {
        var bytes = new BlobBuilder(16);
        write(bytes);
        return metadata.GetOrAddBlob(bytes);
    }

    private BlobHandle List(SignatureKind kind, IReadOnlyCollection<Ty> types) => Blob(bytes =>
    {
        bytes.WriteByte((byte)kind);
        WriteAll(types, bytes);
    });

    private void WriteAll(IReadOnlyCollection<Ty> types, BlobBuilder bytes)
    {
        bytes.WriteCompressedInteger(types.Count);
        foreach (Ty type in types)
        {
            Write(type, bytes);
        }
    }

    private void Write(Signature signature, BlobBuilder bytes)
    {
        new BlobEncoder(bytes)
            .MethodSignature(signature.IsUnmanaged ? SignatureCallingConvention.CDecl : default, signature.Arity, signature.HasThis);
        bytes.WriteCompressedInteger(signature.Parameters.Length);
        Array.ForEach([signature.Returns, .. signature.Parameters], type => Write(type, bytes));
    }

    private void Write(Ty type, BlobBuilder bytes)
    {
        void Prefixed(SignatureTypeCode element, Ty inner)
        {
            bytes.WriteByte((byte)element);
            Write(inner, bytes);
        }

        switch (type)
        {
            case Named(Type known) when Elements.TryGetValue(known, out SignatureTypeCode element):
                bytes.WriteByte((byte)element);
                break;
            case Named or Own:
                new SignatureTypeEncoder(bytes).Type(RowOf(type), type.IsValueType);
                break;
            case Instance(Ty definition, Ty first, var second):
                Prefixed(SignatureTypeCode.GenericTypeInstance, definition);
                WriteAll(second is null ? [first] : [first, second], bytes);
                break;
            case Parameter(bool ofMethod, int index):
                bytes.WriteByte((byte)(ofMethod ? SignatureTypeCode.GenericMethodParameter : SignatureTypeCode.GenericTypeParameter));
                bytes.WriteCompressedInteger(index);
                break;
            case Ref(Ty target):
                Prefixed(SignatureTypeCode.ByReference, target);
                break;
            case Pointer(Ty target):
                Prefixed(SignatureTypeCode.Pointer, target);
                break;
            case Vector(Ty element):
                Prefixed(SignatureTypeCode.SZArray, element);
                break;
            case Pinned(Ty inner):
                Prefixed(SignatureTypeCode.Pinned, inner);
                break;
            case Matrix(Ty element):
                Prefixed(SignatureTypeCode.Array, element);
                new ArrayShapeEncoder(bytes).Shape(2, [], [0, 0]);
                break;
            case Modified(Ty inner, bool isRequired):
                Type modifier = isRequired ? typeof(System.Runtime.InteropServices.InAttribute) : typeof(System.Runtime.CompilerServices.IsConst);
                new CustomModifiersEncoder(bytes).AddModifier(RowOf(Ty.Of(modifier)), !isRequired);
                Write(inner, bytes);
                break;
            case FunctionPointer:
                bytes.WriteByte((byte)SignatureTypeCode.FunctionPointer);
                Write(new Signature(Ty.Int32, [Ty.Int32]), bytes);
                break;
        }
    }
}
