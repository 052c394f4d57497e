// Apps that the harness must not pass, though their logs are right.
namespace Harness;

public static class WrongWhenProfiled
{
    public static void Run()
    {
        Probe.ThrowAndCatch();
        if (Probe.IsProfiled)
        {
            Expect.Fail("the answer is \u001b[31m<41>");
        }
    }
}

public static class AlwaysWrong
{
    public static void Run()
    {
        Probe.ThrowAndCatch();
        Expect.Fail("wrong with or without a profiler");
    }
}

public static class ExpectsNothing
{
    public static void Run()
    {
    }
}

public static class SpoilsItsTrace
{
    public static void Run()
    {
        Probe.ThrowAndCatch();
        string trace = Probe.Variable("CORCHECK_TRACE")!;
        File.Delete(trace);
        File.WriteAllText(trace, new string('?', 8192));
    }
}
