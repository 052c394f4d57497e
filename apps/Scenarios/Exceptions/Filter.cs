namespace Exceptions;

public static class Filter
{
    private sealed class Failure : Exception;

    private static string? steps;

    public static void Run()
    {
        try
        {
            ThrowAndDecline();
        }
        catch (Failure) when (Answer("accept ", true))
        {
            steps += "catch";
        }

        Expect.Equal("decline accept catch", steps);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void ThrowAndDecline()
    {
        try
        {
            throw new Failure();
        }
        catch (Failure) when (Answer("decline ", false))
        {
            Expect.Fail("caught behind a false filter");
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static bool Answer(string step, bool answer)
    {
        steps += step;
        return answer;
    }
}
