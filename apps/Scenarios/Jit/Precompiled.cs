using System.Globalization;

namespace Jit;

public static class Precompiled
{
    public static unsafe void Run()
    {
        // A framework method that nothing else calls, through a pointer so that it is not inlined.
        Expect.Equal(53, Call(&ISOWeek.GetWeeksInYear, 2020));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static unsafe int Call(delegate*<int, int> method, int argument) => method(argument);
}
