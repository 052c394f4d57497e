namespace Corcheck.Fuzzing;

/// <summary>The values at which an encoding, a sign or a type's range changes. The simplest come first.</summary>
public static class Boundaries
{
    // The last two are made of the bytes of `ret` and of the two-byte opcodes' prefix.
    public static readonly int[] Int32 =
    [
        0, 1, -1, 2, 3, 4, 5, 6, 7, 8, 9, -2, 31, 32, 127, -128, 128, -129, 255, 256, 32767, -32768, 32768, 65535, 65536,
        int.MaxValue, int.MinValue, int.MinValue + 1, 0x2a2a2a2a, unchecked((int)0xfefefefe),
    ];

    public static readonly long[] Int64 =
    [
        0, 1, -1, 8, 127, -128, 255, 65536, int.MaxValue, int.MinValue, 1L << 31, int.MinValue - 1L, uint.MaxValue, 1L << 32,
        (1L << 32) + 1, -(1L << 32), (1L << 53) + 1, long.MaxValue, long.MinValue, long.MinValue + 1, 0x2a2a2a2a2a2a2a2a,
    ];

    public static readonly float[] Single =
    [
        0f, 1f, -1f, 0.5f, 0.1f, -0f, float.NaN, float.PositiveInfinity, float.NegativeInfinity, float.Epsilon,
        float.MaxValue, float.MinValue, 16777216f, 2147483648f,
    ];

    public static readonly double[] Double =
    [
        0, 1, -1, 0.5, 0.1, -0.0, double.NaN, double.PositiveInfinity, double.NegativeInfinity, double.Epsilon,
        double.MaxValue, double.MinValue, 16777217, 2147483648, 4294967296, 1e39, 9223372036854775808.0,
    ];
}
