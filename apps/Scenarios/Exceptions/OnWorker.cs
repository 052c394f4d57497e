using System.Runtime.ExceptionServices;

namespace Exceptions;

public static class OnWorker
{
    private sealed class Failure : Exception;

    private static ExceptionDispatchInfo? captured;

    public static void Run()
    {
        var worker = new Thread(ThrowAndCapture) { Name = "worker" };
        worker.Start();
        worker.Join();
        try
        {
            captured!.Throw();
        }
        catch (Failure failure)
        {
            Expect.True(ReferenceEquals(captured!.SourceException, failure));
        }
    }

    private static void ThrowAndCapture()
    {
        try
        {
            throw new Failure();
        }
        catch (Failure failure)
        {
            captured = ExceptionDispatchInfo.Capture(failure);
        }
    }
}
