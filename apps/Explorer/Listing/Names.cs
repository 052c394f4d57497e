using System.Collections.Immutable;
using System.Reflection.Metadata;

namespace Corcheck.Listing;

/// <summary>Spells types as reflection does, such as System.Collections.Generic.List`1[System.Int32], and loads none.</summary>
internal sealed class Names(MetadataReader metadata) : ISignatureTypeProvider<string, MethodDefinition>
{
    private const int DeepestNesting = 10_000;

    private readonly Dictionary<EntityHandle, string> known = [];

    public string Of(EntityHandle type, int depth = 0)
    {
        if (known.TryGetValue(type, out string? spelled))
        {
            return spelled;
        }

        if (depth > DeepestNesting)
        {
            throw new BadImageFormatException("A type is nested in itself.");
        }

        (EntityHandle outer, StringHandle space, StringHandle name) = Parts(type);
        string own = Escaped(metadata.GetString(space) is { Length: > 0 } prefix ? $"{prefix}.{metadata.GetString(name)}" : metadata.GetString(name));
        return known[type] = outer.IsNil ? own : $"{Of(outer, depth + 1)}+{own}";
    }

    public string GetPrimitiveType(PrimitiveTypeCode typeCode) => $"System.{typeCode}";

    public string GetTypeFromDefinition(MetadataReader reader, TypeDefinitionHandle handle, byte rawTypeKind) => Of(handle);

    public string GetTypeFromReference(MetadataReader reader, TypeReferenceHandle handle, byte rawTypeKind) => Of(handle);

    // Only a modifier can be one, and those are not shown.
    public string GetTypeFromSpecification(MetadataReader reader, MethodDefinition genericContext, TypeSpecificationHandle handle, byte rawTypeKind) => "";

    public string GetModifiedType(string modifier, string unmodifiedType, bool isRequired) => unmodifiedType;

    public string GetPinnedType(string elementType) => elementType;

    public string GetSZArrayType(string elementType) => elementType + "[]";

    public string GetArrayType(string elementType, ArrayShape shape) =>
        $"{elementType}[{(shape.Rank == 1 ? "*" : new string(',', Math.Clamp(shape.Rank - 1, 0, 255)))}]";

    public string GetByReferenceType(string elementType) => elementType + "&";

    public string GetPointerType(string elementType) => elementType + "*";

    public string GetFunctionPointerType(MethodSignature<string> signature) =>
        $"{signature.ReturnType}({string.Join(", ", signature.ParameterTypes)})";

    public string GetGenericInstantiation(string genericType, ImmutableArray<string> typeArguments) =>
        $"{genericType}[{string.Join(",", typeArguments)}]";

    public string GetGenericMethodParameter(MethodDefinition genericContext, int index) =>
        Parameter(genericContext.GetGenericParameters(), index);

    public string GetGenericTypeParameter(MethodDefinition genericContext, int index) =>
        Parameter(metadata.GetTypeDefinition(genericContext.GetDeclaringType()).GetGenericParameters(), index);

    private static string Escaped(string name) =>
        name.AsSpan().ContainsAny(@"\,+&*[]") ? string.Concat(name.Select(each => @"\,+&*[]".Contains(each) ? $"\\{each}" : $"{each}")) : name;

    private string Parameter(GenericParameterHandleCollection all, int index) =>
        index < all.Count ? metadata.GetString(metadata.GetGenericParameter(all[index]).Name) : $"!{index}";

    private (EntityHandle Outer, StringHandle Namespace, StringHandle Name) Parts(EntityHandle type)
    {
        if (type.Kind == HandleKind.TypeDefinition)
        {
            TypeDefinition defined = metadata.GetTypeDefinition((TypeDefinitionHandle)type);
            return (defined.GetDeclaringType(), defined.Namespace, defined.Name);
        }

        TypeReference named = metadata.GetTypeReference((TypeReferenceHandle)type);
        return (named.ResolutionScope.Kind == HandleKind.TypeReference ? named.ResolutionScope : default, named.Namespace, named.Name);
    }
}
