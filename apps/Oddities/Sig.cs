// The parts of signatures, as ECMA-335 II.23.2 has them.
namespace Oddities;

internal static class Sig
{
    public static readonly byte[] None = [0x01], Int = [0x08], Text = [0x0e], Any = [0x1c];

    public static byte[] Class(EntityHandle type) => [0x12, .. Token(type)];

    public static byte[] Struct(EntityHandle type) => [0x11, .. Token(type)];

    public static byte[] Generic(byte[] type, params byte[][] arguments) => [0x15, .. type, .. List(arguments)];

    public static byte[] TypeParameter(int index) => [0x13, .. Number(index)];

    public static byte[] MethodParameter(int index) => [0x1e, .. Number(index)];

    public static byte[] Vector(byte[] element) => [0x1d, .. element];

    /// <summary>With a size and a lower bound for each dimension.</summary>
    public static byte[] Matrix(byte[] element, int rank) =>
        [0x14, .. element, .. Number(rank), .. List(Times(rank, [1])), .. List(Times(rank, [0]))];

    public static byte[] Pointer(byte[] target) => [0x0f, .. target];

    public static byte[] FunctionPointer(byte[] method) => [0x1b, .. method];

    public static byte[] Optional(EntityHandle modifier, byte[] type) => [0x20, .. Token(modifier), .. type];

    public static byte[] Static(byte[] result, params byte[][] parameters) => [0x00, .. Call(result, parameters)];

    public static byte[] Instance(byte[] result, params byte[][] parameters) => [0x20, .. Call(result, parameters)];

    public static byte[] StaticGeneric(int arity, byte[] result, params byte[][] parameters) =>
        [0x10, .. Number(arity), .. Call(result, parameters)];

    public static byte[] FieldOf(byte[] type) => [0x06, .. type];

    public static byte[] PropertyOf(byte[] type) => [0x08, 0, .. type];

    public static byte[] Locals(params byte[][] types) => [0x07, .. List(types)];

    public static byte[] Instantiation(params byte[][] types) => [0x0a, .. List(types)];

    public static byte[][] Times(int count, byte[] type) => [.. Enumerable.Repeat(type, count)];

    public static byte[] Nest(int depth, byte[] innermost, Func<byte[], byte[]> wrap) =>
        Enumerable.Range(0, depth).Aggregate(innermost, (inner, _) => wrap(inner));

    private static byte[] Call(byte[] result, byte[][] parameters) =>
        [.. Number(parameters.Length), .. result, .. parameters.SelectMany(each => each)];

    private static byte[] List(byte[][] items) => [.. Number(items.Length), .. items.SelectMany(each => each)];

    private static byte[] Token(EntityHandle type) => Number(CodedIndex.TypeDefOrRefOrSpec(type));

    private static byte[] Number(int value)
    {
        var blob = new BlobBuilder();
        blob.WriteCompressedInteger(value);
        return blob.ToArray();
    }
}
