namespace Threads;

internal static class NativeThreads
{
    /// <summary>Waits until the runtime has cleaned up after the native threads that were joined.</summary>
    public static void AwaitCleanUp()
    {
        // The finalizer thread does it. The first wait may join a pass already under way.
        GC.WaitForPendingFinalizers();
        GC.WaitForPendingFinalizers();
    }
}
