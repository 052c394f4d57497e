namespace Shutdown;

public static class UnhandledException
{
    private sealed class Fatal : Exception;

    public static void Run()
    {
        Result.ExpectsUnhandled = true;
        AppDomain.CurrentDomain.UnhandledException += OnUnhandled;
        throw new Fatal();
    }

    private static void OnUnhandled(object sender, UnhandledExceptionEventArgs arguments)
    {
        Expect.True(arguments is { ExceptionObject: Fatal, IsTerminating: true });
        Result.Finish();
    }
}
