// Strings, whatever they hold, and other references.
namespace Arguments;

public static class Strings
{
    public static void Run()
    {
        Expect.Equal("plain", Take("plain", "", null, "q\"\\\n\u001b\0\ud800é"));
        Expect.Equal(5000, Measure(new string('x', 5000)));
        Expect.Equal("as an object", new Taker().Take([1, 2, 3], 4, "as an object"));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static string Take(string plain, string empty, string? none, string odd) => plain;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Measure(string text) => text.Length;

    private sealed class Taker
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        public object Take(int[] array, object boxed, object text) => text;
    }
}
