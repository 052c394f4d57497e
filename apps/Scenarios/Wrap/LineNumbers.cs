namespace Wrap;

public static class LineNumbers
{
    public static void Run()
    {
        Targets.Prepare(typeof(Rewrite.LineNumbers));
        Rewrite.LineNumbers.Run();
    }
}
