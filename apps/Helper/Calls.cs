// What wrappers call. It runs inside the app's methods, so it lets no exception out, and runs none
// of the app's code: no ToString of its objects, and no Message of its exceptions.
using System.Diagnostics;
using System.Globalization;

namespace Corcheck;

internal static unsafe class Calls
{
    private const int LongestText = 200;
    private const string Unknown = "?";

    /// <returns>The time, which the wrapper hands back on exit.</returns>
    public static long Enter(nint site)
    {
        Profiler.Connected->Entered(site);
        return Stopwatch.GetTimestamp();
    }

    public static void Exit(long start, object? thrown, nint site)
    {
        long nanoseconds = Since(start);
        Report(site, thrown is not null, thrown is null ? null : NameOf(thrown), nanoseconds);
    }

    public static void Exit(long start, object? thrown, TypedReference result, nint site)
    {
        long nanoseconds = Since(start);
        Report(site, thrown is not null, thrown is null ? Describe(result) : NameOf(thrown), nanoseconds);
    }

    private static long Since(long start) => (long)((Stopwatch.GetTimestamp() - start) * (1e9 / Stopwatch.Frequency));

    private static void Report(nint site, bool threw, string? outcome, long nanoseconds)
    {
        fixed (char* text = outcome)
        {
            Profiler.Connected->Exited(site, threw ? 1 : 0, text, outcome?.Length ?? 0, nanoseconds);
        }
    }

    private static string NameOf(object thrown)
    {
        try
        {
            return thrown.GetType().ToString();
        }
        catch (OutOfMemoryException)
        {
            return Unknown;
        }
    }

    private static string Describe(TypedReference result)
    {
        try
        {
            Type type = __reftype(result);
            bool isOpaque = type.IsPointer || type.IsFunctionPointer
                || (type.IsValueType && !IsScalar(Nullable.GetUnderlyingType(type) ?? type));
            return isOpaque ? Braced(type) : Describe(TypedReference.ToObject(result));
        }
        catch (Exception)
        {
            return Unknown;
        }
    }

    private static string Describe(object? value) => value switch
    {
        null => "null",
        string { Length: > LongestText } text => string.Concat("'", text.AsSpan(0, LongestText), "'..."),
        string or char => string.Concat("'", value.ToString(), "'"),
        _ when IsScalar(value.GetType()) => Convert.ToString(value, CultureInfo.InvariantCulture) ?? Unknown,
        _ => Braced(value.GetType()),
    };

    private static bool IsScalar(Type type) => type.IsPrimitive || type.IsEnum || type == typeof(decimal);

    private static string Braced(Type type) => string.Concat("{", type.ToString(), "}");
}
