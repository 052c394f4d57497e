using System.Globalization;

namespace Rewrite;

public static class Precompiled
{
    // The framework has ReadyToRun code for this method, and does not call it on its own.
    public static void Run() => Expect.Equal(53, ISOWeek.GetWeeksInYear(2020));
}
