namespace Harness;

/// <summary>Names that would be markup, or would steer a terminal, if a report let them.</summary>
public static class OddText
{
    private const string Odd = "<img src=x onerror=\"f()\">&amp;]]></pre>\u001b[2J\a\r\u009b\u202e\ufffe\ud800\nerror: forged";

    public static void Run()
    {
        var thread = new Thread(() => Classes.Emitter.CallMethod("Emitted.Odd", $"method{Odd}{new string('m', 600)}"))
        {
            Name = $"thread{Odd}{new string('t', 20_000)}",
        };
        thread.Start();
        thread.Join();
        Probe.ThrowAndCatch();
    }
}
