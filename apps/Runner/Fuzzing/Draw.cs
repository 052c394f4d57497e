// The values that a generated method gets at run time. The call's input fixes them all.
using System.Numerics;

namespace Corcheck.Fuzzing;

public static class Draw
{
    internal static SplitMix Random { get; set; } = new(0);

    public static int Int32() => Random.OneIn(4) ? (int)Random.Next() : Random.Among(Boundaries.Int32);

    public static long Int64() => Random.OneIn(4) ? Random.Next() : Random.Among(Boundaries.Int64);

    public static nint IntPtr() => (nint)Int64();

    public static float Single() => Random.OneIn(4) ? Int32() / 8f : Random.Among(Boundaries.Single);

    public static double Double() => Random.OneIn(4) ? Int64() / 8.0 : Random.Among(Boundaries.Double);

    // Each Tame notes an operand of an instruction that may throw, and often gives a harmless one in its
    // place. Otherwise the code after a few such instructions would never run.
    public static int Tame(int value)
    {
        Trail.Note(value);
        return Tamed(value);
    }

    public static long Tame(long value)
    {
        Trail.Note(value);
        return Tamed(value);
    }

    public static nint Tame(nint value) => (nint)Tame((long)value);

    public static float Tame(float value)
    {
        Trail.Note(value);
        return Tamed(value);
    }

    public static double Tame(double value)
    {
        Trail.Note(value);
        return Tamed(value);
    }

    /// <summary>Notes the value, and gives one that fits every integer type. No other conversion is defined.</summary>
    public static double Convertible(double value)
    {
        Trail.Note(value);
        return Random.Below(512) / 4.0;
    }

    public static Exception Exception() => Random.Below(4) switch
    {
        0 => new Trouble(Random.Below(100)),
        1 => new Trouble<int>(Random.Below(100)),
        2 => new OverflowException(""),
        _ => new InvalidOperationException(""),
    };

    private static T Tamed<T>(T value) where T : INumber<T> => Random.OneIn(3) ? value : T.CreateTruncating(1 + Random.Below(11));
}
