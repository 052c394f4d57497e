namespace Tracing;

internal static class Setting
{
    public static int Read(string name) => int.Parse(Environment.GetEnvironmentVariable("TRACING_" + name) ?? "1");
}
