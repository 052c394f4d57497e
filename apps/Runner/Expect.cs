// A scenario's checks of its own results. None throws, so a failed one adds no exception events.
// None is inlined, so the JIT cannot fold away the value that it is given.
using System.Runtime.CompilerServices;

namespace Corcheck;

public static class Expect
{
    private static int count;
    private static int failures;

    internal static int Count => count;

    public static int Failures => failures;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void True(bool condition, [CallerArgumentExpression(nameof(condition))] string what = "")
    {
        Interlocked.Increment(ref count);
        if (!condition)
        {
            Fail($"{what} is false");
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Equal<T>(T expected, T actual, [CallerArgumentExpression(nameof(actual))] string what = "")
    {
        Interlocked.Increment(ref count);
        if (!EqualityComparer<T>.Default.Equals(expected, actual))
        {
            Fail($"{what} is {actual}, expected {expected}");
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Fail(string message)
    {
        Interlocked.Increment(ref failures);
        Result.Write("failed " + message);
    }
}
