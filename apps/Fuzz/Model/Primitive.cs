namespace Fuzz;

/// <summary>A type whose values are numbers on the stack. `Suffix` is as in ldind.u1.</summary>
internal sealed record Primitive(Ty Type, Ty OnStack, string Suffix, int Size)
{
    public static readonly Ty[] StackTypes = [Ty.Int32, Ty.Int64, Ty.IntPtr, Ty.Single, Ty.Double];

    public static readonly Primitive[] All =
    [
        new(Ty.Int32, Ty.Int32, "i4", 4), new(Ty.Int64, Ty.Int64, "i8", 8), new(Ty.IntPtr, Ty.IntPtr, "i", 8),
        new(Ty.Single, Ty.Single, "r4", 4), new(Ty.Double, Ty.Double, "r8", 8),
        new(Ty.Of(typeof(sbyte)), Ty.Int32, "i1", 1), new(Ty.Of(typeof(byte)), Ty.Int32, "u1", 1),
        new(Ty.Of(typeof(short)), Ty.Int32, "i2", 2), new(Ty.Of(typeof(ushort)), Ty.Int32, "u2", 2),
        new(Ty.Of(typeof(uint)), Ty.Int32, "u4", 4), new(Ty.Of(typeof(ulong)), Ty.Int64, "i8", 8),
        new(Ty.Of(typeof(nuint)), Ty.IntPtr, "i", 8), new(Ty.Of(typeof(char)), Ty.Int32, "u2", 2),
        new(Ty.Boolean, Ty.Int32, "u1", 1), new(Ty.Of(typeof(Level)), Ty.Int32, "u1", 1),
    ];

    private static readonly Dictionary<Ty, Primitive> ByType = All.ToDictionary(each => each.Type);

    public bool IsFloat => Suffix[0] == 'r';

    /// <summary>A store has no unsigned forms.</summary>
    public string StoreSuffix => Suffix.Replace('u', 'i');

    public static Primitive? Of(Ty type) => type is Named ? ByType.GetValueOrDefault(type) : null;
}
