using System.Runtime.CompilerServices;

namespace Harness;

/// <summary>Ends in the way that HARNESS_DEATH names, amid HARNESS_NOISE lines of other output.</summary>
public static class DiesNoisily
{
    public static void Run()
    {
        string? death = Environment.GetEnvironmentVariable("HARNESS_DEATH");
        Result.ExpectsUnhandled = death != "escaped";
        Chatter();
        switch (death)
        {
            case "aggregate":
                throw new AggregateException(Wrapped(), new TimeoutException("the second"));
            case "overflow":
                Descend(int.MaxValue, () => { });
                break;
            case "failfast":
                Descend(40, () => Environment.FailFast("on purpose"));
                break;
            default:
                throw Wrapped();
        }
    }

    private static void Chatter()
    {
        int lines = int.Parse(Environment.GetEnvironmentVariable("HARNESS_NOISE") ?? "0");
        Console.Write(string.Concat(Enumerable.Repeat("some other output\n", lines)));
    }

    private static Exception Wrapped()
    {
        try
        {
            Descend(40, Innermost);
            return new Exception("not reached");
        }
        catch (FormatException cause)
        {
            return new InvalidOperationException("the wrapper", cause);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Innermost() => throw new FormatException("the root cause");

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    private static void Descend(int depth, Action atBottom)
    {
        if (depth == 0)
        {
            atBottom();
        }
        else
        {
            Descend(depth - 1, atBottom);
        }
    }
}
