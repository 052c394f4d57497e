// The sizes that test a buffer. The generator in apps/Oddities compiles this file too.
namespace Metadata;

internal static class Sizes
{
    /// <summary>Too much for a length of 16 bits.</summary>
    public const int Greatest = 65_537;

    private static readonly int[] UsualBuffers = [32, 64, 100, 128, 256, 260, 500, 512, 1000, 1024, 2048, 4096, 8192];

    /// <summary>Each usual size of a buffer, with one less and one more for errors by one; then `most`.</summary>
    public static List<int> UpTo(int most = Greatest)
    {
        List<int> sizes = [];
        foreach (int buffer in UsualBuffers)
        {
            for (int size = buffer - 1; size <= buffer + 1 && size < most; size++)
            {
                sizes.Add(size);
            }
        }

        sizes.Add(most);
        return sizes;
    }

    /// <summary>Says how long it is, and shows whether its end was lost: Field32_xxxxxxxxxxxxxxxxxxxxxEnd.</summary>
    public static string Name(string kind, int length) => (kind + length.ToString() + "_").PadRight(length - 3, 'x') + "End";

    /// <summary>Names of every size, and three that take up to `most` bytes of UTF-8. The first of those
    /// has three bytes for each character. A buffer of any size cuts a surrogate pair of one of the others.</summary>
    public static List<string> Names(string kind, int most = Greatest)
    {
        List<string> names = [];
        foreach (int size in UpTo(most))
        {
            names.Add(Name(kind, size));
        }

        int bytes = Math.Min(most, 20_000) - kind.Length - "_End".Length;
        string pairs = string.Empty.PadRight(bytes / 4).Replace(" ", "\U0001F600");
        names.Add(kind + new string('語', bytes / 3) + "End");
        names.Add(kind + pairs + "End");
        names.Add(kind + "_" + pairs + "End");
        return names;
    }
}
