// The first methods are called again and again, as when Main is precompiled and the first method to be
// compiled is a request's handler. Main is also compiled a second time, in mid-loop.
using System.Runtime.CompilerServices;
using Corcheck;

namespace Startup;

public static class Hot
{
    private const int Calls = 300;

    // Far more than the runtime allows a loop before it replaces the frame.
    private const long Turns = 1_000_000;

    private static int entries, steps;
    private static long sum;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Main(string[] args)
    {
        Step();
        if (entries++ > 0)
        {
            return 0;
        }

        while (entries < Calls)
        {
            _ = Main(args);
        }

        for (long term = 1; term <= Turns; term++)
        {
            sum += term;
        }

        return Program.Main(args);
    }

    public static void Run()
    {
        Expect.Equal(Calls, steps);
        Expect.Equal(Turns * (Turns + 1) / 2, sum);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Step() => steps++;
}
