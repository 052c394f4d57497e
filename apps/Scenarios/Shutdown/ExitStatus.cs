namespace Shutdown;

public static class ExitStatus
{
    private const int Status = 7;

    public static void Run()
    {
        AppDomain.CurrentDomain.ProcessExit += OnProcessExit;
        Environment.Exit(Status);
    }

    private static void OnProcessExit(object? sender, EventArgs arguments)
    {
        Expect.Equal(Status, Environment.ExitCode);
        Result.Finish();
    }
}
